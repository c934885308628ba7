// One object in a dialog: its content, its memberships, and each medium's vote.

const TITLE_LENGTH = 90; // a longer first line is a paragraph

/** Show `objects[index]`. The arrow keys step through the others. */
function openDetails(explorer, objects, index) {
  const { source } = explorer;
  const content = el("div.details");
  const position = el("span.quiet", { "aria-live": "polite" });
  const step = (by) => {
    index = (index + by + objects.length) % objects.length;
    fill(position, objects.length > 1 && `${number(index + 1)} of ${number(objects.length)} shown`);
    const object = objects[index];
    const openOthers = (...others) => {
      dialog.close();
      openDetails(explorer, ...others);
    };
    const strip = (...parts) => objectStrip(explorer, openOthers, ...parts);
    const originals = [...new Set(object.copies.map((copy) => copy.row))];
    fill(
      content,
      objectContent(object),
      objectFacts(explorer, object),
      originals.length > 0 && strip("section.originals", "What it copies", source.objects(originals)),
      strip("section.nearest", "Nearest objects", source.neighbours(object.row)),
    );
    content.scrollTo(0, 0);
  };
  const close = iconButton("close", "Close", () => dialog.close());
  const dialog = el(
    "dialog",
    {
      "aria-labelledby": "object-heading",
      onclose: () => dialog.remove(),
      onclick: ({ target }) => {
        if (target === dialog || target.closest("a.cluster-label")) dialog.close();
      },
      onkeydown: ({ key, altKey, target }) => {
        const by = { ArrowLeft: -1, ArrowRight: 1 }[key];
        if (!by || altKey || target.matches("video")) return;
        if (content.contains(target)) close.focus();
        step(by);
      },
    },
    el(
      "header",
      {},
      objects.length > 1 && iconButton("previous", "Previous object", () => step(-1)),
      objects.length > 1 && iconButton("next", "Next object", () => step(1)),
      position,
      close,
    ),
    content,
  );
  step(0);
  pauseAllBut(null);
  document.body.append(dialog);
  dialog.showModal();
  close.focus();
}

/** `objects` is a promise. */
function objectStrip(explorer, open, selector, heading, objects) {
  const section = el(`${selector}.related`);
  objects.then((others) => {
    const entries = others.map((other, at) => {
      const cover = coverOf(other);
      const button = el(
        "button.tinted",
        { ...tint(explorer.cluster(other.cluster)), onclick: () => open(others, at) },
        cover && picture(cover),
        userText("span", wording(other).heading),
      );
      return el("li", {}, button);
    });
    if (others.length) fill(section, el("h3", {}, heading), el("ul", {}, entries));
  });
  return section;
}

function objectContent(object) {
  const { heading, body } = wording(object);
  const headingTag = heading.length > TITLE_LENGTH ? "h2.prose" : "h2";
  const figure = (item) =>
    item.clip
      ? videoPlayer(item, { controls: true, title: item.source })
      : el("img", { src: item.thumbnail, alt: item.source, title: item.source });
  const pictured = object.items.filter((item) => item.thumbnail);
  const heard = object.items.filter(isAudible);
  return el(
    "section.content",
    {},
    pictured.length > 0 && el("div.figures", {}, pictured.map(figure)),
    heard.map((item) => soundPlayer(item, item.source)),
    el(headingTag, { id: "object-heading", dir: "auto" }, heading),
    body && userText("p.excerpt", body),
    missingPreviews(object),
  );
}

function missingPreviews(object) {
  const isShown = (item) => (item.medium === "image" ? item.thumbnail : item.clip);
  const shown = (medium) => object.items.filter((item) => item.medium === medium && isShown(item));
  const missing = Object.entries({ image: "picture", audio: "recording", video: "video" })
    .map(([medium, noun]) => [(object.item_counts[medium] ?? 0) - shown(medium).length, noun])
    .filter(([count]) => count > 0)
    .map(([count, noun]) => counted(count, noun));
  return missing.length > 0 && el("p.quiet", {}, `Not shown here: ${listed(missing)}.`);
}

/** Rounded down, so that only the same content reads as 100%. */
function copyWording({ id, similarity }) {
  return `${percent(Math.floor(similarity * 100 + 1e-6) / 100)} like ${id}`;
}

function copiedWording(times) {
  return `Copied by ${counted(times, "object")}`;
}

function objectFacts(explorer, object) {
  const memberships = object.memberships
    .filter(([, share], rank) => rank === 0 || share >= 0.005)
    .map(([id, share]) => {
      const cluster = explorer.cluster(id);
      const amount = el("span.amount", {}, percent(share));
      return el("li.tinted", tint(cluster), clusterLink(cluster), amount, meter(share));
    });
  const votes = byMedium(object.votes).map(([medium, id]) => [
    el("dt", {}, icon(medium), MEDIA[medium]),
    el(
      "dd",
      {},
      clusterLink(explorer.cluster(id)),
      id !== object.cluster && el("span.flag", {}, "differs"),
    ),
  ]);
  const facts = [
    ["Source", sourceLink(object.source)],
    object.id !== object.source && ["Id", userText("span.source", object.id)],
    ...distinct(object.items, (item) => item.medium)
      .filter((item) => item.source !== object.source)
      .map((item) => [MEDIA[item.medium], sourceLink(item.source)]),
    ["Typicality", percent(object.typicality)],
    object.disagreement !== null && ["Disagreement", object.disagreement.toFixed(2)],
    object.original !== object.row && ["Copy", "It is a near-duplicate of an earlier object."],
    ...object.copies.map((copy) => [MEDIA[copy.medium], copyWording(copy)]),
    ...byMedium(object.times_copied).map(([medium, times]) => [MEDIA[medium], copiedWording(times)]),
    object.fits_nowhere && ["Fit", "It is far from every cluster."],
    ...object.fields,
  ];
  return el(
    "section.facts",
    {},
    el("h3", {}, "Memberships"),
    el("ul.memberships", {}, memberships),
    el("h3", {}, "What each medium would choose alone"),
    el("dl", {}, votes),
    el("h3", {}, "About"),
    el(
      "dl",
      {},
      facts.filter(Boolean).map(([name, value]) => [userText("dt", name), userText("dd", value)]),
    ),
    explorer.objectTools(object),
  );
}

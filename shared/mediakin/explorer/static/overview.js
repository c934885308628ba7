// What was found: a card for each cluster, and how much each medium counted.

const CARDS_PAGE = 60;
const FILTER_FROM = 13; // fewer clusters than this are quicker to read than to search

async function overviewPage(explorer) {
  const { title, objects, clusters, media, k_given } = explorer.overview;
  const bySize = clusters.toSorted((a, b) => b.size - a.size);
  const used = byMedium(media).filter(([, { weight }]) => weight > 0);
  const basis = listed(used.map(([medium]) => MEDIA[medium].toLowerCase()));
  return [
    largeLoss(explorer.overview),
    el(
      "header.intro",
      {},
      userText("p.eyebrow", title),
      el("h1", {}, `${counted(objects, "object")} in ${counted(clusters.length, "cluster")}`),
      el(
        "p.lead",
        {},
        `Grouped by their ${basis}. `,
        `The number of clusters was ${k_given ? "given" : "found from the data"}.`,
      ),
      smallLoss(explorer.overview),
      sizeStrip(bySize),
    ),
    byMedium(media).length > 1 &&
      el(
        "section.weights",
        {},
        el("h2.section-title", {}, "How much each medium counted"),
        el("ul.media", {}, byMedium(media).map(mediumCard)),
      ),
    await clusterCards(explorer, bySize),
  ];
}

/** A shortcut for the pointer: the cards below lead to the same places. */
function sizeStrip(clusters) {
  const parts = clusters.map((cluster) =>
    el("a.tinted", {
      ...tint(cluster),
      "--size": cluster.size,
      href: clusterAddress(cluster),
      title: `${cluster.name}: ${number(cluster.size)}`,
      tabindex: "-1",
    }),
  );
  return el("div.strip", { "aria-hidden": "true", "--parts": clusters.length }, parts);
}

function mediumCard([medium, summary]) {
  return el(
    "li.panel",
    {},
    el("h3", {}, icon(medium), MEDIA[medium], el("span.amount", {}, percent(summary.weight))),
    meter(summary.weight),
    el("p", {}, sentence(summary.note)),
    el(
      "p.quiet",
      { title: `Model: ${summary.model}` },
      medium in SERVICE_MEDIA ? "" : `The column “${summary.encoder}”. `,
      `In ${counted(summary.objects, "object")}. `,
      `Alone, it picks the final cluster for ${percent(summary.votes_with_result)} of them.`,
    ),
  );
}

async function clusterCards(explorer, clusters) {
  const grid = el("ul.cards");
  const footer = el("p.gallery-end", { "aria-live": "polite" });
  const cards = new Map();
  let latest;
  async function show(query, limit) {
    const mentions = (text) => text.toLowerCase().includes(query.trim().toLowerCase());
    const matching = clusters.filter(({ name, terms }) => [name, ...terms].some(mentions));
    const pending = matching.slice(0, limit).map((cluster) => {
      if (!cards.has(cluster)) cards.set(cluster, clusterCard(explorer, cluster));
      return cards.get(cluster);
    });
    latest = pending;
    const shown = await Promise.all(pending);
    if (latest !== pending) return;
    const onclick = async () => {
      await show(query, limit + CARDS_PAGE);
      grid.children[limit].querySelector("a").focus();
    };
    fill(grid, shown);
    fill(
      footer,
      matching.length === 0 && "No cluster has that in its name or terms. Try a shorter word.",
      matching.length > limit && el("button.pill", { onclick }, "Show more"),
    );
  }
  await show("", CARDS_PAGE);
  const filter = el("input", {
    type: "search",
    placeholder: "Filter by name or term",
    "aria-label": "Filter clusters by name or term",
    oninput: () => show(filter.value, CARDS_PAGE),
  });
  const heading = el("h2.section-title", {}, "Clusters");
  const toolbar = el("div.toolbar", {}, heading, clusters.length >= FILTER_FROM && filter);
  return el("section", {}, toolbar, grid, footer);
}

async function clusterCard(explorer, cluster) {
  const objects = await explorer.source.exemplars(cluster.id);
  const opener = (object) => () => openDetails(explorer, objects, objects.indexOf(object));
  const headingOf = (object) => wording(object).heading;
  const coverUrl = (object) => coverOf(object)?.thumbnail;
  const plays = (object) => Number(Boolean(coverOf(object).clip));

  const pictured = distinct(objects.filter(coverOf), coverUrl);
  const mosaic = pictured.toSorted((a, b) => plays(b) - plays(a)).slice(0, 6);
  if (mosaic.length === 5) mosaic.pop(); // only whole rows
  const columns = mosaic.length > 3 ? mosaic.length / 2 : mosaic.length;
  const worded = distinct(
    objects.filter((object) => object.text),
    headingOf,
  );
  const quoted = worded.slice(0, mosaic.length ? 2 : 4);
  const heard = objects.filter(soundOf).slice(0, mosaic.length || quoted.length ? 2 : 4);
  const frames = mosaic.map((object) => framed(coverOf(object), headingOf(object), opener(object)));
  const quotes = quoted.map((object) =>
    el("li", {}, el("button", { dir: "auto", onclick: opener(object) }, headingOf(object))),
  );
  const sounds = heard.map((object) => soundPlayer(soundOf(object), headingOf(object)));
  // The cluster's page reaches the same objects, so the keyboard need not pass through them here.
  for (const part of [...frames, ...quotes]) part.querySelector("button").tabIndex = -1;

  const share = percent(cluster.size / explorer.overview.objects);
  const facts = [counted(cluster.size, "object"), share, cluster.is_weak && "weak"];
  return el(
    "li.card.panel.tinted",
    tint(cluster),
    frames.length > 0 && el("div.mosaic", { "--columns": columns }, frames),
    el(
      "div.card-text",
      {},
      el("h3", {}, clusterLink(cluster)),
      el("p.size", {}, facts.filter(Boolean).join(" · "), mediaIcons(cluster.media)),
      termList(cluster.terms.slice(0, 6)),
      quotes.length > 0 && el("ul.quotes", {}, quotes),
      sounds.length > 0 && el("div.sounds", {}, sounds),
    ),
  );
}

function distinct(values, keyOf) {
  const keys = values.map(keyOf);
  return values.filter((_, at) => keys.indexOf(keys[at]) === at);
}

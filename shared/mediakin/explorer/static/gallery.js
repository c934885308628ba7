// A grid of objects that loads a page at a time.

const GALLERY_PAGE = 96;

/**
 * `load(offset, limit)` resolves to `{items, total, more}`.
 * `footnote(object)` gives what to say under each object, if anything, and `onopen` hears of a click.
 */
async function gallery(explorer, load, footnote = () => null, onopen = () => {}) {
  const objects = [];
  const grid = el("ul.gallery");
  const footer = el("p.gallery-end");
  async function extend() {
    const { items, total, more } = await load(objects.length, GALLERY_PAGE);
    const tiles = items.map((object) => {
      const index = objects.push(object) - 1;
      return tile(explorer, object, footnote(object), () => {
        openDetails(explorer, objects, index);
        onopen(object);
      });
    });
    grid.append(...tiles);
    const onclick = async ({ target }) => {
      target.disabled = true; // a second click would add the same page again
      const [first] = await extend().finally(() => (target.disabled = false));
      first?.querySelector(".caption").focus();
    };
    fill(
      footer,
      objects.some(lacksClip) && "Only some of these can be played here. ",
      objects.length < total && `Showing ${number(objects.length)} of ${number(total)}. `,
      more && el("button.pill", { onclick }, "Show more"),
      !more && objects.length < total && withCode("`mediakin view` shows them all."),
    );
    return tiles;
  }
  await extend();
  grid.classList.toggle("wordy", objects.filter(coverOf).length < objects.length / 2);
  return [grid, footer];
}

function lacksClip(object) {
  return object.items.some((item) => item.medium !== "image" && !item.clip);
}

function tile(explorer, object, footnote, open) {
  const { heading, body } = wording(object);
  const [cover, sound] = [coverOf(object), soundOf(object)];
  const frame = cover && framed(cover, heading, open);
  // The caption opens the object too, and one stop is enough for the keyboard.
  frame?.querySelector(".opener").setAttribute("tabindex", "-1");
  return el(
    "li.tile.tinted",
    tint(explorer.cluster(object.cluster)),
    frame,
    explorer.picker(object),
    el(
      "button.caption",
      { onclick: open },
      userText("span.heading", heading),
      !cover && body && userText("span.body", body),
    ),
    sound && soundPlayer(sound, heading),
    footnote,
    el(
      "div.tile-foot",
      { title: "Membership of its cluster" },
      mediaIcons(object.item_counts),
      membershipBar(explorer, object),
      percent(object.memberships[0][1]),
    ),
  );
}

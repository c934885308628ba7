// A grid of objects that loads a page at a time.

import { CLIP_LIMITS, coverOf, framed, lacksClip, objectSound } from "explorer/objects/previews.js";
import { checkboxMaker, selectAllButton } from "explorer/objects/selecting.js";
import { PagedList } from "explorer/state/paging.js";
import { mediaIcons, membershipBar, tint } from "explorer/ui/clusters.js";
import { el, fill, skipTabStop, userText, withCode } from "explorer/ui/dom.js";
import { moreButton, NONE_PASS } from "explorer/ui/layout.js";
import { number, percent, wording } from "explorer/ui/words.js";
/** @import { MediaObject, Page } from "explorer/data/payloads.js" */
/** @import { Explorer } from "explorer/explorer.js" */
/** @import { Child } from "explorer/ui/elements.js" */

const GALLERY_PAGE = 96;

/**
 * @typedef {object} GalleryOptions
 * @property {string} [name] Needed if the page has several galleries.
 * @property {number} [total] How many there are, if a report holds only some of them.
 * @property {number} [leading] How many come first as what the list is about. The rest only follow.
 * @property {(object: MediaObject) => Child} [footnote] What to say under each object.
 * @property {(object: MediaObject) => Child} [measure] To show in place of its membership.
 * @property {(object: MediaObject) => { key: number, title: string }} [groupOf] Sets groups apart.
 * @property {(object: MediaObject) => unknown} [onopen]
 */

/**
 * @param {Explorer} explorer
 * @param {number[]} given All of the list, in its order. The filter is applied here.
 * @param {GalleryOptions} options
 */
export async function gallery(explorer, given, options = {}) {
  const rows = await explorer.dataset.passing(given);
  const { name = "gallery", total = given.length, groupOf, onopen } = options;
  const isFiltered = rows.length < given.length;
  const shown = isFiltered ? rows.length : total;
  const list = objectList(explorer, rows, name, GALLERY_PAGE);
  const checkbox = explorer.canSelect ? checkboxMaker(explorer, list) : null;
  const [grid, footer] = [el("ul.gallery"), el("p.gallery-end")];
  list.ongrow = (objects) => {
    for (const object of objects) {
      const open = () => {
        explorer.dialog.open(object, list);
        onopen?.(object);
      };
      const holder = groupOf ? groupList(grid, groupOf(object)) : grid;
      holder.append(tile(explorer, object, checkbox?.(object), options, open));
    }
    const count = list.items.length;
    fill(
      footer,
      list.items.some(lacksClip) && silenceNote(explorer),
      isFiltered && !count && `${NONE_PASS} `,
      count < shown && `Showing ${number(count)} of ${number(shown)}. `,
      list.hasMore && moreButton(list, grid.getElementsByClassName("tile"), ".caption"),
      !list.hasMore && given.length < total && withCode("`mediakin view` shows them all."),
    );
  };
  await list.start();
  grid.classList.toggle("wordy", list.items.filter(coverOf).length < list.items.length / 2);
  const wanted = await explorer.dataset.passing(given.slice(0, options.leading));
  const all =
    checkbox && wanted.length > 1 && selectAllButton(explorer, wanted, wanted.length < rows.length);
  const passing =
    isFiltered &&
    rows.length > 0 &&
    el("span", {}, `${number(rows.length)} of ${number(given.length)} pass the filter.`);
  return [(all || passing) && el("p.list-tools", {}, passing, all), grid, footer];
}

/**
 * One of the page's lists of objects.
 * @param {Explorer} explorer
 * @param {number[]} rows
 * @param {string} name
 * @param {number} size
 */
export function objectList(explorer, rows, name, size) {
  /** @type {(offset: number, limit: number) => Promise<Page<MediaObject>>} */
  const load = async (offset, limit) => ({
    items: await explorer.source.objects(rows.slice(offset, offset + limit)),
    total: rows.length,
  });
  const list = new PagedList(name, load, size);
  list.rows = rows;
  // A search makes its list anew without leaving the page.
  explorer.lists = [...explorer.lists.filter((other) => other.name !== name), list];
  return list;
}

/**
 * The list of the grid's last group, if that is still the object's, or else of a new one.
 * @param {HTMLElement} grid
 * @param {{ key: number, title: string }} group
 */
function groupList(grid, { key, title }) {
  const last = grid.querySelector(`:scope > [data-group="${key}"]:last-child > ul`);
  if (last) return last;
  const list = el("ul");
  grid.append(el("li.group", { "data-group": key }, el("p", {}, title), list));
  return list;
}

/** @param {Explorer} explorer */
function silenceNote({ isReport }) {
  const why = isReport ? `${CLIP_LIMITS} \`mediakin view\` plays all.` : "The others have moved.";
  return withCode(`Only some of these can be played here. ${why} `);
}

/**
 * @param {Explorer} explorer
 * @param {MediaObject} object
 * @param {Child} checkbox
 * @param {GalleryOptions} options
 * @param {() => void} open
 */
function tile(explorer, object, checkbox, { footnote, measure }, open) {
  const { heading, body } = wording(object);
  const frame = framed(object, open);
  // The caption opens the object too, and one stop is enough for the keyboard.
  if (frame) skipTabStop(frame);
  return el(
    "li.tile.tinted",
    tint(explorer.cluster(object.cluster)),
    frame,
    checkbox,
    el(
      "button.caption",
      { onclick: open },
      userText("span.heading", heading),
      !frame && body && userText("span.body", body),
    ),
    objectSound(object),
    footnote?.(object),
    measure?.(object) ??
      el(
        "div.tile-foot",
        { title: "Membership of its cluster" },
        mediaIcons(object.item_counts),
        object.is_added && el("span.flag.added", {}, "Added"),
        membershipBar(explorer, object),
        percent(object.memberships[0][1]),
      ),
  );
}

/**
 * A tile's `measure`.
 * @param {number} share
 * @param {string} words
 */
export function measureBar(share, words) {
  return el("div.tile-foot", {}, el("span.shares", {}, el("span", { "--share": share })), words);
}

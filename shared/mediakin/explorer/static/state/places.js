// How each page was left, so that Back and a refresh of the data find it the same.

import { memoised } from "explorer/data/values.js";
import { addressOf, state } from "explorer/state/state.js";

/**
 * @typedef {object} Place
 * @property {number} scroll
 * @property {Map<string, number>} counts By name: how much of a list was loaded, or a pane scrolled.
 */

/** @type {(address: string) => Place} */
const placeAt = memoised(() => ({ scroll: 0, counts: new Map() }));

/**
 * For a part of a page that scrolls by itself.
 * @template {HTMLElement} E
 * @param {string} name
 * @param {E} pane
 */
export function keepScroll(name, pane) {
  // Sorting a table or filtering the map must not scroll it back.
  const { counts } = placeAt(addressOf({ page: state.current.page, argument: "panes" }));
  const [left, top] = [`${name} left`, `${name} top`];
  pane.onscroll = () => counts.set(left, pane.scrollLeft).set(top, pane.scrollTop);
  const watcher = new ResizeObserver(() => {
    watcher.disconnect();
    pane.scrollTo(counts.get(left) ?? 0, counts.get(top) ?? 0);
  });
  watcher.observe(pane);
  return pane;
}

export function currentPlace() {
  return placeAt(addressOf({ ...state.current, object: "", colour: "", view: "" }));
}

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

export function currentPlace() {
  return placeAt(addressOf({ ...state.current, object: "", colour: "", view: "" }));
}

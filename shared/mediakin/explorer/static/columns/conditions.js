// The filter, as the address holds it: a list of conditions in JSON, all of which must hold.

import { state } from "explorer/state/state.js";

/**
 * One of: a column's range, which includes both ends; a column's categories, where "" stands for
 * no value; words; or the corners of an area on the map, as x, y, x, y and so on.
 * @typedef {object} Condition
 * @property {string} [column]
 * @property {number} [low]
 * @property {number} [high]
 * @property {string[]} [among]
 * @property {string} [words]
 * @property {number[]} [area]
 */

export const WORDS_KEY = "words";
export const AREA_KEY = "area";

/**
 * A filter has at most one condition of each key.
 * @param {Condition} condition
 */
export function keyOf({ column, words }) {
  return column !== undefined ? `column ${column}` : words ? WORDS_KEY : AREA_KEY;
}

/** @returns {Condition[]} */
export function currentConditions() {
  try {
    return JSON.parse(state.current.filter || "[]").filter(isCondition);
  } catch {
    return []; // as when a link was cut short
  }
}

/** @param {Condition} condition */
function isCondition({ column, low, high, among, words, area }) {
  if (typeof column !== "string") return typeof words === "string" ? words.trim() : area?.length;
  return Array.isArray(among) ? among.length : [low, high].some(Number.isFinite);
}

/**
 * Put a condition in place of the one with this key. An empty one only takes that away.
 * @param {string} key
 * @param {Condition} condition
 * @param {boolean} isContinued Whether it goes on from the last change, as typing does.
 */
export function setCondition(key, condition, isContinued = false) {
  const conditions = currentConditions();
  const at = conditions.findIndex((other) => keyOf(other) === key);
  conditions[at < 0 ? conditions.length : at] = condition;
  const kept = conditions.filter(isCondition);
  state[isContinued ? "replace" : "push"]({ filter: kept.length ? JSON.stringify(kept) : "" });
}

// A long list that loads a page at a time, and comes back as long as it was left.

import { currentPlace } from "explorer/state/places.js";
import { state } from "explorer/state/state.js";
/** @import { Page } from "explorer/data/payloads.js" */

const FIRST_SCREEN = 24;
const MOST_AT_ONCE = 1000; // the largest page of the gateway

/** @template T */
export class PagedList {
  /** @type {T[]} */
  items = [];
  total = 0;
  /** @type {number[]} For a list of objects, the rows of all, also of those that are not loaded. */
  rows = [];
  /** @type {(added: T[]) => void} */
  ongrow = () => {};
  #load;
  #size;
  #place = currentPlace();
  #asked = 0;
  #growing = Promise.resolve();

  /**
   * @param {string} name Tells it from the page's other lists.
   * @param {(offset: number, limit: number) => Promise<Page<T>>} load
   * @param {number} size Of a page.
   */
  constructor(name, load, size) {
    this.name = name;
    this.#load = load;
    this.#size = size;
  }

  get hasMore() {
    return this.#asked < this.total;
  }

  /** Load the first page, or as many as there were when the user was last here. */
  async start() {
    const count = this.#place.counts.get(this.name);
    // A new filter should show at once, so the rest of the page follows its first screen.
    if (count || !state.current.filter || state.current.object) return this.growTo(count ?? 1);
    await this.#grow(Math.min(FIRST_SCREEN, this.#size));
    this.growTo(1);
  }

  more() {
    return this.growTo(this.#asked + 1);
  }

  /** @param {number} count Rounded up to whole pages. */
  growTo(count) {
    return this.#grow(Math.ceil(count / this.#size) * this.#size);
  }

  /** @param {number} end */
  #grow(end) {
    const grow = async () => {
      while (this.#asked < end && (this.hasMore || !this.#asked)) {
        const limit = Math.min(end - this.#asked, MOST_AT_ONCE);
        const { items, total } = await this.#load(this.#asked, limit);
        this.#asked += limit;
        this.total = total;
        this.items.push(...items);
        this.#place.counts.set(this.name, this.#asked);
        this.ongrow(items);
      }
    };
    // One after the other, so that no page is added twice.
    return (this.#growing = this.#growing.then(grow, grow));
  }
}

/**
 * A list that is loaded already.
 * @template T
 * @param {T[]} items
 * @returns {PagedList<T>}
 */
export function wholeList(items) {
  const list = new PagedList("", async () => ({ items, total: items.length }), items.length || 1);
  list.growTo(1);
  return list;
}

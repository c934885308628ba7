// The result as columns, and which rows pass the filter. It lasts until the result changes.

import { CLUSTER_COLUMN, Column, NO_BIN } from "explorer/columns/column.js";
import { currentConditions, keyOf } from "explorer/columns/conditions.js";
import { memoised, once } from "explorer/data/values.js";
import { Points } from "explorer/map/points.js";
import { state } from "explorer/state/state.js";
import { number } from "explorer/ui/words.js";
/** @import { Condition } from "explorer/columns/conditions.js" */
/** @import { Cluster, ColumnData, ColumnHeading, Overview, Source } from "explorer/data/payloads.js" */

const CARD_OBJECTS = 12; // as in overview.py

/** The outcome of one filter. A mask has a byte for each row, and null lets every row pass. */
export class Matches {
  #masks;
  #known;
  /** @type {Map<number, number> | undefined} */
  #sizes;

  /**
   * @param {Map<string, Uint8Array>} masks By the key of their condition.
   * @param {Points} points
   * @param {Uint8Array | null} known The rows that a report's map has.
   */
  constructor(masks, points, known) {
    this.#masks = masks;
    this.#known = known;
    this.points = points;
    this.mask = masks.size ? this.without("") : null;
  }

  /**
   * A column's own chart shows what the other conditions leave.
   * @param {string} key
   * @returns {Uint8Array | null}
   */
  without(key) {
    if (this.mask && !this.#masks.has(key)) return this.mask;
    const masks = [...this.#masks].flatMap(([other, mask]) => (other === key ? [] : [mask]));
    const [first, ...rest] = this.#known ? [this.#known, ...masks] : masks;
    if (!rest.length) return first ?? null;
    const all = first.slice();
    for (const mask of rest) for (let row = 0; row < all.length; row++) all[row] &= mask[row];
    return all;
  }

  /** @param {number[]} rows */
  keep(rows) {
    const { mask } = this;
    return mask ? rows.filter((row) => mask[row]) : rows;
  }

  /** By cluster, how many pass. */
  get sizes() {
    return (this.#sizes ??= this.countBy(this.points.cluster));
  }

  get count() {
    return [...this.sizes.values()].reduce((sum, size) => sum + size, 0);
  }

  /** @param {ArrayLike<number>} labels One for each point. */
  countBy(labels) {
    const [{ row }, { mask }] = [this.points, this];
    /** @type {Map<number, number>} */
    const sizes = new Map();
    for (let at = 0; at < row.length; at++) {
      if (!mask || mask[row[at]]) sizes.set(labels[at], (sizes.get(labels[at]) ?? 0) + 1);
    }
    return sizes;
  }

  /**
   * Without those that the filter empties.
   * @param {Cluster[]} clusters
   */
  largestFirst(clusters) {
    if (!this.mask) return clusters.toSorted((a, b) => b.size - a.size);
    /** @param {Cluster} cluster */
    const sizeOf = ({ id }) => this.sizes.get(id) ?? 0;
    return clusters.filter(sizeOf).sort((a, b) => sizeOf(b) - sizeOf(a));
  }

  /**
   * Such as "12 of 153", or "153" with no filter.
   * @param {Cluster} cluster
   */
  sizeWords({ id, size }) {
    return this.mask ? `${number(this.sizes.get(id) ?? 0)} of ${number(size)}` : number(size);
  }
}

export class Dataset {
  #source;
  #overview;
  /** @type {Map<string, Promise<Uint8Array | undefined>>} Those of the last filter. */
  #masks = new Map();
  /** @type {{ filter: string, matches: Promise<Matches> } | undefined} */
  #last;

  /**
   * @param {Source} source
   * @param {Overview} overview
   */
  constructor(source, overview) {
    this.#source = source;
    this.#overview = overview;
  }

  points = once(async () => new Points(await this.#source.map()));

  headings = once(async () => {
    /** @type {ColumnHeading} */
    const cluster = {
      name: CLUSTER_COLUMN,
      kind: "category",
      is_list: false,
      ordered: false,
      is_own: true,
    };
    return [cluster, ...(await this.#source.columns())];
  });

  /** @type {(name: string) => Promise<Column | undefined>} */
  column = memoised(async (name) => {
    const heading = (await this.headings()).find((each) => each.name === name);
    if (!heading) return undefined;
    const data = name === CLUSTER_COLUMN ? this.#clusterData() : this.#source.column(name);
    return new Column(heading, await data);
  });

  /** @param {(heading: ColumnHeading) => boolean} isWanted */
  async columns(isWanted = () => true) {
    const wanted = (await this.headings()).filter(isWanted);
    const columns = await Promise.all(wanted.map(({ name }) => this.column(name)));
    return columns.filter((column) => column !== undefined);
  }

  /** For the filter that the state has now. */
  matches() {
    const { filter } = state.current;
    if (this.#last?.filter !== filter)
      this.#last = { filter, matches: this.#match(currentConditions()) };
    return this.#last.matches;
  }

  /**
   * Those of the rows that pass it.
   * @param {number[]} rows
   */
  async passing(rows) {
    return state.current.filter ? (await this.matches()).keep(rows) : rows;
  }

  /**
   * A few objects that stand for a cluster, of those that pass the filter.
   * @param {number} cluster
   * @param {number} count
   */
  async typical(cluster, count) {
    const rows = await this.passing(await this.#source.memberRows(cluster));
    return this.#source.objects(rows.slice(0, count));
  }

  /** @param {number} cluster */
  exemplars(cluster) {
    return state.current.filter
      ? this.typical(cluster, CARD_OBJECTS)
      : this.#source.exemplars(cluster);
  }

  /** @param {Condition[]} conditions */
  async #match(conditions) {
    const earlier = this.#masks;
    this.#masks = new Map();
    const pending = conditions.map((condition) => {
      const text = JSON.stringify(condition);
      const mask = earlier.get(text) ?? this.#maskOf(condition);
      this.#masks.set(text, mask);
      return mask;
    });
    const [points, found] = await Promise.all([this.points(), Promise.all(pending)]);
    const masks = new Map();
    found.forEach((mask, at) => mask && masks.set(keyOf(conditions[at]), mask));
    const isSample = points.length < this.#overview.objects;
    return new Matches(masks, points, isSample ? this.maskOfRows(points.row) : null);
  }

  /** @param {Iterable<number>} rows */
  maskOfRows(rows) {
    const mask = new Uint8Array(this.#overview.objects);
    for (const row of rows) mask[row] = 1;
    return mask;
  }

  /**
   * None, for a column that the result does not have.
   * @param {Condition} condition
   */
  async #maskOf({ column: name, low = -Infinity, high = Infinity, among, words, area = [] }) {
    if (name === undefined) {
      if (words) return this.maskOfRows(await this.#source.rowsWith(words));
      return this.maskOfRows((await this.points()).rowsInside(area));
    }
    const column = await this.column(name);
    if (!column) return undefined;
    const mask = this.maskOfRows([]);
    const { values, bins, entries } = column;
    if (among) {
      const wanted = new Set(among);
      const passes = Uint8Array.from(
        [[""], ...entries],
        (names) => +names.some((it) => wanted.has(it)),
      );
      for (let row = 0; row < bins.length; row++) mask[row] = passes[bins[row] - NO_BIN];
    } else {
      for (let row = 0; row < values.length; row++)
        mask[row] = +(values[row] >= low && values[row] <= high);
    }
    return mask;
  }

  /** @returns {Promise<ColumnData>} */
  async #clusterData() {
    const [points, { clusters, objects }] = [await this.points(), this.#overview];
    const places = new Map(clusters.map(({ id }, at) => [id, at]));
    const values = new Float32Array(objects).fill(NaN);
    points.row.forEach((row, at) => (values[row] = places.get(points.cluster[at]) ?? NaN));
    const texts = clusters.map(({ name }) => name);
    // A condition names a cluster by its id, so that it outlasts a new name.
    return { values, texts, edges: [], periods: [], keys: clusters.map(({ id }) => String(id)) };
  }
}

// One column, with a value for each row of the result.

/** @import { ColumnData, ColumnHeading } from "explorer/data/payloads.js" */

export const NO_BIN = -1;
export const CLUSTER_COLUMN = "cluster";
export const DAY = 86_400_000;

export class Column {
  /** @type {Int32Array | undefined} */
  #bins;
  /** @type {Float64Array | undefined} */
  #keys;

  /**
   * @param {ColumnHeading} heading
   * @param {ColumnData} data
   */
  constructor(heading, { values, texts, edges, periods, keys = texts }) {
    this.name = heading.name;
    this.kind = heading.kind;
    this.isRange = heading.kind === "number" || heading.kind === "date";
    this.isOrdered = heading.ordered;
    this.values = values;
    this.texts = texts;
    this.edges = edges;
    this.periods = periods;
    /** For each of `texts`, the categories that it stands for. */
    this.entries =
      heading.kind === "category"
        ? keys.map((text) => (heading.is_list ? text.split("\n") : [text]))
        : [];
  }

  /** By row: the bin of a number or date, the position of a text, or NO_BIN. */
  get bins() {
    if (this.#bins) return this.#bins;
    const { values, edges, isRange } = this;
    const bins = new Int32Array(values.length);
    for (let row = 0; row < values.length; row++) {
      const value = values[row];
      bins[row] = Number.isNaN(value) ? NO_BIN : isRange ? binOf(edges, value) : value;
    }
    return (this.#bins = bins);
  }

  /**
   * How many rows each bin has. The last count is of those with no value.
   * @param {Uint8Array | null} mask
   */
  counts(mask) {
    const { bins } = this;
    const counts = new Uint32Array((this.isRange ? this.edges : this.texts).length + 1);
    for (let row = 0; row < bins.length; row++) {
      if (!mask || mask[row]) counts[bins[row] === NO_BIN ? counts.length - 1 : bins[row]] += 1;
    }
    return counts;
  }

  /**
   * The same by category, where "" stands for no value.
   * @param {Uint8Array | null} mask
   */
  categoryCounts(mask) {
    /** @type {Map<string, number>} */
    const byName = new Map();
    this.counts(mask).forEach((count, at) => {
      for (const name of this.entries[at] ?? [""])
        byName.set(name, (byName.get(name) ?? 0) + count);
    });
    return byName;
  }

  /** By row, a number that sorts as the value does. */
  get sortKeys() {
    if (this.isRange || this.isOrdered) return this.values;
    if (this.#keys) return this.#keys;
    const { compare } = new Intl.Collator([], { numeric: true });
    const ranks = new Float64Array(this.texts.length);
    [...this.texts.keys()]
      .sort((a, b) => compare(this.texts[a], this.texts[b]))
      .forEach((at, rank) => (ranks[at] = rank));
    return (this.#keys = Float64Array.from(this.values, (at) => ranks[at] ?? NaN));
  }

  /** @param {number} value */
  spell(value) {
    if (Number.isNaN(value)) return "";
    if (this.kind === "date") return spellDate(value);
    if (this.kind === "number") return spellNumber(value);
    return this.texts[value].replaceAll("\n", ", ");
  }

  /** @param {string} category */
  categoryName(category) {
    if (this.name !== CLUSTER_COLUMN) return category || "No value";
    return this.texts[this.entries.findIndex(([key]) => key === category)] ?? `Cluster ${category}`;
  }

  /** @param {number} bin */
  binName(bin) {
    if (this.kind === "date") return this.periods[bin].replace("T", " ");
    return spellNumber(this.edges[bin]);
  }

  /**
   * The last bin of numbers also takes all that are far greater.
   * @param {number} bin
   */
  axisName(bin) {
    const isLast = this.kind === "number" && bin === this.edges.length - 1;
    return this.binName(bin) + (isLast && this.greatestIn(bin) > this.edges[bin] ? "+" : "");
  }

  /**
   * The greatest value in this bin.
   * @param {number} bin
   */
  greatestIn(bin) {
    const { values, bins } = this;
    let greatest = this.edges[bin];
    for (let row = 0; row < bins.length; row++) {
      if (bins[row] === bin && values[row] > greatest) greatest = values[row];
    }
    return greatest;
  }
}

/**
 * @param {number[]} edges
 * @param {number} value
 */
export function binOf(edges, value) {
  let [low, high] = [0, edges.length - 1];
  while (low < high) {
    const middle = (low + high + 1) >> 1;
    if (edges[middle] <= value) low = middle;
    else high = middle - 1;
  }
  return low;
}

// A year has no comma.
const NUMBERS = new Intl.NumberFormat("en", { maximumSignificantDigits: 16, useGrouping: "min2" });

/** @param {number} value */
function spellNumber(value) {
  return NUMBERS.format(value);
}

/** @param {number} milliseconds */
function spellDate(milliseconds) {
  const [day, time = ""] = (new Date(milliseconds).toJSON() ?? "").split("T");
  return milliseconds % DAY ? `${day} ${time.slice(0, 5)}` : day;
}

/**
 * Python packs a value in four bytes or in eight.
 * @param {ArrayBuffer} packed
 * @param {number} count
 */
export function unpackValues(packed, count) {
  return packed.byteLength === 4 * count ? new Float32Array(packed) : new Float64Array(packed);
}

// The report's source of data: the snapshot that its page holds.

import { unpackValues } from "explorer/columns/column.js";
import { Points } from "explorer/map/points.js";
/** @import { MediaObject, Snapshot, Source } from "explorer/data/payloads.js" */

/** @implements {Source} */
export class EmbeddedSource {
  #snapshot;
  #places;

  /** @param {Snapshot} snapshot */
  constructor(snapshot) {
    this.#snapshot = snapshot;
    this.#places = new Map(snapshot.objects.map(({ row }, at) => [row, at]));
  }

  async overview() {
    return this.#snapshot.overview;
  }

  async map() {
    return decoded(this.#snapshot.map);
  }

  async heldRows() {
    return [...this.#places.keys()];
  }

  async columns() {
    return this.#snapshot.columns.map(([heading]) => heading);
  }

  /** @param {string} name */
  async column(name) {
    const { columns, overview } = this.#snapshot;
    const [, packed] = columns.filter(([heading]) => heading.name === name)[0];
    const { row: rows } = new Points(await this.map());
    const values = new Float64Array(overview.objects).fill(NaN);
    unpackValues(decoded(packed.values), rows.length).forEach(
      (value, at) => (values[rows[at]] = value),
    );
    return { ...packed, values };
  }

  /** @param {string} words */
  async rowsWith(words) {
    /** @param {string} text */
    const folded = (text) => text.normalize("NFKC").toLowerCase();
    const wanted = folded(words).split(/\s+/);
    return this.#snapshot.objects.flatMap(({ row, id, title, text, fields }) => {
      const held = folded([id, title, text, ...fields.map(([, value]) => value)].join("\n"));
      return wanted.every((word) => held.includes(word)) ? row : [];
    });
  }

  /** @param {number} cluster */
  async traits(cluster) {
    return this.#snapshot.overview.clusters.find(({ id }) => id === cluster)?.traits ?? [];
  }

  /** @param {number} id */
  async otherCluster(id) {
    const regions = this.#snapshot.overview.levels.flatMap((regions, level) =>
      regions.map((region) => ({ ...region, level })),
    );
    return regions.find((region) => region.id === id) ?? null;
  }

  async otherLabels() {
    return null;
  }

  /** @param {number[]} rows */
  async objects(rows) {
    return rows.flatMap((row) => this.#snapshot.objects[this.#places.get(row) ?? -1] ?? []);
  }

  /** @param {string[]} ids */
  async rowsOf(ids) {
    return ids.flatMap((id) => this.#snapshot.objects.find((each) => each.id === id)?.row ?? []);
  }

  /** @param {number[]} rows */
  async idsOf(rows) {
    return (await this.objects(rows)).map(({ id }) => id);
  }

  /** @param {number} row */
  neighbours(row) {
    return this.objects(this.#snapshot.neighbours[this.#places.get(row) ?? -1] ?? []);
  }

  /** @param {MediaObject} object */
  async copiedBy({ row }) {
    return this.#snapshot.objects
      .filter((other) => other.original === row || other.copies.some((copy) => copy.row === row))
      .map((other) => other.row)
      .filter((other) => other !== row);
  }

  /** @param {number} cluster */
  exemplars(cluster) {
    return this.objects(this.#snapshot.previews[cluster]);
  }

  /** @param {number} cluster */
  async memberRows(cluster) {
    return this.#snapshot.members[cluster] ?? this.#snapshot.other_members[cluster] ?? [];
  }

  /** @param {string} name */
  async listRows(name) {
    return this.#snapshot.lists[name];
  }

  async skipped() {
    return { items: this.#snapshot.skipped, total: this.#snapshot.overview.totals.skipped };
  }
}

/** @param {string} base64 */
function decoded(base64) {
  return Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0)).buffer;
}

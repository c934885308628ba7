// The report's source of data: the snapshot that its page holds.

/** @import { Snapshot, Source } from "explorer/data/payloads.js" */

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
    return Uint8Array.from(atob(this.#snapshot.map), (letter) => letter.charCodeAt(0)).buffer;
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

  /** @param {number} cluster */
  exemplars(cluster) {
    return this.objects(this.#snapshot.previews[cluster]);
  }

  /** @param {number} cluster */
  async memberRows(cluster) {
    return this.#snapshot.members[cluster];
  }

  /** @param {string} name */
  async listRows(name) {
    return this.#snapshot.lists[name];
  }

  async skipped() {
    return { items: this.#snapshot.skipped, total: this.#snapshot.overview.totals.skipped };
  }
}

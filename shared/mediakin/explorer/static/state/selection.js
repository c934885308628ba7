// The objects that the user has selected, on whichever page. It tells of a "change".

export class Selection extends EventTarget {
  /** @type {Set<number>} */
  #rows = new Set();
  /** @type {Uint8Array | null} */
  #mask = null;

  /** With those that the filter hides. */
  get size() {
    return this.#rows.size;
  }

  /** Those that pass the filter, so that no action reaches an object that no page shows. */
  get rows() {
    return [...this.#rows].filter((row) => this.#mask?.[row] ?? true);
  }

  /** @param {number} row */
  has(row) {
    return this.#rows.has(row);
  }

  /**
   * @param {Iterable<number>} rows
   * @param {boolean} isSelected
   */
  set(rows, isSelected) {
    for (const row of rows) {
      if (isSelected) this.#rows.add(row);
      else this.#rows.delete(row);
    }
    this.dispatchEvent(new Event("change"));
  }

  /** @param {Uint8Array | null} mask By row, whether an object passes the filter. */
  filter(mask) {
    if (mask === this.#mask) return;
    this.#mask = mask;
    if (this.size) this.dispatchEvent(new Event("change"));
  }

  clear() {
    this.set([...this.#rows], false);
  }
}

// The objects that the user has selected, on whichever page. It tells of a "change".

export class Selection extends EventTarget {
  /** @type {Set<number>} */
  #rows = new Set();

  get size() {
    return this.#rows.size;
  }

  get rows() {
    return [...this.#rows];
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

  clear() {
    this.set(this.rows, false);
  }
}

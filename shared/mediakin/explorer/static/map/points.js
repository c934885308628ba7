// The objects on the map, as columns.

const POINT_BYTES = 12;

export class Points {
  /**
   * `records` is an ArrayBuffer from `map_records` in overview.py.
   * @param {ArrayBuffer} records
   */
  constructor(records) {
    const view = new DataView(records);
    this.length = records.byteLength / POINT_BYTES;
    this.x = new Uint16Array(this.length);
    this.y = new Uint16Array(this.length);
    this.row = new Uint32Array(this.length);
    this.cluster = new Uint32Array(this.length);
    this.width = 1;
    this.height = 1;
    for (let at = 0; at < this.length; at++) {
      this.x[at] = view.getUint16(at * POINT_BYTES, true);
      this.y[at] = view.getUint16(at * POINT_BYTES + 2, true);
      this.row[at] = view.getUint32(at * POINT_BYTES + 4, true);
      this.cluster[at] = view.getUint32(at * POINT_BYTES + 8, true);
      this.width = Math.max(this.width, this.x[at]);
      this.height = Math.max(this.height, this.y[at]);
    }
  }

  /**
   * The indices of the points in a rectangle.
   * @param {number} left
   * @param {number} top
   * @param {number} right
   * @param {number} bottom
   */
  within(left, top, right, bottom) {
    const { x, y } = this;
    const found = new Uint32Array(this.length);
    let count = 0;
    for (let at = 0; at < this.length; at++) {
      if (x[at] >= left && x[at] <= right && y[at] >= top && y[at] <= bottom) found[count++] = at;
    }
    return found.subarray(0, count);
  }

  /**
   * The index of the nearest point, if there is one within `reach`.
   * @param {number} x
   * @param {number} y
   * @param {number} reach
   * @param {Uint8Array | null} mask By row, those that count.
   */
  nearest(x, y, reach, mask) {
    let [found, least] = [/** @type {number | undefined} */ (undefined), reach * reach];
    for (let at = 0; at < this.length; at++) {
      const square = (this.x[at] - x) ** 2 + (this.y[at] - y) ** 2;
      if (square < least && (!mask || mask[this.row[at]])) [found, least] = [at, square];
    }
    return found;
  }

  /**
   * By the even-odd rule.
   * @param {number[]} area
   */
  rowsInside(area) {
    const corners = cornersOf(area);
    const [xs, ys] = [0, 1].map((axis) => corners.map((corner) => corner[axis]));
    const near = this.within(Math.min(...xs), Math.min(...ys), Math.max(...xs), Math.max(...ys));
    const inside = near.filter((at) => {
      const [x, y] = [this.x[at], this.y[at]];
      let isInside = false;
      for (let a = 0, b = xs.length - 1; a < xs.length; b = a++) {
        const isLevel = ys[a] > y !== ys[b] > y;
        if (isLevel && x < xs[a] + ((xs[b] - xs[a]) * (y - ys[a])) / (ys[b] - ys[a]))
          isInside = !isInside;
      }
      return isInside;
    });
    return inside.map((at) => this.row[at]);
  }
}

/**
 * @param {number[]} area As x, y, x, y and so on.
 * @returns {[number, number][]}
 */
export function cornersOf(area) {
  return Array.from({ length: area.length >> 1 }, (_, at) => [area[2 * at], area[2 * at + 1]]);
}

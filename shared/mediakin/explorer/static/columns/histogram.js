// Bars for the bins of a column of numbers or dates.

import { NO_BIN } from "explorer/columns/column.js";
import { clamp } from "explorer/data/values.js";
import { el } from "explorer/ui/dom.js";
import { number } from "explorer/ui/words.js";
/** @import { Column } from "explorer/columns/column.js" */

export class Histogram {
  #column;
  #bars;

  /** @param {Column} column */
  constructor(column) {
    const { length } = column.edges;
    this.#column = column;
    this.#bars = column.edges.map(() => el("span"));
    this.plot = el("div.bars", { role: "img" }, this.#bars);
    const ends = length > 1 ? [0, length - 1] : [...column.edges.keys()];
    const axis = ends.map((bin) => el("span", {}, column.axisName(bin)));
    this.element = el("div.histogram", {}, this.plot, el("p.axis.quiet", {}, axis));
  }

  /**
   * @param {ArrayLike<number>} counts
   * @param {(bin: number) => string} [note] More to say of a bin.
   */
  show(counts, note) {
    const heights = this.#bars.map((_, bin) => counts[bin]);
    const most = Math.max(1, ...heights);
    const words = heights.map(
      (count, bin) => `From ${this.#column.binName(bin)}: ${number(count)}${note?.(bin) ?? ""}`,
    );
    this.#bars.forEach((bar, bin) => {
      bar.style.setProperty("--share", String(heights[bin] / most));
      bar.classList.toggle("empty", !heights[bin]);
      bar.title = words[bin];
    });
    this.plot.ariaLabel = `${this.#column.name}. ${words.filter((_, bin) => heights[bin]).join(". ")}`;
  }

  /**
   * Fade the bars outside a range of bins.
   * @param {number} first
   * @param {number} last
   */
  mark(first, last) {
    this.#bars.forEach((bar, bin) => bar.classList.toggle("outside", bin < first || bin > last));
  }

  /** @param {(first: number, last: number) => void} choose Told of the bins that are dragged over. */
  onbrush(choose) {
    const { plot } = this;
    let start = NO_BIN;
    /** @param {PointerEvent} event */
    const range = ({ clientX }) => {
      const { left, width } = plot.getBoundingClientRect();
      const { length } = this.#bars;
      const bin = clamp(Math.floor(((clientX - left) / width) * length), 0, length - 1);
      if (start === NO_BIN) start = bin;
      return /** @type {const} */ ([Math.min(start, bin), Math.max(start, bin)]);
    };
    plot.classList.add("brushed");
    plot.onpointerdown = (event) => {
      plot.setPointerCapture(event.pointerId);
      start = NO_BIN;
      range(event);
    };
    plot.onpointermove = (event) =>
      plot.hasPointerCapture(event.pointerId) && this.mark(...range(event));
    plot.onpointerup = (event) =>
      plot.hasPointerCapture(event.pointerId) && choose(...range(event));
  }
}

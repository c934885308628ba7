// The names on the map: those of the level that suits the zoom, as far as they do not collide.

import { memoised } from "explorer/data/values.js";
import { el, fill } from "explorer/ui/dom.js";
/** @import { Overview, Region } from "explorer/data/payloads.js" */
/** @import { Camera } from "explorer/map/camera.js" */

const MOST_NAMES = 80;
const NAME_LINE_CHARACTERS = 20;

export class MapNames {
  element = el("div.map-names", { "aria-hidden": "true" });
  #levels;
  #usual;
  /** @type {Map<Region, HTMLElement>} */
  #shown = new Map();
  #labels = memoised((/** @type {Region} */ region) => {
    const lines = nameLines(region.name);
    return { lines, element: el("span", { dir: "auto" }, lines.join("\n")) };
  });

  /** @param {Overview} overview */
  constructor({ levels, level }) {
    this.#levels = levels.map((regions) => regions.toSorted((a, b) => b.size - a.size));
    this.#usual = levels[level].length;
  }

  /**
   * A level with four times the clusters takes over at somewhat more than twice the zoom.
   * @param {number} zoom
   */
  levelAt(zoom) {
    const misfits = this.#levels.map(({ length }) =>
      Math.abs(Math.log(zoom) - 0.75 * Math.log(length / this.#usual)),
    );
    return misfits.indexOf(Math.min(...misfits));
  }

  /**
   * The cluster whose name is at this pixel. Names take no events, or they would stop a drag.
   * @param {number} x
   * @param {number} y
   */
  at(x, y) {
    const origin = this.element.getBoundingClientRect();
    for (const [region, element] of this.#shown) {
      const { left, top, right, bottom } = element.getBoundingClientRect();
      const [across, down] = [origin.x + x, origin.y + y];
      if (across >= left && across <= right && down >= top && down <= bottom) return region;
    }
    return undefined;
  }

  /** @param {Camera} camera */
  show(camera) {
    /** @type {{ x: number, y: number, across: number, down: number }[]} */
    const boxes = [];
    this.#shown.clear();
    for (const region of this.#levels[this.levelAt(camera.zoom)]) {
      const [x, y] = camera.toScreen(region.x, region.y);
      if (x < 0 || y < 0 || x > camera.width || y > camera.height) continue;
      const { lines, element } = this.#labels(region);
      // Estimated, since measuring each name would make the browser lay out the page each time.
      const box = {
        x,
        y,
        across: Math.max(...lines.map(textWidth)) + 12,
        down: lines.length * 16 + 6,
      };
      /** @param {typeof box} other */
      const collides = (other) =>
        Math.abs(other.x - x) < (other.across + box.across) / 2 &&
        Math.abs(other.y - y) < (other.down + box.down) / 2;
      if (boxes.some(collides)) continue;
      element.style.translate = `calc(${Math.round(x)}px - 50%) calc(${Math.round(y)}px - 50%)`;
      this.#shown.set(region, element);
      if (boxes.push(box) === MOST_NAMES) break;
    }
    const [elements, shown] = [[...this.#shown.values()], this.element.children];
    const same = elements.length === shown.length && elements.every((e, at) => e === shown[at]);
    if (!same) fill(this.element, elements);
  }
}

/**
 * A name on up to two short lines, broken between its terms.
 * @param {string} name
 */
function nameLines(name) {
  /** @type {string[]} */
  const lines = [];
  for (const term of name.split(/(?<=,) /)) {
    const joined = `${lines.at(-1)} ${term}`;
    if (lines.length && joined.length <= NAME_LINE_CHARACTERS) lines[lines.length - 1] = joined;
    else lines.push(term.length > 28 ? `${term.slice(0, 27)}…` : term);
  }
  return lines.slice(0, 2).join("\n").replace(/,$/, "").split("\n");
}

/** @param {string} text */
function textWidth(text) {
  return [...text].reduce((sum, letter) => sum + (letter >= "\u2e80" ? 13 : 7), 0);
}

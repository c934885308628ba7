// The names on the map: those of the level that suits the zoom, as far as they do not collide.

import { clamp, memoised, once } from "explorer/data/values.js";
import { el, fill, offscreen } from "explorer/ui/dom.js";
/** @import { Overview, Region } from "explorer/data/payloads.js" */
/** @import { Camera } from "explorer/map/camera.js" */

const MOST_NAMES = 80;
const NAME_LINE_CHARACTERS = 20;

// The font is that of map.css.
const measuring = once(() =>
  Object.assign(offscreen(1, 1), {
    font: `600 12.5px ${getComputedStyle(document.body).fontFamily}`,
  }),
);

export class MapNames {
  element = el("div.map-names", { "aria-hidden": "true" });
  #levels;
  #usual;
  /** @type {Map<Region, HTMLElement>} */
  #shown = new Map();
  #labels = memoised((/** @type {Region} */ region) => {
    const lines = nameLines(region.name);
    const [across, down] = [Math.max(...lines.map(textWidth)) + 16, lines.length * 16 + 6];
    return { across, down, element: el("span", { dir: "auto" }, lines.join("\n")) };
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
      const [left, top] = camera.toScreen(region.x, region.y);
      if (left < 0 || top < 0 || left > camera.width || top > camera.height) continue;
      const { across, down, element } = this.#labels(region);
      const x = clamp(left, across / 2, camera.width - across / 2);
      const y = clamp(top, down / 2, camera.height - down / 2);
      const box = { x, y, across, down };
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

/**
 * Measured on a canvas, since measuring an element would make the browser lay out the page.
 * @param {string} text
 */
function textWidth(text) {
  return measuring().measureText(text).width;
}

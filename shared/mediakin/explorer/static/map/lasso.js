// Drawing around a part of the map, to filter by it.

import { AREA_KEY, currentConditions, setCondition } from "explorer/columns/conditions.js";
import { cornersOf } from "explorer/map/points.js";
import { drawing, iconButton } from "explorer/ui/dom.js";
/** @import { Camera } from "explorer/map/camera.js" */

const MOST_CORNERS = 40; // the address holds them
const LEAST_STEP = 4; // pixels

export class Lasso {
  element = drawing("lasso", "", "");
  /** @type {HTMLButtonElement} */
  button = iconButton("lasso", "Lasso: draw around objects to filter by them", () =>
    this.#arm(!this.isArmed),
  );
  isArmed = false;
  #camera;
  /** @type {[number, number][] | null} In pixels, while it is being drawn. */
  #drawn = null;

  /** @param {Camera} camera */
  constructor(camera) {
    this.#camera = camera;
    this.#arm(false);
  }

  get isDrawing() {
    return this.#drawn !== null;
  }

  /**
   * @param {number} x
   * @param {number} y
   */
  extend(x, y) {
    const [lastX, lastY] = (this.#drawn ??= []).at(-1) ?? [Infinity, Infinity];
    if (Math.hypot(x - lastX, y - lastY) >= LEAST_STEP) this.#drawn.push([x, y]);
    this.show();
  }

  finish() {
    const drawn = this.#drawn ?? [];
    this.#drawn = null;
    if (drawn.length >= 3) {
      const corners = simplified(drawn).flatMap((corner) => this.#camera.toMap(...corner));
      this.#arm(false);
      setCondition(AREA_KEY, { area: corners.map(Math.round) });
    }
    this.show();
  }

  /** For the keyboard. */
  takeView() {
    const { width, height } = this.#camera;
    this.#drawn = [
      [0, 0],
      [width, 0],
      [width, height],
      [0, height],
    ];
    this.finish();
  }

  show() {
    const area = currentConditions().find((condition) => condition.area)?.area ?? [];
    const corners =
      this.#drawn ?? cornersOf(area).map((corner) => this.#camera.toScreen(...corner));
    this.element.firstElementChild?.setAttribute(
      "d",
      corners.length ? `M${corners.join("L")}z` : "",
    );
  }

  /** @param {boolean} isArmed */
  #arm(isArmed) {
    this.isArmed = isArmed;
    this.button.ariaPressed = String(isArmed);
  }
}

/**
 * Drops the corners that matter least, by the area of their triangles (Visvalingam and Whyatt).
 * @param {[number, number][]} outline
 */
function simplified(outline) {
  const corners = [...outline];
  while (corners.length > MOST_CORNERS) {
    const areas = corners.map(([x, y], at) => {
      const [[ax, ay], [bx, by]] = [at + corners.length - 1, at + 1].map(
        (other) => corners[other % corners.length],
      );
      return Math.abs((ax - x) * (by - y) - (bx - x) * (ay - y));
    });
    corners.splice(areas.indexOf(Math.min(...areas)), 1);
  }
  return corners;
}

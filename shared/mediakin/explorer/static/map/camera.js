// Which part of the map is in view.

import { clamp } from "explorer/data/values.js";
/** @import { Points } from "explorer/map/points.js" */

const LEAST_ZOOM = 0.4;
const MOST_SPACING = 190; // pixels between objects, when fully zoomed in

export class Camera {
  onchange = () => {};
  x = 0;
  y = 0;
  zoom = 1;
  width = 0;
  height = 0;
  fitted = 1;

  /**
   * @param {Points} points
   * @param {number} spacing
   */
  constructor(points, spacing) {
    this.points = points;
    this.spacing = spacing;
    this.reset();
  }

  /** At a zoom of 1 the whole map fits. */
  reset() {
    [this.x, this.y, this.zoom] = [this.points.width / 2, this.points.height / 2, 1];
    this.onchange();
  }

  /**
   * @param {number} width
   * @param {number} height
   */
  resize(width, height) {
    [this.width, this.height] = [width, height];
    const margin = 3 * this.spacing;
    const fits = [width / (this.points.width + margin), height / (this.points.height + margin)];
    this.fitted = 0.93 * Math.min(...fits);
    this.onchange();
  }

  /** As the address has it: empty when all is in view. */
  get view() {
    const place = [this.x / this.points.width, this.y / this.points.height, this.zoom];
    const view = place.map((value) => Number(value.toFixed(4))).join("_");
    return view === "0.5_0.5_1" ? "" : view;
  }

  set view(view) {
    const [x, y, zoom] = view.split("_").map(Number);
    if (![x, y, zoom].every(Number.isFinite)) this.reset();
    else {
      [this.x, this.y] = [x * this.points.width, y * this.points.height];
      this.zoom = Math.max(zoom, LEAST_ZOOM);
      this.pan(0, 0);
    }
  }

  get scale() {
    return this.fitted * this.zoom;
  }

  /**
   * @param {number} x
   * @param {number} y
   * @returns {[number, number]}
   */
  toScreen(x, y) {
    return [
      (x - this.x) * this.scale + this.width / 2,
      (y - this.y) * this.scale + this.height / 2,
    ];
  }

  /**
   * @param {number} x
   * @param {number} y
   * @returns {[number, number]}
   */
  toMap(x, y) {
    return [
      (x - this.width / 2) / this.scale + this.x,
      (y - this.height / 2) / this.scale + this.y,
    ];
  }

  /**
   * @param {number} right
   * @param {number} down
   */
  pan(right, down) {
    this.x = clamp(this.x - right / this.scale, 0, this.points.width);
    this.y = clamp(this.y - down / this.scale, 0, this.points.height);
    this.onchange();
  }

  /**
   * What lies at the pixel (x, y) stays there.
   * @param {number} factor
   * @param {number} x
   * @param {number} y
   */
  zoomBy(factor, x = this.width / 2, y = this.height / 2) {
    const held = this.toMap(x, y);
    const most = Math.max(2, MOST_SPACING / (this.spacing * this.fitted));
    this.zoom = clamp(this.zoom * factor, LEAST_ZOOM, most);
    const [nowX, nowY] = this.toScreen(...held);
    this.pan(x - nowX, y - nowY);
  }
}

// Drawing the map: each object as a pixel, a dot or a thumbnail, as there is room.

import { clamp } from "explorer/data/values.js";
import { offscreen } from "explorer/ui/dom.js";
/** @import { Camera } from "explorer/map/camera.js" */
/** @import { Colouring } from "explorer/map/colours.js" */
/** @import { Points } from "explorer/map/points.js" */
/** @import { MapThumbnail } from "explorer/map/thumbnails.js" */

const MOST_DOTS = 4000; // beyond this, writing pixels is far quicker than filling circles
const BACKDROP_SIDE = 640;

export class Renderer {
  /** @type {number | null} The cluster that stands out, if any. */
  focus = null;
  /** @type {Map<number, MapThumbnail | null>} What stands for an object, by row. */
  thumbnails = new Map();
  /** @type {Uint8Array | null} By row, whether an object passes the filter. */
  mask = null;
  /** @type {ArrayLike<number>} */
  #groups = [];
  /** @type {string[]} */
  #palette = [];
  /** @type {ImageData | undefined} */
  #frame;
  #packed = new Uint32Array();
  /** @type {{ bitmap: ImageBitmap, unit: number, margin: number } | null} */
  #backdrop = null;

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {Points} points
   * @param {Camera} camera
   */
  constructor(canvas, points, camera) {
    this.canvas = canvas;
    this.points = points;
    this.camera = camera;
    this.context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  }

  /** @param {Colouring} colouring */
  recolour({ groups, palette }) {
    const probe = offscreen(palette.length, 1, { willReadFrequently: true });
    palette.forEach((colour, at) => {
      probe.fillStyle = colour;
      probe.fillRect(at, 0, 1, 1);
    });
    this.#packed = new Uint32Array(probe.getImageData(0, 0, palette.length, 1).data.buffer);
    [this.#groups, this.#palette] = [groups, palette];
    // Many objects need no backdrop.
    this.#backdrop = this.points.length <= MOST_DOTS ? this.#drawBackdrop() : null;
  }

  /** Returns the indices of the points in view. */
  draw() {
    const { canvas, context, camera, points } = this;
    const ratio = Math.min(devicePixelRatio, 2);
    const [width, height] = [camera.width, camera.height].map((side) => Math.round(side * ratio));
    if (canvas.width !== width || canvas.height !== height)
      Object.assign(canvas, { width, height });
    const gap = camera.spacing * camera.scale;
    const corners = [
      camera.toMap(-gap, -gap),
      camera.toMap(camera.width + gap, camera.height + gap),
    ];
    const shown = points.within(...corners[0], ...corners[1]);

    context.setTransform(ratio, 0, 0, ratio, 0, 0);
    context.imageSmoothingQuality = "medium"; // thumbnails are drawn far smaller than they are kept
    context.clearRect(0, 0, camera.width, camera.height);
    if (shown.length > MOST_DOTS) this.#writePixels(shown, ratio, gap);
    else for (const at of shown) this.#drawObject(at, gap);
    this.#putBackdrop();
    return shown;
  }

  #putBackdrop() {
    if (!this.#backdrop || this.mask) return;
    const { context, camera } = this;
    const { bitmap, unit, margin } = this.#backdrop;
    const [width, height] = [bitmap.width, bitmap.height].map((side) => side * unit * camera.scale);
    context.save();
    Object.assign(context, { globalAlpha: 0.17, globalCompositeOperation: "destination-over" });
    context.drawImage(bitmap, ...camera.toScreen(-margin, -margin), width, height);
    context.restore();
  }

  /** @param {number} at */
  #isFaded(at) {
    const { focus, mask, points } = this;
    return (
      (focus !== null && points.cluster[at] !== focus) || (mask !== null && !mask[points.row[at]])
    );
  }

  /**
   * @param {number} at
   * @param {number} gap
   */
  #drawObject(at, gap) {
    const { context, points } = this;
    const [x, y] = this.camera.toScreen(points.x[at], points.y[at]);
    const thumbnail = this.thumbnails.get(points.row[at]);
    context.globalAlpha = this.#isFaded(at) ? 0.18 : 1;
    context.fillStyle = this.#palette[this.#groups[at]];
    context.beginPath();
    if (thumbnail && gap >= thumbnail.room) {
      const half = gap * 0.33;
      context.roundRect(x - half - 1.5, y - half - 1.5, 2 * half + 3, 2 * half + 3, 3);
      context.fill();
      context.drawImage(thumbnail.bitmap, x - half, y - half, 2 * half, 2 * half);
    } else {
      context.arc(x, y, clamp(gap * 0.26, 1, 7), 0, 2 * Math.PI);
      context.fill();
    }
    context.globalAlpha = 1;
  }

  /**
   * @param {Uint32Array} shown
   * @param {number} ratio
   * @param {number} gap
   */
  #writePixels(shown, ratio, gap) {
    const { width, height } = this.canvas;
    if (this.#frame?.width !== width || this.#frame.height !== height) {
      this.#frame = new ImageData(width, height);
    }
    const pixels = new Uint32Array(this.#frame.data.buffer).fill(0);
    const side = clamp(Math.round(gap * ratio * 0.5), 1, 8);
    const [left, top] = this.camera.toScreen(0, 0).map((offset) => offset * ratio - side / 2);
    const [scale, { x, y }, packed] = [this.camera.scale * ratio, this.points, this.#packed];
    for (let index = 0; index < shown.length; index++) {
      const at = shown[index];
      const column = Math.round(left + x[at] * scale);
      const line = Math.round(top + y[at] * scale);
      if (column < 0 || line < 0 || column + side > width || line + side > height) continue;
      const isFaded = this.#isFaded(at);
      // Points share pixels, and one that stands out must not be drawn over.
      if (isFaded && pixels[line * width + column] >>> 24 === 0xff) continue;
      const colour = isFaded ? packed[this.#groups[at]] & 0x2effffff : packed[this.#groups[at]];
      for (let down = 0; down < side; down++) {
        // Without its corners, a square passes for a dot.
        const inset = side > 3 && (down === 0 || down === side - 1) ? 1 : 0;
        const start = (line + down) * width + column;
        for (let right = inset; right < side - inset; right++) pixels[start + right] = colour;
      }
    }
    this.context.putImageData(this.#frame, 0, 0);
  }

  /** A soft backdrop in each cluster's colour, drawn once and then only stretched. */
  #drawBackdrop() {
    const { points, camera } = this;
    const radius = camera.spacing * 1.05;
    const margin = 2 * radius;
    const unit = (Math.max(points.width, points.height) + 2 * margin) / BACKDROP_SIDE;
    const sides = [points.width, points.height].map((side) =>
      Math.ceil((side + 2 * margin) / unit),
    );
    const [sharp, soft] = [0, 1].map(() => offscreen(sides[0], sides[1]));
    for (let at = 0; at < points.length; at++) {
      sharp.fillStyle = this.#palette[this.#groups[at]];
      sharp.beginPath();
      sharp.arc(
        (points.x[at] + margin) / unit,
        (points.y[at] + margin) / unit,
        radius / unit,
        0,
        7,
      );
      sharp.fill();
    }
    soft.filter = `blur(${Math.min(6, radius / unit / 2.5)}px)`;
    soft.drawImage(sharp.canvas, 0, 0);
    return { bitmap: soft.canvas.transferToImageBitmap(), unit, margin };
  }
}

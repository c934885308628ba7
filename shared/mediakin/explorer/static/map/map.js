// The map: its layers, its buttons, and the object under the pointer.

import { clamp } from "explorer/data/values.js";
import { Camera } from "explorer/map/camera.js";
import { attachGestures } from "explorer/map/gestures.js";
import { Lasso } from "explorer/map/lasso.js";
import { MapNames } from "explorer/map/names.js";
import { Renderer } from "explorer/map/renderer.js";
import { mapThumbnail, PICTURE_ROOM, WORDS_ROOM } from "explorer/map/thumbnails.js";
import { coverOf } from "explorer/objects/previews.js";
import { state } from "explorer/state/state.js";
import { clusterLabel } from "explorer/ui/clusters.js";
import { el, fill, iconButton, pause, userText, withCode } from "explorer/ui/dom.js";
import { counted, wording } from "explorer/ui/words.js";
/** @import { MediaObject } from "explorer/data/payloads.js" */
/** @import { Explorer } from "explorer/explorer.js" */
/** @import { Colouring } from "explorer/map/colours.js" */
/** @import { Points } from "explorer/map/points.js" */

const MOST_THUMBNAILS = 1200; // that the map keeps, beside those in view
const THUMBNAILS_AT_ONCE = 150;
const ZOOM_STEP = 1.6;
const POINTER_REACH = 14; // pixels
const ADDRESS_MILLISECONDS = 150; // browsers limit how often a page may change its address

export class ObjectMap {
  #canvas = el("canvas", {
    tabindex: "0",
    role: "application",
    "aria-label": "Map. Arrows move it, plus and minus zoom, and Enter opens the middle object.",
  });
  #preview = el("div.map-preview.panel", { hidden: true, role: "status" });
  #ring = el("div.map-ring", { hidden: true });
  #caption = el("p.map-caption.quiet");
  /** @type {number | undefined} */
  #pointed;
  /** @type {number | null} */
  #frame = null;
  #rest = 0;

  /**
   * @param {Explorer} explorer
   * @param {Points} points
   * @param {AbortSignal} signal
   */
  constructor(explorer, points, signal) {
    const camera = new Camera(points, explorer.overview.spacing);
    this.explorer = explorer;
    this.points = points;
    this.camera = camera;
    this.renderer = new Renderer(this.#canvas, points, camera);
    this.names = new MapNames(explorer.overview);
    this.lasso = new Lasso(camera);
    const buttons = [
      this.lasso.button,
      iconButton("plus", "Zoom in", () => this.#zoomIn()),
      iconButton("minus", "Zoom out", () => camera.zoomBy(1 / ZOOM_STEP)),
      iconButton("fit", "Show all", () => camera.reset()),
    ];
    // Beneath the map, so that they cover none of it.
    this.tools = el("div.map-tools", {}, this.#caption, buttons);
    const layers = [this.#canvas, this.lasso.element, this.names.element, this.#ring];
    this.element = el("div.map", {}, layers, this.#preview);

    camera.view = state.current.view;
    const follow = () => state.current.view !== camera.view && (camera.view = state.current.view);
    state.subscribe(["view"], follow, signal);
    let resting = 0;
    signal.addEventListener("abort", () => clearTimeout(resting));
    camera.onchange = () => {
      clearTimeout(resting);
      if (camera.view !== state.current.view)
        resting = setTimeout(() => this.#noteView(), ADDRESS_MILLISECONDS);
      this.#point(undefined);
      this.#redraw();
    };
    attachGestures(this.#canvas, camera, {
      point: (x, y, byKey) => {
        const isName = !byKey && Boolean(this.names.at(x, y));
        this.#canvas.classList.toggle("on-name", isName);
        this.#point(isName ? undefined : this.#at(x, y, byKey));
      },
      choose: (x, y, byKey) => {
        this.#noteView();
        const region = !byKey && this.names.at(x, y);
        return region ? visitCluster(region.id) : this.#open(this.#at(x, y, byKey));
      },
      zoomIn: () => this.#zoomIn(),
      lasso: this.lasso,
    });
    for (const event of ["pointerleave", "blur"]) {
      this.#canvas.addEventListener(event, () => this.#point(undefined));
    }
    new ResizeObserver(([{ contentRect: box }]) => {
      if (box.width) camera.resize(box.width, box.height);
    }).observe(this.element);
  }

  /** @param {Colouring} colouring */
  recolour(colouring) {
    this.renderer.recolour(colouring);
    this.#redraw();
  }

  /** @param {Uint8Array | null} mask */
  filter(mask) {
    this.renderer.mask = mask;
    this.#redraw();
  }

  #noteView() {
    state.replace({ view: this.camera.view });
  }

  /** The middle of the view may lie between clusters, so this heads for the nearest objects. */
  #zoomIn() {
    const { camera, points } = this;
    const { mask } = this.renderer;
    const at = points.nearest(camera.x, camera.y, Infinity, mask) ?? 0;
    if (Math.hypot(points.x[at] - camera.x, points.y[at] - camera.y) > camera.spacing) {
      const { levels, level } = this.explorer.overview;
      const region = levels[level].find(({ id }) => id === points.cluster[at]);
      const middle = region ? (points.nearest(region.x, region.y, Infinity, mask) ?? at) : at;
      [camera.x, camera.y] = [points.x[middle], points.y[middle]];
    }
    camera.zoomBy(ZOOM_STEP);
  }

  /** @param {number | null} cluster */
  highlight(cluster) {
    this.renderer.focus = cluster;
    this.#redraw();
  }

  #redraw() {
    if (this.#frame !== null) return;
    this.#frame = requestAnimationFrame(() => {
      this.#frame = null;
      if (!this.element.isConnected || !this.camera.width) return;
      const shown = this.renderer.draw();
      this.names.show(this.camera);
      this.lasso.show();
      const { levels } = this.explorer.overview;
      const level = this.names.levelAt(this.camera.zoom);
      const hint = level < levels.length - 1 ? " Zoom in for finer ones." : "";
      const caption = `Names of ${counted(levels[level].length, "cluster")}.${hint}`;
      if (this.#caption.textContent !== caption) fill(this.#caption, caption);
      clearTimeout(this.#rest);
      this.#rest = setTimeout(() => this.#fetchThumbnails(shown), 80);
    });
  }

  /** @param {Uint32Array} shown */
  async #fetchThumbnails(shown) {
    const { thumbnails } = this.renderer;
    const { image, video } = this.explorer.overview.media;
    const room = this.camera.spacing * this.camera.scale;
    if (room < (image || video ? PICTURE_ROOM : WORDS_ROOM)) return;
    const visible = new Set(Array.from(shown, (at) => this.points.row[at]));
    const rows = [...visible].filter((row) => !thumbnails.has(row)).slice(0, THUMBNAILS_AT_ONCE);
    if (!rows.length) return;
    if (thumbnails.size > MOST_THUMBNAILS) {
      for (const row of thumbnails.keys()) if (!visible.has(row)) thumbnails.delete(row);
    }
    for (const row of rows) thumbnails.set(row, null);
    const objects = await this.explorer.source.objects(rows);
    await Promise.allSettled(
      objects.map(async (object) => thumbnails.set(object.row, await mapThumbnail(object))),
    );
    this.#redraw();
  }

  /**
   * @param {number} x
   * @param {number} y
   * @param {boolean} byKey The keyboard takes the nearest object, however far it is.
   */
  #at(x, y, byKey = false) {
    const pixels = byKey ? Infinity : POINTER_REACH;
    const reach = Math.max(pixels / this.camera.scale, this.camera.spacing / 2);
    return this.points.nearest(...this.camera.toMap(x, y), reach, this.renderer.mask);
  }

  /** @param {number | undefined} at */
  async #point(at) {
    if (at === this.#pointed) return;
    this.#pointed = at;
    this.#ring.hidden = at === undefined;
    this.#preview.hidden = true;
    if (at === undefined) return;
    const { camera, points, explorer } = this;
    const [x, y] = camera.toScreen(points.x[at], points.y[at]);
    this.#ring.style.translate = `${x}px ${y}px`;
    await pause(40); // a pointer that sweeps the map should not ask for all that it passes
    if (at !== this.#pointed) return;
    const [object] = await explorer.source.objects([points.row[at]]);
    if (at !== this.#pointed) return;
    fill(this.#preview, objectPreview(object), clusterLabel(explorer.cluster(points.cluster[at])));
    this.#preview.hidden = false;
    const { offsetWidth: width, offsetHeight: height } = this.#preview;
    const left = x + 20 + width < camera.width ? x + 20 : Math.max(4, x - 20 - width);
    const top = clamp(y - height / 2, 8, camera.height - height - 8);
    this.#preview.style.translate = `${left}px ${top}px`;
  }

  /** @param {number | undefined} at */
  async #open(at) {
    if (at === undefined) return;
    const objects = await this.explorer.source.objects([this.points.row[at]]);
    if (objects.length) this.explorer.dialog.open(objects[0]);
    else visitCluster(this.points.cluster[at]);
  }
}

/** @param {number} id */
function visitCluster(id) {
  state.visit({ page: "cluster", argument: String(id) });
}

/** @param {MediaObject | undefined} object */
function objectPreview(object) {
  if (!object) return el("p.quiet", {}, withCode("Not in this report. `mediakin view` shows it."));
  const { heading, body } = wording(object);
  const cover = coverOf(object);
  return [
    cover && el("img", { src: cover.thumbnail, alt: "" }),
    userText("p.heading", heading),
    !cover && body && userText("p.quiet", body),
  ];
}

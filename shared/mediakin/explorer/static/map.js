// The map: its layers, its buttons, and the object under the pointer.

const MOST_STAMPS = 1200; // that the map keeps, beside those in view
const STAMPS_AT_ONCE = 150;

class ObjectMap {
  #canvas = el("canvas", {
    tabindex: "0",
    role: "application",
    "aria-label": "Map. Arrows move it, plus and minus zoom, and Enter opens the middle object.",
  });
  #preview = el("div.map-preview.panel", { hidden: true, role: "status" });
  #ring = el("div.map-ring", { hidden: true });
  #caption = el("p.map-caption.quiet");
  #pointed;
  #frame;
  #rest;

  constructor(explorer, points, camera) {
    Object.assign(this, { explorer, points, camera });
    this.painter = new Painter(this.#canvas, points, camera);
    this.names = new MapNames(explorer.overview);
    const buttons = el(
      "div.map-buttons.panel",
      {},
      iconButton("plus", "Zoom in", () => camera.zoomBy(1.6)),
      iconButton("minus", "Zoom out", () => camera.zoomBy(1 / 1.6)),
      iconButton("fit", "Show all", () => camera.reset()),
    );
    const layers = [this.#canvas, this.names.element, this.#ring, this.#caption, buttons];
    this.element = el("div.map", {}, layers, this.#preview);

    camera.onchange = () => {
      this.#point(undefined);
      this.#repaint();
    };
    steer(this.#canvas, camera, {
      point: (...place) => this.#point(this.#at(...place)),
      choose: (...place) => this.#open(this.#at(...place)),
    });
    for (const event of ["pointerleave", "blur"]) {
      this.#canvas.addEventListener(event, () => this.#point(undefined));
    }
    new ResizeObserver(([{ contentRect: box }]) => {
      if (box.width) camera.resize(box.width, box.height);
    }).observe(this.element);
    explorer.scheme.onchange = () => {
      this.painter.recolour();
      this.#repaint();
    };
  }

  highlight(cluster) {
    this.painter.focus = cluster;
    this.#repaint();
  }

  #repaint() {
    this.#frame ??= requestAnimationFrame(() => {
      this.#frame = null;
      if (!this.element.isConnected || !this.camera.width) return;
      const shown = this.painter.paint();
      this.names.show(this.camera);
      const { levels } = this.explorer.overview;
      const level = this.names.levelAt(this.camera.zoom);
      const hint = level < levels.length - 1 ? " Zoom in for finer ones." : "";
      const caption = `Names of ${counted(levels[level].length, "cluster")}.${hint}`;
      if (this.#caption.textContent !== caption) fill(this.#caption, caption);
      clearTimeout(this.#rest);
      this.#rest = setTimeout(() => this.#fetchStamps(shown), 80);
    });
  }

  async #fetchStamps(shown) {
    const { stamps } = this.painter;
    const { image, video } = this.explorer.overview.media;
    const room = this.camera.spacing * this.camera.scale;
    if (room < (image || video ? PICTURE_ROOM : WORDS_ROOM)) return;
    const visible = new Set(Array.from(shown, (at) => this.points.row[at]));
    const rows = [...visible].filter((row) => !stamps.has(row)).slice(0, STAMPS_AT_ONCE);
    if (!rows.length) return;
    if (stamps.size > MOST_STAMPS) {
      for (const row of stamps.keys()) if (!visible.has(row)) stamps.delete(row);
    }
    for (const row of rows) stamps.set(row, null);
    const objects = await this.explorer.source.objects(rows);
    await Promise.allSettled(
      objects.map(async (object) => stamps.set(object.row, await stampOf(object))),
    );
    this.#repaint();
  }

  #at(x, y, pixels = 14) {
    const reach = Math.max(pixels / this.camera.scale, this.camera.spacing / 2);
    return this.points.nearest(...this.camera.toMap(x, y), reach);
  }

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

  async #open(at) {
    if (at === undefined) return;
    const objects = await this.explorer.source.objects([this.points.row[at]]);
    if (objects.length) openDetails(this.explorer, objects, 0);
    else location.hash = clusterAddress({ id: this.points.cluster[at] });
  }
}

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

// The first page: every object on a map, beside the list of clusters.

const LEGEND_CLUSTERS = 100;
const MOST_PICTURES = 2000; // that the map keeps at hand
const PICTURES_AT_ONCE = 150;

async function mapPage(explorer) {
  const { title, objects, clusters, spacing } = explorer.overview;
  const points = new Points(await explorer.source.map());
  // Kept, so that the map is as it was left after a visit to a cluster.
  const camera = (explorer.camera ??= new Camera(points, spacing));
  const map = new ObjectMap(explorer, points, camera);
  const bySize = clusters.toSorted((a, b) => b.size - a.size);
  const highlight = (cluster) => () => map.highlight(cluster?.id ?? null);
  const entries = bySize.slice(0, LEGEND_CLUSTERS).map((cluster) => {
    const events = { onpointerenter: highlight(cluster), onfocusin: highlight(cluster) };
    return legendEntry(explorer, cluster, events);
  });
  return el(
    "div.atlas",
    {},
    map.element,
    el(
      "aside",
      { onpointerleave: highlight(null), onfocusout: highlight(null) },
      userText("p.eyebrow", title),
      el("h1", {}, `${counted(objects, "object")} in ${counted(clusters.length, "cluster")}`),
      points.length < objects && el("p.quiet", {}, `The map shows ${number(points.length)} of them.`),
      el("ul.legend", {}, entries),
      clusters.length > LEGEND_CLUSTERS && el("a", { href: "#clusters" }, "All clusters"),
    ),
  );
}

function legendEntry(explorer, cluster, events) {
  const sample = el("div.sample");
  whenVisible(sample, async () => {
    const objects = await explorer.source.exemplars(cluster.id);
    const covers = distinct(objects.map(coverOf).filter(Boolean), (item) => item.thumbnail);
    const headings = objects.slice(0, 2).map((object) => userText("p", wording(object).heading));
    fill(sample, covers.length ? covers.slice(0, 6).map(picture) : headings);
  });
  const size = el("span.amount.quiet", {}, number(cluster.size));
  return el("li.tinted", { ...tint(cluster), ...events }, clusterLink(cluster), size, sample);
}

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
      const roomy = this.painter.paint();
      this.names.show(this.camera);
      const { levels } = this.explorer.overview;
      const level = this.names.levelAt(this.camera.zoom);
      const hint = level < levels.length - 1 ? " Zoom in for finer ones." : "";
      const caption = `Names of ${counted(levels[level].length, "cluster")}.${hint}`;
      if (this.#caption.textContent !== caption) fill(this.#caption, caption);
      clearTimeout(this.#rest);
      this.#rest = setTimeout(() => this.#fetchPictures(roomy), 80);
    });
  }

  async #fetchPictures(indices) {
    const { pictures } = this.painter;
    const { image, video } = this.explorer.overview.media;
    const visible = new Set(Array.from(indices, (at) => this.points.row[at]));
    const rows = [...visible].filter((row) => !pictures.has(row)).slice(0, PICTURES_AT_ONCE);
    if (!(image || video) || !rows.length) return;
    if (pictures.size > MOST_PICTURES) {
      for (const row of pictures.keys()) if (!visible.has(row)) pictures.delete(row);
    }
    for (const row of rows) pictures.set(row, null);
    const pictured = (await this.explorer.source.objects(rows)).filter(coverOf);
    const load = async (object) => pictures.set(object.row, await mapPicture(coverOf(object).thumbnail));
    await Promise.allSettled(pictured.map(load));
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

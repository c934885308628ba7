// The first page: every object on a map, beside the list of clusters.

const LEGEND_CLUSTERS = 100;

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
  const atlas = el(
    "div.atlas",
    {},
    map.element,
    el(
      "aside",
      { onpointerleave: highlight(null), onfocusout: highlight(null) },
      userText("p.eyebrow", title),
      el("h1", {}, `${counted(objects, "object")} in ${counted(clusters.length, "cluster")}`),
      smallLoss(explorer.overview),
      points.length < objects &&
        el("p.quiet", {}, `The map shows ${number(points.length)} of them.`),
      el("ul.legend", {}, entries),
      clusters.length > LEGEND_CLUSTERS && el("a", { href: "#clusters" }, "All clusters"),
    ),
  );
  return [largeLoss(explorer.overview), atlas];
}

function legendEntry(explorer, cluster, events) {
  const sample = el("div.sample");
  whenVisible(sample, async () => {
    const objects = await explorer.source.exemplars(cluster.id);
    const covers = distinct(objects.map(coverOf).filter(Boolean), (item) => item.thumbnail);
    const headings = objects.slice(0, 2).map((object) => userText("p", wording(object).heading));
    fill(sample, covers.length ? covers.slice(0, 6).map(picture) : headings);
  });
  const size = el("span.amount.quiet", {}, cluster.is_weak && "weak · ", number(cluster.size));
  return el("li.tinted", { ...tint(cluster), ...events }, clusterLink(cluster), size, sample);
}

// The first page: every object on a map, beside the list of clusters.

import { distinct } from "explorer/data/values.js";
import { ObjectMap } from "explorer/map/map.js";
import { Points } from "explorer/map/points.js";
import { coverOf, picture } from "explorer/objects/previews.js";
import { clusterLink, tint } from "explorer/ui/clusters.js";
import { el, fill, userText, whenVisible } from "explorer/ui/dom.js";
import { largeLoss, smallLoss } from "explorer/ui/losses.js";
import { counted, number, wording } from "explorer/ui/words.js";
/** @import { Cluster } from "explorer/data/payloads.js" */
/** @import { Explorer } from "explorer/explorer.js" */
/** @import { Attributes } from "explorer/ui/elements.js" */

const LEGEND_CLUSTERS = 100;

/**
 * @param {Explorer} explorer
 * @param {string} _
 * @param {AbortSignal} signal
 */
export async function mapPage(explorer, _, signal) {
  const { title, objects, clusters } = explorer.overview;
  const points = new Points(await explorer.source.map());
  const map = new ObjectMap(explorer, points, signal);
  const bySize = clusters.toSorted((a, b) => b.size - a.size);
  /** @param {Cluster | null} cluster */
  const highlight = (cluster) => () => map.highlight(cluster?.id ?? null);
  const entries = bySize.slice(0, LEGEND_CLUSTERS).map((cluster) => {
    const events = { onpointerenter: highlight(cluster), onfocusin: highlight(cluster) };
    return legendEntry(explorer, cluster, events);
  });
  const page = el(
    "div.map-page",
    {},
    map.element,
    el(
      "aside",
      { onpointerleave: highlight(null), onfocusout: highlight(null) },
      userText("p.eyebrow", explorer.name || title),
      el("h1", {}, `${counted(objects, "object")} in ${counted(clusters.length, "cluster")}`),
      smallLoss(explorer.overview),
      explorer.note,
      points.length < objects &&
        el("p.quiet", {}, `The map shows ${number(points.length)} of them.`),
      el("ul.legend", {}, entries),
      clusters.length > LEGEND_CLUSTERS && el("a", { href: "#clusters" }, "All clusters"),
    ),
  );
  return [largeLoss(explorer.overview), page];
}

/**
 * @param {Explorer} explorer
 * @param {Cluster} cluster
 * @param {Attributes} events
 */
function legendEntry(explorer, cluster, events) {
  const sample = el("div.sample");
  whenVisible(sample, async () => {
    const objects = await explorer.source.exemplars(cluster.id);
    const covers = distinct(
      objects.flatMap((object) => coverOf(object) ?? []),
      (item) => item.thumbnail,
    );
    const headings = objects.slice(0, 2).map((object) => userText("p", wording(object).heading));
    fill(sample, covers.length ? covers.slice(0, 6).map(picture) : headings);
  });
  const size = el("span.amount.quiet", {}, cluster.is_weak && "weak · ", number(cluster.size));
  return el("li.tinted", { ...tint(cluster), ...events }, clusterLink(cluster), size, sample);
}

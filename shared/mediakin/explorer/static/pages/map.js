// The first page: every object on a map, beside the list of clusters.

import { CLUSTER_COLUMN } from "explorer/columns/column.js";
import { colouring } from "explorer/map/colours.js";
import { ObjectMap } from "explorer/map/map.js";
import { picture } from "explorer/objects/previews.js";
import { keepScroll } from "explorer/state/places.js";
import { state } from "explorer/state/state.js";
import { clusterLink, distinctCovers, tint } from "explorer/ui/clusters.js";
import { el, fill, userText, whenVisible } from "explorer/ui/dom.js";
import { largeLoss, smallLoss } from "explorer/ui/losses.js";
import { counted, number, wording } from "explorer/ui/words.js";
/** @import { Matches } from "explorer/columns/dataset.js" */
/** @import { Cluster, ColumnHeading } from "explorer/data/payloads.js" */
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
  const { dataset } = explorer;
  const [points, headings] = await Promise.all([dataset.points(), dataset.headings()]);
  const map = new ObjectMap(explorer, points, signal);
  const [colours, legend] = [el("div"), el("ul.legend")];
  const colourBy = colourChoice(headings);
  /** @param {Cluster | null} cluster */
  const highlight = (cluster) => () => map.highlight(cluster?.id ?? null);

  async function showColours() {
    const { colour } = state.current;
    const isOffered = [...colourBy.options].some(({ value }) => value === colour);
    const column = colour && isOffered ? await dataset.column(colour) : undefined;
    if (colour !== state.current.colour) return;
    const chosen = colouring(points, column);
    colourBy.value = column?.name ?? "";
    map.recolour(chosen);
    fill(colours, chosen.legend);
  }

  async function showFilter() {
    const { filter } = state.current;
    const matches = await dataset.matches();
    if (filter !== state.current.filter) return;
    map.filter(matches.mask);
    const entries = matches
      .largestFirst(clusters)
      .slice(0, LEGEND_CLUSTERS)
      .map((cluster) => {
        const events = { onpointerenter: highlight(cluster), onfocusin: highlight(cluster) };
        return legendEntry(explorer, cluster, matches, events);
      });
    fill(legend, entries);
  }

  state.subscribe(["colour"], showColours, signal);
  state.subscribe(["filter"], showFilter, signal);
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", showColours, { signal });
  await Promise.all([showColours(), showFilter()]);
  const page = el(
    "div.map-page",
    {},
    map.element,
    map.tools,
    keepScroll(
      "legend",
      el(
        "aside",
        { "aria-label": "Clusters", onpointerleave: highlight(null), onfocusout: highlight(null) },
        userText("p.eyebrow", explorer.name || title),
        el("h1", {}, `${counted(objects, "object")} in ${counted(clusters.length, "cluster")}`),
        smallLoss(explorer.overview),
        explorer.note,
        points.length < objects &&
          el("p.quiet", {}, `The map shows ${number(points.length)} of them.`),
        colourBy.length > 1 && el("label.colour-by", {}, "Colour by", colourBy),
        colours,
        legend,
        clusters.length > LEGEND_CLUSTERS && el("a", { href: "#clusters" }, "All clusters"),
      ),
    ),
  );
  return [largeLoss(explorer.overview), page];
}

/** @param {ColumnHeading[]} headings */
function colourChoice(headings) {
  const options = headings.map(({ name, kind }) =>
    // No two texts are alike, so colours would tell nothing.
    kind === "text" ? null : new Option(name, name === CLUSTER_COLUMN ? "" : name),
  );
  const select = el("select", {}, options);
  select.onchange = () => state.push({ colour: select.value });
  return select;
}

/**
 * @param {Explorer} explorer
 * @param {Cluster} cluster
 * @param {Matches} matches
 * @param {Attributes} events
 */
function legendEntry(explorer, cluster, matches, events) {
  const sample = el("div.sample");
  whenVisible(sample, async () => {
    const objects = await explorer.dataset.exemplars(cluster.id);
    const covers = distinctCovers(objects);
    const headings = objects.slice(0, 2).map((object) => userText("p", wording(object).heading));
    fill(sample, covers.length ? covers.slice(0, 6).map(picture) : headings);
  });
  const size = el(
    "span.amount.quiet",
    {},
    cluster.is_weak && "weak · ",
    matches.sizeWords(cluster),
  );
  return el("li.tinted", { ...tint(cluster), ...events }, clusterLink(cluster), size, sample);
}

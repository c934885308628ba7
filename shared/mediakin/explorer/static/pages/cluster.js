// A cluster's page: what sets it apart, its course over time, and its objects.

import { Histogram } from "explorer/columns/histogram.js";
import { gallery } from "explorer/objects/gallery.js";
import { state } from "explorer/state/state.js";
import {
  clusterLabel,
  clusterLink,
  strengthSentence,
  termList,
  tint,
} from "explorer/ui/clusters.js";
import { el, fill, pause, userText } from "explorer/ui/dom.js";
import { backLink, intro, introBelow, missingPage } from "explorer/ui/layout.js";
import { counted, percent } from "explorer/ui/words.js";
/** @import { Cluster, OtherCluster } from "explorer/data/payloads.js" */
/** @import { Explorer } from "explorer/explorer.js" */

const MOST_TIMELINES = 3;
const WAIT_MILLISECONDS = 100; // for the traits, which take longer in a large result

/**
 * @param {Explorer} explorer
 * @param {string} argument
 */
export async function clusterPage(explorer, argument) {
  if (!/^\d{1,9}$/.test(argument)) return missingPage();
  const id = Number(argument);
  const other = explorer.hasCluster(id) ? null : await explorer.source.otherCluster(id);
  if (!explorer.hasCluster(id) && !other) {
    const link = el("a", { href: "#clusters" }, "Go to the clusters.");
    return intro("This cluster is gone", ["It was merged, undone or refitted away. ", link]);
  }
  const rows = await explorer.source.memberRows(id);
  const explained = el("div.explained.tinted", tint({ id }));
  const explaining = Promise.all([traits(explorer, id), timelines(explorer, id, rows)]).then(
    (parts) => fill(explained, parts),
  );
  const [objects] = await Promise.all([
    gallery(explorer, rows, { total: (other ?? explorer.cluster(id)).size }),
    Promise.race([explaining, pause(WAIT_MILLISECONDS)]),
  ]);
  return [
    other ? otherIntro(explorer, other) : clusterIntro(explorer, explorer.cluster(id)),
    explained,
    objects,
  ];
}

/**
 * @param {Explorer} explorer
 * @param {{ size: number }} cluster
 */
function sizeSentence({ overview }, { size }) {
  return `${counted(size, "object")}, ${percent(size / overview.objects)} of the collection. `;
}

/**
 * @param {Explorer} explorer
 * @param {Cluster} cluster
 */
function clusterIntro(explorer, cluster) {
  const neighbours = cluster.neighbours.map((other) => clusterLink(explorer.cluster(other)));
  return el(
    "header.intro.tinted",
    tint(cluster),
    backLink("#clusters", "All clusters"),
    el("h1", {}, clusterLabel(cluster)),
    el(
      "p.lead",
      {},
      sizeSentence(explorer, cluster),
      strengthSentence(cluster),
      "Exemplars come first, and the least typical last.",
    ),
    termList(cluster.terms),
    neighbours.length > 0 && el("p.neighbours", {}, el("span.quiet", {}, "Closest to"), neighbours),
    explorer.clusterTools(cluster),
  );
}

/**
 * @param {Explorer} explorer
 * @param {OtherCluster} cluster
 */
function otherIntro(explorer, cluster) {
  const kind = cluster.level < explorer.overview.level ? "coarser" : "finer";
  // A report knows how typical an object is on the level that it shows, and on no other.
  const order = explorer.isReport ? "" : " The most typical come first.";
  const where = `It is on a ${kind} level than the other pages show.${order}`;
  return introBelow(
    "#hierarchy",
    "Hierarchy",
    cluster.name,
    sizeSentence(explorer, cluster) + where,
    explorer.otherClusterTools(cluster),
  );
}

/**
 * @param {Explorer} explorer
 * @param {number} id
 */
async function traits({ source }, id) {
  const sentences = await source.traits(id);
  return (
    sentences.length > 0 &&
    el(
      "section.panel",
      {},
      el("h2", {}, "What sets it apart"),
      el(
        "ul.traits",
        {},
        sentences.map((words) => userText("li", words)),
      ),
      state.current.filter &&
        el("p.quiet", {}, "These are of the whole cluster, whatever the filter."),
    )
  );
}

/**
 * @param {Explorer} explorer
 * @param {number} id
 * @param {number[]} held The cluster's rows, of which a report holds fewer than its map shows.
 */
async function timelines(explorer, id, held) {
  const { dataset } = explorer;
  const dates = (await dataset.headings())
    .filter(({ kind }) => kind === "date")
    .slice(0, MOST_TIMELINES);
  if (!dates.length) return [];
  const [columns, matches] = await Promise.all([
    dataset.columns((it) => dates.includes(it)),
    dataset.matches(),
  ]);
  const { row, cluster } = matches.points;
  const rows = explorer.hasCluster(id)
    ? Array.from(row.filter((_, at) => cluster[at] === id))
    : held;
  const mask = dataset.maskOfRows(matches.keep(rows));
  return columns.map((column) => {
    const [own, all] = [column.counts(mask), column.counts(matches.mask)];
    const most = Math.max(0, ...own.subarray(0, -1));
    if (!most || column.edges.length < 2) return null;
    const histogram = new Histogram(column);
    histogram.show(own, (bin) => (own[bin] ? `, ${percent(own[bin] / all[bin])} of all then` : ""));
    const peak = `Most in the period from ${column.binName(own.indexOf(most))}: ${counted(most, "object")}.`;
    return el(
      "section.panel",
      {},
      userText("h2", `Over time, by ${column.name}`),
      histogram.element,
      el("p.quiet", {}, peak),
    );
  });
}

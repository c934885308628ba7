// A cluster's page.

import { gallery } from "explorer/objects/gallery.js";
import {
  clusterLabel,
  clusterLink,
  strengthSentence,
  termList,
  tint,
} from "explorer/ui/clusters.js";
import { el, userText } from "explorer/ui/dom.js";
import { backLink, missingPage } from "explorer/ui/layout.js";
import { counted, percent } from "explorer/ui/words.js";
/** @import { Explorer } from "explorer/explorer.js" */

/**
 * @param {Explorer} explorer
 * @param {string} id
 */
export async function clusterPage(explorer, id) {
  if (!explorer.hasCluster(Number(id))) return missingPage();
  const cluster = explorer.cluster(Number(id));
  const share = percent(cluster.size / explorer.overview.objects);
  const neighbours = cluster.neighbours.map((other) => clusterLink(explorer.cluster(other)));
  return [
    el(
      "header.intro.tinted",
      tint(cluster),
      backLink("#clusters", "All clusters"),
      el("h1", {}, clusterLabel(cluster)),
      el(
        "p.lead",
        {},
        `${counted(cluster.size, "object")}, ${share} of the collection. `,
        strengthSentence(cluster),
        "Exemplars come first, and the least typical last.",
      ),
      termList(cluster.terms),
      cluster.traits.length > 0 &&
        el(
          "ul.traits",
          {},
          cluster.traits.map((trait) => userText("li", trait)),
        ),
      neighbours.length > 0 &&
        el("p.neighbours", {}, el("span.quiet", {}, "Closest to"), neighbours),
      explorer.clusterTools(cluster),
    ),
    await gallery(explorer, await explorer.source.memberRows(cluster.id), { total: cluster.size }),
  ];
}

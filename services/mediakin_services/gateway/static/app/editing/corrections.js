// Renaming, merging and splitting clusters, and moving objects.

import { ask, choice, field } from "app/ui/forms.js";
import { el } from "explorer/ui/dom.js";
import { counted, number } from "explorer/ui/words.js";
/** @import { App } from "app/app.js" */
/** @import { Cluster } from "explorer/data/payloads.js" */
/** @import { Attributes } from "explorer/ui/elements.js" */

/** @param {Attributes} attributes */
export function nameInput(attributes = {}) {
  return el("input", {
    name: "name",
    maxlength: 200,
    required: true,
    dir: "auto",
    autocomplete: "off",
    ...attributes,
  });
}

/** @param {Cluster[]} clusters */
function clusterOptions(clusters) {
  return clusters.map(({ id, name, size }) => [id, `${name} (${number(size)})`]);
}

/**
 * @param {App} app
 * @param {Cluster} cluster
 */
export function askRename(app, cluster) {
  ask(
    "Rename the cluster",
    field("Name", nameInput({ value: cluster.name })),
    "Rename",
    ({ name }) =>
      app.edit({ kind: "rename", cluster: cluster.id, name }, "The cluster was renamed."),
  );
}

/**
 * @param {App} app
 * @param {Cluster} cluster
 */
export function askMerge(app, cluster) {
  const closest = cluster.neighbours.map((id) => app.cluster(id));
  const others = new Set([...closest, ...app.overview.clusters]);
  others.delete(cluster);
  const other = field(
    "Take in",
    choice("other", clusterOptions([...others])),
    "The closest come first.",
  );
  ask(`Merge into ${cluster.name}`, other, "Merge", ({ other }) =>
    app.edit({ kind: "merge", clusters: [cluster.id, Number(other)] }, "The clusters were merged."),
  );
}

/**
 * @param {App} app
 * @param {Cluster} cluster
 */
export function askSplit(app, cluster) {
  const count = el("input", {
    name: "parts",
    type: "number",
    min: 2,
    max: 20,
    value: 2,
    required: true,
  });
  ask(
    `Split ${cluster.name}`,
    field("Parts", count, "Each gets a name of its own."),
    "Split",
    ({ parts }) =>
      app.edit(
        { kind: "split", cluster: cluster.id, parts: Number(parts) },
        `Split in ${parts}. This is the largest part.`,
      ),
  );
}

/**
 * @param {App} app
 * @param {number[]} rows
 */
export async function askMove(app, rows) {
  const [ids, [first]] = await Promise.all([
    app.source.idsOf(rows),
    app.source.objects(rows.slice(0, 1)),
  ]);
  // An object that is out of place most often belongs to its second choice.
  const likely = first.memberships
    .slice(1)
    .filter(([id]) => app.hasCluster(id))
    .map(([id]) => app.cluster(id));
  const clusters = [...new Set([...likely, ...app.overview.clusters])];
  const name = nameInput({ disabled: true });
  const naming = Object.assign(field("Its name", name), { hidden: true });
  const target = choice("to", [...clusterOptions(clusters), ["new", "A new cluster…"]]);
  target.onchange = () => (naming.hidden = name.disabled = target.value !== "new");
  const what = counted(ids.length, "object");
  ask(`Move ${what}`, [field("To", target), naming], "Move", async ({ to, name }) => {
    const place = to === "new" ? { name } : { cluster: Number(to) };
    await app.edit({ kind: "move", objects: ids, ...place }, `Moved ${what}.`);
    app.selection.set(rows, false);
  });
}

// Making labels from clusters and selected objects.

import { nameInput } from "app/editing/corrections.js";
import { ask, checkboxField, choice, field, notify } from "app/ui/forms.js";
import { el } from "explorer/ui/dom.js";
import { counted, number } from "explorer/ui/words.js";
/** @import { App } from "app/app.js" */
/** @import { Cluster } from "explorer/data/payloads.js" */

const TYPICAL_OBJECTS = 20;

/** @typedef {[string, string | null][]} LabelChanges Pairs of an id and its label, or null for none. */

/**
 * @param {App} app
 * @returns {Promise<Map<string, string>>}
 */
export async function storedLabels(app) {
  return new Map(Object.entries(await app.source.call("GET", "labels")));
}

/**
 * @param {App} app
 * @param {LabelChanges} changes
 * @param {string} message
 */
export async function setLabels(app, changes, message) {
  const undo = await app.changes.send("PATCH", "labels", Object.fromEntries(changes));
  await app.refresh();
  notify(message, undo);
}

/**
 * Those of the `changes` that would replace another label.
 * @param {LabelChanges} changes
 * @param {Map<string, string>} stored
 */
function replacing(changes, stored) {
  return changes.filter(([id, label]) => stored.has(id) && stored.get(id) !== label);
}

/**
 * An object that has another label keeps it, unless `replace` is set.
 * @param {App} app
 * @param {LabelChanges} changes
 * @param {boolean} replace
 */
async function giveLabels(app, changes, replace) {
  if (changes.some(([, label]) => !label)) throw new Error("A label needs more than spaces.");
  const contested = new Set(replacing(changes, await storedLabels(app)));
  const given = changes.filter((change) => replace || !contested.has(change));
  if (!given.length) throw new Error("Each of these objects has another label, and keeps it.");
  const others =
    contested.size > 0 &&
    (replace
      ? `That replaced ${counted(contested.size, "earlier label")}.`
      : `${number(contested.size)} kept another label.`);
  const parts = [`Labelled ${counted(given.length, "object")}.`, others, "Train under Labels."];
  await setLabels(app, given, parts.filter(Boolean).join(" "));
}

/**
 * @param {string[]} ids
 * @param {string} label
 * @returns {LabelChanges}
 */
function allAs(ids, label) {
  return ids.map((id) => [id, label.trim()]);
}

/**
 * @param {Map<string, string>} stored
 * @param {string} [value]
 */
function labelField(stored, value) {
  const suggestions = el(
    "datalist",
    { id: "known-labels" },
    [...new Set(stored.values())].map((label) => new Option(label)),
  );
  return [field("Label", nameInput({ value, list: "known-labels" })), suggestions];
}

/**
 * @param {App} app
 * @param {number[]} rows
 */
export async function askLabel(app, rows) {
  const ids = await app.source.idsOf(rows);
  const fields = labelField(await storedLabels(app));
  ask(`Label ${counted(ids.length, "object")}`, fields, "Label", async ({ name }) => {
    await giveLabels(app, allAs(ids, name), true);
    app.selection.set(rows, false);
  });
}

/**
 * @param {App} app
 * @param {Cluster} cluster
 */
export async function askClusterLabel(app, cluster) {
  const stored = await storedLabels(app);
  const members = await app.source.idsOf(await app.source.memberRows(cluster.id));
  const amounts = [[cluster.size, `All ${number(cluster.size)}`]];
  if (cluster.size > TYPICAL_OBJECTS)
    amounts.unshift([TYPICAL_OBJECTS, `The ${TYPICAL_OBJECTS} most typical`]);
  const fields = [
    labelField(stored, cluster.name),
    field("Objects", choice("count", amounts)),
    members.some((id) => stored.has(id)) &&
      checkboxField("replace", "Also replace the labels that some of them have already"),
  ];
  ask("Label this cluster's objects", fields, "Label", ({ name, count, replace }) =>
    giveLabels(app, allAs(members.slice(0, Number(count)), name), Boolean(replace)),
  );
}

/**
 * At most half of each cluster, so that something is left to predict.
 * @param {App} app
 */
export async function labelFromClusters(app) {
  const ids = await app.source.call("GET", "explorer/ids");
  const changes = app.overview.clusters.flatMap(({ id, name, size }) =>
    allAs(ids[id].slice(0, Math.min(TYPICAL_OBJECTS, Math.ceil(size / 2))), name),
  );
  await giveLabels(app, changes, false);
}

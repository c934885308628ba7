// Making labels from clusters and picked objects.

const TYPICAL_OBJECTS = 20;

async function storedLabels(bench) {
  return new Map(Object.entries(await bench.source.call("GET", "labels")));
}

/** `changes` are pairs of an id and its label, or null for none. */
async function setLabels(bench, changes, message) {
  const undo = await bench.changes.send("PATCH", "labels", Object.fromEntries(changes));
  if (location.hash.startsWith("#labels")) await bench.show();
  notify(message, undo);
}

/** Those of the `changes` that would replace another label. */
function replacing(changes, stored) {
  return changes.filter(([id, label]) => stored.has(id) && stored.get(id) !== label);
}

/** An object that has another label keeps it, unless `replace` is set. */
async function giveLabels(bench, changes, replace) {
  if (changes.some(([, label]) => !label)) throw new Error("A label needs more than spaces.");
  const contested = new Set(replacing(changes, await storedLabels(bench)));
  const given = changes.filter((change) => replace || !contested.has(change));
  if (!given.length) throw new Error("Each of these objects has another label, and keeps it.");
  const others =
    contested.size > 0 &&
    (replace
      ? `That replaced ${counted(contested.size, "earlier label")}.`
      : `${number(contested.size)} kept another label.`);
  const parts = [`Labelled ${counted(given.length, "object")}.`, others, "Train under Labels."];
  await setLabels(bench, given, parts.filter(Boolean).join(" "));
}

function allAs(ids, label) {
  return ids.map((id) => [id, label.trim()]);
}

function labelField(stored, value) {
  const suggestions = el(
    "datalist",
    { id: "known-labels" },
    [...new Set(stored.values())].map((label) => new Option(label)),
  );
  return [field("Label", nameInput({ value, list: "known-labels" })), suggestions];
}

async function askLabel(bench, objects) {
  const ids = objects.map(({ id }) => id);
  const fields = labelField(await storedLabels(bench));
  ask(`Label ${counted(ids.length, "object")}`, fields, "Label", async ({ name }) => {
    await giveLabels(bench, allAs(ids, name), true);
    bench.picks.drop(objects);
  });
}

async function askClusterLabel(bench, cluster) {
  const stored = await storedLabels(bench);
  const members = (await bench.source.call("GET", "explorer/ids"))[cluster.id];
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
    giveLabels(bench, allAs(members.slice(0, count), name), Boolean(replace)),
  );
}

/** At most half of each cluster, so that something is left to predict. */
async function labelFromClusters(bench) {
  const ids = await bench.source.call("GET", "explorer/ids");
  const changes = bench.overview.clusters.flatMap(({ id, name, size }) =>
    allAs(ids[id].slice(0, Math.min(TYPICAL_OBJECTS, Math.ceil(size / 2))), name),
  );
  await giveLabels(bench, changes, false);
}

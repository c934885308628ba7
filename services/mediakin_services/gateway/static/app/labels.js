// Making labels from clusters and picked objects.

const TYPICAL_OBJECTS = 20;

async function storedLabels(bench) {
  return new Map(Object.entries(await bench.source.call("GET", "labels")));
}

/** `changes` are pairs of an id and its label, or null for none. */
async function setLabels(bench, changes, message) {
  const before = await storedLabels(bench);
  const patch = async (pairs) => {
    await bench.source.call("PATCH", "labels", Object.fromEntries(pairs));
    if (location.hash.startsWith("#labels")) await bench.show();
  };
  await patch(changes);
  notify(message, () => patch(changes.map(([id]) => [id, before.get(id) ?? null])));
}

function labelAll(bench, ids, label) {
  const changes = ids.map((id) => [id, label]);
  return setLabels(
    bench,
    changes,
    `Labelled ${counted(ids.length, "object")}. Train under Labels.`,
  );
}

async function labelField(bench, value) {
  const known = [...new Set((await storedLabels(bench)).values())];
  const suggestions = el(
    "datalist",
    { id: "known-labels" },
    known.map((label) => new Option(label)),
  );
  return [field("Label", nameInput({ value, list: "known-labels" })), suggestions];
}

async function askLabel(bench, objects) {
  ask(
    `Label ${counted(objects.length, "object")}`,
    await labelField(bench),
    "Label",
    async ({ name }) => {
      await labelAll(
        bench,
        objects.map(({ id }) => id),
        name,
      );
      bench.picks.drop(objects);
    },
  );
}

async function askClusterLabel(bench, cluster) {
  const amounts = [[cluster.size, `All ${number(cluster.size)}`]];
  if (cluster.size > TYPICAL_OBJECTS)
    amounts.unshift([TYPICAL_OBJECTS, `The ${TYPICAL_OBJECTS} most typical`]);
  const fields = [
    await labelField(bench, cluster.name),
    field("Objects", choice("count", amounts)),
  ];
  ask("Label this cluster's objects", fields, "Label", async ({ name, count }) => {
    const ids = await bench.source.call("GET", "explorer/ids");
    await labelAll(bench, ids[cluster.id].slice(0, count), name);
  });
}

/** At most half of each cluster, so that something is left to predict. */
async function labelFromClusters(bench) {
  const ids = await bench.source.call("GET", "explorer/ids");
  const changes = bench.overview.clusters.flatMap(({ id, name, size }) =>
    ids[id]
      .slice(0, Math.min(TYPICAL_OBJECTS, Math.ceil(size / 2)))
      .map((object) => [object, name]),
  );
  await setLabels(bench, changes, `Labelled ${counted(changes.length, "typical object")}.`);
}

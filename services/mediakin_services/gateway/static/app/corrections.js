// Renaming, merging and splitting clusters, and moving objects.

function nameInput(attributes = {}) {
  return el("input", {
    name: "name",
    maxlength: 200,
    required: true,
    dir: "auto",
    autocomplete: "off",
    ...attributes,
  });
}

function clusterOptions(clusters) {
  return clusters.map(({ id, name, size }) => [id, `${name} (${number(size)})`]);
}

function askRename(bench, cluster) {
  ask(
    "Rename the cluster",
    field("Name", nameInput({ value: cluster.name })),
    "Rename",
    ({ name }) =>
      bench.edit({ kind: "rename", cluster: cluster.id, name }, "The cluster was renamed."),
  );
}

function askMerge(bench, cluster) {
  const closest = cluster.neighbours.map((id) => bench.cluster(id));
  const others = new Set([...closest, ...bench.overview.clusters]);
  others.delete(cluster);
  const other = field(
    "Take in",
    choice("other", clusterOptions([...others])),
    "The closest come first.",
  );
  ask(`Merge into ${cluster.name}`, other, "Merge", ({ other }) =>
    bench.edit(
      { kind: "merge", clusters: [cluster.id, Number(other)] },
      "The clusters were merged.",
    ),
  );
}

function askSplit(bench, cluster) {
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
      bench.edit(
        { kind: "split", cluster: cluster.id, parts: Number(parts) },
        `Split in ${parts}. This is the largest part.`,
      ),
  );
}

function askMove(bench, objects) {
  // An object that is out of place most often belongs to its second choice.
  const likely = objects[0].memberships.slice(1).map(([id]) => bench.cluster(id));
  const clusters = [...new Set([...likely.filter(Boolean), ...bench.overview.clusters])];
  const name = nameInput({ disabled: true });
  const naming = Object.assign(field("Its name", name), { hidden: true });
  const onchange = ({ target }) => (naming.hidden = name.disabled = target.value !== "new");
  const target = choice("to", [...clusterOptions(clusters), ["new", "A new cluster…"]], {
    onchange,
  });
  const what = counted(objects.length, "object");
  ask(`Move ${what}`, [field("To", target), naming], "Move", async ({ to, name }) => {
    const place = to === "new" ? { name } : { cluster: Number(to) };
    await bench.edit(
      { kind: "move", objects: objects.map(({ id }) => id), ...place },
      `Moved ${what}.`,
    );
    bench.picks.drop(objects);
  });
}

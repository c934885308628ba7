// A cluster's page, and the lists of objects and inputs that deserve a second look.

function intro(heading, lead) {
  return el("header.intro", {}, el("h1", {}, heading), el("p.lead", {}, lead));
}

async function clusterPage(explorer, id) {
  const cluster = explorer.cluster(Number(id));
  if (!cluster) return missingPage();
  const share = percent(cluster.size / explorer.overview.objects);
  const neighbours = cluster.neighbours.map((other) => clusterLink(explorer.cluster(other)));
  return [
    el(
      "header.intro.tinted",
      tint(cluster),
      el("a.eyebrow", { href: "#" }, icon("previous"), "All clusters"),
      el("h1", {}, clusterLabel(cluster)),
      el(
        "p.lead",
        {},
        `${counted(cluster.size, "object")}, ${share} of the collection. `,
        "Exemplars come first, and the least typical last.",
      ),
      termList(cluster.terms),
      neighbours.length > 0 && el("p.neighbours", {}, el("span.quiet", {}, "Closest to"), neighbours),
    ),
    await gallery(explorer, (offset, limit) => explorer.source.members(cluster.id, offset, limit)),
  ];
}

async function ambiguousPage(explorer) {
  const total = explorer.overview.totals.ambiguous;
  if (!total) return intro("No ambiguous objects", "Every object clearly belongs to one cluster.");
  const rivals = (object) =>
    el(
      "div.rivals",
      {},
      object.memberships.slice(0, 2).map(([id]) => clusterLabel(explorer.cluster(id))),
    );
  const load = (offset, limit) => explorer.source.list("ambiguous", offset, limit);
  return [
    intro(
      counted(total, "ambiguous object"),
      "Each belongs at least half as much to a second cluster. The closest calls come first.",
    ),
    await gallery(explorer, load, rivals),
  ];
}

async function skippedPage(explorer) {
  const { items, total } = await explorer.source.skipped();
  if (!total) return intro("Nothing was skipped", "Every input could be read.");
  const rows = items.map(({ id, source, reason }) =>
    el(
      "tr",
      {},
      el("td", {}, sourceLink(source), id && id !== source && userText("div.quiet", `in ${id}`)),
      userText("td", reason),
    ),
  );
  return [
    intro(
      counted(total, "skipped input"),
      "These could not be used. An object that lost one item keeps its others.",
    ),
    el(
      "table.panel",
      {},
      el("thead", {}, el("tr", {}, el("th", {}, "Input"), el("th", {}, "Reason"))),
      el("tbody", {}, rows),
    ),
    items.length < total &&
      el("p.gallery-end", {}, `Showing the first ${number(items.length)}. All are in skipped.csv.`),
  ];
}

function missingPage() {
  return intro("There is no such page", el("a", { href: "#" }, "Go to the clusters."));
}

// A cluster's page, and the parts that all pages share.

function topBar(home, ...parts) {
  const logo = el("span.logo", {}, el("i"), el("i"), el("i"));
  return el(
    "header.top",
    {},
    el("a.brand", { href: home }, logo, el("span", {}, "mediakin")),
    parts,
  );
}

function tabLink(address, label, isCurrent, count) {
  const badge = count !== undefined && el("span.count", {}, number(count));
  return el("a", { href: `#${address}`, "aria-current": isCurrent && "page" }, label, badge);
}

function intro(heading, lead, ...rest) {
  return el("header.intro", {}, userText("h1", heading), el("p.lead", {}, withCode(lead)), rest);
}

function backLink(href, label) {
  return el("a.eyebrow", { href }, icon("previous"), label);
}

/** An intro under a way back. */
function introBelow(href, label, ...parts) {
  const header = intro(...parts);
  header.prepend(backLink(href, label));
  return header;
}

function table(headings, rows) {
  const head = el(
    "tr",
    {},
    headings.map((heading) => el("th", {}, heading)),
  );
  return el("table.panel", {}, el("thead", {}, head), el("tbody", {}, rows));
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
    await gallery(explorer, (offset, limit) => explorer.source.members(cluster.id, offset, limit)),
  ];
}

function missingPage() {
  return intro("There is no such page", el("a", { href: "#clusters" }, "Go to the clusters."));
}

function failedPage(error) {
  const again = el("button.pill", { onclick: () => location.reload() }, "Try again");
  return intro("This page could not be shown", error.message, el("div.tools", {}, again));
}

// Taking a result elsewhere.

const EXPORTS = [
  ["export/csv", "CSV", "A row per object, for a spreadsheet."],
  ["export/jsonl", "JSON Lines", "The same rows, for a script."],
  ["export/parquet", "Parquet", "The same rows with their types, for pandas, Polars or DuckDB."],
  ["export/zip", "A folder per cluster", "A zip with copies of the objects' files."],
  ["files/report.html", "Report", "The map and the clusters in one file that needs no network."],
  ["result.zip", "The whole result", "For `mediakin view`, `mediakin add` and Python."],
];

function download(bench, route, label) {
  return el("a.pill", { href: `api/${bench.source.path}/${route}`, download: true }, label);
}

function exportPage(bench) {
  const entries = EXPORTS.map(([route, name, use]) => {
    const link = Object.assign(download(bench, route, "Download"), {
      ariaLabel: `Download: ${name}`,
    });
    return el(
      "li.panel",
      {},
      el("h3", {}, name),
      el("p.quiet", {}, withCode(use)),
      el("p", {}, link),
    );
  });
  return [intro("Export", "Each of these includes your edits."), el("ul.exports", {}, entries)];
}

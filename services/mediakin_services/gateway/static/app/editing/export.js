// Taking a result elsewhere.

import { el, withCode } from "explorer/ui/dom.js";
import { intro } from "explorer/ui/layout.js";
/** @import { App } from "app/app.js" */

const EXPORTS = [
  ["export/csv?excel=true", "CSV", "A row per object, for a spreadsheet."],
  ["export/jsonl", "JSON Lines", "The same rows, for a script."],
  ["export/parquet", "Parquet", "The same rows with their types, for pandas, Polars or DuckDB."],
  ["export/zip", "A folder per cluster", "A zip with copies of the objects' files."],
  ["files/report.html", "Report", "The map and the clusters in one file that needs no network."],
  ["result.zip", "The whole result", "For `mediakin view`, `mediakin add` and Python."],
];

/**
 * @param {App} app
 * @param {string} route
 * @param {string} label
 */
export function download(app, route, label) {
  return el("a.pill", { href: `api/${app.source.path}/${route}`, download: true }, label);
}

/** @param {App} app */
export function exportPage(app) {
  const entries = EXPORTS.map(([route, name, use]) => {
    const link = Object.assign(download(app, route, "Download"), {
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

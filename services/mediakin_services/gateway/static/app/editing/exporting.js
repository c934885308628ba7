// Exporting the selected objects.

import { readBlob } from "app/gateway/api.js";
import { ask, choice, field } from "app/ui/forms.js";
import { el } from "explorer/ui/dom.js";
import { counted } from "explorer/ui/words.js";
/** @import { App } from "app/app.js" */

const KINDS = [
  ["csv", "CSV, for a spreadsheet"],
  ["jsonl", "JSON Lines"],
  ["parquet", "Parquet"],
  ["zip", "Their files, in a folder per cluster"],
];
const KEPT_MILLISECONDS = 60_000; // for the browser to begin saving the file

/**
 * @param {App} app
 * @param {number[]} rows
 */
export async function askExport(app, rows) {
  const ids = await app.source.idsOf(rows);
  const format = field("As", choice("kind", KINDS));
  ask(`Export ${counted(ids.length, "object")}`, format, "Export", async ({ kind }) => {
    const href = URL.createObjectURL(
      await readBlob(`${app.source.path}/explorer/export/${kind}`, ids),
    );
    el("a", { href, download: `selection.${kind}` }).click();
    setTimeout(() => URL.revokeObjectURL(href), KEPT_MILLISECONDS);
  });
}

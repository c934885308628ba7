// What can be done with some objects: one that is open, or those that are selected.

import { askMove } from "app/editing/corrections.js";
import { askErase } from "app/editing/erasing.js";
import { askExport } from "app/editing/exporting.js";
import { askLabel } from "app/labels/labelling.js";
import { searchLike } from "app/search/search.js";
import { actionButton, notify } from "app/ui/forms.js";
/** @import { App } from "app/app.js" */
/** @import { Overview } from "explorer/data/payloads.js" */

const MOST_EXAMPLES = 100; // that a search takes

/**
 * @param {App} app
 * @param {number[]} rows
 */
export function objectActions(app, rows) {
  /** @param {(app: App, rows: number[]) => unknown} act */
  const current = (act) => async () => {
    // Another client may just have added or removed objects, and a row is then another object.
    const { overview } = app;
    await app.refresh();
    if (haveSameRows(overview, app.overview)) await act(app, rows);
    else notify("Objects were added or removed just now. Select them again.");
  };
  return [
    rows.length <= MOST_EXAMPLES &&
      actionButton(`More like ${rows.length > 1 ? "these" : "this"}`, current(searchLike)),
    actionButton("Move", current(askMove)),
    actionButton("Label", current(askLabel)),
    actionButton("Export", current(askExport)),
    actionButton("Erase", current(askErase)),
  ];
}

/**
 * @param {Overview} one
 * @param {Overview} other
 */
export function haveSameRows(one, other) {
  return one.additions === other.additions && one.ids_digest === other.ids_digest;
}

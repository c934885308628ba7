// What can be done with some objects: one that is open, or those that are selected.

import { askMove } from "app/editing/corrections.js";
import { askLabel } from "app/labels/labelling.js";
import { searchLike } from "app/search/search.js";
import { actionButton } from "app/ui/forms.js";
/** @import { App } from "app/app.js" */

/**
 * @param {App} app
 * @param {number[]} rows
 */
export function objectActions(app, rows) {
  return [
    actionButton(`More like ${rows.length > 1 ? "these" : "this"}`, () => searchLike(app, rows)),
    actionButton("Move", () => askMove(app, rows)),
    actionButton("Label", () => askLabel(app, rows)),
  ];
}

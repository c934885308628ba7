// Taking objects out of a result for good.

import { ask, notify } from "app/ui/forms.js";
import { state } from "explorer/state/state.js";
import { el } from "explorer/ui/dom.js";
import { counted } from "explorer/ui/words.js";
/** @import { App } from "app/app.js" */

/**
 * @param {App} app
 * @param {number[]} rows
 */
export async function askErase(app, rows) {
  const ids = await app.source.idsOf(rows);
  const what = counted(ids.length, "object");
  const warning =
    "This takes them out of every file of the result. It cannot be undone, and earlier additions and refits then cannot either. Your own files stay.";
  ask(`Erase ${what}?`, el("p", {}, warning), "Erase", async () => {
    await app.source.call("POST", "remove", { ids });
    if (ids.includes(state.current.object)) state.replace({ object: "" });
    await app.refresh();
    notify(`Erased ${what}.`);
  });
}

// The hits that users have saved.

import { actionButton } from "app/ui/forms.js";
import { gallery } from "explorer/objects/gallery.js";
import { addressOf } from "explorer/state/state.js";
import { el, fill } from "explorer/ui/dom.js";
import { introBelow } from "explorer/ui/layout.js";
import { counted } from "explorer/ui/words.js";
/** @import { App } from "app/app.js" */
/** @import { SavedHit } from "app/gateway/replies.js" */
/** @import { MediaObject } from "explorer/data/payloads.js" */

/**
 * @param {App} app
 * @returns {Promise<SavedHit[]>}
 */
export function savedHits(app) {
  return app.source.call("GET", "search/saved");
}

/**
 * Saves a hit, or takes that back.
 * @param {App} app
 * @param {SavedHit} hit
 * @param {boolean} isSaved
 */
export function saveButton(app, { id, query, words }, isSaved) {
  const wording = () => (isSaved ? "Unsave" : "Save");
  const toggle = async () => {
    const change = isSaved ? { unsaved: [id] } : { saved: [id], words };
    await app.source.call("POST", "search/feedback", { query, ...change });
    isSaved = !isSaved;
    fill(button, wording());
  };
  const button = actionButton(wording(), toggle, "button.link");
  return button;
}

/** @param {App} app */
export async function savedPage(app) {
  const byObject = Map.groupBy(await savedHits(app), ({ id }) => id);
  /** @param {SavedHit} hit */
  const reason = (hit) => {
    const href = addressOf({ page: "search", search: hit.words });
    const query = hit.words ? el("a", { href, dir: "auto" }, hit.words) : "By example";
    return el("span.vote", {}, query, el("span.amount", {}, saveButton(app, hit, true)));
  };
  /** @param {MediaObject} object */
  const measure = ({ id }) => el("div.rivals", {}, byObject.get(id)?.map(reason));
  const rows = await app.source.rowsOf([...byObject.keys()]);
  const lead = rows.length
    ? "The newest first. Each ranks higher when its search is made again."
    : "Choose Save under a hit to keep it here.";
  return [
    introBelow("#search", "Search", counted(rows.length, "saved hit"), lead),
    await gallery(app, rows, { measure }),
  ];
}

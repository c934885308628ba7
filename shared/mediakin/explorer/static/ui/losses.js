// Telling what was skipped. result/losses.py judges it.

import { el, userText, withCode } from "explorer/ui/dom.js";
import { messages, number, sentence } from "explorer/ui/words.js";
/** @import { Loss, Overview } from "explorer/data/payloads.js" */

export const SKIPPED_ADDRESS = "#review/skipped";

/**
 * A line for a small loss, and a box for a large one.
 * @param {Loss} loss
 * @param {string | null} address
 */
export function lossNote({ summary, warning }, address = SKIPPED_ADDRESS) {
  return el(
    warning ? "div.loss.large" : "div.loss",
    {},
    warning && userText("strong", sentence(messages.reword(warning))),
    el(
      "p",
      {},
      sentence(messages.reword(summary)),
      " ",
      address && el("a", { href: address }, "See the list"),
    ),
  );
}

/**
 * Above all else on a result's first pages.
 * @param {Overview} overview
 */
export function largeLoss({ loss }) {
  return loss?.warning && lossNote(loss);
}

/**
 * Under those pages' headings.
 * @param {Overview} overview
 */
export function smallLoss({ loss, addition, notes, totals }) {
  const added = el("a", { href: "#review/added" }, "See them");
  return [
    addition && el("p.loss", {}, lastAddition(addition), " ", totals.added > 0 && added),
    ...notes.map((note) => el("p.loss", {}, withCode(note))),
    loss && !loss.warning && lossNote(loss),
  ];
}

/** @param {NonNullable<Overview["addition"]>} entry */
function lastAddition({ added, replaced, gone }) {
  const counts = `${number(added)} new, ${number(replaced)}`;
  if (gone === undefined) return `The last addition: ${counts} replaced.`;
  return `The last sync: ${counts} changed, ${number(gone)} gone.`;
}

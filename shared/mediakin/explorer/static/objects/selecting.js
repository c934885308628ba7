// The checkboxes that select objects, and the bar with what can be done to them.

import { el, fill, focusOn, iconButton } from "explorer/ui/dom.js";
import { number, wording } from "explorer/ui/words.js";
/** @import { MediaObject } from "explorer/data/payloads.js" */
/** @import { Explorer } from "explorer/explorer.js" */
/** @import { PagedList } from "explorer/state/paging.js" */

/** @param {Explorer} explorer */
export function selectionBar(explorer) {
  const { selection } = explorer;
  const bar = el("div.selection.panel", {
    role: "region",
    "aria-label": "Selected objects",
    hidden: true,
  });
  selection.addEventListener("change", () => {
    for (const box of document.querySelectorAll("input")) {
      if (box.dataset.row) box.checked = selection.has(Number(box.dataset.row));
    }
    bar.hidden = !selection.size;
    const { rows, size } = selection;
    const hidden =
      size > rows.length ? `, and ${number(size - rows.length)} outside the filter` : "";
    fill(
      bar,
      el("strong", {}, `${number(rows.length)} selected`, el("span.quiet", {}, hidden)),
      rows.length > 0 && explorer.selectionTools(rows),
      iconButton("close", "Select none", () => selection.clear()),
    );
  });
  return bar;
}

/**
 * Makes the checkboxes of one list. With Shift, a click also takes all since the last one.
 * @param {Explorer} explorer
 * @param {PagedList<MediaObject>} list
 */
export function checkboxMaker({ selection }, list) {
  let last = -1;
  /** @param {MediaObject} object */
  return (object) => {
    const box = el("input", {
      type: "checkbox",
      value: object.id,
      checked: selection.has(object.row),
      "data-row": object.row,
      title: "Space selects, and Enter goes on to the actions",
      "aria-label": `Select ${wording(object).heading.slice(0, 80)}`,
      // The bar comes after the list, which is hundreds of stops away for the Tab key.
      onkeydown: (event) => {
        if (event.key !== "Enter") return;
        event.preventDefault();
        selection.set([object.row], true);
        focusOn(document, ".selection button");
      },
    });
    /** @param {MouseEvent} event */
    const onclick = (event) => {
      // On the label itself, Shift would select text, and Firefox would not pass the click on.
      if (event.target !== box) event.preventDefault();
      const at = list.items.indexOf(object);
      const from = event.shiftKey && last >= 0 ? last : at;
      const range = list.items.slice(Math.min(from, at), Math.max(from, at) + 1);
      selection.set(
        range.map(({ row }) => row),
        !selection.has(object.row),
      );
      last = at;
    };
    return el("label.select", { onclick }, box);
  };
}

/**
 * @param {Explorer} explorer
 * @param {number[]} rows Also those that are not loaded.
 * @param {boolean} isStart Whether the list goes on after them.
 */
export function selectAllButton({ selection }, rows, isStart = false) {
  const onclick = () => selection.set(rows, true);
  return el(
    "button.link",
    { type: "button", onclick },
    `Select ${isStart ? "the first" : "all"} ${number(rows.length)}`,
  );
}

// The objects that pass the filter, with their columns, in any order.

import { CLUSTER_COLUMN } from "explorer/columns/column.js";
import { objectList } from "explorer/objects/gallery.js";
import { coverOf, picture } from "explorer/objects/previews.js";
import { checkboxMaker, selectAllButton } from "explorer/objects/selecting.js";
import { keepScroll } from "explorer/state/places.js";
import { state } from "explorer/state/state.js";
import { clusterLink } from "explorer/ui/clusters.js";
import { el, fill, userText } from "explorer/ui/dom.js";
import { intro, moreButton, NONE_PASS } from "explorer/ui/layout.js";
import { counted, number, wording } from "explorer/ui/words.js";
/** @import { Column } from "explorer/columns/column.js" */
/** @import { MediaObject } from "explorer/data/payloads.js" */
/** @import { Explorer } from "explorer/explorer.js" */

const TABLE_PAGE = 40;
const MOST_COLUMNS = 40; // each is fetched whole

/** @type {WeakMap<Column, Map<boolean, number[]>>} Sorting is slower than filtering. */
const orders = new WeakMap();

/** @param {Explorer} explorer */
export async function tablePage(explorer) {
  const { dataset, source, overview } = explorer;
  const headings = await dataset.headings();
  const given = headings.filter(({ is_own }) => !is_own);
  const left = given.slice(MOST_COLUMNS);
  const columns = await dataset.columns((heading) => !left.includes(heading));
  // "+price" or "-price"
  const { sort } = state.current;
  const sorted = columns.find(({ name }) => name === sort.slice(1));
  const all = await source.heldRows();
  const rows = await dataset.passing(sorted ? sortedRows(all, sorted, sort[0] === "-") : all);

  const list = objectList(explorer, rows, "table", TABLE_PAGE);
  const checkbox = explorer.canSelect ? checkboxMaker(explorer, list) : null;
  const [body, footer] = [el("tbody"), el("p.gallery-end")];
  list.ongrow = (objects) => {
    for (const object of objects) {
      const [cover, onclick] = [coverOf(object), () => explorer.dialog.open(object, list)];
      const opener = el(
        "button",
        { onclick },
        cover && picture(cover),
        userText("span", wording(object).heading),
      );
      const first = el("th", { scope: "row" }, el("div", {}, checkbox?.(object), opener));
      body.append(
        el(
          "tr",
          {},
          first,
          columns.map((column) => cell(explorer, column, object)),
        ),
      );
    }
    fill(
      footer,
      list.hasMore && [
        `Showing ${number(list.items.length)} of ${number(rows.length)}. `,
        moreButton(list, body.children, "button"),
      ],
      !rows.length && NONE_PASS,
    );
  };
  await list.start();

  const lead = [
    "Click a column's name to sort by it.",
    all.length < overview.objects &&
      `This report holds ${number(all.length)}. \`mediakin view\` shows them all.`,
    left.length > 0 && `The first ${MOST_COLUMNS} of ${number(given.length)} columns are shown.`,
  ];
  const head = el(
    "tr",
    {},
    el("th", { scope: "col" }, "Object"),
    columns.map((column) => headCell(column, column === sorted)),
  );
  const region = { role: "region", "aria-label": "Objects and their columns", tabindex: "0" };
  return [
    intro(`A table of ${counted(rows.length, "object")}`, lead.filter(Boolean).join(" ")),
    checkbox && rows.length > 1 && el("p.list-tools", {}, selectAllButton(explorer, rows)),
    keepScroll(
      "table scroll",
      el("div.objects-table.panel", region, el("table", {}, el("thead", {}, head), body)),
    ),
    footer,
  ];
}

/**
 * Those with no value come last, either way.
 * @param {number[]} rows
 * @param {Column} column
 * @param {boolean} isFalling
 */
function sortedRows(rows, column, isFalling) {
  const known = orders.get(column) ?? new Map();
  orders.set(column, known);
  if (!known.has(isFalling)) {
    const [keys, sign] = [column.sortKeys, isFalling ? -1 : 1];
    const valued = rows.filter((row) => !Number.isNaN(keys[row]));
    valued.sort((a, b) => sign * (keys[a] - keys[b]) || a - b);
    known.set(isFalling, valued.concat(rows.filter((row) => Number.isNaN(keys[row]))));
  }
  return /** @type {number[]} */ (known.get(isFalling));
}

/**
 * @param {Column} column
 * @param {boolean} isSorted
 */
function headCell({ name, kind }, isSorted) {
  const isRising = isSorted && state.current.sort[0] !== "-";
  const onclick = () => state.push({ sort: (isRising ? "-" : "+") + name });
  const direction = isSorted && (isRising ? "ascending" : "descending");
  const button = el("button", { dir: "auto", onclick }, name);
  return el(`th.${kind}`, { scope: "col", "aria-sort": direction }, button);
}

/**
 * @param {Explorer} explorer
 * @param {Column} column
 * @param {MediaObject} object
 */
function cell(explorer, column, { row, cluster }) {
  if (column.name === CLUSTER_COLUMN) return el("td", {}, clusterLink(explorer.cluster(cluster)));
  const text = column.spell(column.values[row] ?? NaN);
  return el(`td.${column.kind}`, { title: !column.isRange && text }, userText("div", text));
}

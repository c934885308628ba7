// The controls that filter by one column, or by words.

import { binOf, DAY } from "explorer/columns/column.js";
import { keyOf, setCondition, WORDS_KEY } from "explorer/columns/conditions.js";
import { Histogram } from "explorer/columns/histogram.js";
import { el, fill, focusOn, userText } from "explorer/ui/dom.js";
import { number } from "explorer/ui/words.js";
/** @import { Column } from "explorer/columns/column.js" */
/** @import { Condition } from "explorer/columns/conditions.js" */
/** @import { Source } from "explorer/data/payloads.js" */
/** @import { Child } from "explorer/ui/elements.js" */

const FEW_CATEGORIES = 6; // shown at first
const MOST_CATEGORIES = 100; // shown on request; the rest are found by typing
const TYPING_MILLISECONDS = 200;

/**
 * @typedef {object} Facet
 * @property {string} key Of its condition.
 * @property {Child} content
 * @property {(mask: Uint8Array | null, condition: Condition) => void} show
 *   Given the rows that the other conditions leave, and its own condition.
 */

/**
 * @param {Source} source
 * @returns {Facet}
 */
export function wordsFacet(source) {
  const input = el("input", {
    type: "search",
    dir: "auto",
    maxlength: 200,
    placeholder: "Words in the text or a column",
    "aria-label": "Filter by words",
  });
  let [timer, isContinued] = [0, false];
  input.onfocus = () => {
    isContinued = false;
    source.rowsWith("\0"); // the gateway reads the texts while the user types
  };
  input.oninput = () => {
    clearTimeout(timer);
    timer = setTimeout(() => {
      setCondition(WORDS_KEY, { words: input.value }, isContinued);
      [timer, isContinued] = [0, true];
    }, TYPING_MILLISECONDS);
  };
  return {
    key: WORDS_KEY,
    content: input,
    show: (_, { words = "" }) =>
      !timer && input.value.trim() !== words.trim() && (input.value = words),
  };
}

/**
 * @param {Column} column
 * @returns {Facet}
 */
export function rangeFacet(column) {
  const key = keyOf({ column: column.name });
  const isDate = column.kind === "date";
  const hasHours = column.periods[0]?.includes("T");
  const type = !isDate ? "number" : hasHours ? "datetime-local" : "date";
  // A date stands for all of its day or minute.
  const unit = hasHours ? 60_000 : DAY;
  /** @param {number} value */
  const start = (value) => (isDate ? Math.floor(value / unit) * unit : value);
  /** @type {(low: number, high: number) => void} */
  const set = (low, high) =>
    setCondition(key, {
      column: column.name,
      ...(Number.isFinite(low) && { low }),
      ...(Number.isFinite(high) && { high: isDate ? start(high) + unit - 1 : high }),
    });
  const [from, to] = ["From", "To"].map((end) =>
    el("input", {
      type,
      step: isDate ? null : "any",
      placeholder: end,
      "aria-label": `${column.name}: ${end}`,
    }),
  );
  from.onchange = to.onchange = () => set(from.valueAsNumber, to.valueAsNumber);
  const histogram = new Histogram(column);
  histogram.onbrush((first, last) => set(column.edges[first], column.greatestIn(last)));
  let shown = "";
  return {
    key,
    content: [histogram.element, el(`div.range.${type}`, {}, from, to)],
    show(mask, { low = NaN, high = NaN }) {
      histogram.show(column.counts(mask));
      const { edges } = column;
      histogram.mark(binOf(edges, low), Number.isNaN(high) ? Infinity : binOf(edges, high));
      if (shown === `${low} ${high}`) return; // what is half typed stays
      shown = `${low} ${high}`;
      showNumber(from, start(low));
      showNumber(to, start(high));
    },
  };
}

/**
 * @param {HTMLInputElement} input
 * @param {number} value
 */
function showNumber(input, value) {
  if (Number.isNaN(value)) input.value = "";
  else if (input.valueAsNumber !== value) input.valueAsNumber = value;
}

/**
 * @param {Column} column
 * @returns {Facet}
 */
export function categoryFacet(column) {
  const key = keyOf({ column: column.name });
  const totals = [...column.categoryCounts(null)].filter(([, count]) => count);
  const names = totals.map(([name]) => name);
  const [list, more] = [el("ul.categories"), el("button.link", { type: "button" })];
  const find = el("input", {
    type: "search",
    placeholder: "Find a value",
    "aria-label": `Find a value of ${column.name}`,
  });
  let [counts, limit] = [new Map(totals), FEW_CATEGORIES];
  /** @type {string[]} */
  let among = [];

  /**
   * @param {string} name
   * @param {number} most
   */
  function entry(name, most) {
    const [checked, count] = [among.includes(name), counts.get(name) ?? 0];
    const onchange = () => {
      const others = among.filter((other) => other !== name);
      setCondition(key, { column: column.name, among: checked ? others : [...others, name] });
    };
    const words = column.categoryName(name);
    const label = el(
      "label",
      { "--share": count / most, title: words },
      el("input", { type: "checkbox", name: `${key} ${name}`, checked, onchange }),
      userText(name ? "span" : "em", words),
      el("span.amount", {}, number(count)),
    );
    return el("li", {}, label);
  }

  function draw() {
    const typed = find.value.trim().toLowerCase();
    const offered = names.filter(
      (name) =>
        counts.get(name) && (!typed || column.categoryName(name).toLowerCase().includes(typed)),
    );
    /** @param {string} name */
    const count = (name) => counts.get(name) ?? 0;
    if (!column.isOrdered) offered.sort((a, b) => count(b) - count(a));
    const shown = [...new Set([...offered.slice(0, limit), ...among])];
    const most = Math.max(1, ...shown.map(count));
    const focused = list.querySelector(":focus")?.getAttribute("name");
    fill(
      list,
      shown.map((name) => entry(name, most)),
    );
    if (focused) focusOn(list, `[name="${CSS.escape(focused)}"]`);
    find.hidden = limit === FEW_CATEGORIES || names.length <= 2 * FEW_CATEGORIES;
    more.hidden = limit === FEW_CATEGORIES && offered.length <= limit;
    fill(more, limit === FEW_CATEGORIES ? `${number(offered.length - limit)} more` : "Fewer");
  }

  find.oninput = draw;
  more.onclick = () => {
    [limit, find.value] = [limit === FEW_CATEGORIES ? MOST_CATEGORIES : FEW_CATEGORIES, ""];
    draw();
  };
  return {
    key,
    content: [find, list, more],
    show(mask, condition) {
      [counts, among] = [column.categoryCounts(mask), condition.among ?? []];
      draw();
    },
  };
}

// The bar that tells what the filter is, and the panel in which it is set.

import { currentConditions, keyOf, setCondition, WORDS_KEY } from "explorer/columns/conditions.js";
import { categoryFacet, rangeFacet, wordsFacet } from "explorer/columns/facets.js";
import { state } from "explorer/state/state.js";
import { el, fill, icon, iconButton, userText } from "explorer/ui/dom.js";
import { refill } from "explorer/ui/inputs.js";
import { counted, number } from "explorer/ui/words.js";
/** @import { Column } from "explorer/columns/column.js" */
/** @import { Condition } from "explorer/columns/conditions.js" */
/** @import { Dataset, Matches } from "explorer/columns/dataset.js" */
/** @import { Facet } from "explorer/columns/facets.js" */
/** @import { Explorer } from "explorer/explorer.js" */

const OPEN_FACETS = 12; // a result can have hundreds of columns, and each open one is fetched

export class FilterTools {
  #explorer;
  #toggle = el(
    "button.pill",
    { type: "button", "aria-expanded": "false" },
    icon("filter"),
    "Filter",
  );
  #summary = el("div.conditions");
  #panel = el("aside.filters", { "aria-label": "Filter", hidden: true });
  #bar = el("section.filter-bar", { "aria-label": "What is shown" }, this.#toggle, this.#summary);
  element = el("div.filtering", {}, this.#bar, this.#panel);
  #words;
  /** @type {Map<string, { dataset: Dataset, facet: Facet | null, element: HTMLDetailsElement }>} */
  #sections = new Map();

  /** @param {Explorer} explorer */
  constructor(explorer) {
    this.#explorer = explorer;
    this.#words = wordsFacet(explorer.source);
    const close = iconButton("close", "Close the filter", () => this.#open(false));
    fill(this.#panel, el("header", {}, this.#words.content, close));
    this.#toggle.onclick = () => this.#open(this.#panel.hidden);
    this.#panel.onkeydown = ({ key }) => {
      if (key === "Escape") this.#open(false);
    };
    state.subscribe(["filter"], () => this.update());
  }

  /** Follow the filter, and the result. */
  async update() {
    const [{ dataset, selection }, { filter }] = [this.#explorer, state.current];
    if (!filter) {
      fill(this.#summary);
      selection.filter(null);
    }
    if (!filter && this.#panel.hidden) return;
    const matches = await dataset.matches();
    const summary = await this.#describe(matches);
    if (!this.#panel.hidden) await this.#makeSections();
    if (filter !== state.current.filter || dataset !== this.#explorer.dataset) return;
    fill(this.#summary, summary);
    selection.filter(matches.mask);
    if (this.#panel.hidden) return;
    const conditions = new Map(currentConditions().map((each) => [keyOf(each), each]));
    this.#words.show(null, conditions.get(WORDS_KEY) ?? {});
    for (const { facet, element } of this.#sections.values()) {
      if (facet && element.open)
        facet.show(matches.without(facet.key), conditions.get(facet.key) ?? {});
    }
  }

  /** @param {boolean} isOpen */
  #open(isOpen) {
    this.#panel.hidden = !isOpen;
    this.#toggle.ariaExpanded = String(isOpen);
    if (!isOpen) this.#toggle.focus();
    this.update();
  }

  /** @param {Matches} matches */
  async #describe(matches) {
    const conditions = currentConditions();
    if (!conditions.length) return null;
    const { dataset, overview } = this.#explorer;
    const chips = conditions.map(async (condition) => {
      const words = conditionWords(condition, await dataset.column(condition.column ?? ""));
      const remove = () => {
        setCondition(keyOf(condition), {});
        this.#toggle.focus();
      };
      return el(
        "span.condition",
        { title: words },
        userText("span", words),
        iconButton("close", `Remove: ${words}`, remove),
      );
    });
    const { points, count } = matches;
    const whole =
      counted(points.length, "object") + (points.length < overview.objects ? " on the map" : "");
    const selectAll = () =>
      this.#explorer.selection.set(matches.keep(Array.from(points.row)), true);
    return [
      el("strong", { role: "status" }, `${number(count)} of ${whole}`),
      await Promise.all(chips),
      conditions.length > 1 &&
        el("button.link", { onclick: () => state.push({ filter: "" }) }, "Clear all"),
      count > 0 &&
        this.#explorer.canSelect &&
        el("button.link", { onclick: selectAll }, "Select these"),
    ];
  }

  /** The user's columns come first. One is loaded when its section is open. */
  async #makeSections() {
    const { dataset } = this.#explorer;
    const headings = (await dataset.headings()).filter(({ kind }) => kind !== "text");
    const ordered = headings.toSorted((a, b) => Number(a.is_own) - Number(b.is_own));
    for (const [name, { element }] of this.#sections) {
      if (headings.some((heading) => heading.name === name)) continue;
      element.remove();
      this.#sections.delete(name);
    }
    const loads = ordered.map(async ({ name }, at) => {
      const section = this.#sections.get(name) ?? this.#addSection(name, at < OPEN_FACETS);
      const column = section.element.open && (await dataset.column(name));
      if (!column || (section.facet && section.dataset === dataset)) return;
      const facet = column.isRange ? rangeFacet(column) : categoryFacet(column);
      Object.assign(section, { dataset, facet });
      refill(section.element, [userText("summary", name), facet.content]);
    });
    await Promise.all(loads);
  }

  /**
   * @param {string} name
   * @param {boolean} open
   */
  #addSection(name, open) {
    const summary = userText("summary", name);
    const element = el("details", { open }, summary);
    let wasOpen = open; // the browser also tells of one that starts open
    element.ontoggle = () => {
      if (element.open && !wasOpen) this.update();
      wasOpen = element.open;
    };
    const section = {
      dataset: this.#explorer.dataset,
      facet: /** @type {Facet | null} */ (null),
      element,
    };
    this.#sections.set(name, section);
    this.#panel.append(element);
    return section;
  }
}

/**
 * @param {Condition} condition
 * @param {Column | undefined} column
 */
function conditionWords({ column: name, low, high, among, words }, column) {
  if (name === undefined) return words ? `“${words.trim()}”` : "An area of the map";
  if (!column) return `${name}: not applied, since there is no such column`;
  if (among) return `${name}: ${among.map((each) => column.categoryName(each)).join(" or ")}`;
  const [from, to] = [low, high].map((end) => column.spell(end ?? NaN).replace(" 23:59", ""));
  if (from === to) return `${name}: ${from}`;
  return `${name}: ${from && to ? `${from} to ${to}` : from ? `from ${from}` : `up to ${to}`}`;
}

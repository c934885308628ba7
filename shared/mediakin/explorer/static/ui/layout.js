// The parts that all pages share.

import { el, focusOn, icon, userText, withCode } from "explorer/ui/dom.js";
import { messageOf, number } from "explorer/ui/words.js";
/** @import { PagedList } from "explorer/state/paging.js" */
/** @import { Child } from "explorer/ui/elements.js" */

/**
 * @param {string} home
 * @param {...Child} parts
 */
export function topBar(home, ...parts) {
  const logo = el("span.logo", {}, el("i"), el("i"), el("i"));
  return el(
    "header.top",
    {},
    el("a.brand", { href: home }, logo, el("span", {}, "mediakin")),
    parts,
  );
}

/**
 * @param {string} address
 * @param {string} label
 * @param {boolean} isCurrent
 * @param {number} [count]
 */
export function tabLink(address, label, isCurrent, count) {
  const badge = count !== undefined && el("span.count", {}, number(count));
  return el("a", { href: `#${address}`, "aria-current": isCurrent && "page" }, label, badge);
}

/**
 * @param {string} heading
 * @param {Child} lead
 * @param {...Child} rest
 */
export function intro(heading, lead, ...rest) {
  return el("header.intro", {}, userText("h1", heading), el("p.lead", {}, withCode(lead)), rest);
}

/**
 * @param {string} href
 * @param {string} label
 */
export function backLink(href, label) {
  return el("a.eyebrow", { href }, icon("previous"), label);
}

/**
 * An intro under a way back.
 * @param {string} href
 * @param {string} label
 * @param {string} heading
 * @param {Child} lead
 * @param {...Child} rest
 */
export function introBelow(href, label, heading, lead, ...rest) {
  const header = intro(heading, lead, rest);
  header.prepend(backLink(href, label));
  return header;
}

/**
 * @param {Child[]} headings
 * @param {Child} rows
 */
export function table(headings, rows) {
  const head = el(
    "tr",
    {},
    headings.map((heading) => el("th", {}, heading)),
  );
  return el("table.panel", {}, el("thead", {}, head), el("tbody", {}, rows));
}

export function missingPage() {
  return intro("There is no such page", el("a", { href: "#clusters" }, "Go to the clusters."));
}

/** @param {unknown} error */
export function failedPage(error) {
  const again = el("button.pill", { onclick: () => location.reload() }, "Try again");
  return intro("This page could not be shown", messageOf(error), el("div.tools", {}, again));
}

export const NONE_PASS = "None of these objects passes the filter.";

/**
 * @template T
 * @param {PagedList<T>} list
 * @param {HTMLCollection} entries Live, with one for each item.
 * @param {string} selector What takes the keyboard's focus, in the first new entry.
 */
export function moreButton(list, entries, selector) {
  const onclick = async () => {
    const count = list.items.length;
    await list.more();
    focusOn(entries[count], selector);
  };
  return el("button.pill", { onclick }, "Show more");
}

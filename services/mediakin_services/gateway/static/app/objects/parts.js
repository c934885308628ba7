// What the views of whole pictures, recordings and texts share.

import { el } from "explorer/ui/dom.js";
/** @import { App } from "app/app.js" */
/** @import { WholeItem } from "app/gateway/replies.js" */
/** @import { Child } from "explorer/ui/elements.js" */

export const MOVED = "Its file has moved or changed.";

/**
 * Below `api/`.
 * @param {App} app
 * @param {Pick<WholeItem, "name">} item
 */
export function itemPath(app, item) {
  return `${app.source.path}/items/${item.name}`;
}

/**
 * @param {App} app
 * @param {Pick<WholeItem, "name" | "source">} item
 * @param {(string | false)[]} notes
 * @param {string | false} verb Of the link that saves the original, if there is one.
 */
export function caption(app, item, notes, verb) {
  const link = { href: `api/${itemPath(app, item)}`, download: true, title: item.source };
  return [el("span", {}, notes.filter(Boolean).join(" ")), verb && el("a", link, verb)];
}

/**
 * A long text scrolls in here, also from the keyboard, so that what follows it stays in reach.
 * @param {string} label
 * @param {Child} content
 */
export function readingPane(label, content) {
  return el("div.reading", { role: "group", "aria-label": label, tabindex: "0" }, content);
}

/**
 * Unlike `scrollIntoView`, this moves nothing around the pane.
 * @param {HTMLElement} pane
 * @param {HTMLElement} part
 */
export function scrollWithin(pane, part) {
  pane.scrollTop = part.offsetTop - pane.clientHeight / 4;
}

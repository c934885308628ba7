// Building elements. Strings only ever become text nodes, so no data can turn into markup.

import { messages } from "explorer/ui/words.js";
/** @import { Attributes, Child, ElementOf } from "explorer/ui/elements.js" */

/**
 * `el("a.chip", {href, onclick, "--hue": 40}, ...children)`. Absent values are left out.
 * @template {string} S
 * @param {S} selector
 * @param {Attributes} attributes
 * @param {...Child} children
 * @returns {ElementOf<S>}
 */
export function el(selector, attributes = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  if (classes.length) element.classList.add(...classes);
  for (const [name, value] of Object.entries(attributes)) {
    if (!isPresent(value) && name !== "alt") continue; // an empty one marks a decoration
    if (name.startsWith("on"))
      element.addEventListener(name.slice(2), /** @type {EventListener} */ (value));
    else if (name.startsWith("--")) element.style.setProperty(name, String(value));
    else element.setAttribute(name, value === true ? "" : String(value));
  }
  return /** @type {ElementOf<S>} */ (fill(element, children));
}

/**
 * @template {Element} E
 * @param {E} element
 * @param {...Child} children
 */
export function fill(element, ...children) {
  const nodes = /** @type {unknown[]} */ (children).flat(Infinity).filter(isPresent);
  element.replaceChildren(.../** @type {(Node | string)[]} */ (nodes));
  return element;
}

/** @param {unknown} value */
function isPresent(value) {
  return value !== undefined && value !== null && value !== false && value !== "";
}

/**
 * A user's own words, which may run from right to left.
 * @template {string} S
 * @param {S} selector
 * @param {Child} text
 */
export function userText(selector, text) {
  return el(selector, { dir: "auto" }, text);
}

/**
 * A message in which `backticks` mark commands.
 * @param {Child} message
 * @returns {Child}
 */
export function withCode(message) {
  if (typeof message !== "string") return message;
  return messages
    .reword(message)
    .split("`")
    .map((part, at) => (at % 2 ? el("code", {}, part) : part));
}

/**
 * Put off work for an element until it is about to be seen.
 * @param {Element} element
 * @param {() => unknown} work
 */
export function whenVisible(element, work) {
  const watcher = new IntersectionObserver((changes) => {
    if (!changes.some((change) => change.isIntersecting)) return;
    watcher.disconnect();
    work();
  });
  watcher.observe(element);
}

/** @param {number} milliseconds */
export function pause(milliseconds) {
  return new Promise((resolve) => setTimeout(resolve, milliseconds));
}

/**
 * A source, as a link if it is a web address and never otherwise.
 * @param {string} source
 */
export function sourceLink(source) {
  return /^https?:\/\//i.test(source)
    ? el("a.source", { href: source, target: "_blank", rel: "noopener noreferrer" }, source)
    : userText("span.source", source);
}

/**
 * @param {string} className
 * @param {string} viewBox
 * @param {string} outline
 */
export function drawing(className, viewBox, outline) {
  /** @param {string} tag */
  const create = (tag) => document.createElementNS("http://www.w3.org/2000/svg", tag);
  const [svg, path] = [create("svg"), create("path")];
  svg.setAttribute("class", className);
  if (viewBox) svg.setAttribute("viewBox", viewBox);
  svg.setAttribute("aria-hidden", "true");
  path.setAttribute("d", outline);
  svg.append(path);
  return svg;
}

/** @type {Record<string, string>} */
const ICONS = {
  text: "M4 6h16M4 12h16M4 18h10",
  image: "M4 5h16v14H4zM4 16l5-5 4 4 2-2 5 5M15.5 9h.01",
  audio: "M4 10v4M8 7v10M12 4v16M16 8v8M20 11v2",
  video: "M3 6h12v12H3zM15 10l6-3v10l-6-3",
  embedding: "M5 5v14h14M5 19L17 7M12 7h5v5",
  play: "M8 5v14l11-7z",
  pause: "M7 5h3v14H7zM14 5h3v14h-3z",
  previous: "M15 5l-7 7 7 7",
  next: "M9 5l7 7-7 7",
  plus: "M12 5v14M5 12h14",
  minus: "M5 12h14",
  fit: "M4 9V4h5M15 4h5v5M20 15v5h-5M9 20H4v-5",
  undo: "M8 4L3 9l5 5M3 9h12a5.5 5.5 0 010 11h-4",
  redo: "M16 4l5 5-5 5M21 9H9a5.5 5.5 0 000 11h4",
  filter: "M4 6h16M7 12h10M10 18h4",
  lasso: "M7 15c-2.5-1-4-2.9-4-5 0-3.3 4-6 9-6s9 2.7 9 6-4 6-9 6H9M9 16a2 2 0 11-2-2c2 0 3 4-1 7",
  close: "M6 6l12 12M18 6L6 18",
};

/** @param {string} name */
export function icon(name) {
  return drawing(`icon icon-${name}`, "0 0 24 24", ICONS[name.replace(/\d$/, "")]);
}

/**
 * @param {string} name
 * @param {string} label
 * @param {() => unknown} onclick
 */
export function iconButton(name, label, onclick) {
  return el(
    "button.round",
    { type: "button", "aria-label": label, title: label, onclick },
    icon(name),
  );
}

/**
 * @param {number} share
 * @param {Attributes} attributes
 */
export function meter(share, attributes = {}) {
  return el("span.meter", { "--share": share, ...attributes });
}

/**
 * The element around an event's target.
 * @param {Event} event
 * @param {string} selector
 */
export function closest({ target }, selector) {
  return target instanceof Element ? target.closest(selector) : null;
}

/**
 * @param {ParentNode | undefined} parent
 * @param {string} selector
 */
export function focusOn(parent, selector) {
  /** @type {HTMLElement | null | undefined} */ (parent?.querySelector(selector))?.focus();
}

/**
 * For a part that the keyboard also reaches in another way.
 * @param {Element} part
 */
export function skipTabStop(part) {
  part.querySelector("button")?.setAttribute("tabindex", "-1");
}

/**
 * A canvas that is not in the page.
 * @param {number} width
 * @param {number} height
 * @param {CanvasRenderingContext2DSettings} settings
 */
export function offscreen(width, height, settings = {}) {
  const context = new OffscreenCanvas(width, height).getContext("2d", settings);
  return /** @type {OffscreenCanvasRenderingContext2D} */ (context);
}

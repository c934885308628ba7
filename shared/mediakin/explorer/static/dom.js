// Building elements. Strings only ever become text nodes, so no data can turn into markup.

/** `el("a.chip", {href, onclick, "--hue": 40}, ...children)`. Absent values are left out. */
function el(selector, attributes = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  if (classes.length) element.classList.add(...classes);
  for (const [name, value] of Object.entries(attributes)) {
    if (!isPresent(value)) continue;
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name.startsWith("--")) element.style.setProperty(name, value);
    else element.setAttribute(name, value === true ? "" : value);
  }
  return fill(element, children);
}

function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter(isPresent));
  return element;
}

function isPresent(value) {
  return value !== undefined && value !== null && value !== false && value !== "";
}

/** A user's own words, which may run from right to left. */
function userText(selector, text) {
  return el(selector, { dir: "auto" }, text);
}

/** A message in which `backticks` mark commands. */
function withCode(message) {
  if (typeof message !== "string") return message;
  return message.split("`").map((part, at) => (at % 2 ? el("code", {}, part) : part));
}

/** Put off work for an element until it is about to be seen. */
function whenVisible(element, work) {
  const watcher = new IntersectionObserver((changes) => {
    if (!changes.some((change) => change.isIntersecting)) return;
    watcher.disconnect();
    work();
  });
  watcher.observe(element);
}

function pause(milliseconds) {
  return new Promise((resolve) => setTimeout(resolve, milliseconds));
}

/** A source, as a link if it is a web address and never otherwise. */
function sourceLink(source) {
  return /^https?:\/\//i.test(source)
    ? el("a.source", { href: source, target: "_blank", rel: "noopener noreferrer" }, source)
    : userText("span.source", source);
}

function drawing(className, viewBox, outline) {
  const create = (tag) => document.createElementNS("http://www.w3.org/2000/svg", tag);
  const [svg, path] = [create("svg"), create("path")];
  svg.setAttribute("class", className);
  svg.setAttribute("viewBox", viewBox);
  svg.setAttribute("aria-hidden", "true");
  path.setAttribute("d", outline);
  svg.append(path);
  return svg;
}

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
  close: "M6 6l12 12M18 6L6 18",
};

function icon(name) {
  return drawing(`icon icon-${name}`, "0 0 24 24", ICONS[name.replace(/\d$/, "")]);
}

function iconButton(name, label, onclick) {
  return el(
    "button.round",
    { type: "button", "aria-label": label, title: label, onclick },
    icon(name),
  );
}

function meter(share, attributes = {}) {
  return el("span.meter", { "--share": share, ...attributes });
}

function memoised(compute) {
  const known = new Map();
  return (key) => (known.has(key) ? known : known.set(key, compute(key))).get(key);
}

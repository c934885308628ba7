// What the user is looking at. The address's fragment is the only place where this is kept:
// `#cluster/3?object=a.jpg`. Views read it from here, change it here, and subscribe to it.

import { closest } from "explorer/ui/dom.js";

/** Each is a string, and is left out of the address when it is empty. */
const EMPTY = {
  page: "",
  argument: "", // such as a cluster's id, which also tells its level
  object: "", // the id of the one that is open
  search: "", // the words
  only: "", // the medium that is searched
  like: "", // the ids of a search's examples, one on each line
  sort: "",
  filter: "",
  colour: "", // the column that colours the map
  view: "", // the map's middle and zoom
};

/** @typedef {typeof EMPTY} View */
/** @typedef {keyof View} ViewKey */

/** @type {ViewKey[]} These go along from page to page. */
const CARRIED = ["filter", "colour", "view"];
const KEYS = /** @type {ViewKey[]} */ (Object.keys(EMPTY));

/** @param {string} fragment With its "#". */
export function parseAddress(fragment) {
  const [, page = "", argument = "", query = ""] =
    fragment.match(/^#([^/?]*)(?:\/([^?]*))?(?:\?(.*))?$/) ?? [];
  const given = new URLSearchParams(query);
  // Unlike decodeURIComponent, this takes a stray "%".
  given.set("argument", new URLSearchParams(`a=${argument.replaceAll("&", "%26")}`).get("a") ?? "");
  given.set("page", page);
  return /** @type {View} */ (Object.fromEntries(KEYS.map((key) => [key, given.get(key) ?? ""])));
}

/** @param {Partial<View>} view */
export function addressOf({ page = "", argument = "", ...rest }) {
  const query = String(new URLSearchParams(Object.entries(rest).filter(([, value]) => value)));
  return `#${page}${argument && `/${encodeURIComponent(argument)}`}${query && `?${query}`}`;
}

class State {
  current = parseAddress(location.hash);
  /** Whether the last change came from Back or Forward. */
  isReturn = false;
  #changes = new EventTarget();
  /** @type {Promise<unknown> | null} A step back, which the browser takes in its own time. */
  #leaving = null;

  /** Begin to follow the address, and the links within the page. */
  start() {
    this.current = parseAddress(location.hash);
    history.scrollRestoration = "manual";
    history.replaceState(history.state ?? {}, "");
    addEventListener("popstate", () => {
      const isReturn = history.state !== null; // an address that was typed has no state yet
      if (!isReturn) history.replaceState({}, "");
      this.#take(parseAddress(location.hash), isReturn);
    });
    addEventListener("click", (event) => {
      const href = closest(event, "a[href^='#']")?.getAttribute("href");
      if (!href || event.defaultPrevented || event.ctrlKey || event.metaKey || event.shiftKey)
        return;
      event.preventDefault();
      const given = Object.entries(parseAddress(href)).filter(([, value]) => value);
      this.visit(Object.fromEntries(given));
    });
  }

  /**
   * Go to another page.
   * @param {Partial<View>} view
   */
  visit(view) {
    const carried = Object.fromEntries(CARRIED.map((key) => [key, this.current[key]]));
    this.push({ ...EMPTY, ...carried, ...view });
  }

  /**
   * A change that Back undoes.
   * @param {Partial<View>} changes
   */
  push(changes) {
    if (this.#leaving) return void this.#leaving.then(() => this.push(changes));
    const [from, next] = [addressOf(this.current), { ...this.current, ...changes }];
    if (addressOf(next) !== from) history.pushState({ from }, "", addressOf(next));
    this.#take(next, false);
  }

  /**
   * A change that makes no entry in the browser's history.
   * @param {Partial<View>} changes
   */
  replace(changes) {
    if (this.#leaving) return void this.#leaving.then(() => this.replace(changes));
    const next = { ...this.current, ...changes };
    history.replaceState(history.state, "", addressOf(next));
    this.#take(next, false);
  }

  /**
   * Take back a `push`, so that Back does not lead through what was closed.
   * @param {Partial<View>} changes
   */
  revert(changes) {
    if (this.#leaving) return;
    const next = { ...this.current, ...changes };
    if (history.state?.from !== addressOf(next)) return this.replace(changes);
    this.#leaving = new Promise((resolve) => {
      addEventListener("popstate", () => resolve((this.#leaving = null)), { once: true });
    });
    history.back();
  }

  /**
   * @param {ViewKey[]} keys
   * @param {(changed: ViewKey[]) => unknown} listener Called when any of them has changed.
   * @param {AbortSignal} [signal] Ends the subscription. A page is given one.
   */
  subscribe(keys, listener, signal) {
    /** @param {Event} event */
    const onchange = (event) => {
      const changed = /** @type {CustomEvent<ViewKey[]>} */ (event).detail;
      if (keys.some((key) => changed.includes(key))) listener(changed);
    };
    this.#changes.addEventListener("change", onchange, { signal });
  }

  /**
   * @param {View} next
   * @param {boolean} isReturn
   */
  #take(next, isReturn) {
    const changed = KEYS.filter((key) => next[key] !== this.current[key]);
    [this.current, this.isReturn] = [next, isReturn];
    this.#changes.dispatchEvent(new CustomEvent("change", { detail: changed }));
  }
}

export const state = new State();

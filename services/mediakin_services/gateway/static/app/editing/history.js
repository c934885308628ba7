// Undoing and redoing: this tab's own changes from the header, and anyone's from a page.

import { request } from "app/gateway/api.js";
import { actionButton, dismissNotice, notify } from "app/ui/forms.js";
import { el, icon, userText } from "explorer/ui/dom.js";
import { intro } from "explorer/ui/layout.js";
import { dateAndTime } from "explorer/ui/words.js";
/** @import { App } from "app/app.js" */
/** @import { HistoryEntry } from "app/gateway/replies.js" */
/** @import { Page } from "explorer/data/payloads.js" */

const HISTORY_PAGE = 100;

/** @typedef {"undo" | "redo"} Verb */

/** @type {Record<Verb, { label: string, past: string, opposite: Verb }>} */
const VERBS = {
  undo: { label: "Undo", past: "Undone", opposite: "redo" },
  redo: { label: "Redo", past: "Redone", opposite: "undo" },
};

export class Changes {
  #app;
  #key;
  /** @type {Record<Verb, number[]>} This tab's entries, by what can be done. The next is last. */
  #own = { undo: [], redo: [] };
  #buttons = { undo: this.#headerButton("undo"), redo: this.#headerButton("redo") };
  tools = el("div.undoing", {}, Object.values(this.#buttons));

  /** @param {App} app */
  constructor(app) {
    this.#app = app;
    this.#key = `changes ${app.job}`;
    const [navigation] = /** @type {PerformanceNavigationTiming[]} */ (
      performance.getEntriesByType("navigation")
    );
    // Only then, since a duplicated tab starts with a copy of the other's storage.
    if (navigation?.type === "reload")
      this.#own = JSON.parse(sessionStorage.getItem(this.#key) ?? "null") ?? this.#own;
    this.#update();
  }

  /**
   * Send a change. Resolves to a button that undoes it, unless it made no entry.
   * @param {string} method
   * @param {string} route
   * @param {unknown} body
   * @param {string} path Of the job whose route it is.
   */
  async send(method, route, body, path = this.#app.source.path) {
    dismissNotice();
    const response = await request(method, `${path}/${route}`, body);
    const id = Number(response.headers.get("Mediakin-History-Entry"));
    if (!id) return null;
    this.#own = { undo: [...this.#own.undo, id], redo: [] };
    this.#update();
    return this.button("undo", id);
  }

  /**
   * @param {Verb} verb
   * @param {number} id
   * @param {`button${string}`} [selector]
   * @returns {HTMLButtonElement}
   */
  button(verb, id, selector) {
    return actionButton(VERBS[verb].label, () => this.#reverse(verb, id), selector);
  }

  /**
   * @param {Verb} verb
   * @param {number} id
   */
  async #reverse(verb, id) {
    const { past, opposite } = VERBS[verb];
    const isOwn = this.#own[verb].includes(id);
    const entry = await this.#app.source.call("POST", `history/${id}/${verb}`).catch((error) => {
      if (!(error.status < 500)) throw error; // it may work the next time
      return { refusal: error.message }; // as when another tab has done so already
    });
    this.#own[verb] = this.#own[verb].filter((other) => other !== id);
    if (isOwn && !entry.refusal) this.#own[opposite].push(id);
    this.#update();
    await this.#app.refresh();
    if (entry.refusal) notify(entry.refusal);
    // Backticks in a user's names mark no command.
    else notify(userText("span", `${past}: ${entry.description}`), this.button(opposite, id));
  }

  /**
   * @param {Verb} verb
   * @returns {HTMLButtonElement}
   */
  #headerButton(verb) {
    const { label } = VERBS[verb];
    const content = [icon(verb), el("span.wide-only", {}, label)];
    const button = actionButton(content, () => this.#reverse(verb, this.#own[verb].at(-1) ?? 0));
    return Object.assign(button, { ariaLabel: label, title: `${label} this tab's last change` });
  }

  #update() {
    sessionStorage.setItem(this.#key, JSON.stringify(this.#own));
    // Both show or neither, so that one does not move into the other's place.
    this.tools.hidden = !this.#own.undo.length && !this.#own.redo.length;
    this.#buttons.undo.disabled = !this.#own.undo.length;
    this.#buttons.redo.disabled = !this.#own.redo.length;
  }
}

/**
 * @param {App} app
 * @param {string} start
 */
export async function historyPage(app, start) {
  const offset = Math.max(0, parseInt(start, 10) || 0);
  const query = `offset=${offset}&limit=${HISTORY_PAGE}`;
  /** @type {Page<HistoryEntry>} */
  const { items, total } = await app.source.call("GET", `history?${query}`);
  if (!total) return intro("No changes yet", "Edits, labels and additions will be listed here.");
  const entries = items.map(({ id, description, time, undone, reversible }) => {
    const when = [undone && "Undone", time && dateAndTime(time)].filter(Boolean).join(" · ");
    return el(
      undone ? "li.undone" : "li",
      {},
      el("div", {}, userText("p", description), el("p.quiet", {}, when)),
      reversible
        ? app.changes.button(undone ? "redo" : "undo", id)
        : el("span.quiet", {}, `Cannot be ${undone ? "redone" : "undone"} now`),
    );
  });
  /**
   * @param {number} to
   * @param {string} label
   */
  const link = (to, label) => el("a.pill", { href: `#history/${Math.max(0, to)}` }, label);
  const lead =
    "Everyone's changes to this result, the newest first. Additions are undone from the last one back.";
  return el(
    "section.narrow",
    {},
    intro("History", lead),
    el("ul.history.panel", {}, entries),
    el(
      "p.tools",
      {},
      offset > 0 && link(offset - HISTORY_PAGE, "Newer"),
      offset + HISTORY_PAGE < total && link(offset + HISTORY_PAGE, "Older"),
    ),
  );
}

// Undoing and redoing: this tab's own changes from the header, and anyone's from a page.

const HISTORY_PAGE = 100;
const VERBS = {
  undo: { label: "Undo", past: "Undone", opposite: "redo" },
  redo: { label: "Redo", past: "Redone", opposite: "undo" },
};

class Changes {
  #bench;
  #key;
  /** The ids of this tab's entries, by what can be done to them. The next one is last. */
  #own = { undo: [], redo: [] };
  #buttons = { undo: this.#headerButton("undo"), redo: this.#headerButton("redo") };
  tools = el("div.undoing", {}, Object.values(this.#buttons));

  constructor(bench) {
    [this.#bench, this.#key] = [bench, `changes ${bench.job}`];
    // Only then, since a duplicated tab starts with a copy of the other's storage.
    if (performance.getEntriesByType("navigation")[0]?.type === "reload")
      this.#own = JSON.parse(sessionStorage.getItem(this.#key)) ?? this.#own;
    this.#update();
  }

  /** Send a change. Resolves to a button that undoes it, unless it made no entry. */
  async send(method, route, body) {
    dismissNotice();
    const response = await request(method, `${this.#bench.source.path}/${route}`, body);
    const id = Number(response.headers.get("Mediakin-History-Entry"));
    if (!id) return null;
    this.#own = { undo: [...this.#own.undo, id], redo: [] };
    this.#update();
    return this.button("undo", id);
  }

  button(verb, id, selector) {
    return actionButton(VERBS[verb].label, () => this.#reverse(verb, id), selector);
  }

  async #reverse(verb, id) {
    const { past, opposite } = VERBS[verb];
    const isOwn = this.#own[verb].includes(id);
    const entry = await this.#bench.source.call("POST", `history/${id}/${verb}`).catch((error) => {
      if (!(error.status < 500)) throw error; // it may work the next time
      return { refusal: error.message }; // as when another tab has done so already
    });
    this.#own[verb] = this.#own[verb].filter((other) => other !== id);
    if (isOwn && !entry.refusal) this.#own[opposite].push(id);
    this.#update();
    await this.#bench.refresh();
    if (entry.refusal) notify(entry.refusal);
    // Backticks in a user's names mark no command.
    else notify(userText("span", `${past}: ${entry.description}`), this.button(opposite, id));
  }

  #headerButton(verb) {
    const { label } = VERBS[verb];
    const content = [icon(verb), el("span.wide-only", {}, label)];
    const button = actionButton(content, () => this.#reverse(verb, this.#own[verb].at(-1)));
    return Object.assign(button, { ariaLabel: label, title: `${label} this tab's last change` });
  }

  #update() {
    sessionStorage.setItem(this.#key, JSON.stringify(this.#own));
    // Both show or neither, so that one does not move into the other's place.
    this.tools.hidden = !this.#own.undo.length && !this.#own.redo.length;
    for (const verb in VERBS) this.#buttons[verb].disabled = !this.#own[verb].length;
  }
}

async function historyPage(bench, start) {
  const offset = Math.max(0, parseInt(start, 10) || 0);
  const query = new URLSearchParams({ offset, limit: HISTORY_PAGE });
  const { items, total } = await bench.source.call("GET", `history?${query}`);
  if (!total) return intro("No changes yet", "Edits, labels and additions will be listed here.");
  const entries = items.map(({ id, description, time, undone, reversible }) => {
    const when = [undone && "Undone", time && dateAndTime(time)].filter(Boolean).join(" · ");
    return el(
      undone ? "li.undone" : "li",
      {},
      el("div", {}, userText("p", description), el("p.quiet", {}, when)),
      reversible
        ? bench.changes.button(undone ? "redo" : "undo", id)
        : el("span.quiet", {}, `Cannot be ${undone ? "redone" : "undone"} now`),
    );
  });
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

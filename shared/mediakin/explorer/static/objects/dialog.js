// The dialog of the object that the address names. The arrow keys step through its list.

import { objectDetails } from "explorer/objects/details.js";
import { pauseAllBut } from "explorer/objects/previews.js";
import { state } from "explorer/state/state.js";
import { closest, el, fill, iconButton } from "explorer/ui/dom.js";
import { number } from "explorer/ui/words.js";
/** @import { MediaObject } from "explorer/data/payloads.js" */
/** @import { Explorer } from "explorer/explorer.js" */
/** @import { PagedList } from "explorer/state/paging.js" */

const FURTHEST_PLACE = 1000; // all that come before it have to be loaded

export class ObjectDialog {
  #explorer;
  /** @type {PagedList<MediaObject> | undefined} The list that the object was opened from. */
  #list;
  /** @type {PagedList<MediaObject> | undefined} One that still gives the order, but not the data. */
  #outdated;
  /** @type {MediaObject | undefined} */
  #object;
  #content = el("div.details", { tabindex: "0" });
  #position = el("span.quiet", { "aria-live": "polite" });
  #steps = [
    iconButton("previous", "Previous object", () => this.#step(-1)),
    iconButton("next", "Next object", () => this.#step(1)),
  ];
  #close = iconButton("close", "Close", () => this.#leave());
  element = el(
    "dialog.object",
    {
      "aria-labelledby": "object-heading",
      oncancel: () => this.#leave(),
      onclick: (event) => event.target === event.currentTarget && this.#leave(),
      onkeydown: (event) => this.#onkey(event),
    },
    el("header", {}, this.#steps, this.#position, this.#close),
    this.#content,
  );

  /** @param {Explorer} explorer */
  constructor(explorer) {
    this.#explorer = explorer;
  }

  /**
   * @param {MediaObject} object
   * @param {PagedList<MediaObject>} [list]
   */
  open(object, list) {
    this.#list = list;
    // One entry in the history for the dialog, so that Back closes it.
    if (this.element.open) state.replace({ object: object.id });
    else state.push({ object: object.id });
  }

  /**
   * Show what the address names.
   * @param {boolean} isStale Whether the result has changed since the lists were loaded.
   */
  async update(isStale = false) {
    const { source, lists } = this.#explorer;
    const id = state.current.object;
    if (!id) return this.#hide();
    /** @param {PagedList<MediaObject> | undefined} list */
    const within = (list) => list?.items.find((object) => object.id === id);
    if (isStale) this.#outdated = this.#list;
    this.#list = (isStale ? [...lists, this.#list] : [this.#list, ...lists]).find(within);
    // After an object was erased, the rows of an outdated list stand for other objects.
    const known = !isStale && this.#list !== this.#outdated && within(this.#list);
    const [object] = known ? [known] : await source.objects(await source.rowsOf([id]));
    if (object && !this.#list) {
      // An address can name one that lies beyond the pages that are loaded.
      const list = lists.find(({ rows }) => rows.slice(0, FURTHEST_PLACE).includes(object.row));
      await list?.growTo(list.rows.indexOf(object.row) + 1);
      if (id === state.current.object) this.#list = list;
    }
    if (id === state.current.object) this.#show(object);
  }

  /** @param {MediaObject | undefined} object */
  #show(object) {
    const total = this.#list?.total ?? 0;
    fill(this.#position, total > 1 && `${number(this.#index() + 1)} of ${number(total)}`);
    for (const button of this.#steps) button.hidden = total < 2;
    // What is playing or being read stays as it is.
    const isSame = object && object.id === this.#object?.id;
    const hadFocus = this.#content.contains(document.activeElement);
    if (isSame) while (this.#content.children.length > 1) this.#content.lastChild?.remove();
    else
      fill(this.#content, object ? this.#explorer.objectContent(object) : missingObject()).scrollTo(
        0,
        0,
      );
    if (object) this.#content.append(...objectDetails(this.#explorer, object));
    this.#object = object;
    if (hadFocus && !this.#content.contains(document.activeElement)) this.#close.focus();
    if (this.element.open) return;
    pauseAllBut(null);
    this.element.showModal();
    this.#close.focus();
  }

  #hide() {
    this.element.close();
    fill(this.#content);
    [this.#object, this.#list] = [undefined, undefined];
  }

  #leave() {
    this.#hide();
    state.revert({ object: "" });
  }

  #index() {
    return this.#list?.items.findIndex(({ id }) => id === state.current.object) ?? -1;
  }

  /** @param {number} by */
  async #step(by) {
    const list = this.#list;
    if (!list) return;
    await list.growTo(this.#index() + by + 1);
    const next = list === this.#list && list.items[this.#index() + by];
    if (next) state.replace({ object: next.id });
  }

  /** @param {KeyboardEvent} event */
  #onkey(event) {
    const by = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (by && !event.altKey && !closest(event, "audio, video, input, select")) this.#step(by);
  }
}

function missingObject() {
  const words = "It was removed, or is not among those that this page holds.";
  return el(
    "section.content",
    {},
    el("h2", { id: "object-heading" }, "There is no such object"),
    el("p.quiet", {}, words),
  );
}

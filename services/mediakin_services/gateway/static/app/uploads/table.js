// A table's first rows as the gateway reads them, and what each column is to be used for.

import { api } from "app/gateway/api.js";
import { choice } from "app/ui/forms.js";
import { noteContent } from "app/uploads/changed.js";
import { sendFiles } from "app/uploads/sending.js";
import { el, fill, userText, withCode } from "explorer/ui/dom.js";
import { table } from "explorer/ui/layout.js";
import { counted, messageOf, percent, sentence } from "explorer/ui/words.js";
import { sessionHeaders } from "session";
/** @import { ColumnPreview, JobOptions, TablePreview } from "app/gateway/replies.js" */

/** @type {Record<string, string>} */
const USES = {
  text: "Text",
  image: "Pictures",
  audio: "Sound",
  video: "Video",
  embedding: "Vectors",
  id: "Id",
  label: "Label",
  other: "Keep only",
};
/** @type {Record<string, string>} These come from a header alone, and no option names them. */
const FOUND = { file: "Files", url: "Page address", code: "Id", title: "Title", name: "Title" };
const SINGLE = ["id", "label"];
const CONTENT = ["text", "image", "audio", "video", "embedding", "file", "url"];
export const CHOOSE_COLUMNS =
  "Choose the columns that hold text, pictures, sound, video or vectors.";

/**
 * @typedef {object} Table
 * @property {string} source As a job names it.
 * @property {File} [file] If the gateway does not have it yet.
 * @property {string} [job] The job that has it.
 * @property {string | null} [addTo] The job that it adds to.
 */

/** @param {string} path */
export function isTable(path) {
  return /\.(csv|tsv|tab|jsonl|ndjson|xlsx|xlsm|parquet)$/i.test(path);
}

export class TableField {
  element = el("section.preview", { hidden: true, "aria-label": "Columns" });
  /** Resolves when the preview is there, or has failed. */
  ready = Promise.resolve();
  /** @type {{id: string, path: string} | undefined} The table's upload, which the job takes. */
  upload;
  /** @type {ColumnPreview[]} */
  #columns = [];
  /** @type {Map<string, string>} By header, so that it outlasts choosing the file again. */
  #chosen = new Map();
  /** @type {Table | undefined} */
  #table;
  #loading = new AbortController();
  #earlier;
  #onchange;

  /**
   * @param {Partial<JobOptions>} earlier The options that hold unless they are changed.
   * @param {() => void} onchange
   */
  constructor(earlier, onchange) {
    const ofColumns = Object.entries(earlier).filter(([name]) => /_columns?$/.test(name));
    this.#earlier = Object.fromEntries(ofColumns);
    this.#onchange = onchange;
    addEventListener("pagehide", () => this.discard());
  }

  get isShown() {
    return this.#columns.length > 0;
  }

  /** Whether a job would find nothing in it to cluster. */
  get lacksContent() {
    return this.isShown && !CONTENT.some((use) => this.#usedAs(use).length);
  }

  /** @param {Table | undefined} table */
  show(table) {
    if (table?.source === this.#table?.source && table?.file === this.#table?.file) return;
    this.#loading.abort();
    this.discard();
    const { signal } = (this.#loading = new AbortController());
    [this.#table, this.#columns] = [table, []];
    this.element.hidden = !table;
    this.#onchange();
    if (!table) return;
    this.ready = this.#load(table, signal).catch((error) => {
      if (!signal.aborted) fill(this.element, el("p.problem", {}, withCode(messageOf(error))));
    });
  }

  /** The gateway would keep it for a day. */
  discard() {
    const options = { method: "DELETE", headers: sessionHeaders(), keepalive: true };
    if (this.upload) fetch(`api/uploads/${this.upload.id}`, options).catch(() => {});
    this.upload = undefined;
  }

  /** The options that make a job use the columns as they are shown. */
  changed() {
    const moved = this.#columns.filter((column) => this.#useOf(column) !== column.use);
    const touched = new Set(moved.flatMap((column) => [column.use, this.#useOf(column)]));
    /** @type {Record<string, unknown>} */
    const options = {};
    for (const use of Object.keys(USES).filter((use) => touched.has(use) && use !== "other")) {
      const headers = this.#usedAs(use).map(({ header }) => header);
      if (SINGLE.includes(use)) options[`${use}_column`] = headers[0] ?? null;
      else options[`${use}_columns`] = headers;
    }
    if (!moved.length) return options;
    // Once no column is named for a use, the headers decide again.
    const ignored = [this.#earlier.ignored_columns ?? []].flat();
    options.ignored_columns = this.#usedAs("other")
      .filter((column) => column.usual !== "other")
      .filter((it) => moved.includes(it) || touched.has(it.usual) || ignored.includes(it.header))
      .map(({ header }) => header);
    return options;
  }

  /**
   * @param {Table} table
   * @param {AbortSignal} signal
   */
  async #load({ source, file, job, addTo }, signal) {
    const path = source.replace(/^upload:/, "");
    const status = el("p.quiet", { role: "status", dir: "auto" }, `Reading ${path}…`);
    fill(this.element, status);
    if (file) {
      noteContent(file);
      /** @param {number} share */
      const onprogress = (share) => fill(status, `Reading ${path}: ${percent(share)}`);
      const { id } = await sendFiles("uploads", null, new Map([[path, file]]), onprogress, signal);
      this.upload = { id, path };
    }
    const asked = { source, files_of: this.upload?.id ?? job, add_to: addTo, ...this.#earlier };
    /** @type {TablePreview} */
    const preview = await api("POST", "preview", asked);
    signal.throwIfAborted();
    if (!preview.columns.length) throw new Error(`${path} has no rows that can be read.`);
    this.#columns = preview.columns;
    this.#draw(path, preview);
    this.#onchange();
  }

  /**
   * @param {string} path
   * @param {TablePreview} preview
   */
  #draw(path, { columns, more_columns: more, problems }) {
    const advice = el("p", { role: "status" });
    const selects = columns.map((column) => {
      const found = column.use in FOUND ? [[column.use, FOUND[column.use]]] : [];
      const uses = Object.entries(USES).filter(([, words]) => words !== FOUND[column.use]);
      const select = choice(null, [...found, ...uses], { "aria-label": `Use of ${column.header}` });
      select.onchange = () => {
        const rivals = SINGLE.includes(select.value) ? this.#usedAs(select.value) : [];
        for (const { header } of rivals) this.#chosen.set(header, "other");
        this.#chosen.set(column.header, select.value);
        showUses();
      };
      return select;
    });
    const showUses = () => {
      columns.forEach((column, at) => {
        selects[at].value = this.#useOf(column);
        selects[at].classList.toggle("used", selects[at].value !== "other");
      });
      advice.className = this.lacksContent ? "problem" : "quiet";
      fill(
        advice,
        this.lacksContent
          ? CHOOSE_COLUMNS
          : "A label gives examples of categories. A column that is only kept does not shape the clusters.",
      );
    };
    showUses();
    const rows = columns.map(({ header, cells }, at) =>
      el(
        "tr",
        {},
        el("th", { scope: "row" }, userText("div", header), selects[at]),
        cells.map((cell) => el("td", {}, userText("div", cell))),
      ),
    );
    const headings = ["Column", ...columns[0].cells.map((_, at) => `Row ${at + 1}`)];
    const scrolled = { tabindex: 0, role: "group", "aria-label": "First rows" };
    fill(
      this.element,
      el("h2", {}, "Columns of ", userText("bdi", path)),
      advice,
      el("div.scrolled", scrolled, table(headings, rows)),
      more > 0 && el("p.quiet", {}, `And ${counted(more, "more column")}.`),
      problems.map((problem) => userText("p.problem", sentence(problem))),
    );
  }

  /** @param {ColumnPreview} column */
  #useOf({ header, use }) {
    const chosen = this.#chosen.get(header) ?? use;
    return chosen in USES ? chosen : use;
  }

  /** @param {string} use */
  #usedAs(use) {
    return this.#columns.filter((column) => this.#useOf(column) === use);
  }
}

// The fields for a job's options. Only what the user changes is sent, so the rest stays as it was.

import { LABELS } from "app/ui/flags.js";
import { choice, field } from "app/ui/forms.js";
import { el } from "explorer/ui/dom.js";
/** @import { Job, JobOptions } from "app/gateway/replies.js" */
/** @import { Attributes } from "explorer/ui/elements.js" */

export const PRESETS = { default: "Default", fast: "Fast", best: "Best", classic: "Classic" };
// The presets that transcribe speech and read scans.
const DERIVING = ["default", "best"];

/** @type {JobOptions} */
export const DEFAULTS = {
  preset: "default",
  k: null,
  categories: [],
  only_categories: false,
  no_categories: false,
  transcribe: true,
  read_scans: true,
  weights: {},
};

/**
 * A status may leave out those that were not given.
 * @param {Job} job
 * @returns {JobOptions}
 */
export function optionsOf(job) {
  return { ...DEFAULTS, ...job.options };
}

/** @param {string} text */
export function linesOf(text) {
  return text
    .split("\n")
    .map((line) => line.trim())
    .filter(Boolean);
}

export class OptionFields {
  /** @type {Map<HTMLElement, () => object | false>} */
  #changes = new Map();
  #initial;

  /** @param {JobOptions} initial */
  constructor(initial) {
    this.#initial = initial;
  }

  /** Those that differ from the initial ones, and are not disabled. */
  changed() {
    const enabled = [...this.#changes].filter(([control]) => !control.matches(":disabled"));
    const changed = Object.assign({}, ...enabled.map(([, change]) => change()));
    // The form has no field with which to take that back.
    const steers = changed.categories?.length || changed.only_categories;
    return steers && this.#initial.no_categories ? { ...changed, no_categories: false } : changed;
  }

  /** What shapes the clusters. An addition changes it only by clustering everything again. */
  clustering() {
    const example = "Recipes\nFootball: matches, transfers and results";
    const hint = "One on each line, with a description after a colon if you like.";
    const only = `${LABELS.only_categories}: what fits none goes to the nearest, not to new clusters`;
    return [
      field("Clusters", this.#count("k", "Automatic"), "Found from the data if left empty."),
      el(
        "div.wide",
        {},
        field(LABELS.categories, this.#lines("categories", example), hint),
        this.#checkbox("only_categories", only),
      ),
    ];
  }

  preset() {
    const select = choice("preset", Object.entries(PRESETS));
    select.value = this.#initial.preset;
    this.#watch(select, "preset", () => select.value);
    const derived = el(
      "fieldset.derived",
      {},
      this.#checkbox("transcribe", LABELS.transcribe),
      this.#checkbox("read_scans", LABELS.read_scans),
    );
    const follow = () => (derived.disabled = !DERIVING.includes(select.value));
    select.addEventListener("change", follow);
    follow();
    const advice = "Fast names no pictures. Best is slower. Classic needs no model.";
    return { choice: field("Preset", select, advice), derived };
  }

  mostPages() {
    return field(LABELS.max_pages, this.#count("max_pages", "10,000"), "Where a crawl stops.");
  }

  stopWords() {
    const input = this.#list("stop_words", /[^\s,，、;]+/g);
    return field("Stop words", input, "Words to keep out of the names.");
  }

  /** How sites and folders are read. */
  reading() {
    const part = "A part of the address, one on each line; * is any text.";
    return [
      field(LABELS.depth, this.#count("depth", "100", 0), "How many links from the start."),
      field(LABELS.include, this.#lines("include", "/blog/"), part),
      field(LABELS.exclude, this.#lines("exclude", "/archive/"), part),
      el(
        "div.wide",
        {},
        this.#checkbox("same_host_only", LABELS.same_host_only),
        this.#checkbox("subfolder_objects", LABELS.subfolder_objects),
      ),
    ];
  }

  textWeight() {
    const { text, ...others } = this.#initial.weights;
    const box = el("input", { type: "checkbox", checked: Boolean(text) });
    this.#watch(box, "weights", () => (box.checked ? { ...others, text: 1 } : others));
    return el("label.wide", {}, box, " ", LABELS.weights);
  }

  /** For a table that has no preview, such as one in a zip. */
  columns() {
    const several = { text: "Text", image: "Picture", audio: "Sound", video: "Video" };
    const one = { id: "Id", label: "Label" };
    return el(
      "fieldset.options.wide",
      {},
      el("legend.quiet", {}, "For a table in a zip or folder: its headers, separated by commas"),
      Object.entries(several).map(([role, words]) =>
        field(`${words} columns`, this.#list(`${role}_columns`, /[^\s,]([^,]*[^\s,])?/g)),
      ),
      Object.entries(one).map(([role, words]) => {
        const input = this.#input(`${role}_column`);
        this.#watch(input, input.name, () => input.value.trim() || null);
        return field(`${words} column`, input);
      }),
    );
  }

  /**
   * @template {HTMLElement} E
   * @param {E} control
   * @param {string} name
   * @param {() => unknown} read
   */
  #watch(control, name, read) {
    const first = JSON.stringify(read());
    this.#changes.set(control, () => JSON.stringify(read()) !== first && { [name]: read() });
    return control;
  }

  /**
   * @param {string} name
   * @param {Attributes} attributes
   */
  #input(name, attributes = {}) {
    const value = [this.#initial[name] ?? []].flat().join(", ");
    return el("input", { name, value, dir: "auto", ...attributes });
  }

  /**
   * @param {string} name
   * @param {string} placeholder
   */
  #count(name, placeholder, min = 1) {
    const input = this.#input(name, { type: "number", min, placeholder });
    return this.#watch(input, name, () => (input.value ? Number(input.value) : null));
  }

  /**
   * @param {string} name
   * @param {RegExp} entry
   */
  #list(name, entry) {
    const input = this.#input(name);
    return this.#watch(input, name, () => input.value.match(entry) ?? []);
  }

  /**
   * @param {string} name
   * @param {string} placeholder
   */
  #lines(name, placeholder) {
    const value = [this.#initial[name] ?? []].flat().join("\n");
    const area = el("textarea", { name, placeholder, rows: 2, dir: "auto" }, value);
    return this.#watch(area, name, () => linesOf(area.value));
  }

  /**
   * @param {string} name
   * @param {string} words
   */
  #checkbox(name, words) {
    const box = el("input", { type: "checkbox", name, checked: Boolean(this.#initial[name]) });
    this.#watch(box, name, () => box.checked);
    return el("label", {}, box, " ", words);
  }
}

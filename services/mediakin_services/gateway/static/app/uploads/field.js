// Choosing files and folders, by dropping them or from a dialog.

import { choice, field } from "app/ui/forms.js";
import { changedPaths } from "app/uploads/changed.js";
import { looseGroups, topName, withGroups } from "app/uploads/names.js";
import { isTable } from "app/uploads/table.js";
import { distinct } from "explorer/data/values.js";
import { el, fill, userText } from "explorer/ui/dom.js";
import { counted, listed, number } from "explorer/ui/words.js";
/** @import { FileGroup } from "app/uploads/names.js" */
/** @import { Attributes } from "explorer/ui/elements.js" */

const NAMED_CHOICES = 5; // the latest

/**
 * `take(groups)` is given what `withGroups` takes.
 * @param {HTMLElement} element
 * @param {(groups: FileGroup[]) => unknown} take
 */
export function acceptDrops(element, take) {
  /** @param {boolean} isOver */
  const over = (isOver) => (/** @type {DragEvent} */ event) => {
    event.preventDefault();
    element.classList.toggle("dropping", isOver);
  };
  element.addEventListener("dragover", over(true));
  element.addEventListener("dragleave", over(false));
  element.addEventListener("drop", over(false));
  element.addEventListener("drop", async ({ dataTransfer }) => {
    const items = [...(dataTransfer?.items ?? [])].filter(({ kind }) => kind === "file");
    // Only what comes from the disk has an entry.
    const dropped = items.map((item) => ({
      entry: item.webkitGetAsEntry(),
      file: item.getAsFile(),
    }));
    const folders = [];
    const loose = [];
    for (const { entry, file } of dropped) {
      if (entry?.isDirectory) folders.push(await filesUnder(entry));
      else if (file) loose.push(file);
    }
    await take([...folders, ...looseGroups(loose)]);
  });
  return element;
}

/**
 * @param {FileSystemEntry} entry
 * @returns {Promise<FileGroup>}
 */
async function filesUnder(entry) {
  if (entry.isFile) {
    const file = /** @type {FileSystemFileEntry} */ (entry);
    return [[entry.fullPath.slice(1), await new Promise((...then) => file.file(...then))]];
  }
  const reader = /** @type {FileSystemDirectoryEntry} */ (entry).createReader();
  /** @type {() => Promise<FileSystemEntry[]>} */
  const next = () => new Promise((...then) => reader.readEntries(...then));
  const found = [];
  for (let batch = await next(); batch.length; batch = await next()) {
    found.push(await Promise.all(batch.map(filesUnder)));
  }
  return found.flat(2);
}

/**
 * @param {string} label
 * @param {(groups: FileGroup[]) => unknown} take
 * @param {Attributes} attributes
 */
export function fileButton(label, take, attributes = {}) {
  const onchange = () => {
    const files = [...(input.files ?? [])];
    input.value = "";
    /**
     * @param {File} file
     * @returns {[string, File]}
     */
    const inFolder = (file) => [
      // Chromium turns a backslash in the path into a slash, but leaves the name as it is.
      file.webkitRelativePath.slice(0, -file.name.length) + file.name,
      file,
    ];
    take(files[0]?.webkitRelativePath ? [files.map(inFolder)] : looseGroups(files));
  };
  const input = el("input", {
    type: "file",
    multiple: true,
    hidden: true,
    onchange,
    ...attributes,
  });
  return [el("button.pill", { type: "button", onclick: () => input.click() }, label), input];
}

/** @param {Iterable<File>} files */
export function totalBytes(files) {
  return [...files].reduce((sum, file) => sum + file.size, 0);
}

/** @param {number} bytes */
export function megabytes(bytes) {
  const [size, unit] = bytes < 1e6 ? [bytes / 1e3, "kB"] : [bytes / 1e6, "MB"];
  return `${size.toLocaleString("en", { maximumSignificantDigits: 2 })} ${unit}`;
}

/** The files of a new job, and which of them are its sources. */
export class UploadField {
  /** @type {Map<string, File>} */
  files = new Map();
  /** Resolves when `files` has all that was chosen. */
  ready = Promise.resolve();
  #summary = el("div.chosen", { "aria-live": "polite" });
  #reading = ""; // as the user chose it
  #onchange;

  /** @param {() => void} onchange */
  constructor(onchange) {
    this.#onchange = onchange;
    /** @param {FileGroup[]} groups */
    const take = (groups) => (this.ready = this.ready.then(() => this.#add(groups)));
    const buttons = [
      fileButton("Choose files", take),
      fileButton("Choose a folder", take, { webkitdirectory: true }),
    ];
    const zone = el(
      "div.dropzone",
      {},
      el("p", {}, "Drop files, a folder or a zip here"),
      el("p.quiet", {}, "Text, pictures, sound and video. a.jpg and a.txt are one object."),
      el("div.tools", {}, buttons),
      this.#summary,
    );
    this.element = acceptDrops(zone, take);
  }

  sources() {
    /** @type {string[]} */
    const manifests = JSON.parse(this.#summary.querySelector("select")?.value ?? "[]");
    if (manifests.length) return manifests.map((path) => `upload:${path}`);
    const [only] = this.files.keys();
    if (this.files.size === 1 && /\.(csv|tsv|jsonl)$/i.test(only)) return [`upload:${only}`];
    const tops = this.#tops();
    // Loose files count as one folder, so that those with one stem become one object.
    /** @param {string} top */
    const isArchive = (top) => /\.(zip|tar(\.\w+)?|tgz|tbz2?|txz)$/i.test(top);
    /** @param {string} top */
    const standsAlone = (top) => !this.files.has(top) || tops.length === 1 || isArchive(top);
    return tops.every(standsAlone) ? tops.map((top) => `upload:${top}`) : ["upload:"];
  }

  /**
   * Throws if one of these was edited, moved or deleted since it was chosen.
   * @param {string[]} paths
   */
  async requireUnchanged(paths) {
    const asked = new Set(paths);
    const changed = await changedPaths([...this.files].filter(([path]) => asked.has(path)));
    if (!changed.length) return;
    const [first, count] = [changed[0], changed.length];
    const named = count > 1 ? `${first} and ${number(count - 1)} more` : first;
    const leave = () => this.#show(without(this.files, changed));
    this.#show(this.files);
    const button = el("button.link", { type: "button", onclick: leave }, `Leave out ${named}`);
    this.#summary.append(el("p", { dir: "auto" }, button));
    const again = first.includes("/") ? `the folder ${topName(first)}` : count > 1 ? "them" : "it";
    throw new Error(
      `${named} changed or moved after you chose ${count > 1 ? "them" : "it"}. Choose ${again} again; the rest of the form stays as it is.`,
    );
  }

  /**
   * What is chosen again takes the place of its earlier self, if that has changed meanwhile.
   * @param {FileGroup[]} groups
   */
  async #add(groups) {
    const tops = new Set(groups.flat().map(([path]) => topName(path)));
    const changed = await changedPaths([...this.files].filter(([path]) => tops.has(topName(path))));
    this.#show(await withGroups(without(this.files, changed), groups));
  }

  #tops() {
    return [...new Set([...this.files.keys()].map(topName))];
  }

  /** @param {Map<string, File>} files */
  #show(files) {
    this.files = files;
    const nearTop = [...files.keys()].filter((path) => isTable(path) && path.split("/").length < 3);
    const tables = files.size > 1 ? nearTop : [];
    const loose = tables.filter((path) => !path.includes("/"));
    const readings = [
      [[], "A folder, whose files are the objects"],
      ...(loose.length > 1
        ? [[loose, `All ${loose.length} manifests, with the files that they name`]]
        : []),
      ...distinct([...loose.slice(0, 20), ...tables.slice(0, 20)], String).map((path) => [
        [path],
        `The manifest ${path}, with the files that it names`,
      ]),
    ];
    const options = readings.map(([paths, words]) => [JSON.stringify(paths), String(words)]);
    const reading = choice(null, options);
    const stands = options.some(([value]) => value === this.#reading);
    reading.value = stands ? this.#reading : JSON.stringify(loose);
    reading.onchange = () => {
      this.#reading = reading.value;
      this.#onchange();
    };
    const clear = el(
      "button.link",
      { type: "button", onclick: () => this.#show(new Map()) },
      "Clear",
    );
    const size = `${counted(files.size, "file")}, ${megabytes(totalBytes(files.values()))} `;
    const tops = this.#tops();
    const more = tops.length > NAMED_CHOICES ? [`${number(tops.length - NAMED_CHOICES)} more`] : [];
    const names = listed([...tops.slice(-NAMED_CHOICES), ...more]);
    fill(
      this.#summary,
      files.size > 0 && [el("p", {}, size, clear), userText("p.quiet", names)],
      tables.length > 0 && field("Read as", reading),
    );
    this.#onchange();
  }
}

/**
 * @param {Map<string, File>} files
 * @param {string[]} paths
 */
function without(files, paths) {
  const kept = new Map(files);
  for (const path of paths) kept.delete(path);
  return kept;
}

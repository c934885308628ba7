// Choosing files and folders, by dropping them or from a dialog.

import { choice, field } from "app/ui/forms.js";
import { looseGroups, topName, withGroups } from "app/uploads/names.js";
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
    const inFolder = (file) => [file.webkitRelativePath, file];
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
  return `${(bytes / 1e6).toLocaleString("en", { maximumSignificantDigits: 2 })} MB`;
}

/** The files of a new job, and which of them are its sources. */
export class UploadField {
  /** @type {Map<string, File>} */
  files = new Map();
  /** Resolves when `files` has all that was chosen. */
  ready = Promise.resolve();
  #summary = el("div.chosen", { "aria-live": "polite" });

  constructor() {
    /** @param {FileGroup[]} groups */
    const take = (groups) =>
      (this.ready = this.ready.then(async () => this.#show(await withGroups(this.files, groups))));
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
    const tops = this.#tops();
    // Loose files count as one folder, so that those with one stem become one object.
    /** @param {string} top */
    const isArchive = (top) => /\.(zip|tar(\.\w+)?|tgz|tbz2?|txz)$/i.test(top);
    /** @param {string} top */
    const standsAlone = (top) => !this.files.has(top) || tops.length === 1 || isArchive(top);
    return tops.every(standsAlone) ? tops.map((top) => `upload:${top}`) : ["upload:"];
  }

  #tops() {
    return [...new Set([...this.files.keys()].map(topName))];
  }

  /** @param {Map<string, File>} files */
  #show(files) {
    this.files = files;
    /** @param {string} path */
    const isTable = (path) => /^([^/]+\/)?[^/]+\.(csv|tsv|jsonl|xlsx)$/i.test(path);
    const tables = files.size > 1 ? [...files.keys()].filter(isTable) : [];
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
    const reading = Object.assign(choice(null, options), { value: JSON.stringify(loose) });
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
  }
}

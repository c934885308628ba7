// Choosing files and folders, by dropping them or from a dialog.

const NAMED_CHOICES = 5; // the latest

/** `take(groups)` is given what `withGroups` takes. */
function acceptDrops(element, take) {
  const over = (isOver) => (event) => {
    event.preventDefault();
    element.classList.toggle("dropping", isOver);
  };
  element.addEventListener("dragover", over(true));
  element.addEventListener("dragleave", over(false));
  element.addEventListener("drop", over(false));
  element.addEventListener("drop", async ({ dataTransfer }) => {
    const items = [...dataTransfer.items].filter(({ kind }) => kind === "file");
    // Only what comes from the disk has an entry.
    const dropped = items.map((item) => [item.webkitGetAsEntry(), item.getAsFile()]);
    const [folders, loose] = [[], []];
    for (const [entry, file] of dropped) {
      if (entry?.isDirectory) folders.push(await filesUnder(entry));
      else loose.push(file);
    }
    await take([...folders, ...looseGroups(loose)]);
  });
  return element;
}

async function filesUnder(entry) {
  if (entry.isFile) {
    return [[entry.fullPath.slice(1), await new Promise((...then) => entry.file(...then))]];
  }
  const reader = entry.createReader();
  const next = () => new Promise((...then) => reader.readEntries(...then));
  const found = [];
  for (let batch = await next(); batch.length; batch = await next()) {
    found.push(await Promise.all(batch.map(filesUnder)));
  }
  return found.flat(2);
}

function fileButton(label, take, attributes = {}) {
  const onchange = () => {
    const files = [...input.files];
    input.value = "";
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

function totalBytes(files) {
  return [...files].reduce((sum, file) => sum + file.size, 0);
}

function megabytes(bytes) {
  return `${(bytes / 1e6).toLocaleString("en", { maximumSignificantDigits: 2 })} MB`;
}

/** The files of a new job, and which of them are its sources. */
class UploadField {
  files = new Map();
  /** Resolves when `files` has all that was chosen. */
  ready = Promise.resolve();
  #summary = el("div.chosen", { "aria-live": "polite" });

  constructor() {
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
    const manifests = JSON.parse(this.#summary.querySelector("select")?.value ?? "[]");
    if (manifests.length) return manifests.map((path) => `upload:${path}`);
    const tops = this.#tops();
    // Loose files count as one folder, so that those with one stem become one object.
    const isArchive = (top) => /\.(zip|tar(\.\w+)?|tgz|tbz2?|txz)$/i.test(top);
    const standsAlone = (top) => !this.files.has(top) || tops.length === 1 || isArchive(top);
    return tops.every(standsAlone) ? tops.map((top) => `upload:${top}`) : ["upload:"];
  }

  #tops() {
    return [...new Set([...this.files.keys()].map(topName))];
  }

  #show(files) {
    this.files = files;
    const isTable = (path) => /^([^/]+\/)?[^/]+\.(csv|tsv|jsonl|xlsx)$/i.test(path);
    const tables = files.size > 1 ? [...files.keys()].filter(isTable) : [];
    const loose = tables.filter((path) => !path.includes("/"));
    const readings = [
      [[], "A folder, whose files are the objects"],
      loose.length > 1 && [loose, `All ${loose.length} manifests, with the files that they name`],
      ...distinct([...loose.slice(0, 20), ...tables.slice(0, 20)], String).map((path) => [
        [path],
        `The manifest ${path}, with the files that it names`,
      ]),
    ];
    const options = readings.filter(Boolean).map(([paths, words]) => [JSON.stringify(paths), words]);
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

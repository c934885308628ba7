// Choosing files and folders, by dropping them or from a dialog.

/** `take(files)` is given a Map of Files by their relative paths. */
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
    const files = new Map();
    for (const [entry, file] of dropped) {
      if (entry?.isDirectory) await gather(entry, files);
      else files.set(file.name, file);
    }
    take(files);
  });
  return element;
}

async function gather(entry, files) {
  if (entry.isFile) {
    return files.set(entry.fullPath.slice(1), await new Promise((...then) => entry.file(...then)));
  }
  const reader = entry.createReader();
  const next = () => new Promise((...then) => reader.readEntries(...then));
  for (let batch = await next(); batch.length; batch = await next()) {
    await Promise.all(batch.map((child) => gather(child, files)));
  }
}

function fileButton(label, take, attributes = {}) {
  const onchange = () => {
    take(new Map([...input.files].map((file) => [file.webkitRelativePath || file.name, file])));
    input.value = "";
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
  #summary = el("div.chosen", { "aria-live": "polite" });

  constructor() {
    const take = (files) => this.#show(new Map([...this.files, ...files]));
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

  /** `manifest` is the path of the table that lists the objects, or empty. */
  sources(manifest) {
    if (manifest) return [`upload:${manifest}`];
    const paths = [...this.files.keys()];
    const tops = [...new Set(paths.map((path) => path.split("/")[0]))];
    // Loose files count as one folder, so that those with one stem become one object.
    const standsAlone = (top) => !this.files.has(top) || tops.length === 1 || /\.zip$/i.test(top);
    return tops.every(standsAlone) ? tops.map((top) => `upload:${top}`) : ["upload:"];
  }

  #show(files) {
    this.files = files;
    const isTable = (path) => /^([^/]+\/)?[^/]+\.(csv|tsv|jsonl|xlsx)$/i.test(path);
    const tables = files.size > 1 ? [...files.keys()].filter(isTable).slice(0, 20) : [];
    const reading = choice("manifest", [
      ["", "A folder, whose files are the objects"],
      ...tables.map((path) => [path, `The manifest ${path}, with the files that it names`]),
    ]);
    reading.value = tables.find((path) => !path.includes("/")) ?? "";
    const clear = el(
      "button.link",
      { type: "button", onclick: () => this.#show(new Map()) },
      "Clear",
    );
    const size = `${counted(files.size, "file")}, ${megabytes(totalBytes(files.values()))} `;
    fill(
      this.#summary,
      files.size > 0 && el("p", {}, size, clear),
      tables.length > 0 && field("Read as", reading),
    );
  }
}

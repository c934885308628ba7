// Search by any mix of words, files and objects.

import { read } from "app/gateway/api.js";
import { actionButton, choice } from "app/ui/forms.js";
import { acceptDrops, fileButton, megabytes, totalBytes } from "app/uploads/field.js";
import { withGroups } from "app/uploads/names.js";
import { gallery } from "explorer/objects/gallery.js";
import { dataUrl } from "explorer/objects/previews.js";
import { state } from "explorer/state/state.js";
import { clusterLabel } from "explorer/ui/clusters.js";
import {
  el,
  fill,
  icon,
  iconButton,
  pause,
  userText,
  whenVisible,
  withCode,
} from "explorer/ui/dom.js";
import { intro } from "explorer/ui/layout.js";
import { byMedium, MEDIA, messageOf, wording } from "explorer/ui/words.js";
/** @import { App } from "app/app.js" */
/** @import { Found, Hit } from "app/gateway/replies.js" */
/** @import { GatewaySource } from "app/gateway/source.js" */
/** @import { FileGroup } from "app/uploads/names.js" */
/** @import { MediaObject } from "explorer/data/payloads.js" */

const SEARCH_HITS = 48;
const SHOW_WITHIN_MILLISECONDS = 500;
const MOST_QUERY_BYTES = 47e6; // the gateway's limit, less what base64 adds

/** What the address cannot hold of a search: its files, and the gateway's last reply. */
export class SearchState {
  /** @type {Map<string, File>} */
  files = new Map();
  /** @type {{ asked: string, files: Map<string, File>, found: Found } | null} */
  #last = null;

  get isEmpty() {
    return !state.current.search.trim() && !this.files.size && !exampleIds().length;
  }

  forget() {
    this.#last = null;
  }

  /**
   * @param {GatewaySource} source
   * @returns {Promise<Found>}
   */
  async run(source) {
    const [{ search, only }, { files }] = [state.current, this];
    const query = { text: search.trim() ? [search] : [], like: exampleIds(), only: only || null };
    const asked = JSON.stringify(query);
    if (this.#last?.asked === asked && this.#last.files === files) return this.#last.found;
    if (totalBytes(files.values()) > MOST_QUERY_BYTES) {
      throw new Error(`A search takes ${megabytes(MOST_QUERY_BYTES)} of files. Use smaller ones.`);
    }
    const sent = [...files].map(async ([name, file]) => ({ name, content: await base64(file) }));
    const body = { ...query, files: await Promise.all(sent), n: SEARCH_HITS };
    const found = await read(`${source.path}/search`, body);
    this.#last = { asked, files, found };
    return found;
  }
}

/** @returns {string[]} */
function exampleIds() {
  return state.current.like ? state.current.like.split("\n") : [];
}

/** @param {File} file */
async function base64(file) {
  const url = await dataUrl(file).catch(() => {
    throw new Error(`${file.name} cannot be read. Choose it again.`);
  });
  return url.slice(url.lastIndexOf(",") + 1);
}

/**
 * @param {App} app
 * @param {number[]} rows
 */
export async function searchLike(app, rows) {
  const ids = await app.source.idsOf(rows);
  app.search = new SearchState();
  app.selection.set(rows, false);
  state.visit({ page: "search", like: ids.join("\n") });
}

/**
 * @param {App} app
 * @param {string} _
 * @param {AbortSignal} signal
 */
export async function searchPage(app, _, signal) {
  const { source, overview } = app;
  const [examples, results] = [el("ul.examples"), el("div")];
  const status = el("p.verdict", { role: "status" });
  let latest = {};

  async function showExamples() {
    /**
     * @param {string} name
     * @param {() => void} remove
     */
    const chip = (name, remove) =>
      el("li", {}, userText("span", name), iconButton("close", `Leave out ${name}`, remove));
    const { files } = app.search;
    const ids = exampleIds();
    const objects = ids.length ? await source.objectsById(ids) : [];
    fill(
      examples,
      [...files.keys()].map((name) =>
        chip(name, () => run(new Map([...files].filter(([other]) => other !== name)))),
      ),
      objects.map((object) =>
        chip(`Like ${wording(object).heading}`, () =>
          state.push({ like: ids.filter((id) => id !== object.id).join("\n") }),
        ),
      ),
    );
  }
  async function show() {
    const turn = (latest = {});
    [words.value, only.value] = [state.current.search, state.current.only];
    words.defaultValue = words.value;
    fill(results);
    showExamples();
    if (app.search.isEmpty) {
      fill(
        status,
        "Type some words, drop a file here, or select objects and ask for more like them.",
      );
      return;
    }
    fill(status, "Searching… The first search may have to load a model.");
    try {
      const found = await app.search.run(source);
      const content = await hitGallery(app, found);
      if (turn !== latest) return;
      fill(status, verdict(found.hits));
      fill(results, content);
      app.dialog.update();
    } catch (error) {
      if (turn === latest) fill(status, el("span.problem", {}, withCode(messageOf(error))));
    }
  }
  function run(files = app.search.files) {
    const before = latest;
    app.search.files = files;
    app.search.forget();
    state.push({ search: words.value, only: only.value });
    if (latest === before) show();
  }
  /** @param {FileGroup[]} groups */
  const take = async (groups) => run(await withGroups(app.search.files, groups));

  const words = el("input", {
    type: "search",
    dir: "auto",
    "aria-label": "Words to search for",
    placeholder: 'A description, a "phrase", a code or a file name',
  });
  const media = byMedium(overview.media).map(([medium]) => [
    medium,
    `Only ${MEDIA[medium].toLowerCase()}`,
  ]);
  const only = choice("only", [["", "All media"], ...media], {
    "aria-label": "Search in",
  });
  only.onchange = () => run();
  /** @param {SubmitEvent} event */
  const onsubmit = (event) => {
    event.preventDefault();
    run();
  };
  const form = el(
    "form.search",
    { onsubmit },
    words,
    el("button.pill.primary", {}, "Search"),
    only,
    fileButton("Add a file", take),
  );
  state.subscribe(
    ["search", "only", "like"],
    () => state.current.page === "search" && show(),
    signal,
  );
  // A reply that is at hand is waited for, so that Back finds the page at its full height.
  await Promise.race([show(), pause(SHOW_WITHIN_MILLISECONDS)]);
  whenVisible(words, () => app.search.isEmpty && words.focus());
  const lead = "By words, a picture, a sound, a video or objects of this collection, in any mix.";
  return acceptDrops(
    el("div.searching", {}, intro("Search", lead, form, examples), status, results),
    take,
  );
}

/** @param {Hit[]} hits */
function verdict(hits) {
  if (!hits.length) return "Nothing was found. Try other words or another file.";
  if (!hits.every((hit) => hit.weak)) return null;
  return [el("strong", {}, "Nothing matches well."), " These are only the nearest."];
}

/**
 * The passage or name that matched, with the query's words marked.
 * @param {Hit} hit
 * @param {string} heading
 */
function matchedWords({ medium, excerpt, matched, matched_in: field }, heading) {
  if (field) return userText("p.passage", `${field}: ${matched}`);
  if (!matched && medium !== "text" && medium !== "audio") return null;
  const rest = excerpt.startsWith(heading) ? excerpt.slice(heading.length).trim() : excerpt;
  const shown = rest.includes(matched) ? rest : excerpt;
  const at = matched ? shown.indexOf(matched) : -1;
  if (at < 0) return shown && userText("p.passage", shown);
  const [before, after] = [shown.slice(0, at), shown.slice(at + matched.length)];
  return el("p.passage", { dir: "auto" }, before, el("mark", {}, matched), after);
}

/**
 * What is opened or saved ranks higher when the same is asked again.
 * @param {App} app
 * @param {Found} found
 */
async function hitGallery(app, { query, hits }) {
  const byId = new Map(hits.map((hit) => [hit.id, hit]));
  /**
   * @param {"opened" | "saved"} kind
   * @param {MediaObject} object
   */
  const note = (kind, { id }) =>
    app.source.call("POST", "search/feedback", { query, [kind]: [id] });
  /** @param {MediaObject} object */
  const footnote = (object) => {
    const hit = /** @type {Hit} */ (byId.get(object.id));
    const { medium, page, seconds } = hit;
    const moment = (page ? `, page ${page}` : "") + (seconds ? ` at ${clock(seconds[0])}` : "");
    const save = actionButton(
      "Save",
      async () => {
        await note("saved", object);
        save.replaceWith("Saved");
      },
      "button.link",
    );
    const matched = el(
      "span.vote",
      {},
      icon(medium),
      `${medium === "text" && seconds ? "Said" : MEDIA[medium]}${moment}`,
      el("span.amount", {}, save),
    );
    const weak = hit.weak && el("span.flag.weak", {}, "Weak match");
    const label = clusterLabel(app.cluster(object.cluster));
    return el("div.rivals", {}, matchedWords(hit, wording(object).heading), weak, label, matched);
  };
  const rows = await app.source.rowsOf([...byId.keys()]);
  return gallery(app, rows, { footnote, onopen: (object) => note("opened", object) });
}

/** @param {number} seconds */
function clock(seconds) {
  return `${Math.floor(seconds / 60)}:${String(Math.floor(seconds % 60)).padStart(2, "0")}`;
}

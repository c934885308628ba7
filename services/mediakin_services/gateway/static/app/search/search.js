// Search by any mix of words, files and objects.

import { read } from "app/gateway/api.js";
import { hitGallery, verdict } from "app/search/hits.js";
import { choice } from "app/ui/forms.js";
import { acceptDrops, fileButton, megabytes, totalBytes } from "app/uploads/field.js";
import { withGroups } from "app/uploads/names.js";
import { dataUrl } from "explorer/objects/previews.js";
import { state } from "explorer/state/state.js";
import { el, fill, iconButton, pause, userText, whenVisible, withCode } from "explorer/ui/dom.js";
import { intro } from "explorer/ui/layout.js";
import { byMedium, MEDIA, messageOf, wording } from "explorer/ui/words.js";
/** @import { App } from "app/app.js" */
/** @import { Found } from "app/gateway/replies.js" */
/** @import { FileGroup } from "app/uploads/names.js" */

const NEAREST = 480; // that are listed beside those that match well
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

  /**
   * Where an object matched, if it was opened from the search.
   * @param {string} id
   */
  hitOf(id) {
    const hits = state.current.page === "search" ? this.#last?.found.hits : undefined;
    return hits?.find((hit) => hit.id === id);
  }

  forget() {
    this.#last = null;
  }

  /**
   * @param {App} app
   * @returns {Promise<Found>}
   */
  async run({ source, dataset }) {
    const [{ search, only, filter }, { files }] = [state.current, this];
    const query = { text: search.trim() ? [search] : [], like: exampleIds(), only: only || null };
    const asked = JSON.stringify([query, filter]);
    if (this.#last?.asked === asked && this.#last.files === files) return this.#last.found;
    if (totalBytes(files.values()) > MOST_QUERY_BYTES) {
      throw new Error(`A search takes ${megabytes(MOST_QUERY_BYTES)} of files. Use smaller ones.`);
    }
    const sent = [...files].map(async ([name, file]) => ({ name, content: await base64(file) }));
    const mask = filter ? (await dataset.matches()).mask : null;
    const among = mask && (await base64(new File([mask.slice()], "The filter")));
    const body = { ...query, files: await Promise.all(sent), among, n: NEAREST };
    const found = await read(`${source.path}/explorer/search`, body);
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
      const found = await app.search.run(app);
      const content = await hitGallery(app, found);
      if (turn !== latest) return;
      fill(status, verdict(found));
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
    el("a.pill", { href: "#saved" }, "Saved hits"),
  );
  state.subscribe(
    ["search", "only", "like", "filter"],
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

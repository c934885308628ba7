// Search by any mix of words, files and objects.

const SEARCH_HITS = 48;
const MOST_QUERY_BYTES = 47e6; // the gateway's limit, less what base64 adds

class SearchState {
  text = "";
  only = "";
  files = new Map();
  like = [];
  /** The gateway's reply, kept for when the user comes back to the page. */
  found = null;

  get isEmpty() {
    return !this.text.trim() && !this.files.size && !this.like.length;
  }

  async request() {
    if (totalBytes(this.files.values()) > MOST_QUERY_BYTES) {
      throw new Error(`A search takes ${megabytes(MOST_QUERY_BYTES)} of files. Use smaller ones.`);
    }
    const sent = [...this.files].map(async ([name, file]) => ({
      name,
      content: await base64(file),
    }));
    return {
      text: this.text.trim() ? [this.text] : [],
      files: await Promise.all(sent),
      like: this.like.map(({ id }) => id),
      only: this.only || null,
      n: SEARCH_HITS,
    };
  }
}

async function base64(file) {
  const url = await dataUrl(file).catch(() => {
    throw new Error(`${file.name} cannot be read. Choose it again.`);
  });
  return url.slice(url.lastIndexOf(",") + 1);
}

async function searchLike(bench, objects) {
  bench.search = Object.assign(new SearchState(), { like: objects });
  bench.picks.drop(objects);
  if (location.hash === "#search") await bench.show();
  else location.hash = "search";
}

function searchPage(bench) {
  const { search, source, overview } = bench;
  const [examples, results] = [el("ul.examples"), el("div")];
  const status = el("p.verdict", { role: "status" });
  let latest;

  async function show() {
    const chip = (name, remove) => {
      const onclick = () => {
        remove();
        run();
      };
      return el(
        "li",
        {},
        userText("span", name),
        iconButton("close", `Leave out ${name}`, onclick),
      );
    };
    fill(
      examples,
      [...search.files.keys()].map((name) => chip(name, () => search.files.delete(name))),
      search.like.map((object) =>
        chip(
          `Like ${wording(object).heading}`,
          () => (search.like = search.like.filter((other) => other !== object)),
        ),
      ),
    );
    const turn = (latest = {});
    fill(results);
    if (search.isEmpty) {
      return fill(
        status,
        "Type some words, drop a file here, or pick objects and ask for more like them.",
      );
    }
    fill(status, "Searching… The first search may have to load a model.");
    try {
      const found = search.found ?? (await source.call("POST", "search", await search.request()));
      const content = await hitGallery(bench, found);
      if (turn !== latest) return;
      search.found = found;
      fill(status, verdict(found.hits));
      fill(results, content);
    } catch (error) {
      if (turn === latest) fill(status, el("span.problem", {}, withCode(error.message)));
    }
  }
  function run() {
    Object.assign(search, { text: words.value, only: only.value, found: null });
    show();
  }
  const take = async (groups) => {
    search.files = await withGroups(search.files, groups);
    run();
  };

  const words = el("input", {
    type: "search",
    value: search.text,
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
    onchange: run,
  });
  only.value = search.only;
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
  show();
  whenVisible(words, () => search.isEmpty && words.focus());
  const lead = "By words, a picture, a sound, a video or objects of this collection, in any mix.";
  return acceptDrops(
    el("div.searching", {}, intro("Search", lead, form, examples), status, results),
    take,
  );
}

function verdict(hits) {
  if (!hits.length) return "Nothing was found. Try other words or another file.";
  if (!hits.every((hit) => hit.weak)) return null;
  return [el("strong", {}, "Nothing matches well."), " These are only the nearest."];
}

/** The passage or name that matched, with the query's words marked. */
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

/** What is opened or saved ranks higher when the same is asked again. */
function hitGallery(bench, { query, hits }) {
  const byId = new Map(hits.map((hit) => [hit.id, hit]));
  const note = (kind, { id }) =>
    bench.source.call("POST", "search/feedback", { query, [kind]: [id] });
  const footnote = (object) => {
    const hit = byId.get(object.id);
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
    const label = clusterLabel(bench.cluster(object.cluster));
    return el("div.rivals", {}, matchedWords(hit, wording(object).heading), weak, label, matched);
  };
  return gallery(bench, bench.source.loader([...byId.keys()]), footnote, (object) =>
    note("opened", object),
  );
}

function clock(seconds) {
  return `${Math.floor(seconds / 60)}:${String(Math.floor(seconds % 60)).padStart(2, "0")}`;
}

// The home page: a new job, and the list of earlier ones.

const JOBS_PAGE = 30;
const MOST_JOBS = 1000; // the largest page of the gateway
const LOOK_MILLISECONDS = 1000;

function jobAddress(id) {
  return `?job=${id}`;
}

function jobTitle({ sources }) {
  const [first = "Refit"] = sources;
  const pathEnd = first
    .replace(/^upload:/, "")
    .split(/[\\/]/)
    .slice(-2)
    .join("/");
  const name = /^https?:/i.test(first) ? first : pathEnd || "Uploaded files";
  return sources.length > 1 ? `${name} and ${sources.length - 1} more` : name;
}

function stateBadge({ state, loss }) {
  if (state === "succeeded" && loss?.warning) return el("span.state.incomplete", {}, "incomplete");
  return el(`span.state.${state}`, {}, state);
}

function homePage() {
  const lead = "mediakin groups pages, pictures, recordings and videos into named clusters.";
  return el(
    "div.home",
    {},
    el("section", {}, intro("What would you like to sort?", lead), submitForm()),
    el("section.jobs", {}, el("h2.section-title", {}, "Jobs"), jobList()),
  );
}

function additionPage(job) {
  const lead =
    "This starts a new job from the result, with its edits and labels. The earlier one stays.";
  const head = introBelow(jobAddress(job.id), jobTitle(job), "Add objects", lead);
  return el("section.narrow", {}, head, submitForm(job.id));
}

function jobList() {
  const list = el("div", {}, el("p.quiet", {}, "Loading…"));
  let [limit, shown] = [JOBS_PAGE, null];
  async function look() {
    const { items, total } = await api("GET", `jobs?limit=${limit}`);
    const jobs = items.filter((job) => !job.classifies);
    // Drawn only when it changes, so that the keyboard keeps its place.
    const summary = JSON.stringify([limit, jobs.map(({ id, state, loss }) => [id, state, loss])]);
    if (summary === shown) return;
    shown = summary;
    const older = () => {
      limit = Math.min(MOST_JOBS, limit * 3);
      return look();
    };
    fill(
      list,
      jobs.length
        ? el(
            "ul.panel",
            {},
            jobs.map((job) => jobEntry(job, look)),
          )
        : el("p.quiet", {}, "None yet. The first one that you start will show here."),
      limit < Math.min(total, MOST_JOBS) &&
        el("p.gallery-end", {}, actionButton("Show older", older)),
    );
  }
  (async () => {
    while (true) {
      if (!document.hidden) {
        await look().catch((error) => {
          shown = null;
          fill(list, el("p.problem", {}, withCode(error.message)));
        });
      }
      await pause(3 * LOOK_MILLISECONDS);
    }
  })();
  return list;
}

function jobEntry(job, onchange) {
  const warning = el("p", {}, "Its uploads, result, edits and labels go for good.");
  const remove = () => api("DELETE", `jobs/${job.id}`).then(onchange);
  return el(
    "li",
    {},
    el(
      "div",
      {},
      el("a", { href: jobAddress(job.id), dir: "auto" }, jobTitle(job)),
      el("p.quiet", {}, dateAndTime(job.created)),
    ),
    stateBadge(job),
    iconButton("close", "Delete", () => ask(`Delete ${jobTitle(job)}?`, warning, "Delete", remove)),
    job.loss && lossNote(job.loss, jobAddress(job.id) + SKIPPED_ADDRESS),
  );
}

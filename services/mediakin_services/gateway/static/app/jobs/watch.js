// A job on its way through the pipeline.

import { api, isActive } from "app/gateway/api.js";
import { GatewaySource } from "app/gateway/source.js";
import { jobTitle, originNote, rerunAddress, stateBadge } from "app/jobs/describing.js";
import { LOOK_MILLISECONDS } from "app/jobs/list.js";
import { actionButton } from "app/ui/forms.js";
import { skippedTable } from "explorer/pages/review.js";
import { el, fill, focusOn, icon, meter, pause, withCode } from "explorer/ui/dom.js";
import { intro } from "explorer/ui/layout.js";
import { lossNote, SKIPPED_ADDRESS } from "explorer/ui/losses.js";
import {
  counted,
  MEDIA,
  messageOf,
  number,
  percent,
  sentence,
  SERVICE_MEDIA,
} from "explorer/ui/words.js";
/** @import { Crawl, Job, ServiceLoad, Stage } from "app/gateway/replies.js" */
/** @import { Child } from "explorer/ui/elements.js" */

const PIPELINE = [
  ["crawler"],
  ["separator"],
  Object.keys(SERVICE_MEDIA),
  ["mapper"],
  ["combiner"],
  ["indexer"],
];
/** @type {Record<string, string>} */
const SERVICE_WORK = {
  crawler: "Fetches pages",
  separator: "Splits objects by medium",
  mapper: "Weighs the media",
  combiner: "Finds and names clusters",
  indexer: "Prepares search",
};
/** @type {Record<string, string>} By stage, or by service and stage. */
const STAGE_WORK = {
  list_sources: "Listing the sources",
  gather_pages: "Gathering pages",
  read_pages: "Reading pages",
  find_boilerplate: "Finding what pages share",
  separate: "Reading files",
  compare: "Comparing with the result",
  survey: "Counting objects",
  fit_encoder: "Fitting the encoder",
  encode: "Encoding",
  "audio derive_text": "Transcribing speech",
  "image derive_text": "Reading scans",
  attach_texts: "Adding their texts",
  cluster: "Clustering",
  report: "Writing the report",
  keep_for_undo: "Saving the history",
};
// As the crawler writes a path that repeats a folder without end.
const REPEATING = /^([^*]+)\*\/(.*?)(?:\*\/\2){3}\*$/;

/**
 * Shows the job in `main`, and resolves when it has succeeded.
 * @param {HTMLElement} main
 * @param {Job} job
 * @param {string | null} flower
 */
export async function watch(main, job, flower) {
  const [head, pipeline] = [el("div", { "aria-live": "polite" }), el("ol.pipeline")];
  const warning = el("p.problem", { role: "alert" });
  const flowerLink =
    flower && el("a", { href: flower, target: "_blank", rel: "noopener" }, "Open Flower");
  const skipped = new SkippedSoFar(job.id);
  const traps = el("div.traps", { role: "status" });
  fill(main, head, warning, traps, skipped.element, pipeline, el("p.tools", {}, flowerLink));
  document.title = `${jobTitle(job)} · mediakin`;
  let [shown, said] = ["", ""];
  /** @param {Job} status */
  function showHead(status) {
    // A retry may fail again between two looks, and for another reason.
    const standing = `${status.attempt} ${status.state}`;
    if (standing === shown) return;
    shown = standing;
    const hadFocus = head.contains(document.activeElement);
    fill(head, jobHead(status, showHead));
    if (hadFocus) focusOn(head, "button");
  }
  while (job.state !== "succeeded") {
    let trouble = job.waiting_for
      .map((name) => `No worker serves ${name}. Start one with \`mediakin worker ${name}\`.`)
      .join(" ");
    // Drawn only on a change, so that the keyboard keeps its place and a screen reader its peace.
    showHead(job);
    showTraps(traps, job);
    try {
      fill(pipeline, pipelineSteps(job, await api("GET", "services")));
      await skipped.show(job);
    } catch (error) {
      trouble = messageOf(error);
    }
    if (trouble !== said) fill(warning, withCode(trouble));
    said = trouble;
    await pause(LOOK_MILLISECONDS);
    job = await api("GET", `jobs/${job.id}`);
  }
}

/**
 * @param {Job} job
 * @param {(job: Job) => void} onsteered
 */
function jobHead(job, onsteered) {
  /** @type {Record<string, string | null>} */
  const leads = {
    queued: "Waiting for its turn. You can leave this page and come back.",
    running: "The clusters open here when it is done. You can leave this page and come back.",
    failed: job.error,
    cancelled: "What was finished is kept, and a retry goes on from there.",
  };
  /** @param {string} verb */
  const steer = (verb) => () => api("POST", `jobs/${job.id}/${verb}`).then(onsteered);
  const action = isActive(job)
    ? actionButton("Cancel", steer("cancel"))
    : [
        actionButton("Retry", steer("retry"), "button.pill.primary"),
        !job.classifies && el("a.pill", { href: rerunAddress(job.id) }, "Change and run again"),
        el("a.pill", { href: "./" }, "Start another"),
      ];
  const tools = el("div.tools", {}, stateBadge(job), action);
  return intro(
    jobTitle(job),
    leads[job.state],
    el("p.quiet", {}, originNote(job, undefined)),
    tools,
  );
}

/**
 * @param {HTMLElement} element
 * @param {Job} job
 */
function showTraps(element, { stages }) {
  const traps = Object.entries(crawlOf(stages)?.traps ?? {});
  const notes = traps.map(([pattern, count]) =>
    el(
      "p.loss.large",
      {},
      el("strong", {}, "A crawler trap: "),
      trapWords(pattern),
      ` lead on to nothing new, so the crawl leaves out ${counted(count, "link")} to them.`,
    ),
  );
  if (notes.map((note) => note.textContent).join("") !== element.textContent) fill(element, notes);
}

/** @param {string} pattern */
function trapWords(pattern) {
  const [, site, folder] = REPEATING.exec(pattern) ?? [];
  if (!site) return ["addresses like ", el("code", {}, pattern)];
  return [`addresses of ${site} that repeat `, el("code", {}, `/${folder}`)];
}

/**
 * Its units are batches, whose number would pass for that of the objects.
 * @param {Stage} stage
 */
function stageWords({ service, stage, done, total }) {
  const work = STAGE_WORK[`${service} ${stage}`] ?? STAGE_WORK[stage] ?? "Working";
  return total > 1 ? `${work}: ${percent(done / total)}` : work;
}

/** @param {Stage[]} stages */
function crawlOf(stages) {
  return stages.find(({ crawl }) => crawl)?.crawl;
}

/** @param {Crawl} crawl */
function crawlWords({ pages, pages_waiting: pagesWaiting, files, files_waiting: filesWaiting }) {
  /** @type {(fetched: number, waiting: number, noun: string) => Child} */
  const line = (fetched, waiting, noun) =>
    fetched + waiting > 0 &&
    el(
      "p",
      {},
      `${counted(fetched, noun)} fetched`,
      waiting > 0 && `, ${number(waiting)}\u00a0waiting`,
    );
  const lines = [line(pages, pagesWaiting, "page"), line(files, filesWaiting, "file")];
  return lines.some(Boolean) ? lines : el("p", {}, "Nothing was fetched");
}

/**
 * @param {Job} job
 * @param {ServiceLoad[]} loads
 */
function pipelineSteps(job, loads) {
  /** @param {string[]} names */
  const stagesOf = (names) => job.stages.filter(({ service }) => names.includes(service));
  const reached = PIPELINE.findLastIndex((names) => stagesOf(names).length);
  const isCrawling = stagesOf(["crawler"]).some(isOpen);
  return PIPELINE.map((names, step) => {
    const boxes = names.map((name) =>
      serviceBox(
        name,
        // The separator lists the sources before a crawl, but its work comes after.
        isCrawling && step > 0 && !stagesOf([name]).some(isOpen) ? [] : stagesOf([name]),
        loads.find(({ service }) => service === name),
        step < reached,
        isActive(job),
      ),
    );
    return el("li", {}, boxes);
  });
}

/** @param {Stage} stage */
function isOpen({ done, total }) {
  return done < total;
}

/** @param {ServiceLoad} load */
function loadWords({ workers, running, waiting }) {
  const parts = [
    counted(workers, "worker"),
    running > 0 && `${running} busy`,
    waiting > 0 && `${number(waiting)} queued`,
    workers > 0 && !running && !waiting && "idle",
  ];
  return parts.filter(Boolean).join(" · ");
}

/**
 * @param {string} name
 * @param {Stage[]} stages
 * @param {ServiceLoad | undefined} load
 * @param {boolean} isPassed
 * @param {boolean} isGoing
 */
function serviceBox(name, stages, load, isPassed, isGoing) {
  /** @param {"done" | "total"} key */
  const sum = (key) => stages.reduce((total, stage) => total + stage[key], 0);
  const [done, total, crawl] = [sum("done"), sum("total"), crawlOf(stages)];
  // A crawl's units are its rounds, of which only the next is known.
  const fetched = crawl ? crawl.pages + crawl.files : done;
  const known = crawl ? fetched + crawl.pages_waiting + crawl.files_waiting : total;
  const open = stages.find(isOpen);
  const kind = !total ? "idle" : !open ? "done" : isGoing ? "busy" : "stopped";
  const unstarted = isGoing ? "Not yet" : "Not reached";
  const words = open ? stageWords(open) : total ? "Done" : isPassed ? "Not needed" : unstarted;
  return el(
    `div.service.panel.${kind}`,
    {},
    el("h3", {}, name in MEDIA && icon(name), MEDIA[name] ?? sentence(name).slice(0, -1)),
    name in SERVICE_WORK && el("p.quiet", {}, SERVICE_WORK[name]),
    meter(known ? fetched / known : 0),
    crawl ? crawlWords(crawl) : el("p", {}, name === "crawler" && open ? "Starting" : words),
    load && el("p.quiet", { title: "Of all jobs" }, loadWords(load)),
  );
}

/** Absent until something is skipped, since a unit that is running has not told yet. */
class SkippedSoFar {
  #note = el("div", { role: "status" });
  #rows = el("div");
  #list = el(
    "details",
    { open: location.hash === SKIPPED_ADDRESS, ontoggle: () => this.#load() },
    el("summary", {}, "Skipped inputs"),
    this.#rows,
  );
  element = el("section.more", { hidden: true }, this.#note, this.#list);
  #source;
  #shown = "";

  /** @param {string} job */
  constructor(job) {
    this.#source = new GatewaySource(job);
  }

  /** @param {Job} job */
  async show({ loss, error }) {
    if (JSON.stringify([loss, error]) === this.#shown) return;
    this.element.hidden = !loss;
    fill(this.#note, loss && !error?.includes(loss.cause) && lossNote(loss, null));
    await this.#load();
    this.#shown = JSON.stringify([loss, error]);
  }

  async #load() {
    if (!this.#list.open) return;
    // There is no file until there is a result.
    fill(this.#rows, skippedTable({ ...(await this.#source.skipped()), file: undefined }));
  }
}

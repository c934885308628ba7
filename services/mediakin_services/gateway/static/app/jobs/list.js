// The home page: a new job, and the list of earlier ones.

import { api } from "app/gateway/api.js";
import { keepLooking } from "app/gateway/connection.js";
import {
  isUploaded,
  jobAddress,
  jobFacts,
  jobTitle,
  originNote,
  originOf,
  rerunAddress,
  stateBadge,
} from "app/jobs/describing.js";
import { submitForm } from "app/jobs/submit.js";
import { actionButton, ask } from "app/ui/forms.js";
import { el, fill, iconButton, userText, withCode } from "explorer/ui/dom.js";
import { intro, introBelow } from "explorer/ui/layout.js";
import { lossNote, SKIPPED_ADDRESS } from "explorer/ui/losses.js";
import { messageOf } from "explorer/ui/words.js";
/** @import { Job } from "app/gateway/replies.js" */
/** @import { Page } from "explorer/data/payloads.js" */

const JOBS_PAGE = 30;
const MOST_JOBS = 1000; // the largest page of the gateway
export const LOOK_MILLISECONDS = 1000;
/** @type {Intl.DateTimeFormatOptions} Jobs that are alike in all else start seconds apart. */
const TO_THE_SECOND = { dateStyle: "medium", timeStyle: "medium" };

export function homePage() {
  const lead = "mediakin groups pages, pictures, recordings and videos into named clusters.";
  return el(
    "div.home",
    {},
    el("section", {}, intro("What would you like to sort?", lead), submitForm()),
    el("section.jobs", {}, el("h2.section-title", {}, "Jobs"), jobList()),
  );
}

/** @param {Job} job */
export function additionPage(job) {
  const lead =
    "This starts a new job from the result, with its edits and labels. The earlier one stays.";
  const head = introBelow(jobAddress(job.id), jobTitle(job), "Add objects", lead);
  return el("section.narrow", {}, head, submitForm({ base: job }));
}

/** @param {Job} job */
export function rerunPage(job) {
  const files = job.sources.some(isUploaded) ? ", with the files that were uploaded" : "";
  const lead = job.add_to
    ? `This adds to the same earlier result once more${files}. Both jobs stay.`
    : `This starts a new job${files}. The earlier one stays, with its edits and labels.`;
  const head = introBelow(jobAddress(job.id), jobTitle(job), "Run again", lead);
  return el("section.narrow", {}, head, submitForm({ earlier: job }));
}

function jobList() {
  const list = el("div", {}, el("p.quiet", {}, "Loading…"));
  let [limit, shown] = [JOBS_PAGE, ""];
  async function look() {
    /** @type {Page<Job>} */
    const { items, total } = await api("GET", `jobs?limit=${limit}`);
    const jobs = items.filter((job) => !job.classifies);
    // Drawn only when it changes, so that the keyboard keeps its place.
    const summary = JSON.stringify([
      limit,
      jobs.map(({ id, state, loss, counts }) => [id, state, loss, counts]),
    ]);
    if (summary === shown) return;
    shown = summary;
    /** @param {string | null} id */
    const find = (id) => jobs.find((job) => job.id === id) ?? (limit < total ? undefined : null);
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
            jobs.map((job) => jobEntry(job, find(originOf(job)), look)),
          )
        : el("p.quiet", {}, "None yet. The first one that you start will show here."),
      limit < Math.min(total, MOST_JOBS) &&
        el("p.gallery-end", {}, actionButton("Show older", older)),
    );
  }
  const lookOrTell = () =>
    look().catch((error) => {
      shown = "";
      fill(list, el("p.problem", {}, withCode(messageOf(error))));
    });
  lookOrTell().then(() => keepLooking(lookOrTell, 3 * LOOK_MILLISECONDS));
  return list;
}

/**
 * @param {Job} job
 * @param {Job | null | undefined} origin
 * @param {() => unknown} onchange
 */
function jobEntry(job, origin, onchange) {
  const warning = el("p", {}, "Its uploads, result, edits and labels go for good.");
  const remove = () => api("DELETE", `jobs/${job.id}`).then(onchange);
  return el(
    "li",
    {},
    el(
      "div",
      {},
      el("a", { href: jobAddress(job.id), dir: "auto" }, jobTitle(job)),
      userText("p.job-facts", jobFacts(job)),
      el("p.quiet", {}, originNote(job, origin)),
      el(
        "p.quiet",
        {},
        `${new Date(job.created).toLocaleString([], TO_THE_SECOND)} · `,
        el("a", { href: rerunAddress(job.id) }, "Run again"),
      ),
    ),
    stateBadge(job),
    iconButton("close", "Delete", () => ask(`Delete ${jobTitle(job)}?`, warning, "Delete", remove)),
    job.loss && lossNote(job.loss, jobAddress(job.id) + SKIPPED_ADDRESS),
  );
}

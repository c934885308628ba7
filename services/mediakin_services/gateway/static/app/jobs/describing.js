// What to call a job, and what tells it from its like.

import { api } from "app/gateway/api.js";
import { optionsOf, PRESETS } from "app/jobs/options.js";
import { el } from "explorer/ui/dom.js";
import { counted, number } from "explorer/ui/words.js";
/** @import { Job } from "app/gateway/replies.js" */

/** @param {string} id */
export function jobAddress(id) {
  return `?job=${id}`;
}

/** @param {string} id */
export function rerunAddress(id) {
  return `?rerun=${id}`;
}

/** @param {string} source */
export function isUrl(source) {
  return /^https?:\/\//i.test(source);
}

/** @param {string} source */
export function isUploaded(source) {
  return source.startsWith("upload:");
}

/** @param {Job} job */
export function jobTitle(job) {
  return job.name || sourcesTitle(job.sources);
}

/** @param {string[]} sources */
export function sourcesTitle(sources) {
  const [first = "Refit"] = sources;
  const pathEnd = first
    .replace(/^upload:/, "")
    .split(/[\\/]/)
    .slice(-2)
    .join("/");
  const name = isUrl(first) ? first : pathEnd || "Uploaded files";
  return sources.length > 1 ? `${name} and ${sources.length - 1} more` : name;
}

/** @param {Job} job */
export function stateBadge({ state, loss }) {
  if (state === "succeeded" && loss?.warning) return el("span.state.incomplete", {}, "incomplete");
  return el(`span.state.${state}`, {}, state);
}

/**
 * Its size, and the options that were not left as they are.
 * @param {Job} job
 */
export function jobFacts(job) {
  const [counts, options] = [job.counts, optionsOf(job)];
  const categories = options.categories.length;
  const facts = [
    job.name && sourcesTitle(job.sources),
    counts && `${counted(counts.objects, "object")} in ${counted(counts.clusters, "cluster")}`,
    counts?.added && `${number(counts.added)} new`,
    counts?.replaced && `${number(counts.replaced)} replaced`,
    counts?.removed && `${number(counts.removed)} gone`,
    !counts && options.k && `${counted(options.k, "cluster")} asked for`,
    options.preset !== "default" && PRESETS[options.preset],
    categories && `${categories} ${categories === 1 ? "category" : "categories"}`,
    options.label_column && `labels from ${options.label_column}`,
    options.max_pages && `at most ${counted(options.max_pages, "page")}`,
    job.refit && "clustered again",
  ];
  return facts.filter(Boolean).join(" · ");
}

/** @param {Job} job */
export function originOf(job) {
  return job.add_to ?? job.rerun_of;
}

/**
 * For the pages of its result.
 * @param {Job} job
 */
export async function jobNote(job) {
  const id = originOf(job);
  const origin = id && (await api("GET", `jobs/${id}`).catch(() => null));
  const again = el("a", { href: rerunAddress(job.id) }, "Run again with other options");
  return el("p.loss", {}, id && [originNote(job, origin), ". "], again);
}

/**
 * A line that leads to the job which this one comes from.
 * @param {Job} job
 * @param {Job | null | undefined} origin Null if it was deleted, and undefined if it is not known.
 */
export function originNote(job, origin) {
  const id = originOf(job);
  if (!id) return null;
  const added = job.sync ? "A sync of " : job.sources.length ? "Added to " : "A refit of ";
  const title = origin ? jobTitle(origin) : "an earlier job";
  const link = el("a", { href: jobAddress(id), dir: "auto" }, title);
  const words = [job.add_to ? added : "A rerun of ", origin === null ? "a deleted job" : link];
  if (!job.add_to || job.sources.length || origin === null) return words;
  return [words, " · ", el("a", { href: `${jobAddress(id)}#steer/${job.id}` }, "Apply or discard")];
}

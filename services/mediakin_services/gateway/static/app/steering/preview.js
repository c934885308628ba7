// A refit's progress, then what it would move, and applying or discarding it.

import { api, isActive } from "app/gateway/api.js";
import { actionButton, notify } from "app/ui/forms.js";
import { gallery } from "explorer/objects/gallery.js";
import { state } from "explorer/state/state.js";
import { clusterLabel } from "explorer/ui/clusters.js";
import { el, fill, pause, userText, withCode } from "explorer/ui/dom.js";
import { counted, listed, messageOf, number } from "explorer/ui/words.js";
/** @import { App } from "app/app.js" */
/** @import { Job, RefitPreview, RefittedCluster } from "app/gateway/replies.js" */

const LOOK_AT_REFIT_MILLISECONDS = 500;

/** @param {string} id */
export function jobPath(id) {
  return `jobs/${encodeURIComponent(id)}`;
}

/**
 * An address may name any job, so only a refit of this result is deleted, and only if nobody has
 * opened it as a job and worked on it.
 * @param {App} app
 * @param {string} refit
 */
export async function discardRefit(app, refit) {
  const job = await ownRefit(app, refit).catch(() => null);
  if (!job) return;
  const history =
    job.state === "succeeded" && (await api("GET", `${jobPath(refit)}/history?limit=1`));
  if (history && history.items[0]?.kind !== "addition")
    notify("That refit has edits or labels of its own, so it stays in the list of jobs.");
  else await api("DELETE", jobPath(refit));
}

/**
 * @param {App} app
 * @param {string} refit
 * @returns {Promise<Job>}
 */
async function ownRefit(app, refit) {
  const job = await api("GET", jobPath(refit)).catch((error) => {
    throw error.status === 404 ? new Error("This refit was applied or discarded.") : error;
  });
  if (job.add_to !== app.job || job.sources.length)
    throw new Error("This is no refit of this result.");
  return job;
}

/**
 * @param {App} app
 * @param {string} refit
 * @param {AbortSignal} signal
 */
export async function refitPreview(app, refit, signal) {
  const section = el("section.refit");
  const discard = actionButton("Discard", async () => {
    await discardRefit(app, refit);
    state.replace({ argument: "" });
  });
  const status = el("p.lead", { role: "status" });
  async function follow() {
    let job = await ownRefit(app, refit);
    if (isActive(job)) fill(section, status, el("div.tools", {}, discard));
    while (isActive(job)) {
      const workers = job.waiting_for.map((service) => `\`mediakin worker ${service}\``);
      fill(status, withCode(workers.length ? `Waiting for ${listed(workers)}.` : "Refitting…"));
      await pause(LOOK_AT_REFIT_MILLISECONDS);
      if (signal.aborted) return;
      job = await ownRefit(app, refit);
    }
    if (job.state !== "succeeded") throw new Error(job.error ?? "The refit was cancelled.");
    const preview = await api("GET", `${jobPath(refit)}/preview`);
    const apply = actionButton("Apply", () => applyRefit(app, refit), "button.pill.primary");
    fill(section, changes(app, preview, el("div.tools", {}, apply, discard)));
  }
  const followed = follow().catch((error) => {
    const problem = el("p.problem", { role: "alert" }, withCode(messageOf(error)));
    fill(section, problem, el("div.tools", {}, discard));
  });
  await Promise.race([followed, pause(LOOK_AT_REFIT_MILLISECONDS)]);
  return section;
}

/**
 * @param {App} app
 * @param {string} refit
 */
async function applyRefit(app, refit) {
  const undo = await app.changes.send("POST", "apply", undefined, jobPath(refit));
  state.replace({ page: "clusters", argument: "" });
  await app.refresh();
  notify("The refit was applied.", undo);
}

/**
 * @param {App} app
 * @param {RefitPreview} preview
 * @param {HTMLElement} tools
 */
function changes(app, { before, after, flows, notes }, tools) {
  const earlier = new Map(before.map((cluster) => [cluster.id, cluster]));
  const later = new Set(after.flatMap(({ id, succeeds }) => [id, succeeds]));
  const moved = flows.reduce((sum, { ids }) => sum + ids.length, 0);
  const arrivals = Map.groupBy(flows, ({ target }) => target);
  const clusters = after.map((cluster) => {
    const was = earlier.get(cluster.id) ?? earlier.get(cluster.succeeds ?? -1);
    const facts = [
      was ? `${number(was.size)} → ${number(cluster.size)}` : `new, ${number(cluster.size)}`,
      was && was.name !== cluster.name && `was ${was.name}`,
    ];
    return el(
      "li.panel",
      {},
      el(
        "div.refitted",
        {},
        el("strong", {}, clusterLabel(cluster)),
        cluster.is_category && el("span.flag", {}, "Category"),
        userText("span.amount.quiet", facts.filter(Boolean).join(", ")),
      ),
      arrivals.get(cluster.id)?.map((flow) => arriving(app, flow, earlier.get(flow.source))),
    );
  });
  const gone = before.filter(({ id }) => !later.has(id)).map(({ name }) => name);
  const share = `${number(moved)} of ${counted(app.overview.objects, "object")}`;
  return [
    el("h2", {}, moved ? `${share} would move` : "No object would move"),
    notes.map((note) => userText("p.quiet", note)),
    gone.length > 0 && userText("p.quiet", `These clusters would go: ${gone.join("; ")}.`),
    tools,
    el("ul", {}, clusters),
  ];
}

/**
 * Its objects are loaded when it is opened.
 * @param {App} app
 * @param {RefitPreview["flows"][number]} flow
 * @param {RefittedCluster | undefined} from
 */
function arriving(app, { source, target, ids }, from) {
  const summary = el("summary", {}, `${number(ids.length)} from `, from && clusterLabel(from));
  const [details, name] = [el("details", {}, summary), `from ${source} to ${target}`];
  const load = async () =>
    fill(details, summary, await gallery(app, await app.source.rowsOf(ids), { name }));
  details.addEventListener("toggle", load, { once: true });
  return details;
}

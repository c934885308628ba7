// Steering a result: a refit that follows categories, labels and corrections. It runs as a job of
// its own, which the address names, and changes nothing until it is applied.

import { api } from "app/gateway/api.js";
import { placingForm } from "app/steering/placing.js";
import { discardRefit, jobPath, refitPreview } from "app/steering/preview.js";
import { LABELS } from "app/ui/flags.js";
import { checkboxField, field, waitingForm } from "app/ui/forms.js";
import { state } from "explorer/state/state.js";
import { el } from "explorer/ui/dom.js";
import { intro } from "explorer/ui/layout.js";
/** @import { App } from "app/app.js" */
/** @import { FormValues } from "app/ui/forms.js" */

/**
 * @param {App} app
 * @param {string} refit The id of the job to preview, if there is one.
 * @param {AbortSignal} signal
 */
export async function steerPage(app, refit, signal) {
  /** @type {{ categories?: string[], only_categories?: boolean, no_categories?: boolean }} Defaults are left out. */
  const options = await steeringOptions(app, refit);
  const names = el(
    "textarea",
    { name: "categories", rows: 5, dir: "auto", placeholder: "Watches\nBaby care: nappies, toys" },
    options.categories?.join("\n"),
  );
  const form = waitingForm(
    "form.steering.panel",
    (values) => startRefit(app, refit, values),
    field(
      "Categories",
      names,
      "One a line, with a description after a colon if the name is vague.",
    ),
    checkboxField(
      "only",
      `${LABELS.only_categories}: put every object in one of them`,
      options.only_categories,
    ),
    checkboxField(
      "free",
      "Cluster freely, without these names and without my labels",
      options.no_categories,
    ),
    el("div.tools", {}, el("button.pill.primary", {}, "Preview a refit")),
  );
  const lead =
    "A refit clusters everything again. It follows your categories and labels, and what you have moved, merged or split draws similar objects along. You see what would move before anything does.";
  return [
    el("section.narrow", {}, intro("Steer the clusters", lead), !refit && form),
    refit ? [await refitPreview(app, refit, signal), el("div.narrow", {}, form)] : placingForm(app),
  ];
}

/**
 * Those of the refit while its job exists, and else the result's.
 * @param {App} app
 * @param {string} refit
 */
async function steeringOptions(app, refit) {
  const job = refit && (await api("GET", jobPath(refit)).catch(() => null));
  return (job || (await app.source.call("GET", "files/run.json"))).options;
}

/**
 * @param {App} app
 * @param {string} earlier The refit that this one replaces, if any.
 * @param {FormValues} values
 */
async function startRefit(app, earlier, { categories, only, free }) {
  const job = await api("POST", "jobs", {
    add_to: app.job,
    refit: true,
    categories: free ? [] : categories.split(/\r?\n/).filter((line) => line.trim()),
    only_categories: Boolean(only && !free),
    no_categories: Boolean(free),
  });
  if (earlier) {
    state.replace({ argument: job.id });
    await discardRefit(app, earlier);
  } else state.visit({ page: "steer", argument: job.id });
}

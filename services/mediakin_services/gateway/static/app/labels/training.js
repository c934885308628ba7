// The page of labels: training on them, and what the classifier makes of it.

import { download } from "app/editing/export.js";
import { api, isActive } from "app/gateway/api.js";
import { LOOK_MILLISECONDS } from "app/jobs/list.js";
import { classAddress, predictionsPage, standingPredictions } from "app/labels/classes.js";
import { labelFromClusters, setLabels, storedLabels } from "app/labels/labelling.js";
import { actionButton, notify } from "app/ui/forms.js";
import { gallery } from "explorer/objects/gallery.js";
import { state } from "explorer/state/state.js";
import { el, fill, pause, userText, withCode } from "explorer/ui/dom.js";
import { intro, table } from "explorer/ui/layout.js";
import { counted, messageOf, number, percent } from "explorer/ui/words.js";
/** @import { App } from "app/app.js" */
/** @import { TrainingReport } from "app/gateway/replies.js" */
/** @import { MediaObject } from "explorer/data/payloads.js" */
/** @import { Child } from "explorer/ui/elements.js" */

const CLASS_HEADINGS = ["Label", "Examples", "Predicted", "Recognised", "Action"];
const REPORTED_OBJECTS = 24;

/**
 * @param {App} app
 * @param {HTMLElement} status
 */
async function train(app, status) {
  fill(status, "Training…");
  try {
    let job = await app.source.call("POST", "classification", {});
    while (isActive(job)) {
      await pause(LOOK_MILLISECONDS / 2);
      job = await api("GET", `jobs/${job.id}`);
      if (job.waiting_for.length)
        fill(status, withCode("Waiting for `mediakin worker classifier`."));
    }
    if (job.state !== "succeeded") throw new Error(job.error ?? "The training was cancelled.");
    await app.refresh();
    if (state.current.page !== "labels")
      notify("The training has ended. Its report is under Labels.");
  } catch (error) {
    fill(status, el("span.problem", {}, withCode(messageOf(error))));
  }
}

/**
 * @param {App} app
 * @param {string} predicted
 */
export async function labelsPage(app, predicted) {
  if (predicted) return predictionsPage(app, predicted);
  const labels = await storedLabels(app);
  if (!labels.size) {
    const start = actionButton(
      "Label each cluster's typical objects",
      () => labelFromClusters(app),
      "button.pill.primary",
    );
    const lead =
      "Label some objects, and the classifier labels the rest. Start from the clusters, or select objects in any gallery.";
    return intro("No labels yet", lead, el("div.tools", {}, start));
  }
  /** @type {TrainingReport | null} */
  const report = app.overview.trained ? await app.source.call("GET", "classification") : null;
  const classes = Map.groupBy(labels.keys(), (id) => labels.get(id) ?? "");
  const predictions = await standingPredictions(app);
  // A typed category has predictions, and may have no examples.
  const categories = [...predictions.keys()].filter((label) => !classes.has(label));
  const status = el("span.quiet", { role: "status" });
  const tools = [
    actionButton("Train", () => train(app, status), "button.pill.primary"),
    report &&
      download(app, "files/user/classifier/predictions.csv?excel=true", "Download predictions"),
    status,
  ];
  const rows = [...classes.keys(), ...categories].map((label) => {
    const ids = classes.get(label) ?? [];
    const remove = () =>
      setLabels(
        app,
        ids.map((id) => [id, null]),
        "The label was removed.",
      );
    const count = predictions.get(label)?.length ?? 0;
    const at = report ? report.classes.indexOf(label) : -1;
    const tested = (report?.confusion[at] ?? []).reduce((a, b) => a + b, 0);
    const cells = [
      el("a", { href: classAddress(label, !count), dir: "auto" }, label),
      el("a", { href: classAddress(label, true) }, number(ids.length)),
      (report || count > 0) && el("a", { href: classAddress(label, false) }, number(count)),
      report && tested ? percent(report.confusion[at][at] / tested) : "",
      ids.length > 0 && actionButton("Remove", remove, "button.link"),
    ];
    return el(
      "tr",
      {},
      cells.map((cell, column) => el("td", { "data-heading": CLASS_HEADINGS[column] }, cell)),
    );
  });
  const heading = `${counted(labels.size, "object")} with ${counted(classes.size, "label")}`;
  return [
    intro(heading, trainingSummary(report), el("div.tools", {}, tools)),
    el("div.classes", {}, table(CLASS_HEADINGS, rows)),
    report && (await reportedObjects(app, report, labels)),
  ];
}

/** @param {TrainingReport | null} report */
function trainingSummary(report) {
  if (!report) return "Train to predict a label for every other object.";
  const accuracy =
    report.accuracy === null
      ? []
      : [
          `Of the examples held out in turn, ${percent(report.accuracy)} were right.`,
          "If they are typical ones, expect less on the rest.",
        ];
  const stale = report.current ? [] : ["The labels have changed since: train again."];
  return [
    `Predicted ${counted(report.predicted, "label")}.`,
    ...accuracy,
    ...report.notes,
    ...stale,
  ].join(" ");
}

/**
 * @param {App} app
 * @param {TrainingReport} report
 * @param {Map<string, string>} labels What was labelled since the training is dealt with.
 */
async function reportedObjects(app, { suspects, label_next: next }, labels) {
  const open = suspects.filter(({ id, label }) => labels.get(id) === label);
  const doubts = new Map(open.map((suspect) => [suspect.id, suspect]));
  /** @param {MediaObject} object */
  const doubt = ({ id }) =>
    el(
      "div.rivals",
      {},
      userText("span", `Labelled ${doubts.get(id)?.label}`),
      userText("span", `Looks like ${doubts.get(id)?.suggested}`),
    );
  /**
   * @param {string} title
   * @param {string[]} ids
   * @param {(object: MediaObject) => Child} [footnote]
   */
  const section = async (title, ids, footnote) =>
    ids.length > 0 &&
    el(
      "section.reported",
      {},
      el("h2.section-title", {}, title),
      await gallery(app, await app.source.rowsOf(ids.slice(0, REPORTED_OBJECTS)), {
        name: title,
        footnote,
      }),
    );
  return [
    await section("Labels that look wrong", [...doubts.keys()], doubt),
    await section(
      "Worth labelling next",
      next.filter((id) => !labels.has(id)),
    ),
  ];
}

// One class: the objects that are predicted to have its label, and those that were given it.

import { askLabel, setLabels, storedLabels } from "app/labels/labelling.js";
import { actionButton } from "app/ui/forms.js";
import { gallery, measureBar } from "explorer/objects/gallery.js";
import { addressOf } from "explorer/state/state.js";
import { el } from "explorer/ui/dom.js";
import { introBelow, tabLink } from "explorer/ui/layout.js";
import { percent } from "explorer/ui/words.js";
/** @import { App } from "app/app.js" */
/** @import { MediaObject } from "explorer/data/payloads.js" */

/**
 * @param {string} label
 * @param {boolean} ofExamples
 */
export function classAddress(label, ofExamples) {
  return addressOf({ page: ofExamples ? "examples" : "labels", argument: label });
}

/**
 * By label, rows with their confidences, the most doubtful first. A labelled object has none.
 * @param {App} app
 * @returns {Promise<Map<string, [number, number][]>>}
 */
export async function standingPredictions(app) {
  return new Map(Object.entries(await app.source.call("GET", "explorer/predictions")));
}

/**
 * @param {App} app
 * @param {string} id
 */
export function unlabelButton(app, id) {
  const unlabel = () => setLabels(app, [[id, null]], "The object has no label now.");
  return actionButton("Remove label", unlabel, "button.link");
}

/**
 * @param {App} app
 * @param {string} label
 */
export async function predictionsPage(app, label) {
  const { predicted, tabs } = await objectsOfClass(app, label, false);
  /** @param {MediaObject} object */
  const measure = ({ row }) => {
    const confidence = predicted.get(row) ?? 0;
    return measureBar(confidence, `${percent(confidence)} sure`);
  };
  /** @param {MediaObject} object */
  const footnote = ({ id, row }) => {
    const confirm = () => setLabels(app, [[id, label]], "It is an example now.");
    const buttons = [
      actionButton("Confirm", confirm, "button.link"),
      el(
        "span.amount",
        {},
        actionButton("Correct", () => askLabel(app, [row]), "button.link"),
      ),
    ];
    return el("div.rivals", {}, el("span.vote", {}, buttons));
  };
  const lead = predicted.size
    ? "Predicted to have this label, the most doubtful first. Correct the wrong ones, and train again."
    : "No other object is predicted to have this label.";
  return [
    introBelow("#labels", "All labels", label, lead, tabs),
    await gallery(app, [...predicted.keys()], { measure, footnote }),
  ];
}

/**
 * @param {App} app
 * @param {string} label
 */
export async function examplesPage(app, label) {
  const { examples, tabs } = await objectsOfClass(app, label, true);
  /** @param {MediaObject} object */
  const measure = ({ id }) => el("div.tile-foot", {}, unlabelButton(app, id));
  const lead = examples.length ? "These were given this label." : "No object has this label.";
  return [
    introBelow("#labels", "All labels", label, lead, tabs),
    await gallery(app, examples, { measure }),
  ];
}

/**
 * @param {App} app
 * @param {string} label
 * @param {boolean} showsExamples
 */
async function objectsOfClass(app, label, showsExamples) {
  const [labels, predictions] = await Promise.all([storedLabels(app), standingPredictions(app)]);
  const ids = [...labels.keys()].filter((id) => labels.get(id) === label);
  const [examples, predicted] = [await app.source.rowsOf(ids), new Map(predictions.get(label))];
  const tabs = el(
    "nav.subtabs",
    { "aria-label": "Objects of this class" },
    tabLink(classAddress(label, false).slice(1), "Predicted", !showsExamples, predicted.size),
    tabLink(classAddress(label, true).slice(1), "Examples", showsExamples, examples.length),
  );
  return { examples, predicted, tabs };
}

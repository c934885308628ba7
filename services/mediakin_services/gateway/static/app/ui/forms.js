// Buttons, forms and questions that wait for the gateway, and tell how it went.

import { el, fill, withCode } from "explorer/ui/dom.js";
import { messageOf } from "explorer/ui/words.js";
/** @import { Attributes, Child } from "explorer/ui/elements.js" */

const NOTICE_SECONDS = 10;

/** @typedef {Record<string, string>} FormValues */

/**
 * A button that rests while its action runs.
 * @param {Child} label
 * @param {() => unknown} action
 * @param {`button${string}`} selector
 * @returns {HTMLButtonElement}
 */
export function actionButton(label, action, selector = "button.pill") {
  const onclick = async () => {
    if (button.ariaDisabled === "true") return;
    button.ariaDisabled = "true"; // `disabled` would throw the keyboard's focus away
    try {
      await action();
    } finally {
      button.ariaDisabled = "false";
    }
  };
  const button = /** @type {HTMLButtonElement} */ (
    el(selector, { type: "button", "data-acts": true, onclick }, label)
  );
  return button;
}

/**
 * @param {Child} label
 * @param {Child} control
 * @param {Child} [hint]
 */
export function field(label, control, hint) {
  return el("label.field", {}, el("span", {}, label), control, hint && el("span.quiet", {}, hint));
}

/**
 * @param {string} name
 * @param {string} words
 * @param {boolean} checked
 */
export function checkboxField(name, words, checked = false) {
  return el("label", {}, el("input", { type: "checkbox", name, checked }), " ", words);
}

/**
 * `options` are pairs of a value and its words.
 * @param {string | null} name
 * @param {(string | number)[][]} options
 * @param {Attributes} attributes
 */
export function choice(name, options, attributes = {}) {
  const entries = options.map(([value, words]) => new Option(String(words), String(value)));
  return el("select", { name, ...attributes }, entries);
}

/**
 * `submit(values)` is given the named fields. If it fails, the form says why and keeps them.
 * @param {`form${string}`} selector
 * @param {(values: FormValues) => unknown} submit
 * @param {...Child} children
 * @returns {HTMLFormElement}
 */
export function waitingForm(selector, submit, ...children) {
  const problem = el("p.problem", { role: "alert" });
  /** @param {SubmitEvent} event */
  const onsubmit = async (event) => {
    event.preventDefault();
    if (form.ariaBusy === "true") return;
    form.ariaBusy = "true";
    fill(problem);
    try {
      await submit(/** @type {FormValues} */ (Object.fromEntries(new FormData(form))));
    } catch (error) {
      fill(problem, withCode(messageOf(error)));
    } finally {
      form.ariaBusy = "false";
    }
  };
  const form = /** @type {HTMLFormElement} */ (el(selector, { onsubmit }, children, problem));
  return form;
}

/**
 * Ask in a dialog, which stays until `act(values)` has succeeded or the user gives up.
 * @param {string} question
 * @param {Child} fields
 * @param {string} verb
 * @param {(values: FormValues) => unknown} act
 */
export function ask(question, fields, verb, act) {
  const close = () => dialog.close();
  const cancel = el("button.pill", { type: "button", onclick: close }, "Cancel");
  const form = waitingForm(
    "form",
    async (values) => {
      await act(values);
      close();
    },
    el("h2", { id: "question", dir: "auto" }, question),
    fields,
    el("div.tools", {}, el("button.pill.primary", {}, verb), cancel),
  );
  const dialog = el("dialog.question", { "aria-labelledby": "question" }, form);
  dialog.onclose = () => dialog.remove();
  document.body.append(dialog);
  dialog.showModal();
  form.querySelector("input")?.select();
  if (!form.querySelector("input, select")) cancel.focus(); // so that a stray Enter agrees to nothing
}

export function dismissNotice() {
  document.querySelector(".notice")?.remove();
}

/**
 * A passing message. As a popover, it shows above an open dialog too.
 * @param {Child} message
 * @param {Child} [button]
 */
export function notify(message, button) {
  dismissNotice();
  const notice = el(
    "div.notice",
    { role: "status", popover: "manual" },
    el("p", {}, withCode(message)),
    button,
  );
  document.body.append(notice);
  notice.showPopover();
  setTimeout(() => notice.remove(), NOTICE_SECONDS * 1000);
}

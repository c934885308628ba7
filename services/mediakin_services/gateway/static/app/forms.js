// Buttons, forms and questions that wait for the gateway, and tell how it went.

const NOTICE_SECONDS = 10;

/** A button that rests while its action runs. */
function actionButton(label, action, selector = "button.pill") {
  const onclick = async () => {
    if (button.ariaDisabled === "true") return;
    button.ariaDisabled = "true"; // `disabled` would throw the keyboard's focus away
    try {
      await action();
    } finally {
      button.ariaDisabled = "false";
    }
  };
  const button = el(selector, { type: "button", "data-acts": true, onclick }, label);
  return button;
}

function field(label, control, hint) {
  return el("label.field", {}, el("span", {}, label), control, hint && el("span.quiet", {}, hint));
}

function checkboxField(name, words, checked = false) {
  return el("label", {}, el("input", { type: "checkbox", name, checked }), " ", words);
}

/** `options` are pairs of a value and its words. */
function choice(name, options, attributes = {}) {
  const entries = options.map(([value, words]) => new Option(words, value));
  return el("select", { name, ...attributes }, entries);
}

/** `submit(values)` is given the named fields. If it fails, the form says why and keeps them. */
function waitingForm(selector, submit, ...children) {
  const problem = el("p.problem", { role: "alert" });
  const onsubmit = async (event) => {
    event.preventDefault();
    if (form.ariaBusy === "true") return;
    form.ariaBusy = "true";
    fill(problem);
    try {
      await submit(Object.fromEntries(new FormData(form)));
    } catch (error) {
      fill(problem, withCode(error.message));
    } finally {
      form.ariaBusy = "false";
    }
  };
  const form = el(selector, { onsubmit }, children, problem);
  return form;
}

/** Ask in a dialog, which stays until `act(values)` has succeeded or the user gives up. */
function ask(question, fields, verb, act) {
  const close = () => dialog.close();
  const cancel = el("button.pill", { type: "button", onclick: close }, "Cancel");
  const form = waitingForm(
    "form",
    (values) => act(values).then(close),
    el("h2", { id: "question", dir: "auto" }, question),
    fields,
    el("div.tools", {}, el("button.pill.primary", {}, verb), cancel),
  );
  const attributes = { "aria-labelledby": "question", onclose: () => dialog.remove() };
  const dialog = el("dialog.question", attributes, form);
  document.body.append(dialog);
  dialog.showModal();
  form.querySelector("input")?.select();
  if (!form.querySelector("input, select")) cancel.focus(); // so that a stray Enter agrees to nothing
}

function dismissNotice() {
  document.querySelector(".notice")?.remove();
}

/** A passing message. As a popover, it shows above an open dialog too. */
function notify(message, button) {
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

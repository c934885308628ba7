// Asking where a new object would go, without adding it.

import { postForm } from "app/gateway/api.js";
import { field, waitingForm } from "app/ui/forms.js";
import { membershipList } from "explorer/objects/details.js";
import { el, fill, userText } from "explorer/ui/dom.js";
/** @import { App } from "app/app.js" */
/** @import { PredictedCluster } from "app/gateway/replies.js" */

/** @param {App} app */
export function placingForm(app) {
  const text = el("textarea", { name: "text", rows: 2, dir: "auto" });
  const file = el("input", { type: "file", accept: "image/*,audio/*,video/*" });
  const answer = el("div", { role: "status" });
  async function place() {
    fill(answer);
    const [form, chosen] = [new FormData(), file.files?.[0]];
    if (!text.value.trim() && !chosen) throw new Error("Type a text, or choose a file.");
    // Files with one stem are one object.
    if (text.value.trim()) form.append("files", new Blob([text.value]), "new.txt");
    if (chosen) form.append("files", chosen, `new.${chosen.name.match(/\.(\w+)$/)?.[1] ?? "bin"}`);
    const places = await postForm(`${app.source.path}/predict`, form, () => {});
    fill(answer, places.map(placement.bind(null, app)));
  }
  return el(
    "section.narrow.placing",
    {},
    el("h2", {}, "Where would a new object go?"),
    waitingForm(
      "form.steering.panel",
      place,
      field("Its text", text),
      field("Its picture, sound or video", file),
      el(
        "div.tools",
        {},
        el("button.pill", {}, "Place it"),
        el("span.quiet", {}, "Nothing is added."),
      ),
      answer,
    ),
  );
}

/**
 * @param {App} app
 * @param {PredictedCluster} place
 */
function placement(app, { cluster, memberships, fits_nowhere, skipped }) {
  const shares = Object.entries(memberships)
    .map(([id, share]) => /** @type {[number, number]} */ ([Number(id), share]))
    .sort((a, b) => b[1] - a[1]);
  return [
    membershipList(app, shares.slice(0, 5)),
    cluster !== null && fits_nowhere && el("p.quiet", {}, "It is far from every cluster."),
    skipped.map((reason) => userText("p.problem", reason)),
  ];
}

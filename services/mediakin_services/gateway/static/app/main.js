// Which page an address stands for: the home page, a job under way, or its result.

import { App } from "app/app.js";
import { api, connectMediaAndLinks, Refusal } from "app/gateway/api.js";
import { resumeAddress, signInPage } from "app/gateway/signing.js";
import { jobNote } from "app/jobs/describing.js";
import { additionPage, homePage, rerunPage } from "app/jobs/list.js";
import { watch } from "app/jobs/watch.js";
import { withoutFlags } from "app/ui/flags.js";
import { notify } from "app/ui/forms.js";
import { ignoreRepeats } from "app/ui/repeats.js";
import { el, fill } from "explorer/ui/dom.js";
import { failedPage, topBar } from "explorer/ui/layout.js";
import { messageOf, messages } from "explorer/ui/words.js";
import { signIn, tokenIn } from "session";

/** @param {HTMLElement} main */
async function openApp(main) {
  const isLink = Boolean(tokenIn(location.hash));
  if (!(await signIn())) throw new Refusal(401);
  if (isLink) resumeAddress();
  const { viewed, flower } = await api("GET", "app");
  const asked = new URLSearchParams(location.search);
  const id = viewed ?? asked.get("job") ?? asked.get("add_to") ?? asked.get("rerun");
  if (!id) return fill(main, homePage());
  const job = await api("GET", `jobs/${encodeURIComponent(id)}`);
  if (!viewed && asked.has("add_to")) return fill(main, additionPage(job));
  if (!viewed && asked.has("rerun")) return fill(main, rerunPage(job));
  if (job.state !== "succeeded") await watch(main, job, flower);
  fill(main, el("p.intro.lead", { role: "status" }, "Opening the clusters…"));
  const app = await App.open(job.id, Boolean(viewed));
  if (!viewed) Object.assign(app, { name: job.name, note: await jobNote(job) });
  await app.start(document.body);
}

// Whatever fails with no page or form to say so is told in a notice.
addEventListener("unhandledrejection", (event) => {
  event.preventDefault();
  notify(messageOf(event.reason));
});
// The printed link, pasted over this page, changes only the fragment.
addEventListener("hashchange", () => location.hash.startsWith("#token=") && location.reload());
messages.reword = withoutFlags;
ignoreRepeats();
connectMediaAndLinks();

const main = /** @type {HTMLElement} */ (document.querySelector("main"));
const links = el("nav", {}, el("a", { href: "./" }, "Jobs"), el("a", { href: "docs" }, "API"));
document.body.prepend(topBar("./", links));
await openApp(main).catch((error) =>
  fill(main, error.status === 401 ? signInPage() : failedPage(error)),
);

// The form that starts a job: a new one, an addition to a result, or an earlier one again.

import { api, Refusal } from "app/gateway/api.js";
import { Unreachable } from "app/gateway/connection.js";
import { isUploaded, isUrl, jobAddress, sourcesTitle } from "app/jobs/describing.js";
import { DEFAULTS, linesOf, OptionFields, optionsOf } from "app/jobs/options.js";
import { LABELS } from "app/ui/flags.js";
import { field, waitingForm } from "app/ui/forms.js";
import { UploadField } from "app/uploads/field.js";
import { sendFiles } from "app/uploads/sending.js";
import { CHOOSE_COLUMNS, isTable, TableField } from "app/uploads/table.js";
import { el, fill, userText } from "explorer/ui/dom.js";
import { percent } from "explorer/ui/words.js";
/** @import { Job, JobOptions } from "app/gateway/replies.js" */
/** @import { FormValues } from "app/ui/forms.js" */

const NAME_CHARACTERS = 200; // as in options.py
const TYPING_MILLISECONDS = 500; // a pause that ends a path
const HOST =
  /^(?:localhost|\[[\da-f:]+\]|[\p{L}\d-]+(?:(?:\.[\p{L}\d-]+)+|(?=:\d)))(?::(\d+))?(?:[/?]|$)/iu;

/**
 * With `base`, it adds to that job's result. With `earlier`, it starts as that job did.
 * @param {{base?: Job, earlier?: Job}} from
 */
export function submitForm({ base, earlier } = {}) {
  const initial = earlier ? optionsOf(earlier) : base ? inherited(optionsOf(base)) : DEFAULTS;
  const addTo = base?.id ?? earlier?.add_to;
  const isAddition = Boolean(addTo);
  const uploaded = earlier?.sources.filter(isUploaded) ?? [];
  const typed = earlier?.sources.filter((source) => !uploaded.includes(source)) ?? [];
  const options = new OptionFields(initial);
  const typedColumns = options.columns();
  const table = new TableField(initial, () => {
    typedColumns.hidden = typedColumns.disabled = table.isShown;
  });
  const upload = new UploadField(showTable);
  const progress = el("span.quiet", { "aria-live": "polite" });
  const urls = el(
    "textarea",
    { name: "urls", rows: 2, placeholder: "https://example.org/", spellcheck: "false" },
    typed.join("\n"),
  );
  // Not on leaving the field, when the preview would move the button from under the pointer.
  let typing = 0;
  urls.oninput = () => {
    clearTimeout(typing);
    typing = setTimeout(showTable, TYPING_MILLISECONDS);
  };

  function sources() {
    const listed = linesOf(urls.value).map((line) => (typed.includes(line) ? line : asUrl(line)));
    return [...listed, ...(upload.files.size ? upload.sources() : uploaded)];
  }

  function showTable() {
    const source = sources().find((each) => isTable(each) && !isUrl(each));
    const file = source?.startsWith("upload:") && upload.files.get(source.slice("upload:".length));
    table.show(source ? { source, file: file || undefined, job: earlier?.id, addTo } : undefined);
  }

  /** @param {FormValues} values */
  async function submit({ name, refit, sync }) {
    await upload.ready;
    showTable();
    await table.ready;
    if (!sources().length && !refit) throw new Error("Paste a URL, or choose some files.");
    if (table.lacksContent && sources().length === 1) throw new Error(CHOOSE_COLUMNS);
    const job = {
      name,
      sources: sources(),
      ...(base && { add_to: base.id }),
      ...(isAddition && { refit: Boolean(refit), sync: Boolean(sync) }),
      ...options.changed(),
      ...table.changed(),
    };
    const { id } = await send(job);
    location.assign(jobAddress(id));
    // Busy until the user comes back, or a press while the next page loads would start another job.
    await new Promise((resolve) => addEventListener("pageshow", resolve, { once: true }));
  }

  /**
   * The table went ahead for its preview, and is not sent again.
   * @param {object} job
   * @returns {Promise<{id: string}>}
   */
  async function send(job) {
    const [ahead, files] = [table.upload, new Map(upload.files)];
    if (ahead) {
      await upload.requireUnchanged([ahead.path]);
      files.delete(ahead.path);
    }
    // Files that are chosen take the place of the earlier job's.
    const asked = { ...job, ...(upload.files.size > 0 && { files_of: ahead?.id ?? "" }) };
    const path = earlier ? `jobs/${earlier.id}/rerun` : "jobs";
    /** @param {number} share */
    const onprogress = (share) => fill(progress, `Uploading: ${percent(share)}`);
    try {
      return await (files.size
        ? sendFiles(path, asked, files, onprogress)
        : api("POST", path, asked));
    } catch (error) {
      const status = error instanceof Refusal && error.status;
      // A file that has changed breaks the connection in Chromium, and the form in Firefox.
      if (error instanceof Unreachable || status === 400)
        await upload.requireUnchanged([...files.keys()]);
      if (!(ahead && status === 404)) throw error;
      table.discard(); // which the gateway has let go
      return await send(job);
    } finally {
      fill(progress);
    }
  }

  showTable();
  const verb = earlier ? "Run again" : base ? "Add" : "Find clusters";
  const name = { name: "name", maxlength: NAME_CHARACTERS, dir: "auto", value: earlier?.name };
  const hint = "One on each line. Links are followed within each site.";
  return waitingForm(
    "form.submit.panel",
    submit,
    uploaded.length > 0 &&
      userText("p", `It has ${sourcesTitle(uploaded)}. Choose files only to replace that upload.`),
    upload.element,
    table.element,
    field("Or sites and sitemaps", urls, hint),
    field("Job name", el("input", name), "To tell it apart in the list of jobs."),
    isAddition ? additionOptions(options, urls, base, earlier) : runOptions(options),
    options.stopWords(),
    el(
      "details",
      {},
      el("summary", {}, "More options"),
      el("div.options", {}, options.reading(), !isAddition && options.textWeight(), typedColumns),
    ),
    el("div.tools", {}, el("button.pill.primary", {}, verb), progress),
  );
}

/**
 * As a browser's address bar reads it. The gateway would take `example.org` for a path.
 * @param {string} line
 */
function asUrl(line) {
  const host = HOST.exec(line);
  if (!host || (isTable(line) && !/[/:]/.test(line))) return line;
  const isPlain = host[1] ? !host[1].endsWith("443") : /^localhost/i.test(line);
  return `${isPlain ? "http" : "https"}://${line}`;
}

/**
 * What holds for an addition to a job with these options.
 * @param {JobOptions} options
 * @returns {JobOptions}
 */
function inherited(options) {
  const held = Object.entries(options).filter(
    ([name]) => name in DEFAULTS || /_columns?$/.test(name),
  );
  return { ...DEFAULTS, ...Object.fromEntries(held) };
}

/** @param {OptionFields} options */
function runOptions(options) {
  const [[count, categories], preset] = [options.clustering(), options.preset()];
  return el(
    "div.options",
    {},
    count,
    preset.choice,
    options.mostPages(),
    preset.derived,
    categories,
  );
}

/**
 * @param {OptionFields} options
 * @param {HTMLTextAreaElement} urls
 * @param {Job} [base]
 * @param {Job} [earlier]
 */
function additionOptions(options, urls, base, earlier) {
  const refit = el("input", { type: "checkbox", name: "refit", checked: earlier?.refit });
  const sync = el("input", { type: "checkbox", name: "sync", checked: earlier?.sync });
  const clustering = el("fieldset.options.wide", {}, options.clustering());
  refit.onchange = () => (clustering.hidden = clustering.disabled = !refit.checked);
  clustering.hidden = clustering.disabled = !refit.checked;
  const sites = base?.sources.filter(isUrl) ?? [];
  const syncSites = () => {
    urls.value = [...new Set([...linesOf(urls.value), ...sites])].join("\n");
    sync.checked = true;
  };
  const syncing =
    "Sync: these sources were read before. Take what is new or changed, and drop what has left them.";
  const refitting = `${LABELS.refit}. Otherwise new objects join the clusters as they are.`;
  return el(
    "div.options",
    {},
    options.mostPages(),
    el(
      "div.wide",
      {},
      el("label", {}, sync, " ", syncing),
      sites.length > 0 &&
        el("p", {}, el("button.pill", { type: "button", onclick: syncSites }, "Sync its sites")),
      el("label", {}, refit, " ", refitting),
    ),
    clustering,
  );
}

// Starting a job, or adding to the result of an earlier one.

import { api, postForm } from "app/gateway/api.js";
import { jobAddress } from "app/jobs/list.js";
import { checkboxField, choice, field, waitingForm } from "app/ui/forms.js";
import { totalBytes, UploadField } from "app/uploads/field.js";
import { el, fill } from "explorer/ui/dom.js";
import { counted, number, percent } from "explorer/ui/words.js";
/** @import { FormValues } from "app/ui/forms.js" */

// The presets that transcribe speech and read scans.
const DERIVING = ["default", "best"];

/** @param {string} [addTo] */
export function submitForm(addTo) {
  const upload = new UploadField();
  const progress = el("span.quiet", { "aria-live": "polite" });

  /** @param {FormValues} values */
  async function submit({ urls, stop_words: stopWords, ...options }) {
    await upload.ready;
    const listed = urls
      .split("\n")
      .map((line) => line.trim())
      .filter(Boolean)
      .map(withScheme);
    const sources = [...listed, ...upload.sources()];
    if (!sources.length && !options.refit) throw new Error("Paste a URL, or choose some files.");
    const job = {
      sources,
      stop_words: stopWords.match(/[^\s,，、;]+/g) ?? [],
      ...(addTo ? { add_to: addTo, refit: "refit" in options } : typed(options)),
    };
    const { id } = upload.files.size
      ? await sendFiles(job, upload.files, (share) =>
          fill(progress, `Uploading: ${percent(share)}`),
        ).finally(() => fill(progress))
      : await api("POST", "jobs", job);
    location.assign(jobAddress(id));
    // Busy until the user comes back, or a press while the next page loads would start another job.
    await new Promise((resolve) => addEventListener("pageshow", resolve, { once: true }));
  }

  const urls = el("textarea", {
    name: "urls",
    rows: 2,
    placeholder: "https://example.org/",
    spellcheck: "false",
  });
  return waitingForm(
    "form.submit.panel",
    submit,
    upload.element,
    field("Or sites and sitemaps", urls, "One on each line. Links are followed within each site."),
    addTo ? refitOption() : runOptions(),
    field("Stop words", el("input", { name: "stop_words" }), "Words to keep out of the names."),
    el("div.tools", {}, el("button.pill.primary", {}, addTo ? "Add" : "Find clusters"), progress),
  );
}

/**
 * As a browser's address bar does. The gateway would take `example.org` for a path.
 * @param {string} line
 */
function withScheme(line) {
  return /^[\p{L}\d-]+(\.[\p{L}\d-]+)+(:\d+)?([/?]|$)/u.test(line) ? `https://${line}` : line;
}

function runOptions() {
  /**
   * @param {string} name
   * @param {string} placeholder
   */
  const count = (name, placeholder) => el("input", { name, type: "number", min: 1, placeholder });
  const presets = [
    ["default", "Default"],
    ["fast", "Fast"],
    ["best", "Best"],
    ["classic", "Classic"],
  ];
  const derived = el(
    "fieldset.derived",
    {},
    checkboxField("transcribe", "Transcribe speech", true),
    checkboxField("read_scans", "Read scans and screenshots", true),
  );
  const preset = choice("preset", presets);
  preset.onchange = () => (derived.disabled = !DERIVING.includes(preset.value));
  const advice = "Fast names no pictures. Best is slower. Classic needs no model.";
  return el(
    "div.options",
    {},
    field("Clusters", count("k", "Automatic"), "Found from the data if left empty."),
    field("Preset", preset, advice),
    field("Most pages", count("max_pages", "10,000"), "Where a crawl stops."),
    derived,
  );
}

function refitOption() {
  const words = "Cluster everything again. Otherwise new objects join the clusters as they are.";
  return checkboxField("refit", words);
}

/** @param {FormValues} values */
function typed({ preset, transcribe, read_scans: readScans, ...counts }) {
  const given = Object.entries(counts).filter(([, value]) => value !== "");
  return {
    preset,
    ...(DERIVING.includes(preset) && { transcribe: !!transcribe, read_scans: !!readScans }),
    ...Object.fromEntries(given.map(([name, value]) => [name, Number(value)])),
  };
}

/**
 * @param {object} job
 * @param {Map<string, File>} files
 * @param {(share: number) => void} onprogress
 */
async function sendFiles(job, files, onprogress) {
  // A browser reports a refusal in mid-upload as a lost connection, so the limits are checked here.
  const { max_upload_megabytes: mostMegabytes, max_upload_files: mostFiles } = await api(
    "GET",
    "limits",
  );
  if (files.size > mostFiles || totalBytes(files.values()) > mostMegabytes * 1e6) {
    const limits = `${counted(mostFiles, "file")} and ${number(mostMegabytes)} MB`;
    throw new Error(
      `This gateway takes up to ${limits} at once. Send fewer, and add the rest later.`,
    );
  }
  const form = new FormData();
  form.append("job", JSON.stringify(job));
  for (const [path, file] of files) form.append("files", file, path);
  return postForm("jobs", form, onprogress);
}

// A whole recording or video, with its transcript following along. What a browser cannot play is
// converted. Where the original is gone, the result's excerpt is all that there is.

import { request } from "app/gateway/api.js";
import { retrying } from "app/gateway/connection.js";
import { caption, itemPath, MOVED, readingPane, scrollWithin } from "app/objects/parts.js";
import { actionButton } from "app/ui/forms.js";
import { soundPlayer, videoPlayer } from "explorer/objects/previews.js";
import { el, fill, userText, whenVisible } from "explorer/ui/dom.js";
import { clock, messageOf } from "explorer/ui/words.js";
import { withTicket } from "session";
/** @import { App } from "app/app.js" */
/** @import { WholeItem } from "app/gateway/replies.js" */
/** @import { MediaObject } from "explorer/data/payloads.js" */

const SPARE_TICKET_SECONDS = 3600; // for pauses. After that, the player fetches a new ticket
const LONGEST_TICKET_SECONDS = 12 * 3600; // the gateway's limit
const LENGTH_TOLERANCE = 2; // seconds by which a whole copy may differ from its original

/**
 * @param {App} app
 * @param {MediaObject} object
 * @param {WholeItem} item
 * @param {WholeItem[]} said Its transcripts and subtitles.
 * @param {number} start The second at which to begin.
 */
export function wholeRecording(app, object, item, said, start) {
  const tag = item.medium === "video" ? "video" : "audio";
  const poster = tag === "video" && item.thumbnail;
  const media = el(tag, { controls: true, playsinline: true, poster, "aria-label": item.source });
  const words = el("figcaption", { role: "status" }, "Loading…");
  const figure = el("figure.item", {}, media, words);
  const transcripts = said.map((text) => transcript(app, text, media));
  const original = itemPath(app, item);
  let path = original;

  /** Resolves to whether the browser can play it. */
  async function open() {
    const [time, wasPlaying] = [media.currentTime || start, !media.paused];
    media.onerror = null;
    if (!(await playableType(path))) return false;
    const seconds = Math.min((item.seconds ?? 0) + SPARE_TICKET_SECONDS, LONGEST_TICKET_SECONDS);
    media.src = await withTicket(new URL(`api/${path}`, location.href).href, Math.ceil(seconds));
    await new Promise((resolve) => (media.onloadedmetadata = media.onerror = resolve));
    // With a codec that it lacks, a browser may play a video's sound alone.
    if (media.error || (media instanceof HTMLVideoElement && !media.videoWidth)) return false;
    media.onerror = () => load(media.error?.code !== MediaError.MEDIA_ERR_NETWORK);
    media.currentTime = time;
    if (wasPlaying && media.isConnected) media.play().catch(() => {});
    return true;
  }
  /** @param {boolean} needsCopy */
  async function load(needsCopy) {
    try {
      if (!item.has_original) throw new Error(MOVED);
      if (path === original && !needsCopy && (await open())) {
        const convert = actionButton("No sound? Convert it", () => load(true), "button.link");
        return fill(words, caption(app, item, [], "Download"), tag === "video" && convert);
      }
      fill(words, "Converting it for this browser…");
      const hasFailed = needsCopy && path !== original;
      path = `${original}/converted`;
      if (hasFailed || !(await open())) throw new Error("This browser cannot play it.");
      const note = copyNote(media.duration, item.seconds);
      return fill(words, caption(app, item, [note], "Download the original"));
    } catch (error) {
      const excerpt = excerptPlayer(object, item);
      figure.firstChild?.replaceWith(excerpt ?? "");
      const shown = excerpt && "This is only an excerpt of a few seconds.";
      return fill(
        words,
        caption(app, item, [shown ?? false, messageOf(error)], path !== original && "Download"),
      );
    }
  }
  whenVisible(figure, () => load(false));
  return [figure, transcripts];
}

/**
 * A player cannot tell a lost connection from a refusal or a foreign format, so this asks first.
 * @param {string} path
 */
async function playableType(path) {
  const response = await retrying(() => request("GET", path));
  await response.body?.cancel();
  return /^(audio|video)\//.test(response.headers.get("Content-Type") ?? "");
}

/**
 * @param {number} seconds Of the copy.
 * @param {number | null} whole Of the original, which an early result does not know.
 */
function copyNote(seconds, whole) {
  const copy = "A converted copy of lower quality";
  if (whole === null) return `${copy}, which may lack the end of a long one.`;
  if (seconds > whole - LENGTH_TOLERANCE) return `${copy}.`;
  return `${copy}, with only the first ${clock(seconds)} of ${clock(whole)}.`;
}

/**
 * @param {MediaObject} object
 * @param {WholeItem} whole
 */
function excerptPlayer(object, { medium, source }) {
  const item = object.items.find((it) => it.medium === medium && it.source === source && it.clip);
  if (!item) return null;
  return medium === "video" ? videoPlayer(item, { controls: true }) : soundPlayer(item, source);
}

/**
 * @param {App} app
 * @param {WholeItem} text
 * @param {HTMLMediaElement} media
 */
function transcript(app, text, media) {
  const lines = text.segments.map(({ text: words, start }) => {
    const onclick = () => {
      if (!media.isConnected) return;
      media.currentTime = start ?? 0;
      media.play().catch(() => {});
    };
    const time = el("span.quiet", {}, clock(start ?? 0));
    return el("button.line", { type: "button", onclick }, time, userText("span", words));
  });
  const pane = readingPane("Transcript", lines);
  /** @type {HTMLElement | undefined} */
  let current;
  media.addEventListener("timeupdate", () => {
    const now = media.currentTime;
    const line = lines[text.segments.findLastIndex(({ start }) => (start ?? 0) <= now + 0.01)];
    if (line === current) return;
    current?.removeAttribute("aria-current");
    current = line;
    line?.setAttribute("aria-current", "true");
    if (line) scrollWithin(pane, line);
  });
  const note = text.origin === null ? "Subtitles." : "Transcribed by a model.";
  const words = el("figcaption", {}, caption(app, text, [note], "Download the text"));
  return el("figure.item.transcript", {}, pane, words);
}

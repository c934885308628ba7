// Pictures, and sound and video that play where they are.

import { drawing, el, fill, icon, offscreen, whenVisible } from "explorer/ui/dom.js";
import { wording } from "explorer/ui/words.js";
/** @import { Item, MediaObject } from "explorer/data/payloads.js" */
/** @import { Attributes, Child } from "explorer/ui/elements.js" */

// As in sample.py.
export const CLIP_LIMITS =
  "To stay small, a report has at most 36 video clips and 100 sound clips.";
const WAVEFORM_BARS = 44;

export const clips = {
  /**
   * The web app replaces this, since the gateway's clips need a header.
   * @param {string} url
   */
  read: async (url) => (await fetch(url)).blob(),
};

/**
 * The item that stands for an object: a video that plays, or else its first picture.
 * @param {MediaObject} object
 * @returns {Item | undefined}
 */
export function coverOf(object) {
  const pictured = object.items.filter((item) => item.thumbnail);
  return pictured.find((item) => item.clip) ?? pictured[0];
}

/** @param {Item} item */
export function isAudible(item) {
  return item.medium === "audio" && item.clip;
}

/** @param {MediaObject} object */
export function objectSound(object) {
  const item = object.items.find(isAudible);
  return item && soundPlayer(item, wording(object).heading);
}

/** @param {Item} item */
export function picture(item) {
  const image = el("img", { src: item.thumbnail, alt: "", loading: "lazy" });
  image.onload = () => image.classList.toggle("cut-out", isOnWhite(image));
  return image;
}

/**
 * A photo may be cropped to fill its frame, but a drawing or a product on white may not.
 * @param {HTMLImageElement} image
 */
export function isOnWhite(image) {
  const side = 32;
  const context = offscreen(side, side, { willReadFrequently: true });
  context.drawImage(image, 0, 0, side, side);
  const { data } = context.getImageData(0, 0, side, side);
  const corners = [0, side - 1, side * (side - 1), side * side - 1];
  return corners.filter((at) => Math.min(...data.subarray(4 * at, 4 * at + 3)) > 246).length >= 2;
}

/**
 * A button that starts and stops `media`, and knows in `--played` how far it has got.
 * @param {string} selector
 * @param {HTMLMediaElement} media
 * @param {string} label
 * @param {...Child} children
 */
function playButton(selector, media, label, ...children) {
  // Pausing before playback has begun rejects the promise, which is no failure.
  const onclick = () => (media.paused ? media.play().catch(() => {}) : media.pause());
  const button = el(
    selector,
    { title: label, "aria-label": `Play ${label}`, "aria-pressed": "false", onclick },
    el("span.play-sign", {}, icon("play"), icon("pause")),
    children,
  );
  for (const event of ["play", "pause", "timeupdate"]) {
    media.addEventListener(event, () => {
      button.setAttribute("aria-pressed", String(!media.paused));
      button.style.setProperty("--played", String(media.currentTime / media.duration || 0));
    });
  }
  media.addEventListener("error", () => {
    const why = "Cannot be played: its file has moved, or is damaged";
    Object.assign(button, { disabled: true, title: why, ariaLabel: why, ariaPressed: "false" });
  });
  return button;
}

/**
 * A clip that is not in the page is fetched when it is first played.
 * @param {"audio" | "video"} tag
 * @param {string} clip
 * @param {Attributes} attributes
 * @returns {HTMLMediaElement}
 */
function player(tag, clip, attributes = {}) {
  const media = el(tag, attributes);
  if (clip.startsWith("data:")) return Object.assign(media, { preload: "none", src: clip });
  const load = async () => {
    try {
      media.src = await dataUrl(await clips.read(clip));
    } catch {
      media.pause();
      media.dispatchEvent(new Event("error"));
    }
  };
  // The browser's own controls are disabled until there is a source.
  if (media.controls) whenVisible(media, load);
  else media.addEventListener("play", load, { once: true });
  return media;
}

/**
 * @param {Blob} blob
 * @returns {Promise<string>}
 */
export function dataUrl(blob) {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    Object.assign(reader, { onload: () => resolve(String(reader.result)), onerror: reject });
    reader.readAsDataURL(blob);
  });
}

/**
 * @param {Item} item
 * @param {Attributes} attributes
 */
export function videoPlayer(item, attributes = {}) {
  return player("video", item.clip, { poster: item.thumbnail, playsinline: true, ...attributes });
}

/**
 * An object's picture or video, if it has one, in a frame that `open` enlarges.
 * @param {MediaObject} object
 * @param {() => void} open
 */
export function framed(object, open) {
  const [item, label] = [coverOf(object), wording(object).heading];
  if (!item) return null;
  const video = item.clip && videoPlayer(item);
  const opener = { "aria-label": label, title: label, onclick: open };
  return el(
    "div.frame",
    {},
    el("button.opener", opener, video || picture(item)),
    video && playButton("button.play-corner", video, label),
  );
}

/**
 * @param {Item} item
 * @param {string} label
 */
export function soundPlayer(item, label) {
  const audio = player("audio", item.clip);
  return el("div.sound", {}, playButton("button", audio, label, waveform(item.clip)), audio);
}

/** @param {string} url */
function waveform(url) {
  const holder = el("span.waveform");
  /** @param {number[]} levels */
  const draw = (levels) => {
    const bars = levels.map((level, at) => `M${at * 4 + 2} ${14 - level * 12}v${level * 24}`);
    const svg = drawing("", `0 0 ${WAVEFORM_BARS * 4} 28`, bars.join(""));
    svg.setAttribute("preserveAspectRatio", "none");
    fill(holder, svg);
  };
  // A browser that cannot decode the clip gets a flat line.
  whenVisible(holder, () => loudness(url).then(draw, () => draw(Array(WAVEFORM_BARS).fill(0))));
  return holder;
}

/**
 * The loudness of each stretch of a clip, from 0 to 1.
 * @param {string} url
 */
async function loudness(url) {
  const encoded = await (await clips.read(url)).arrayBuffer();
  const sound = await new OfflineAudioContext(1, 1, 22050).decodeAudioData(encoded);
  const samples = sound.getChannelData(0);
  const energies = Array(WAVEFORM_BARS).fill(0);
  samples.forEach((sample, at) => {
    energies[Math.floor((at / samples.length) * WAVEFORM_BARS)] += sample * sample;
  });
  const loudest = Math.max(...energies) || 1;
  return energies.map((energy) => Math.sqrt(energy / loudest));
}

/** @param {EventTarget | null} playing */
export function pauseAllBut(playing) {
  for (const media of [
    ...document.querySelectorAll("audio"),
    ...document.querySelectorAll("video"),
  ]) {
    if (media !== playing) media.pause();
  }
}

/** @param {MediaObject} object */
export function lacksClip(object) {
  return object.items.some((item) => ["audio", "video"].includes(item.medium) && !item.clip);
}

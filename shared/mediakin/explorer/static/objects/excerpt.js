// An open object's content as a report holds it: thumbnails, clips and the opening of its text.

import {
  CLIP_LIMITS,
  isAudible,
  lacksClip,
  soundPlayer,
  videoPlayer,
} from "explorer/objects/previews.js";
import { el, userText, withCode } from "explorer/ui/dom.js";
import { counted, listed, wording } from "explorer/ui/words.js";
/** @import { Item, MediaObject } from "explorer/data/payloads.js" */

export const TITLE_LENGTH = 90; // a longer first line is a paragraph

/** @param {MediaObject} object */
export function previewContent(object) {
  const { heading, body } = wording(object);
  /** @param {Item} item */
  const figure = (item) =>
    item.clip
      ? videoPlayer(item, { controls: true, title: item.source })
      : el("img", { src: item.thumbnail, alt: item.source, title: item.source });
  const pictured = object.items.filter((item) => item.thumbnail);
  const heard = object.items.filter(isAudible);
  return el(
    "section.content",
    {},
    pictured.length > 0 && el("div.figures", {}, pictured.map(figure)),
    heard.map((item) => soundPlayer(item, item.source)),
    objectHeading(heading),
    body && userText("p.excerpt", body),
    missingPreviews(object),
    previewNote(object),
  );
}

/** @param {MediaObject} object */
function missingPreviews(object) {
  /** @param {Item} item */
  const isShown = (item) => (item.medium === "image" ? item.thumbnail : item.clip);
  /** @param {string} medium */
  const shown = (medium) => object.items.filter((item) => item.medium === medium && isShown(item));
  const missing = Object.entries({ image: "picture", audio: "recording", video: "video" })
    .map(([medium, noun]) => ({
      noun,
      count: (object.item_counts[medium] ?? 0) - shown(medium).length,
    }))
    .filter(({ count }) => count > 0)
    .map(({ count, noun }) => counted(count, noun));
  return missing.length > 0 && el("p.quiet", {}, `Not shown here: ${listed(missing)}.`);
}

/** @param {string} heading */
export function objectHeading(heading) {
  const tag = heading.length > TITLE_LENGTH ? "h2.prose" : "h2";
  return el(tag, { id: "object-heading", dir: "auto" }, heading);
}

/** @param {MediaObject} object */
function previewNote(object) {
  const { items } = object;
  const parts = [
    items.some(({ thumbnail, clip }) => thumbnail && !clip) && "a small picture",
    items.some(({ clip }) => clip) && "a few seconds to play",
    object.text_goes_on && "the opening of the text",
  ].filter((part) => part !== false);
  const held = parts.length > 0 && `This report holds only ${listed(parts)}.`;
  const limits = [held, lacksClip(object) && CLIP_LIMITS].filter(Boolean).join(" ");
  return (
    limits && el("p.quiet", {}, withCode(`${limits} \`mediakin view\` shows the whole object.`))
  );
}

// Numbers, media and objects, put into words.

/** @import { MediaObject } from "explorer/data/payloads.js" */

export const SERVICE_MEDIA = { text: "Text", image: "Pictures", audio: "Sound", video: "Video" };
/** @type {Record<string, string>} */
export const MEDIA = {
  ...SERVICE_MEDIA,
  embedding: "Vectors",
  embedding2: "Second vectors",
  embedding3: "Third vectors",
  embedding4: "Fourth vectors",
};

/**
 * The entries of a record by medium, always in the same order.
 * @template T
 * @param {Record<string, T>} record
 * @returns {[string, T][]}
 */
export function byMedium(record) {
  return Object.keys(MEDIA)
    .filter((medium) => medium in record)
    .map((medium) => [medium, record[medium]]);
}

/** The app puts its own words in place of the command line's flags. */
export const messages = { reword: (/** @type {string} */ message) => message };

/** @param {number} value */
export function number(value) {
  return value.toLocaleString("en");
}

/**
 * @param {number} value
 * @param {string} noun
 */
export function counted(value, noun) {
  return `${number(value)} ${noun}${value === 1 ? "" : "s"}`;
}

/** @param {number} share */
export function percent(share) {
  return share > 0 && share < 0.005 ? "<1%" : `${Math.round(share * 100)}%`;
}

/** @param {string} iso */
export function dateAndTime(iso) {
  return new Date(iso).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
}

/** @param {string} text */
export function sentence(text) {
  return text.charAt(0).toUpperCase() + text.slice(1) + (/[^.]$/.test(text) ? "." : "");
}

/** @param {string[]} words */
export function listed(words) {
  return new Intl.ListFormat("en-GB").format(words);
}

/**
 * What to call an object, and the text that follows that.
 * @param {MediaObject} object
 */
export function wording(object) {
  const [firstLine] = object.text.split("\n", 1);
  const heading = object.title || firstLine.trim() || object.id;
  const rest = object.text.startsWith(heading) ? object.text.slice(heading.length) : object.text;
  return { heading, body: rest.trim() };
}

/**
 * What to tell the user of something that was thrown.
 * @param {unknown} error
 */
export function messageOf(error) {
  return error instanceof Error ? error.message : String(error);
}

/** @param {number} seconds */
export function clock(seconds) {
  const [hours, minutes] = [Math.floor(seconds / 3600), Math.floor(seconds / 60) % 60];
  /** @param {number} part */
  const two = (part) => String(Math.floor(part)).padStart(2, "0");
  return `${hours ? `${hours}:${two(minutes)}` : minutes}:${two(seconds % 60)}`;
}

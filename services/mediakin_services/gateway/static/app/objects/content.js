// An open object's whole content, in place of the previews that a report has.

import { classAddress, unlabelButton } from "app/labels/classes.js";
import { caption, readingPane, scrollWithin } from "app/objects/parts.js";
import { wholePicture } from "app/objects/pictures.js";
import { wholeRecording } from "app/objects/recordings.js";
import { columnList } from "explorer/objects/details.js";
import { objectHeading, TITLE_LENGTH } from "explorer/objects/excerpt.js";
import { coverOf } from "explorer/objects/previews.js";
import { el, fill, userText } from "explorer/ui/dom.js";
import { messageOf, number, percent, wording } from "explorer/ui/words.js";
/** @import { App } from "app/app.js" */
/** @import { WholeItem, WholeObject } from "app/gateway/replies.js" */
/** @import { MediaObject } from "explorer/data/payloads.js" */

const DOCUMENT_ENDINGS = /\.(pdf|docx|pptx|xlsx|od[tps]|epub|rtf|eml|msg)$/i;

/**
 * The heading and a thumbnail show at once, and the rest when it has come.
 * @param {App} app
 * @param {MediaObject} object
 */
export function wholeContent(app, object) {
  const cover = coverOf(object);
  const section = el(
    "section.content.whole",
    { "aria-busy": "true" },
    cover && el("figure.item", {}, el("img", { src: cover.thumbnail, alt: "" })),
    objectHeading(headingOf(object)),
  );
  app.source
    .whole(object.id)
    .then(
      ({ items, documents }) =>
        fill(section, wholeItems(app, object, items), documentLinks(app, documents)),
      (error) => section.append(el("p.problem", {}, messageOf(error))),
    )
    .finally(() => (section.ariaBusy = "false"));
  return section;
}

/**
 * A first line that is a paragraph stays in its text.
 * @param {MediaObject} object
 */
function headingOf(object) {
  const { heading } = wording(object);
  return object.title || heading.length <= TITLE_LENGTH ? heading : object.id;
}

/**
 * @param {App} app
 * @param {MediaObject} object
 * @param {WholeItem[]} items
 */
function wholeItems(app, object, items) {
  const hit = app.search.hitOf(object.id);
  /** @param {string[]} media */
  const having = (...media) => items.filter(({ medium }) => media.includes(medium));
  const [recordings, texts] = [having("video", "audio"), having("text")];
  /** @param {WholeItem} text */
  const speakerOf = (text) =>
    text.segments.some(({ start }) => start !== null) && recordingOf(text, recordings);
  const written = texts.filter((text) => !speakerOf(text));
  const heading = written.length ? headingOf(object) : object.title || object.id;
  const players = recordings.map((recording) => {
    const said = texts.filter((text) => speakerOf(text) === recording);
    const isHit = [recording, ...said].some(({ position }) => position === hit?.position);
    return wholeRecording(app, object, recording, said, (isHit && hit?.seconds?.[0]) || 0);
  });
  const pictures = having("image").map((item) => wholePicture(app, item));
  return [
    pictures.length > 0 && el("div.pictures", {}, pictures),
    written.length ? [players, objectHeading(heading)] : [objectHeading(heading), players],
    written.map((text) =>
      wholeText(app, text, heading, text.position === hit?.position ? hit.page : null),
    ),
  ];
}

/**
 * @param {App} app
 * @param {WholeObject["documents"]} documents
 */
function documentLinks(app, documents) {
  return documents.map((file) =>
    el("p.document", {}, caption(app, file, [], `Download ${file.source.split(/[\\/]/).at(-1)}`)),
  );
}

/**
 * A transcript has its recording's source, and a subtitle file begins with its name.
 * @param {WholeItem} text
 * @param {WholeItem[]} recordings
 */
function recordingOf(text, recordings) {
  return (
    recordings.find(({ source }) => source === text.source) ??
    recordings.find(({ source }) => text.source.startsWith(source.replace(/[^.]*$/, ""))) ??
    recordings.at(0)
  );
}

/**
 * @param {App} app
 * @param {WholeItem} item
 * @param {string} heading It is not said twice.
 * @param {number | null} wantedPage
 */
function wholeText(app, item, heading, wantedPage) {
  const parts = item.segments.flatMap(({ text, page }, at) => {
    const isHeading = at === 0 && text.split("\n", 1)[0].trim() === heading;
    const rest = isHeading ? text.slice(heading.length).trim() : text;
    const mark = page !== null && el("h3.quiet", {}, `Page ${number(page)}`);
    if (mark && page === wantedPage) requestAnimationFrame(() => scrollWithin(pane, mark));
    return [mark, rest && userText("p", rest)].filter(Boolean);
  });
  const label = item.origin === null ? "Text" : "Text that was read in a picture";
  const pane = readingPane(label, parts);
  const notes = [
    item.origin !== null && "Read in a picture.",
    item.truncated && "Only the start of this very long text was kept.",
    DOCUMENT_ENDINGS.test(item.source) && "A document's text, without its layout.",
  ];
  return el(
    "figure.item",
    {},
    parts.length > 0 && pane,
    el("figcaption", {}, caption(app, item, notes, "Download the text")),
  );
}

/**
 * Its class, and all of its columns in full.
 * @param {App} app
 * @param {MediaObject} object
 */
export function wholeFields(app, object) {
  const holder = el("div", {}, columnList(object.fields));
  app.source.whole(object.id).then(
    (whole) => fill(holder, objectClass(app, whole), columnList(Object.entries(whole.fields))),
    () => {}, // the content says why
  );
  return holder;
}

/**
 * @param {App} app
 * @param {WholeObject} whole
 */
function objectClass(app, { id, label, label_source: source, label_confidence: confidence }) {
  if (label === null) return null;
  const link = el("a", { href: classAddress(label, source === "given"), dir: "auto" }, label);
  // A move gives no label that could be removed, and the class's pages do not list it.
  const [name, aside] =
    source === "moved"
      ? [userText("span", label), "It was moved there"]
      : [link, confidence === null ? unlabelButton(app, id) : `${percent(confidence)} sure`];
  return [
    el("h3", {}, source === "predicted" ? "Predicted label" : "Label"),
    el("p.object-class", {}, name, el("span.amount", {}, aside)),
  ];
}

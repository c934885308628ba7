// What the dialog shows of an object: its content, its memberships, and each medium's vote.

import { distinct } from "explorer/data/values.js";
import {
  coverOf,
  isAudible,
  picture,
  soundPlayer,
  videoPlayer,
} from "explorer/objects/previews.js";
import { wholeList } from "explorer/state/paging.js";
import { clusterLink, tint } from "explorer/ui/clusters.js";
import { el, fill, icon, meter, sourceLink, userText } from "explorer/ui/dom.js";
import { byMedium, counted, listed, MEDIA, percent, wording } from "explorer/ui/words.js";
/** @import { Copy, Item, MediaObject } from "explorer/data/payloads.js" */
/** @import { Explorer } from "explorer/explorer.js" */
/** @import { Child } from "explorer/ui/elements.js" */

const TITLE_LENGTH = 90; // a longer first line is a paragraph

/**
 * What follows an object's content.
 * @param {Explorer} explorer
 * @param {MediaObject} object
 */
export function objectDetails(explorer, object) {
  const { source } = explorer;
  const originals = [...new Set(object.copies.map((copy) => copy.row))];
  return [
    objectFacts(explorer, object),
    ...(originals.length
      ? [objectStrip(explorer, "section.originals", "What it copies", source.objects(originals))]
      : []),
    objectStrip(explorer, "section.nearest", "Nearest objects", source.neighbours(object.row)),
  ];
}

/**
 * @param {Explorer} explorer
 * @param {string} selector
 * @param {string} heading
 * @param {Promise<MediaObject[]>} objects
 */
function objectStrip(explorer, selector, heading, objects) {
  const section = el(`${selector}.related`);
  objects.then((others) => {
    const list = wholeList(others);
    const entries = others.map((other) => {
      const cover = coverOf(other);
      const button = el(
        "button.tinted",
        {
          ...tint(explorer.cluster(other.cluster)),
          onclick: () => explorer.dialog.open(other, list),
        },
        cover && picture(cover),
        userText("span", wording(other).heading),
      );
      return el("li", {}, button);
    });
    if (others.length) fill(section, el("h3", {}, heading), el("ul", {}, entries));
  });
  return section;
}

/** @param {MediaObject} object */
export function objectContent(object) {
  const { heading, body } = wording(object);
  const headingTag = heading.length > TITLE_LENGTH ? "h2.prose" : "h2";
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
    el(headingTag, { id: "object-heading", dir: "auto" }, heading),
    body && userText("p.excerpt", body),
    missingPreviews(object),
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

/**
 * Rounded down, so that only the same content reads as 100%.
 * @param {Copy} copy
 */
export function copyWording({ id, similarity }) {
  return `${percent(Math.floor(similarity * 100 + 1e-6) / 100)} like ${id}`;
}

/** @param {number} times */
export function copiedWording(times) {
  return `Copied by ${counted(times, "object")}`;
}

/**
 * @param {Explorer} explorer
 * @param {MediaObject} object
 */
function objectFacts(explorer, object) {
  const memberships = object.memberships
    .filter(([, share], rank) => rank === 0 || share >= 0.005)
    .map(([id, share]) => {
      const cluster = explorer.cluster(id);
      const amount = el("span.amount", {}, percent(share));
      return el("li.tinted", tint(cluster), clusterLink(cluster), amount, meter(share));
    });
  const votes = byMedium(object.votes).map(([medium, id]) => [
    el("dt", {}, icon(medium), MEDIA[medium]),
    el(
      "dd",
      {},
      clusterLink(explorer.cluster(id)),
      id !== object.cluster && el("span.flag", {}, "differs"),
    ),
  ]);
  /** @type {(Child[] | false)[]} */
  const facts = [
    ["Source", sourceLink(object.source)],
    object.id !== object.source && ["Id", userText("span.source", object.id)],
    ...distinct(object.items, (item) => item.medium)
      .filter((item) => item.source !== object.source)
      .map((item) => [MEDIA[item.medium], sourceLink(item.source)]),
    ["Typicality", percent(object.typicality)],
    object.disagreement !== null && ["Disagreement", object.disagreement.toFixed(2)],
    object.original !== object.row && ["Copy", "It is a near-duplicate of an earlier object."],
    ...object.copies.map((copy) => [MEDIA[copy.medium], copyWording(copy)]),
    ...byMedium(object.times_copied).map(([medium, times]) => [
      MEDIA[medium],
      copiedWording(times),
    ]),
    object.is_added && ["Added", "It came with the last addition."],
    object.fits_nowhere && ["Fit", "It is far from every cluster."],
    ...object.fields,
  ];
  return el(
    "section.facts",
    {},
    el("h3", {}, "Memberships"),
    el("ul.memberships", {}, memberships),
    el("h3", {}, "What each medium would choose alone"),
    el("dl", {}, votes),
    el("h3", {}, "About"),
    el(
      "dl",
      {},
      facts.map((fact) => fact && [userText("dt", fact[0]), userText("dd", fact[1])]),
    ),
    explorer.objectTools(object),
  );
}

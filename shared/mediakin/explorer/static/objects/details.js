// What the dialog shows of an object: its memberships, each medium's vote, and its relatives.

import { distinct } from "explorer/data/values.js";
import { coverOf, picture } from "explorer/objects/previews.js";
import { wholeList } from "explorer/state/paging.js";
import { clusterLink, tint } from "explorer/ui/clusters.js";
import { el, fill, icon, meter, sourceLink, userText } from "explorer/ui/dom.js";
import { byMedium, counted, MEDIA, number, percent, wording } from "explorer/ui/words.js";
/** @import { Copy, MediaObject } from "explorer/data/payloads.js" */
/** @import { Explorer } from "explorer/explorer.js" */
/** @import { Child } from "explorer/ui/elements.js" */

const STRIP_OBJECTS = 48;

/**
 * What follows an object's content.
 * @param {Explorer} explorer
 * @param {MediaObject} object
 */
export function objectDetails(explorer, object) {
  const { source } = explorer;
  const copied = new Set([...object.copies.map((copy) => copy.row), object.original]);
  const originals = [...copied].filter((row) => row !== object.row);
  return [
    objectFacts(explorer, object),
    ...(originals.length
      ? [objectStrip(explorer, "section.originals", "What it copies", source.objects(originals))]
      : []),
    copyingStrip(explorer, object),
    objectStrip(explorer, "section.nearest", "Nearest objects", source.neighbours(object.row)),
  ];
}

/**
 * @param {Explorer} explorer
 * @param {MediaObject} object
 */
function copyingStrip(explorer, object) {
  const { source } = explorer;
  const mayHaveCopies = Object.keys({ ...object.times_copied, ...object.groups }).length > 0;
  const rows = mayHaveCopies ? source.copiedBy(object) : Promise.resolve([]);
  const objects = rows.then((all) =>
    all.length ? source.objects(all.slice(0, STRIP_OBJECTS)) : [],
  );
  const section = objectStrip(explorer, "section.copying", "What copies it", objects);
  Promise.all([rows, objects]).then(([all, shown]) => {
    const words = `The first ${number(shown.length)} of ${number(all.length)}.`;
    if (shown.length < all.length) section.append(el("p.quiet", {}, words));
  });
  return section;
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
  ];
  return el(
    "section.facts",
    {},
    el("h3", {}, "Memberships"),
    membershipList(explorer, object.memberships),
    el("h3", {}, "What each medium would choose alone"),
    el("dl", {}, votes),
    el("h3", {}, "About"),
    el(
      "dl",
      {},
      facts.map((fact) => fact && [userText("dt", fact[0]), userText("dd", fact[1])]),
    ),
    explorer.objectFields(object),
    explorer.objectTools(object),
  );
}

/** @param {[string, string][]} fields */
export function columnList(fields) {
  const cells = fields.map(([name, value]) => [userText("dt", name), userText("dd", value)]);
  return fields.length > 0 && [el("h3", {}, "Columns"), el("dl", {}, cells)];
}

/**
 * @param {Explorer} explorer
 * @param {[number, number][]} shares By cluster, the largest first.
 */
export function membershipList(explorer, shares) {
  const memberships = shares
    .filter(([, share], rank) => rank === 0 || share >= 0.005)
    .map(([id, share]) => {
      const cluster = explorer.cluster(id);
      const amount = el("span.amount", {}, percent(share));
      return el("li.tinted", tint(cluster), clusterLink(cluster), amount, meter(share));
    });
  return el("ul.memberships", {}, memberships);
}

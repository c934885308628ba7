// How a cluster is shown wherever it is mentioned.

import { distinct } from "explorer/data/values.js";
import { coverOf } from "explorer/objects/previews.js";
import { el, icon, userText } from "explorer/ui/dom.js";
import { byMedium, MEDIA, number, percent } from "explorer/ui/words.js";
/** @import { Cluster, MediaObject, Region } from "explorer/data/payloads.js" */
/** @import { Explorer } from "explorer/explorer.js" */
/** @import { Attributes } from "explorer/ui/elements.js" */

const GOLDEN_ANGLE = 137.508; // keeps the hues of nearby ids far apart

/** @param {number} id */
export function hueOf(id) {
  return (255 + id * GOLDEN_ANGLE) % 360;
}

/** @param {{ id: number }} cluster */
export function tint(cluster) {
  return { "--hue": hueOf(cluster.id) };
}

/** @param {{ id: number }} cluster */
export function clusterAddress(cluster) {
  return `#cluster/${cluster.id}`;
}

/**
 * @param {{ id: number, name: string }} cluster
 * @param {string} tag
 * @param {Attributes} attributes
 */
export function clusterLabel(cluster, tag = "span", attributes = {}) {
  return el(
    `${tag}.cluster-label.tinted`,
    { ...tint(cluster), ...attributes },
    userText("span", cluster.name),
  );
}

/** @param {Cluster | Region} cluster */
export function clusterLink(cluster) {
  return clusterLabel(cluster, "a", { href: clusterAddress(cluster) });
}

/** @param {Cluster} cluster */
export function strengthSentence({ strength, is_weak }) {
  const verdict = is_weak ? ", which chance could give" : "";
  return strength !== null && `Its strength is ${percent(strength)}${verdict}. `;
}

/** @param {string[]} terms */
export function termList(terms) {
  return (
    terms.length > 0 &&
    el(
      "ul.terms",
      {},
      terms.map((term) => userText("li", term)),
    )
  );
}

/**
 * Icons for the media that a cluster or an object has.
 * @param {Record<string, number>} counts
 */
export function mediaIcons(counts) {
  return el(
    "span.media-icons",
    {},
    byMedium(counts).map(([medium, count]) => {
      const label = `${MEDIA[medium]}: ${number(count)}`;
      return el("span", { role: "img", title: label, "aria-label": label }, icon(medium));
    }),
  );
}

/**
 * An object's memberships, as one bar in the clusters' colours.
 * @param {Explorer} explorer
 * @param {MediaObject} object
 */
export function membershipBar(explorer, object) {
  const parts = object.memberships.map(([id, share]) =>
    el("span.tinted", { ...tint(explorer.cluster(id)), "--share": share }),
  );
  return el("span.shares", {}, parts);
}

/**
 * @param {MediaObject[]} objects
 */
export function distinctCovers(objects) {
  return distinct(
    objects.flatMap((object) => coverOf(object) ?? []),
    (item) => item.thumbnail,
  );
}

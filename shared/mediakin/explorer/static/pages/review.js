// The objects and inputs that deserve a second look.

import { copiedWording, copyWording } from "explorer/objects/details.js";
import { gallery } from "explorer/objects/gallery.js";
import { state } from "explorer/state/state.js";
import { clusterLabel } from "explorer/ui/clusters.js";
import { el, icon, sourceLink, userText } from "explorer/ui/dom.js";
import { intro, missingPage, table, tabLink } from "explorer/ui/layout.js";
import { lossNote } from "explorer/ui/losses.js";
import { byMedium, counted, MEDIA, messages, number } from "explorer/ui/words.js";
/** @import { MediaObject, SkippedPage } from "explorer/data/payloads.js" */
/** @import { Explorer } from "explorer/explorer.js" */
/** @import { Child } from "explorer/ui/elements.js" */

/**
 * @typedef {object} Review
 * @property {string} tab
 * @property {(total: number) => string} heading
 * @property {string} lead
 * @property {[string, string]} none The heading and the lead of an empty list.
 * @property {string} [onward] For a ranking that goes on past its limit, what then follows.
 * @property {(explorer: Explorer, object: MediaObject) => Child} notes
 */

const COPY_LISTS = ["duplicates", "copies"];

/** @type {Record<string, Review>} */
const REVIEWS = {
  ambiguous: {
    tab: "Ambiguous",
    heading: (total) => counted(total, "ambiguous object"),
    lead: "Each belongs at least half as much to a second cluster. The closest calls come first.",
    none: ["No ambiguous objects", "Every object clearly belongs to one cluster."],
    onward: "The list goes on with ever clearer cases.",
    notes: (explorer, object) =>
      object.memberships.slice(0, 2).map(([id]) => clusterLabel(explorer.cluster(id))),
  },
  disagreeing: {
    tab: "Disagreeing",
    heading: (total) => `${counted(total, "object")} whose media disagree`,
    lead: "Their media fit each other badly, like a wrong photo on a listing. The worst come first.",
    none: [
      "No disagreeing media",
      "Where an object has several related media, they fit each other.",
    ],
    onward: "The list goes on with those that fit ever better, so read on while you find faults.",
    notes: (explorer, object) => [
      byMedium(object.votes).map(([medium, id]) =>
        el("span.vote", { title: MEDIA[medium] }, icon(medium), clusterLabel(explorer.cluster(id))),
      ),
      el("span", {}, `Disagreement ${object.disagreement?.toFixed(2)}`),
    ],
  },
  duplicates: {
    tab: "Near-duplicates",
    heading: (total) => `${counted(total, "object")} with a near-duplicate`,
    lead: "They match in every medium. The largest groups come first, with six of each, and then the rest of those.",
    none: ["No near-duplicates", "No two objects are almost the same."],
    notes: (_, object) => [
      object.row === object.original ? el("span", {}, "The first") : el("span.flag", {}, "Copy"),
      copyNotes(object),
    ],
  },
  copies: {
    tab: "Partial copies",
    heading: (total) => `${counted(total, "object")} with a picture, recording or text in common`,
    lead: "Each group shares a part, such as one photo under other words. Six of each come first.",
    none: ["No partial copies", "No object copies only a part of another."],
    notes: (_, object) => copyNotes(object),
  },
  outliers: {
    tab: "Fit nowhere",
    heading: (total) => `${counted(total, "object")} far from every cluster`,
    lead: "Each is still given to the nearest. If they share a topic, `mediakin add --refit` can find it.",
    none: ["Every object fits", "None is far from all of the clusters."],
    notes: (explorer, object) => clusterLabel(explorer.cluster(object.cluster)),
  },
  added: {
    tab: "Added",
    heading: (total) => `${counted(total, "object")} from the last addition`,
    lead: "Each is new, or has replaced an earlier one. Those that fit their clusters least come first.",
    none: ["Nothing was added", "The last addition brought no object."],
    notes: (explorer, object) => clusterLabel(explorer.cluster(object.cluster)),
  },
};

/** @param {MediaObject} object */
function copyNotes(object) {
  /**
   * @param {string} medium
   * @param {string} text
   */
  const note = (medium, text) =>
    el("span.vote.copy", { title: MEDIA[medium] }, icon(medium), userText("span", text));
  return [
    object.copies.map((copy) => note(copy.medium, copyWording(copy))),
    byMedium(object.times_copied).map(([medium, times]) => note(medium, copiedWording(times))),
  ];
}

/**
 * @param {Explorer} explorer
 * @param {string} asked
 */
export async function reviewPage(explorer, asked) {
  const { totals } = explorer.overview;
  const lists = Object.keys(REVIEWS).filter((each) => each in totals);
  const names = [...lists, "skipped"];
  const name = asked || names.find((each) => totals[each]) || "ambiguous";
  if (!names.includes(name)) return missingPage();
  const counts = await Promise.all(names.map((each) => passingTotal(explorer, each)));
  const tabs = names.map((each, at) =>
    tabLink(`review/${each}`, REVIEWS[each]?.tab ?? "Skipped", each === name, counts[at]),
  );
  const content = name === "skipped" ? skippedInputs(explorer) : reviewedObjects(explorer, name);
  return [el("nav.subtabs", { "aria-label": "Lists" }, tabs), await content];
}

/**
 * @param {Explorer} explorer
 * @param {string} name
 */
async function passingTotal({ overview, source, dataset }, name) {
  const total = overview.totals[name];
  if (!state.current.filter || !total || name === "skipped") return total;
  return (await dataset.passing((await source.listRows(name)).slice(0, total))).length;
}

/**
 * @param {Explorer} explorer
 * @param {string} name
 */
async function reviewedObjects(explorer, name) {
  const { tab, heading, lead, none, onward, notes } = REVIEWS[name];
  const total = explorer.overview.totals[name];
  const rows = await explorer.source.listRows(name);
  if (!rows.length) return intro(...none);
  const striking = new Set(rows.slice(0, total));
  /** @param {MediaObject} object */
  const footnote = (object) => {
    const flag = onward && striking.has(object.row) && el("span.flag", {}, tab);
    return el("div.rivals", {}, flag, notes(explorer, object));
  };
  const groupOf = COPY_LISTS.includes(name) ? groupOfCopies.bind(null, name) : undefined;
  const [title, opening] = total
    ? [heading(await passingTotal(explorer, name)), `${lead} ${rows.length > total ? onward : ""}`]
    : [none[0], `${none[1]} These come closest to being listed.`];
  return [
    intro(title, opening),
    await gallery(explorer, rows, {
      total: Math.max(total, rows.length),
      leading: total,
      footnote,
      groupOf,
    }),
  ];
}

/**
 * @param {string} name
 * @param {MediaObject} object
 */
function groupOfCopies(name, object) {
  const [key, size] = object.groups[name];
  return { key, title: `A group of ${number(size)}` };
}

/** @param {Explorer} explorer */
async function skippedInputs(explorer) {
  const page = await explorer.source.skipped();
  if (!page.total) return intro("Nothing was skipped", "Every input could be read.");
  const lead = "These could not be used. An object that lost one item keeps its others.";
  const summary = explorer.overview.loss && lossNote(explorer.overview.loss, null);
  return [intro(counted(page.total, "skipped input"), lead, summary), skippedTable(page)];
}

/** @param {SkippedPage} page */
export function skippedTable({ items, total, file }) {
  const all = file ? el("a", { href: file, download: true }, "skipped.csv") : "skipped.csv";
  const rows = items.map(({ id, source, reason }) =>
    el(
      "tr",
      {},
      el("td", {}, sourceLink(source), id && id !== source && userText("div.quiet", `in ${id}`)),
      userText("td", messages.reword(reason)),
    ),
  );
  return [
    table(["Input", "Reason"], rows),
    items.length < total &&
      el("p.gallery-end", {}, `Showing the first ${number(items.length)}. All are in `, all, "."),
  ];
}

// How the clusters nest, from the coarsest level to the finest.

import { picture } from "explorer/objects/previews.js";
import { clusterAddress, clusterLink, distinctCovers, tint } from "explorer/ui/clusters.js";
import { el, fill, icon, meter, whenVisible } from "explorer/ui/dom.js";
import { intro } from "explorer/ui/layout.js";
import { listed, number } from "explorer/ui/words.js";
/** @import { Region } from "explorer/data/payloads.js" */
/** @import { Explorer } from "explorer/explorer.js" */
/** @import { Attributes, Child } from "explorer/ui/elements.js" */

const TREE_BRANCHES = 200; // under one parent
const FEW_ROOTS = 30;
const BRANCH_PICTURES = 4;

/** @typedef {{ region: Region, level: number }} Branch */

/** @type {Map<number, boolean>} By cluster, whether the user has unfolded it or folded it. */
const unfolded = new Map();

/** @param {Explorer} explorer */
export async function hierarchyPage(explorer) {
  const { levels, level: shown } = explorer.overview;
  if (levels.length < 2) {
    return intro("One level", "These clusters have no coarser or finer level.");
  }
  const passing = await passingSizes(explorer);
  const ids = levels.map((regions) => new Set(regions.map(({ id }) => id)));
  const all = levels.map((regions, level) => regions.map((region) => ({ region, level })));
  const children = all.map((entries) => Map.groupBy(entries, ({ region }) => region.parent));
  // An edit can leave a cluster without a parent, and it then stands at the top.
  const roots = all
    .slice(0, shown + 1)
    .flat()
    .filter(({ region, level }) => !ids[level - 1]?.has(region.parent ?? -1));
  /** @param {Branch} branch */
  const sizeOf = ({ region, level }) =>
    passing[level] ? (passing[level].get(region.id) ?? 0) : region.size;
  const largest = Math.max(1, ...roots.map(sizeOf));

  /**
   * @param {Branch[]} entries
   * @param {Attributes} [colour]
   * @returns {Child}
   */
  function branches(entries, colour) {
    const sorted = entries.toSorted((a, b) => sizeOf(b) - sizeOf(a));
    const rest = sorted.length - TREE_BRANCHES;
    return [
      sorted.slice(0, TREE_BRANCHES).map((entry) => branch(entry, colour)),
      rest > 0 && el("li.quiet", {}, `And ${number(rest)} smaller ones, in hierarchy.json.`),
    ];
  }

  /**
   * @param {Branch} entry
   * @param {Attributes} [inherited]
   * @returns {HTMLElement}
   */
  function branch(entry, inherited) {
    const { region, level } = entry;
    const below = children[level + 1]?.get(region.id) ?? [];
    const colour = level === shown ? tint(region) : inherited;
    const list = el("ul");
    const fold = el("button.fold", { "aria-label": `The parts of ${region.name}` }, icon("next"));
    /** @param {boolean} isOpen */
    const unfold = (isOpen) => {
      fold.ariaExpanded = String(isOpen);
      fill(list, isOpen && branches(below, colour));
    };
    fold.onclick = () => {
      unfolded.set(region.id, !list.firstChild);
      unfold(!list.firstChild);
    };
    const isOpen = level < shown || (level === 0 && roots.length < FEW_ROOTS);
    unfold(unfolded.get(region.id) ?? (isOpen && sizeOf(entry) > 0));
    const row = el(
      colour ? "div.branch.tinted" : "div.branch",
      colour,
      below.length ? fold : el("span"),
      level === shown
        ? clusterLink(region)
        : el("a", { href: clusterAddress(region), dir: "auto" }, region.name),
      pictures(explorer, region),
      el(
        "span.amount.quiet",
        {},
        passing[level] && `${number(sizeOf(entry))} of `,
        number(region.size),
      ),
      meter(Math.min(1, sizeOf(entry) / largest)),
    );
    return el("li", {}, row, list);
  }

  const sizes = listed(levels.map(({ length }) => number(length)));
  return [
    intro(
      `${levels.length} levels of detail`,
      `They have ${sizes} clusters. The other pages show the one with ${number(levels[shown].length)}.`,
      explorer.levelTools(),
    ),
    el("ul.tree.panel", {}, branches(roots)),
  ];
}

/**
 * For each level, how many of each cluster pass the filter. A report knows that of one level only.
 * @param {Explorer} explorer
 */
async function passingSizes({ dataset, source, overview }) {
  const matches = await dataset.matches();
  if (!matches.mask) return [];
  return Promise.all(
    overview.levels.map(async (_, level) => {
      if (level === overview.level) return matches.sizes;
      const labels = await source.otherLabels(level);
      return labels && matches.countBy(labels);
    }),
  );
}

/**
 * @param {Explorer} explorer
 * @param {Region} region
 */
function pictures({ dataset, overview }, region) {
  const { image, video } = overview.media;
  if (!image && !video) return el("span");
  const sample = el("div.sample");
  whenVisible(sample, async () => {
    const objects = await dataset.typical(region.id, 2 * BRANCH_PICTURES);
    fill(sample, distinctCovers(objects).slice(0, BRANCH_PICTURES).map(picture));
  });
  return sample;
}

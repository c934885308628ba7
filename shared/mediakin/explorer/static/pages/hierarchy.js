// How the clusters nest, from the coarsest level to the finest.

import { clusterLink, tint } from "explorer/ui/clusters.js";
import { el, fill, icon, meter, userText } from "explorer/ui/dom.js";
import { intro } from "explorer/ui/layout.js";
import { listed, number } from "explorer/ui/words.js";
/** @import { Region } from "explorer/data/payloads.js" */
/** @import { Explorer } from "explorer/explorer.js" */
/** @import { Attributes, Child } from "explorer/ui/elements.js" */

const TREE_BRANCHES = 200; // under one parent
const FEW_ROOTS = 30;

/** @param {Explorer} explorer */
export function hierarchyPage(explorer) {
  const { levels, level: shown } = explorer.overview;
  if (levels.length < 2) {
    return intro("One level", "These clusters have no coarser or finer level.");
  }
  const ids = levels.map((regions) => new Set(regions.map(({ id }) => id)));
  // An edit can leave a cluster without a parent, and it then stands at the top.
  /**
   * @param {Region} region
   * @param {number} level
   */
  const hasParent = (region, level) => ids[level - 1]?.has(region.parent ?? -1);
  const children = levels.map((regions) => Map.groupBy(regions, ({ parent }) => parent));
  const roots = levels
    .slice(0, shown + 1)
    .flatMap((regions, level) =>
      regions.filter((r) => !hasParent(r, level)).map((region) => ({ region, level })),
    );
  const largest = Math.max(...roots.map(({ region }) => region.size));

  /**
   * @param {{ region: Region, level: number }[]} entries
   * @param {Attributes} [colour]
   * @returns {Child}
   */
  function branches(entries, colour) {
    const sorted = entries.toSorted((a, b) => b.region.size - a.region.size);
    const rest = sorted.length - TREE_BRANCHES;
    return [
      sorted.slice(0, TREE_BRANCHES).map(({ region, level }) => branch(region, level, colour)),
      rest > 0 && el("li.quiet", {}, `And ${number(rest)} smaller ones, in hierarchy.json.`),
    ];
  }

  /**
   * @param {Region} region
   * @param {number} level
   * @param {Attributes} [inherited]
   * @returns {HTMLElement}
   */
  function branch(region, level, inherited) {
    const below = (children[level + 1]?.get(region.id) ?? []).map((child) => ({
      region: child,
      level: level + 1,
    }));
    const colour = level === shown ? tint(region) : inherited;
    const row = el(
      `${below.length ? "summary" : "div"}.branch${colour ? ".tinted" : ""}`,
      colour,
      below.length ? icon("next") : el("span"),
      level === shown ? clusterLink(region) : userText("span", region.name),
      el("span.amount.quiet", {}, number(region.size)),
      meter(region.size / largest),
    );
    if (!below.length) return el("li", {}, row);
    const list = el("ul");
    const ontoggle = () => list.firstChild ?? fill(list, branches(below, colour));
    const open = level < shown || (level === 0 && roots.length < FEW_ROOTS);
    return el("li", {}, el("details", { open, ontoggle }, row, list));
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

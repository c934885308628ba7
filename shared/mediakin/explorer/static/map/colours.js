// The colour of each point: by its cluster, or by a column.

import { hueOf } from "explorer/ui/clusters.js";
import { el, userText } from "explorer/ui/dom.js";
import { number } from "explorer/ui/words.js";
/** @import { Column } from "explorer/columns/column.js" */
/** @import { Points } from "explorer/map/points.js" */
/** @import { Child } from "explorer/ui/elements.js" */

const MOST_COLOURS = 10; // more categories than this cannot be told apart
const CATEGORY_HUES = [255, 50, 150, 330, 200, 20, 105, 295, 175, 75];

/**
 * @typedef {object} Colouring
 * @property {ArrayLike<number>} groups For each point, a position in `palette`.
 * @property {string[]} palette
 * @property {Child} legend
 */

export function isDark() {
  return matchMedia("(prefers-color-scheme: dark)").matches;
}

/** @param {number} hue */
function colourOfHue(hue) {
  return isDark() ? `oklch(0.75 0.13 ${hue})` : `oklch(0.63 0.15 ${hue})`;
}

/** @param {boolean} isMissing Whether it is for no value, or for one of the rarer ones. */
function grey(isMissing) {
  const lightness = isDark() ? [0.54, 0.36] : [0.72, 0.87];
  return `oklch(${lightness[Number(isMissing)]} 0 0)`;
}

/**
 * @param {Points} points
 * @param {Column} [column]
 * @returns {Colouring}
 */
export function colouring(points, column) {
  if (!column) {
    const palette = Array.from({ length: 360 }, (_, hue) => colourOfHue(hue));
    return { groups: points.cluster.map(hueOf), palette, legend: null };
  }
  const { groupOfBin, palette, legend } = column.isRange ? byRange(column) : byCategory(column);
  const { bins } = column;
  const groups = points.row.map((row) => groupOfBin[bins[row]] ?? palette.length);
  const missing = groups.includes(palette.length) && swatch(grey(true), "No value");
  return {
    groups,
    palette: [...palette, grey(true)],
    legend: el("ul.colours", { "aria-label": "Colours" }, legend, missing),
  };
}

/**
 * From blue through green to yellow, and ever lighter, so that it also reads without its hues.
 * @param {Column} column
 */
function byRange(column) {
  const { length } = column.edges;
  const [darkest, lightest] = isDark() ? [0.5, 0.92] : [0.33, 0.8];
  const palette = column.edges.map((_, bin) => {
    const share = bin / Math.max(1, length - 1);
    return `oklch(${darkest + share * (lightest - darkest)} 0.15 ${300 - share * 205})`;
  });
  const steps = palette.map((colour, bin) =>
    el("span", { "--colour": colour, title: `From ${column.binName(bin)}` }),
  );
  const ends = [0, length >> 1, length - 1].filter((bin) => bin in palette);
  const axis = [...new Set(ends)].map((bin) => el("span", {}, column.axisName(bin)));
  const legend = el("li.scale", {}, el("div", {}, steps), el("p.axis", {}, axis));
  return { groupOfBin: [...palette.keys()], palette, legend };
}

/**
 * The most common get a colour each. An object with several takes that of its most common.
 * @param {Column} column
 */
function byCategory(column) {
  const counts = [...column.categoryCounts(null)].filter(([name, count]) => name && count);
  const names = counts
    .sort((a, b) => b[1] - a[1])
    .slice(0, MOST_COLOURS)
    .map(([name]) => name);
  const palette = [...names.map((_, at) => colourOfHue(CATEGORY_HUES[at])), grey(false)];
  const groupOfBin = column.entries.map((entries) => {
    const at = names.findIndex((name) => entries.includes(name));
    return at < 0 ? names.length : at;
  });
  const rest = counts.length - names.length;
  const legend = [
    names.map((name, at) => swatch(palette[at], name)),
    rest > 0 && swatch(grey(false), `${number(rest)} more`),
  ];
  return { groupOfBin, palette, legend };
}

/**
 * @param {string} colour
 * @param {string} name
 */
function swatch(colour, name) {
  return el("li.cluster-label", { "--colour": colour }, userText("span", name));
}

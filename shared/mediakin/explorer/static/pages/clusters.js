// What was found: a card for each cluster, and how much each medium counted.

import { distinct, memoised } from "explorer/data/values.js";
import { coverOf, framed, isAudible, objectSound } from "explorer/objects/previews.js";
import { PagedList, wholeList } from "explorer/state/paging.js";
import { clusterAddress, clusterLink, mediaIcons, termList, tint } from "explorer/ui/clusters.js";
import { el, fill, focusOn, icon, meter, skipTabStop, userText } from "explorer/ui/dom.js";
import { largeLoss, smallLoss } from "explorer/ui/losses.js";
import {
  byMedium,
  counted,
  listed,
  MEDIA,
  number,
  percent,
  sentence,
  SERVICE_MEDIA,
  wording,
} from "explorer/ui/words.js";
/** @import { Cluster, MediaObject, MediumSummary } from "explorer/data/payloads.js" */
/** @import { Explorer } from "explorer/explorer.js" */

const CARDS_PAGE = 60;
const FILTER_FROM = 13; // fewer clusters than this are quicker to read than to search

/** @param {Explorer} explorer */
export async function clustersPage(explorer) {
  const { title, objects, clusters, media, k_given } = explorer.overview;
  const bySize = clusters.toSorted((a, b) => b.size - a.size);
  const used = byMedium(media).filter(([, { weight }]) => weight > 0);
  const basis = listed(used.map(([medium]) => MEDIA[medium].toLowerCase()));
  return [
    largeLoss(explorer.overview),
    el(
      "header.intro",
      {},
      userText("p.eyebrow", explorer.name || title),
      el("h1", {}, `${counted(objects, "object")} in ${counted(clusters.length, "cluster")}`),
      el(
        "p.lead",
        {},
        `Grouped by their ${basis}. `,
        `The number of clusters was ${k_given ? "given" : "found from the data"}.`,
      ),
      smallLoss(explorer.overview),
      explorer.note,
      sizeStrip(bySize),
    ),
    byMedium(media).length > 1 &&
      el(
        "section.weights",
        {},
        el("h2.section-title", {}, "How much each medium counted"),
        el("ul.media", {}, byMedium(media).map(mediumCard)),
      ),
    await clusterCards(explorer, bySize),
  ];
}

/**
 * A shortcut for the pointer: the cards below lead to the same places.
 * @param {Cluster[]} clusters
 */
function sizeStrip(clusters) {
  const parts = clusters.map((cluster) =>
    el("a.tinted", {
      ...tint(cluster),
      "--size": cluster.size,
      href: clusterAddress(cluster),
      title: `${cluster.name}: ${number(cluster.size)}`,
      tabindex: "-1",
    }),
  );
  return el("div.strip", { "aria-hidden": "true", "--parts": clusters.length }, parts);
}

/** @param {[string, MediumSummary]} entry */
function mediumCard([medium, summary]) {
  return el(
    "li.panel",
    {},
    el("h3", {}, icon(medium), MEDIA[medium], el("span.amount", {}, percent(summary.weight))),
    meter(summary.weight),
    el("p", {}, sentence(summary.note)),
    el(
      "p.quiet",
      { title: `Model: ${summary.model}` },
      medium in SERVICE_MEDIA ? "" : `The column “${summary.encoder}”. `,
      `In ${counted(summary.objects, "object")}. `,
      `Alone, it picks the final cluster for ${percent(summary.votes_with_result)} of them.`,
    ),
  );
}

/**
 * @param {Explorer} explorer
 * @param {Cluster[]} clusters
 */
async function clusterCards(explorer, clusters) {
  const grid = el("ul.cards");
  const footer = el("p.gallery-end", { "aria-live": "polite" });
  const cardOf = memoised((/** @type {Cluster} */ cluster) => clusterCard(explorer, cluster));
  /** @type {PagedList<HTMLLIElement>} */
  let latest;
  /** @param {string} query */
  function show(query) {
    /** @param {string} text */
    const mentions = (text) => text.toLowerCase().includes(query.trim().toLowerCase());
    const matching = clusters.filter(({ name, terms }) => [name, ...terms].some(mentions));
    /**
     * @param {number} offset
     * @param {number} limit
     */
    const load = async (offset, limit) => ({
      items: await Promise.all(matching.slice(offset, offset + limit).map(cardOf)),
      total: matching.length,
    });
    const list = (latest = new PagedList(`cards ${query}`, load, CARDS_PAGE));
    const onclick = async () => {
      const count = list.items.length;
      await list.more();
      focusOn(grid.children[count], "a");
    };
    list.ongrow = () => {
      if (list !== latest) return;
      fill(grid, list.items);
      fill(
        footer,
        !list.total && "No cluster has that in its name or terms. Try a shorter word.",
        list.hasMore && el("button.pill", { onclick }, "Show more"),
      );
    };
    return list.start();
  }
  await show("");
  const filter = el("input", {
    type: "search",
    placeholder: "Filter by name or term",
    "aria-label": "Filter clusters by name or term",
  });
  filter.oninput = () => show(filter.value);
  const heading = el("h2.section-title", {}, "Clusters");
  const toolbar = el("div.toolbar", {}, heading, clusters.length >= FILTER_FROM && filter);
  return el("section", {}, toolbar, grid, footer);
}

/**
 * @param {Explorer} explorer
 * @param {Cluster} cluster
 */
async function clusterCard(explorer, cluster) {
  const objects = await explorer.source.exemplars(cluster.id);
  const list = wholeList(objects);
  /** @param {MediaObject} object */
  const opener = (object) => () => explorer.dialog.open(object, list);
  /** @param {MediaObject} object */
  const headingOf = (object) => wording(object).heading;
  /** @param {MediaObject} object */
  const plays = (object) => Number(Boolean(coverOf(object)?.clip));

  const pictured = distinct(objects.filter(coverOf), (object) => coverOf(object)?.thumbnail);
  const mosaic = pictured.toSorted((a, b) => plays(b) - plays(a)).slice(0, 6);
  if (mosaic.length === 5) mosaic.pop(); // only whole rows
  const columns = mosaic.length > 3 ? mosaic.length / 2 : mosaic.length;
  const worded = distinct(
    objects.filter((object) => object.text),
    headingOf,
  );
  const quoted = worded.slice(0, mosaic.length ? 2 : 4);
  const heard = objects
    .filter(({ items }) => items.some(isAudible))
    .slice(0, mosaic.length || quoted.length ? 2 : 4);
  const frames = mosaic.flatMap((object) => framed(object, opener(object)) ?? []);
  const quotes = quoted.map((object) =>
    el("li", {}, el("button", { dir: "auto", onclick: opener(object) }, headingOf(object))),
  );
  const sounds = heard.map(objectSound);
  // The cluster's page reaches the same objects, so the keyboard need not pass through them here.
  for (const part of [...frames, ...quotes]) skipTabStop(part);

  const share = percent(cluster.size / explorer.overview.objects);
  const facts = [counted(cluster.size, "object"), share, cluster.is_weak && "weak"];
  return el(
    "li.card.panel.tinted",
    tint(cluster),
    frames.length > 0 && el("div.mosaic", { "--columns": columns }, frames),
    el(
      "div.card-text",
      {},
      el("h3", {}, clusterLink(cluster)),
      el("p.size", {}, facts.filter(Boolean).join(" · "), mediaIcons(cluster.media)),
      termList(cluster.terms.slice(0, 6)),
      quotes.length > 0 && el("ul.quotes", {}, quotes),
      sounds.length > 0 && el("div.sounds", {}, sounds),
    ),
  );
}

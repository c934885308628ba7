// What was found: a card for each cluster, and how much each medium counted.

import { distinct, memoised } from "explorer/data/values.js";
import { coverOf, framed, isAudible, objectSound } from "explorer/objects/previews.js";
import { PagedList, wholeList } from "explorer/state/paging.js";
import { clusterAddress, clusterLink, mediaIcons, termList, tint } from "explorer/ui/clusters.js";
import { el, fill, icon, meter, skipTabStop, userText, whenVisible } from "explorer/ui/dom.js";
import { moreButton, NONE_PASS } from "explorer/ui/layout.js";
import { largeLoss, smallLoss } from "explorer/ui/losses.js";
import {
  byMedium,
  counted,
  listed,
  MEDIA,
  percent,
  sentence,
  SERVICE_MEDIA,
  wording,
} from "explorer/ui/words.js";
/** @import { Matches } from "explorer/columns/dataset.js" */
/** @import { Cluster, MediaObject, MediumSummary } from "explorer/data/payloads.js" */
/** @import { Explorer } from "explorer/explorer.js" */

const CARDS_PAGE = 60;
const FILTER_FROM = 13; // fewer clusters than this are quicker to read than to search

/** @param {Explorer} explorer */
export async function clustersPage(explorer) {
  const { title, objects, clusters, media, k_given } = explorer.overview;
  const matches = await explorer.dataset.matches();
  const bySize = matches.largestFirst(clusters);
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
      sizeStrip(bySize, matches),
    ),
    byMedium(media).length > 1 &&
      el(
        "section.weights",
        {},
        el("h2.section-title", {}, "How much each medium counted"),
        el("ul.media", {}, byMedium(media).map(mediumCard)),
      ),
    await clusterCards(explorer, bySize, matches),
  ];
}

/**
 * A shortcut for the pointer: the cards below lead to the same places.
 * @param {Cluster[]} clusters
 * @param {Matches} matches
 */
function sizeStrip(clusters, matches) {
  const parts = clusters.map((cluster) =>
    el("a.tinted", {
      ...tint(cluster),
      "--size": matches.mask ? matches.sizes.get(cluster.id) : cluster.size,
      href: clusterAddress(cluster),
      title: `${cluster.name}: ${matches.sizeWords(cluster)}`,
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
 * @param {Matches} matches
 */
async function clusterCards(explorer, clusters, matches) {
  const grid = el("ul.cards");
  const footer = el("p.gallery-end", { "aria-live": "polite" });
  const cardOf = memoised((/** @type {Cluster} */ cluster) =>
    clusterCard(explorer, cluster, matches),
  );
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
    list.ongrow = () => {
      if (list !== latest) return;
      fill(grid, list.items);
      fill(
        footer,
        !clusters.length
          ? NONE_PASS
          : !list.total && "No cluster has that in its name or terms. Try a shorter word.",
        list.hasMore && moreButton(list, grid.children, "a"),
      );
    };
    return list.start();
  }
  await show("");
  const filter = el("input", {
    type: "search",
    placeholder: "Find by name or term",
    "aria-label": "Find clusters by name or term",
  });
  filter.oninput = () => show(filter.value);
  const heading = el("h2.section-title", {}, "Clusters");
  const toolbar = el(
    "div.toolbar",
    {},
    heading,
    explorer.overview.clusters.length >= FILTER_FROM && filter,
  );
  return el("section", {}, toolbar, grid, footer);
}

/**
 * @param {Explorer} explorer
 * @param {Cluster} cluster
 * @param {Matches} matches
 */
async function clusterCard(explorer, cluster, matches) {
  const share = percent(cluster.size / explorer.overview.objects);
  const facts = [
    matches.mask
      ? `${matches.sizeWords(cluster)} objects`
      : `${counted(cluster.size, "object")} · ${share}`,
    cluster.is_weak && "weak",
  ];
  const text = el(
    "div.card-text",
    {},
    el("h3", {}, clusterLink(cluster)),
    el("p.size", {}, facts.filter(Boolean).join(" · "), mediaIcons(cluster.media)),
    termList(cluster.terms.slice(0, 6)),
  );
  const [{ image, video }, mosaic] = [cluster.media, el("div.mosaic")];
  const card = el("li.card.panel.tinted", tint(cluster), Boolean(image || video) && mosaic, text);
  const preview = async () =>
    showExemplars(explorer, await explorer.dataset.exemplars(cluster.id), mosaic, text);
  // Each filter has exemplars of its own, and the counts should not wait for them.
  if (matches.mask) whenVisible(card, preview);
  else await preview();
  return card;
}

/**
 * @param {Explorer} explorer
 * @param {MediaObject[]} objects
 * @param {HTMLElement} above For their pictures.
 * @param {HTMLElement} below For their words and sounds.
 */
function showExemplars(explorer, objects, above, below) {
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

  fill(above, frames).style.setProperty("--columns", String(columns));
  above.hidden = !frames.length;
  if (quotes.length) below.append(el("ul.quotes", {}, quotes));
  if (sounds.length) below.append(el("div.sounds", {}, sounds));
}

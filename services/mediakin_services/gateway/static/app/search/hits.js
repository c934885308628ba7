// What a search has found: how many, how well each matches, and where.

import { saveButton, savedHits } from "app/search/saved.js";
import { gallery, measureBar } from "explorer/objects/gallery.js";
import { state } from "explorer/state/state.js";
import { clusterLabel } from "explorer/ui/clusters.js";
import { el, icon, userText } from "explorer/ui/dom.js";
import { clock, counted, MEDIA, wording } from "explorer/ui/words.js";
/** @import { App } from "app/app.js" */
/** @import { Found, Hit } from "app/gateway/replies.js" */
/** @import { MediaObject } from "explorer/data/payloads.js" */

/** @param {Found} found */
export function verdict({ rows, good }) {
  if (!rows.length) return "Nothing was found. Try other words or another file.";
  if (good === null) return `The nearest ${counted(rows.length, "object")}, the best first.`;
  if (!good) return [el("strong", {}, "Nothing matches well."), " These are only the nearest."];
  const count = `${counted(good, "object")} ${good === 1 ? "matches" : "match"} well.`;
  return [el("strong", {}, count), rows.length > good && " The nearest of the others follow."];
}

/**
 * The passage or name that matched, with the query's words marked. Of what the heading shows
 * already, which for a transcript is its opening, only those words are repeated.
 * @param {Hit} hit
 * @param {string} heading
 */
function matchedWords({ medium, excerpt, matched, matched_in: field }, heading) {
  if (field) return userText("p.passage", `${field}: ${matched}`);
  if (!matched && medium !== "text" && medium !== "audio") return null;
  const repeated = excerpt.startsWith(heading) || heading.startsWith(excerpt) ? heading.length : 0;
  const rest = excerpt.slice(repeated).trim();
  if (!matched || !excerpt.includes(matched)) return rest && userText("p.passage", rest);
  const at = rest.indexOf(matched);
  const end = excerpt.indexOf(matched) + matched.length;
  const [before, after] =
    at < 0
      ? [end > matched.length && "… ", end < repeated ? ` … ${rest}` : excerpt.slice(end)]
      : [rest.slice(0, at), rest.slice(at + matched.length)];
  return el("p.passage", { dir: "auto" }, before, el("mark", {}, matched), after);
}

/**
 * What is opened or saved ranks higher when the same is asked again.
 * @param {App} app
 * @param {Found} found
 */
export async function hitGallery(app, { query, rows, matches, good, hits }) {
  const words = state.current.search;
  const ranks = new Map(rows.map((row, rank) => [row, rank]));
  const saved = new Set(
    (await savedHits(app)).filter((it) => it.query === query).map(({ id }) => id),
  );
  /** @param {MediaObject} object */
  const footnote = (object) => {
    const rank = ranks.get(object.row) ?? 0;
    const hit = hits.at(rank);
    const save = saveButton(app, { id: object.id, query, words }, saved.has(object.id));
    return el(
      "div.rivals",
      {},
      hit && matchedWords(hit, wording(object).heading),
      good !== null && rank >= good && el("span.flag.weak", {}, "Weak match"),
      clusterLabel(app.cluster(object.cluster)),
      el("span.vote", {}, hit && whereMatched(hit), el("span.amount", {}, save)),
    );
  };
  /** @param {MediaObject} object */
  const measure = ({ row }) => {
    const match = matches[ranks.get(row) ?? 0];
    // Rounded down, so that only the same content reads as 100%.
    return measureBar(match, `${Math.floor(match * 100)}% match`);
  };
  /** @param {MediaObject} object */
  const onopen = ({ id }) => app.source.call("POST", "search/feedback", { query, opened: [id] });
  return gallery(app, rows, { leading: good ?? undefined, footnote, measure, onopen });
}

/** @param {Hit} hit */
function whereMatched({ medium, page, seconds }) {
  const moment = (page ? `, page ${page}` : "") + (seconds ? ` at ${clock(seconds[0])}` : "");
  return [icon(medium), `${medium === "text" && seconds ? "Said" : MEDIA[medium]}${moment}`];
}

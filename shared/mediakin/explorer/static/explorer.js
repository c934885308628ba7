// The frame around the pages. It shows the page and the object that the state names.

import { Dataset } from "explorer/columns/dataset.js";
import { FilterTools } from "explorer/columns/filtering.js";
import { distinct } from "explorer/data/values.js";
import { columnList } from "explorer/objects/details.js";
import { ObjectDialog } from "explorer/objects/dialog.js";
import { previewContent } from "explorer/objects/excerpt.js";
import { pauseAllBut } from "explorer/objects/previews.js";
import { selectionBar } from "explorer/objects/selecting.js";
import { clusterPage } from "explorer/pages/cluster.js";
import { clustersPage } from "explorer/pages/clusters.js";
import { hierarchyPage } from "explorer/pages/hierarchy.js";
import { mapPage } from "explorer/pages/map.js";
import { reviewPage } from "explorer/pages/review.js";
import { tablePage } from "explorer/pages/table.js";
import { currentPlace } from "explorer/state/places.js";
import { Selection } from "explorer/state/selection.js";
import { state } from "explorer/state/state.js";
import { el, fill } from "explorer/ui/dom.js";
import { refill } from "explorer/ui/inputs.js";
import { failedPage, missingPage, tabLink, topBar } from "explorer/ui/layout.js";
/** @import { Cluster, MediaObject, OtherCluster, Overview, Source } from "explorer/data/payloads.js" */
/** @import { PagedList } from "explorer/state/paging.js" */
/** @import { Place } from "explorer/state/places.js" */
/** @import { ViewKey } from "explorer/state/state.js" */
/** @import { Child } from "explorer/ui/elements.js" */

/**
 * @typedef {object} PageKind
 * @property {string} tab The one under which it lies.
 * @property {(argument: string, signal: AbortSignal) => Child | Promise<Child>} build
 *   The signal ends when the page is replaced.
 * @property {boolean} [filtered] Whether it follows the filter by itself, and so offers it too.
 * @property {ViewKey[]} [follows] The parts of the state whose change makes the page anew.
 */

/** @type {ViewKey[]} */
const PAGE_KEYS = ["page", "argument"];

/** @template {Source} [S=Source] */
export class Explorer {
  /** @type {Map<string, PageKind>} */
  pages = new Map([
    ["", { tab: "Map", build: mapPage.bind(null, this), filtered: true }],
    ["clusters", { tab: "Clusters", build: clustersPage.bind(null, this), follows: ["filter"] }],
    ["cluster", { tab: "Clusters", build: clusterPage.bind(null, this), follows: ["filter"] }],
    ["table", { tab: "Table", build: tablePage.bind(null, this), follows: ["filter", "sort"] }],
    ["hierarchy", { tab: "Hierarchy", build: hierarchyPage.bind(null, this), follows: ["filter"] }],
    ["review", { tab: "Review", build: reviewPage.bind(null, this), follows: ["filter"] }],
  ]);
  home = "#";
  /** What its user calls the result, if the app knows. */
  name = "";
  /** @type {Child} And where it comes from. */
  note = null;
  /** Whether it holds only previews, of some of the objects. */
  isReport = true;
  selection = new Selection();
  /** @type {ObjectDialog} */
  dialog = new ObjectDialog(this);
  /** @type {PagedList<MediaObject>[]} Those of the page, through which the dialog steps. */
  lists = [];
  /** @type {Map<number, Cluster>} */
  #clusters = new Map();
  #main = el("main", { tabindex: "-1" });
  #nav = el("nav", { "aria-label": "Pages" });
  /** @type {Place | undefined} Of the page that is shown. */
  #place;
  /** @type {FilterTools} */
  #filtering;
  #shown = new AbortController();
  #building = this.#shown;

  /**
   * @param {S} source
   * @param {Overview} overview
   */
  constructor(source, overview) {
    this.source = source;
    this.overview = this.#indexed(overview);
    this.dataset = new Dataset(source, overview);
    this.#filtering = new FilterTools(this);
  }

  get canSelect() {
    return Boolean(this.selectionTools([]));
  }

  // Where the web app adds what needs a server.

  /** @returns {Child} */
  headerTools() {
    return null;
  }

  /** @returns {Child} */
  levelTools() {
    return null;
  }

  /**
   * @param {Cluster} _cluster
   * @returns {Child}
   */
  clusterTools(_cluster) {
    return null;
  }

  /**
   * @param {OtherCluster} _cluster
   * @returns {Child}
   */
  otherClusterTools(_cluster) {
    return null;
  }

  /**
   * @param {MediaObject} object
   * @returns {HTMLElement}
   */
  objectContent(object) {
    return previewContent(object);
  }

  /**
   * @param {MediaObject} object
   * @returns {Child}
   */
  objectFields(object) {
    return columnList(object.fields);
  }

  /**
   * @param {MediaObject} _object
   * @returns {Child}
   */
  objectTools(_object) {
    return null;
  }

  /**
   * @param {number[]} _rows
   * @returns {Child} With none, nothing can be selected.
   */
  selectionTools(_rows) {
    return null;
  }

  /** @param {number} id */
  hasCluster(id) {
    return this.#clusters.has(id);
  }

  /**
   * An object can name a cluster that another tab has only just made. That one has no name here
   * until the refresh that follows.
   * @param {number} id
   * @returns {Cluster}
   */
  cluster(id) {
    const blank = { size: 0, terms: [], media: {}, neighbours: [], strength: null, traits: [] };
    return this.#clusters.get(id) ?? { id, name: `Cluster ${id}`, is_weak: false, ...blank };
  }

  /** @param {HTMLElement} root */
  async start(root) {
    state.start();
    fill(
      root,
      topBar(this.home, this.#nav, this.headerTools()),
      this.#filtering.element,
      this.#main,
      selectionBar(this),
      el("footer.quiet", {}, `Made with mediakin ${this.overview.version}`),
      this.dialog.element,
    );
    root.addEventListener("play", ({ target }) => pauseAllBut(target), { capture: true });
    state.subscribe([...PAGE_KEYS, "object", "search", "only", "like", "sort", "filter"], (keys) =>
      this.#follow(keys),
    );
    await Promise.all([this.#show("visit"), this.#filtering.update()]);
  }

  /**
   * Show the result as it is after a change. Dialogs, typed text and the scrolling stay.
   * @param {Overview} overview
   */
  async update(overview) {
    this.overview = this.#indexed(overview);
    this.dataset = new Dataset(this.source, overview);
    await Promise.all([this.redraw(), this.#filtering.update()]);
  }

  /** Make the same page anew. */
  redraw() {
    return this.#show("redraw");
  }

  /** @param {Overview} overview */
  #indexed(overview) {
    this.#clusters = new Map(overview.clusters.map((cluster) => [cluster.id, cluster]));
    return overview;
  }

  /** @param {ViewKey[]} changed */
  #follow(changed) {
    const follows = this.pages.get(state.current.page)?.follows ?? [];
    if (changed.some((key) => PAGE_KEYS.includes(key))) this.#show("visit");
    else if (changed.some((key) => follows.includes(key))) this.#show("follow");
    else if (changed.includes("object")) this.dialog.update();
  }

  /** @type {Set<string>} Why the page is being made. A later call may overtake an earlier one. */
  #causes = new Set();

  /** @param {"visit" | "follow" | "redraw"} cause */
  async #show(cause) {
    const [place, kind] = [currentPlace(), this.pages.get(state.current.page)];
    const { isReturn } = state;
    if (this.#place) this.#place.scroll = scrollY;
    if (cause === "visit") {
      if (!isReturn) Object.assign(place, { scroll: 0, counts: new Map() });
      this.#showTabs(kind?.tab);
    }
    if (!state.current.object) this.dialog.update();
    if (cause !== "redraw") this.#main.ariaBusy = "true";
    this.#causes.add(isReturn && cause === "follow" ? "return" : cause);
    if (this.#building !== this.#shown) this.#building.abort();
    const building = (this.#building = new AbortController());
    this.lists = [];
    const build = async () => (kind?.build ?? missingPage)(state.current.argument, building.signal);
    const content = await build().catch(failedPage);
    if (building.signal.aborted) return;
    this.#shown.abort();
    [this.#shown, this.#place] = [building, place];
    const causes = this.#causes;
    this.#causes = new Set();
    this.#filtering.element.hidden = !kind?.filtered && !kind?.follows?.includes("filter");
    this.#put(content, causes, place);
    await this.dialog.update(causes.has("redraw"));
  }

  /**
   * @param {Child} content
   * @param {Set<string>} causes
   * @param {Place} place
   */
  #put(content, causes, place) {
    const main = this.#main;
    const scroll = causes.has("visit") || causes.has("return") ? place.scroll : scrollY;
    if (causes.has("visit")) {
      const isFirst = !main.firstChild;
      for (const dialog of document.querySelectorAll("dialog")) {
        if (dialog !== this.dialog.element) dialog.close();
      }
      fill(main, content);
      if (!isFirst) main.focus({ preventScroll: true });
    } else refill(main, content);
    main.ariaBusy = "false";
    scrollTo(0, scroll);
  }

  /** @param {string} [current] */
  #showTabs(current) {
    const firsts = distinct([...this.pages], ([, { tab }]) => tab);
    fill(
      this.#nav,
      firsts.map(([name, { tab }]) => tabLink(name, tab, tab === current)),
    );
  }
}

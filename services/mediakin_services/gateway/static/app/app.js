// The explorer, with the tools that change a result. It follows changes that others make.

import { haveSameRows, objectActions } from "app/editing/actions.js";
import { askMerge, askRename, askSplit } from "app/editing/corrections.js";
import { exportPage } from "app/editing/export.js";
import { Changes, historyPage } from "app/editing/history.js";
import { keepLooking } from "app/gateway/connection.js";
import { GatewaySource } from "app/gateway/source.js";
import { examplesPage } from "app/labels/classes.js";
import { askClusterLabel } from "app/labels/labelling.js";
import { labelsPage } from "app/labels/training.js";
import { wholeContent, wholeFields } from "app/objects/content.js";
import { savedPage } from "app/search/saved.js";
import { searchPage, SearchState } from "app/search/search.js";
import { steerPage } from "app/steering/page.js";
import { actionButton, notify } from "app/ui/forms.js";
import { Explorer } from "explorer/explorer.js";
import { state } from "explorer/state/state.js";
import { el } from "explorer/ui/dom.js";
import { counted } from "explorer/ui/words.js";
/** @import { Cluster, MediaObject, OtherCluster, Overview } from "explorer/data/payloads.js" */
/** @import { Child } from "explorer/ui/elements.js" */

const FOLLOW_MILLISECONDS = 2000;

/** @extends {Explorer<GatewaySource>} */
export class App extends Explorer {
  isReport = false;
  search = new SearchState();
  #revision;
  #refreshing = Promise.resolve();

  /**
   * @param {string} job
   * @param {boolean} isViewed True under `mediakin view`, which has no other jobs.
   */
  static async open(job, isViewed) {
    const source = new GatewaySource(job);
    // In this order, so that a change between the two is noticed.
    const revision = await source.revision();
    return new App(job, isViewed, source, await source.overview(), revision);
  }

  /**
   * @param {string} job
   * @param {boolean} isViewed
   * @param {GatewaySource} source
   * @param {Overview} overview
   * @param {string} revision
   */
  constructor(job, isViewed, source, overview, revision) {
    super(source, overview);
    this.job = job;
    this.isViewed = isViewed;
    this.home = isViewed ? "#" : "./";
    this.#revision = revision;
    /** @type {Changes} */
    this.changes = new Changes(this);
    this.pages.set("search", { tab: "Search", build: searchPage.bind(null, this), filtered: true });
    this.pages.set("saved", {
      tab: "Search",
      build: savedPage.bind(null, this),
      follows: ["filter"],
    });
    this.pages.set("labels", {
      tab: "Labels",
      build: labelsPage.bind(null, this),
      follows: ["filter"],
    });
    this.pages.set("examples", {
      tab: "Labels",
      build: examplesPage.bind(null, this),
      follows: ["filter"],
    });
    this.pages.set("steer", {
      tab: "Steer",
      build: steerPage.bind(null, this),
      follows: ["filter"],
    });
    this.pages.set("history", { tab: "History", build: historyPage.bind(null, this) });
    this.pages.set("export", { tab: "Export", build: exportPage.bind(null, this) });
  }

  /** @param {HTMLElement} root */
  async start(root) {
    document.title = `${this.name || this.overview.title} · mediakin`;
    await super.start(root);
    // It ends with a notice if the job is deleted.
    keepLooking(() => this.refresh(), FOLLOW_MILLISECONDS);
  }

  /** Show the result anew, if it has changed. */
  refresh() {
    const look = async () => {
      const revision = await this.source.revision();
      if (revision === this.#revision) return;
      const overview = await this.source.overview();
      this.#revision = revision;
      await this.update(overview);
    };
    return (this.#refreshing = this.#refreshing.then(look, look));
  }

  /** @param {Overview} overview */
  async update(overview) {
    const earlier = this.overview;
    // Rows now stand for other objects.
    if (!haveSameRows(earlier, overview)) {
      this.selection.clear();
    }
    // An edit or a label can also change who passes the filter.
    if (state.current.filter || !haveSameRows(earlier, overview)) this.search.forget();
    const { page, argument } = state.current;
    // After a change of level, the cluster is still there, on the other level.
    const isGone =
      page === "cluster" &&
      earlier.level === overview.level &&
      this.hasCluster(Number(argument)) &&
      !overview.clusters.some(({ id }) => `${id}` === argument);
    const updated = super.update(overview);
    if (isGone) state.replace({ page: "clusters", argument: "" });
    await updated;
  }

  /**
   * @param {Record<string, unknown>} request
   * @param {string} message
   */
  async edit(request, message) {
    const undo = await this.changes.send("POST", "edits", request);
    await this.refresh();
    notify(message, undo);
  }

  /** @returns {Child} */
  headerTools() {
    const link = { href: `?add_to=${this.job}`, "aria-label": "Add objects" };
    const add = el("a.pill", link, "Add", el("span.wide-only", {}, " objects"));
    return el("div.header-tools", {}, this.changes.tools, !this.isViewed && add);
  }

  /** @returns {Child} */
  levelTools() {
    const buttons = this.overview.levels.map(({ length }, level) => {
      const button = actionButton(counted(length, "cluster"), () => this.#takeLevel(level));
      return Object.assign(button, { ariaPressed: String(level === this.overview.level) });
    });
    return [
      el("div.tools", {}, el("span.quiet", {}, "Show and export"), buttons),
      el("p.quiet", {}, "Each level keeps its own edits."),
    ];
  }

  /** @param {number} level */
  async #takeLevel(level) {
    await this.changes.send("PUT", "level", { level });
    await this.refresh();
  }

  /**
   * @param {OtherCluster} cluster
   * @returns {Child}
   */
  otherClusterTools({ level }) {
    const take = actionButton("Take this level", () => this.#takeLevel(level));
    return el("div.tools", {}, take, el("span.quiet", {}, "To edit or export its clusters."));
  }

  /**
   * @param {Cluster} cluster
   * @returns {Child}
   */
  clusterTools(cluster) {
    return el(
      "div.tools",
      {},
      actionButton("Rename", () => askRename(this, cluster)),
      this.overview.clusters.length > 1 && actionButton("Merge", () => askMerge(this, cluster)),
      cluster.size > 1 && actionButton("Split", () => askSplit(this, cluster)),
      cluster.size > 0 && actionButton("Use as a label", () => askClusterLabel(this, cluster)),
    );
  }

  /**
   * @param {MediaObject} object
   * @returns {HTMLElement}
   */
  objectContent(object) {
    return wholeContent(this, object);
  }

  /**
   * @param {MediaObject} object
   * @returns {Child}
   */
  objectFields(object) {
    return wholeFields(this, object);
  }

  /**
   * @param {MediaObject} object
   * @returns {Child}
   */
  objectTools(object) {
    return el("div.tools", {}, objectActions(this, [object.row]));
  }

  /**
   * @param {number[]} rows
   * @returns {Child}
   */
  selectionTools(rows) {
    return objectActions(this, rows);
  }
}

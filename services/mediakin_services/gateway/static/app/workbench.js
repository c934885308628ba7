// The explorer, with the tools that change a result.

class Workbench extends Explorer {
  search = new SearchState();
  picks = new Picks(this);

  /** `isViewed` is true under `mediakin view`, which has no other jobs. */
  constructor(job, isViewed) {
    super(new GatewaySource(job));
    Object.assign(this, { job, isViewed, home: isViewed ? "#" : "./" });
    this.changes = new Changes(this);
    this.pages.set("search", ["Search", searchPage]);
    this.pages.set("labels", ["Labels", labelsPage]);
    this.pages.set("history", ["History", historyPage]);
    this.pages.set("export", ["Export", exportPage]);
  }

  async start(root) {
    await super.start(root);
    root.append(this.picks.bar);
    document.title = `${this.overview.title} · mediakin`;
  }

  async edit(request, message) {
    const undo = await this.changes.send("POST", "edits", request);
    await this.refresh();
    notify(message, undo);
  }

  /** Lets go of what the change took away. */
  reloaded(earlier) {
    const [page, shown] = location.hash.split("/");
    if (page === "#cluster" && !this.cluster(Number(shown)))
      history.replaceState(null, "", "#clusters");
    if (earlier.additions === this.overview.additions) return;
    // An addition was undone or redone, so there are other objects, in other places.
    this.camera = null;
    this.picks.clear();
    Object.assign(this.search, { like: [], found: null });
  }

  headerTools() {
    const link = { href: `?add_to=${this.job}`, "aria-label": "Add objects" };
    const add = el("a.pill", link, "Add", el("span.wide-only", {}, " objects"));
    return el("div.header-tools", {}, this.changes.tools, !this.isViewed && add);
  }

  levelTools() {
    const buttons = this.overview.levels.map(({ length }, level) => {
      const button = actionButton(counted(length, "cluster"), async () => {
        await this.changes.send("PUT", "level", { level });
        await this.refresh();
      });
      return Object.assign(button, { ariaPressed: String(level === this.overview.level) });
    });
    return [
      el("div.tools", {}, el("span.quiet", {}, "Show and export"), buttons),
      el("p.quiet", {}, "Each level keeps its own edits."),
    ];
  }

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

  objectTools(object) {
    return el("div.tools", {}, objectActions(this, [object]));
  }

  picker(object) {
    return this.picks.checkbox(object);
  }
}

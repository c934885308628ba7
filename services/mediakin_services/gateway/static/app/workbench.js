// The explorer, with the tools that change a result.

class Workbench extends Explorer {
  search = new SearchState();
  picks = new Picks(this);
  #undoButton = actionButton("Undo", () => this.undo());

  /** `isViewed` is true under `mediakin view`, which has no other jobs. */
  constructor(job, isViewed) {
    super(new GatewaySource(job));
    Object.assign(this, { job, isViewed, home: isViewed ? "#" : "./" });
    this.pages.set("search", ["Search", searchPage]);
    this.pages.set("labels", ["Labels", labelsPage]);
    this.pages.set("export", ["Export", exportPage]);
  }

  async start(root) {
    await super.start(root);
    root.append(this.picks.bar);
    document.title = `${this.overview.title} · mediakin`;
  }

  show() {
    this.#undoButton.hidden = !this.overview.edits;
    return super.show();
  }

  async edit(request, message) {
    await this.#change("POST", "edits", request);
    notify(message, () => this.undo());
  }

  async undo() {
    await this.#change("POST", "undo");
    notify("The last edit was undone.");
  }

  async #change(...call) {
    dismissNotice(); // its Undo would now take back something else
    const clusters = await this.source.call(...call);
    const [page, shown] = location.hash.split("/");
    const isGone = page === "#cluster" && !clusters.some(({ id }) => id === Number(shown));
    if (isGone) history.replaceState(null, "", "#clusters");
    await this.refresh();
  }

  headerTools() {
    const link = { href: `?add_to=${this.job}`, "aria-label": "Add objects" };
    const add = el("a.pill", link, "Add", el("span.wide-only", {}, " objects"));
    return el("div.header-tools", {}, this.#undoButton, !this.isViewed && add);
  }

  levelTools() {
    const buttons = this.overview.levels.map(({ length }, level) => {
      const button = actionButton(counted(length, "cluster"), () =>
        this.#change("PUT", "level", { level }),
      );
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

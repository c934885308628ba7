// The frame around the pages, and moving between them.

/**
 * Explores whatever `source` serves. Its methods resolve to the types in views.py:
 *   overview()                        the Overview
 *   map()                             an ArrayBuffer for `Points`
 *   objects(rows)                     those of the objects that it has
 *   neighbours(row)                   the objects nearest to that one
 *   exemplars(cluster)                the objects for that cluster's card
 *   members(cluster, offset, limit)   a page of objects: {items, total, more}
 *   list(name, offset, limit)         likewise, for a list that the overview's totals name
 *   skipped()                         a page of skipped inputs
 */
class Explorer {
  /** By address: the tab under which a page lies, and the function that makes it. */
  pages = new Map([
    ["", ["Map", mapPage]],
    ["clusters", ["Clusters", overviewPage]],
    ["cluster", ["Clusters", clusterPage]],
    ["hierarchy", ["Hierarchy", hierarchyPage]],
    ["review", ["Review", reviewPage]],
  ]);
  home = "#";
  scheme = matchMedia("(prefers-color-scheme: dark)");
  #clusters;
  #main = el("main", { tabindex: "-1" });
  #nav = el("nav", { "aria-label": "Pages" });
  #scrolled = new Map();
  #address = null;
  #latest;

  constructor(source) {
    this.source = source;
  }

  // Where the web app adds what needs a server.
  headerTools() {}
  levelTools() {}
  clusterTools(cluster) {}
  objectTools(object) {}
  picker(object) {}
  reloaded(earlierOverview) {}

  cluster(id) {
    return this.#clusters.get(id);
  }

  async start(root) {
    await this.#load();
    fill(
      root,
      topBar(this.home, this.#nav, this.headerTools()),
      this.#main,
      el("footer.quiet", {}, `Made with mediakin ${this.overview.version}`),
    );
    history.scrollRestoration = "manual";
    root.addEventListener("play", ({ target }) => pauseAllBut(target), { capture: true });
    addEventListener("hashchange", async () => {
      await this.show();
      if (!this.#main.contains(document.activeElement)) this.#main.focus({ preventScroll: true });
    });
    await this.show();
  }

  /** Read the result anew, after it has changed. */
  async refresh() {
    const earlier = this.overview;
    await this.#load();
    this.reloaded(earlier);
    await this.show();
    this.#main.focus({ preventScroll: true });
  }

  async #load() {
    this.overview = await this.source.overview();
    this.#clusters = new Map(this.overview.clusters.map((cluster) => [cluster.id, cluster]));
  }

  async show() {
    this.#scrolled.set(this.#address, scrollY);
    const address = location.hash.slice(1);
    const returning = address === this.#address || address === "clusters";
    this.#address = address;
    const [name, argument] = address.split("/");
    const [tab, page] = this.pages.get(name) ?? [null, missingPage];
    fill(this.#nav, this.#tabs(tab));
    this.#nav.querySelector("[aria-current]")?.scrollIntoView({ block: "nearest" });
    this.#main.ariaBusy = "true";
    const pending = (this.#latest = (async () => page(this, argument))().catch(failedPage));
    const content = await pending;
    if (pending !== this.#latest) return;
    for (const dialog of document.querySelectorAll("dialog")) dialog.close();
    const hadFocus = this.#main.contains(document.activeElement);
    fill(this.#main, content).ariaBusy = "false";
    if (hadFocus) this.#main.focus({ preventScroll: true });
    scrollTo(0, returning ? (this.#scrolled.get(address) ?? 0) : 0);
  }

  #tabs(current) {
    const firsts = distinct([...this.pages], ([, [tab]]) => tab);
    return firsts.map(([name, [tab]]) => tabLink(name, tab, tab === current));
  }
}

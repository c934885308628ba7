// The frame around the pages, and moving between them.

const PAGES = new Map([
  ["", overviewPage],
  ["cluster", clusterPage],
  ["ambiguous", ambiguousPage],
  ["skipped", skippedPage],
]);
const TABS = { "": "Clusters", ambiguous: "Ambiguous", skipped: "Skipped" };

/**
 * Explores whatever `source` serves. Its methods resolve to the types in views.py:
 *   overview()                        the Overview
 *   exemplars(cluster)                the objects for that cluster's card
 *   members(cluster, offset, limit)   a page of objects: {items, total, more}
 *   list(name, offset, limit)         likewise, for a list that the overview's totals name
 *   skipped()                         a page of skipped inputs
 */
class Explorer {
  #clusters;
  #main = el("main", { tabindex: "-1" });
  #nav = el("nav", { "aria-label": "Pages" });
  #scrolled = new Map();
  #address = null;

  static async start(source, root) {
    const explorer = new Explorer(source, await source.overview());
    await explorer.#mount(root);
  }

  constructor(source, overview) {
    this.source = source;
    this.overview = overview;
    this.#clusters = new Map(overview.clusters.map((cluster) => [cluster.id, cluster]));
  }

  cluster(id) {
    return this.#clusters.get(id);
  }

  async #mount(root) {
    const logo = el("span.logo", {}, el("i"), el("i"), el("i"));
    root.append(
      el("header.top", {}, el("a.brand", { href: "#" }, logo, el("span", {}, "mediakin")), this.#nav),
      this.#main,
      el("footer.quiet", {}, `Made with mediakin ${this.overview.version}`),
    );
    history.scrollRestoration = "manual";
    root.addEventListener("play", ({ target }) => pauseAllBut(target), { capture: true });
    addEventListener("hashchange", async () => {
      await this.#show();
      this.#main.focus({ preventScroll: true });
    });
    await this.#show();
  }

  async #show() {
    this.#scrolled.set(this.#address, scrollY);
    const address = (this.#address = location.hash.slice(1));
    const [name, argument] = address.split("/");
    const content = await (PAGES.get(name) ?? missingPage)(this, argument);
    if (address !== this.#address) return;
    document.querySelector("dialog")?.close();
    fill(this.#nav, this.#tabs(name === "cluster" ? "" : name));
    fill(this.#main, content);
    scrollTo(0, address === "" ? (this.#scrolled.get(address) ?? 0) : 0);
  }

  #tabs(current) {
    const totals = { "": this.overview.clusters.length, ...this.overview.totals };
    return Object.entries(TABS).map(([name, label]) =>
      el(
        "a",
        { href: `#${name}`, "aria-current": name === current && "page" },
        label,
        el("span.count", {}, number(totals[name])),
      ),
    );
  }
}

// The report's source of data: the snapshot that its page holds.

class EmbeddedSource {
  #snapshot;
  #objects;
  #neighbours;

  constructor(snapshot) {
    this.#snapshot = snapshot;
    this.#objects = new Map(snapshot.objects.map((object) => [object.row, object]));
    this.#neighbours = new Map(
      snapshot.objects.map(({ row }, at) => [row, snapshot.neighbours[at]]),
    );
  }

  async overview() {
    return this.#snapshot.overview;
  }

  async map() {
    return Uint8Array.from(atob(this.#snapshot.map), (letter) => letter.charCodeAt(0)).buffer;
  }

  async objects(rows) {
    return this.#at(rows).filter(Boolean);
  }

  async neighbours(row) {
    return this.#at(this.#neighbours.get(row));
  }

  async exemplars(cluster) {
    return this.#at(this.#snapshot.previews[cluster]);
  }

  async members(cluster, offset, limit) {
    const { size } = this.#snapshot.overview.clusters.find(({ id }) => id === cluster);
    return this.#page(this.#snapshot.members[cluster], size, offset, limit);
  }

  async list(name, offset, limit) {
    const { lists, overview } = this.#snapshot;
    return this.#page(lists[name], overview.totals[name], offset, limit);
  }

  async skipped() {
    const { skipped, overview } = this.#snapshot;
    return { items: skipped, total: overview.totals.skipped, more: false };
  }

  #page(rows, total, offset, limit) {
    const end = offset + limit;
    return { items: this.#at(rows.slice(offset, end)), total, more: end < rows.length };
  }

  #at(rows) {
    return rows.map((row) => this.#objects.get(row));
  }
}

const snapshot = JSON.parse(document.getElementById("snapshot").textContent);
await new Explorer(new EmbeddedSource(snapshot)).start(document.body);

// The explorer's source of data when there is a gateway. explorer.js lists what it must answer.

class GatewaySource {
  #map;

  constructor(job) {
    this.path = `jobs/${job}`;
  }

  /** One of the job's own routes. */
  call(method, route, body) {
    return api(method, `${this.path}/${route}`, body);
  }

  overview() {
    this.#map = null; // the clusters may have changed
    return this.call("GET", "explorer/overview");
  }

  async map() {
    return (this.#map ??= await (await request("GET", `${this.path}/explorer/map`)).arrayBuffer());
  }

  objects(rows) {
    return this.call("POST", "explorer/objects", { rows });
  }

  objectsById(ids) {
    return this.call("POST", "explorer/objects", { ids });
  }

  neighbours(row) {
    return this.call("GET", `explorer/objects/${row}/neighbours`);
  }

  exemplars(cluster) {
    return this.call("GET", `explorer/clusters/${cluster}/exemplars`);
  }

  members(cluster, offset, limit) {
    return this.#page(`clusters/${cluster}/members`, offset, limit);
  }

  list(name, offset, limit) {
    return this.#page(`lists/${name}`, offset, limit);
  }

  async skipped() {
    return { ...(await this.#page("skipped", 0, 1000)), file: `api/${this.path}/files/skipped.csv` };
  }

  /** For a gallery of the objects with these ids. */
  loader(ids) {
    return async (offset, limit) => {
      const items = await this.objectsById(ids.slice(offset, offset + limit));
      const more = offset + limit < ids.length;
      return { items, total: more ? ids.length : offset + items.length, more };
    };
  }

  async #page(route, offset, limit) {
    const page = await this.call("GET", `explorer/${route}?offset=${offset}&limit=${limit}`);
    return { ...page, more: offset + limit < page.total };
  }
}

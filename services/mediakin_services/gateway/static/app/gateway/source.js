// The explorer's source of data when there is a gateway.

import { api, read, readBlob } from "app/gateway/api.js";
/** @import { MediaObject, Overview, SkippedPage, Source } from "explorer/data/payloads.js" */

/** @implements {Source} */
export class GatewaySource {
  /** @type {Promise<ArrayBuffer> | null} */
  #map = null;

  /** @param {string} job */
  constructor(job) {
    this.path = `jobs/${job}`;
  }

  /**
   * One of the job's own routes.
   * @param {string} method
   * @param {string} route
   * @param {unknown} [body]
   */
  call(method, route, body) {
    return api(method, `${this.path}/${route}`, body);
  }

  /** @returns {Promise<string>} It differs after any change of the result. */
  revision() {
    return this.#read("revision");
  }

  /** @returns {Promise<Overview>} */
  overview() {
    this.#map = null; // the clusters may have changed
    return this.#read("overview");
  }

  map() {
    return (this.#map ??= this.#bytes("map"));
  }

  /**
   * @param {number[]} rows
   * @returns {Promise<MediaObject[]>}
   */
  objects(rows) {
    return this.#read("objects", { rows });
  }

  /**
   * @param {string[]} ids
   * @returns {Promise<MediaObject[]>}
   */
  objectsById(ids) {
    return this.#read("objects", { ids });
  }

  /** @param {string[]} ids */
  rowsOf(ids) {
    return this.#rows("rows", ids);
  }

  /**
   * @param {number[]} rows
   * @returns {Promise<string[]>}
   */
  idsOf(rows) {
    return this.#read("rows/ids", rows);
  }

  /**
   * @param {number} row
   * @returns {Promise<MediaObject[]>}
   */
  neighbours(row) {
    return this.#read(`objects/${row}/neighbours`);
  }

  /**
   * @param {number} cluster
   * @returns {Promise<MediaObject[]>}
   */
  exemplars(cluster) {
    return this.#read(`clusters/${cluster}/exemplars`);
  }

  /** @param {number} cluster */
  memberRows(cluster) {
    return this.#rows(`rows/clusters/${cluster}`);
  }

  /** @param {string} name */
  listRows(name) {
    return this.#rows(`rows/lists/${name}`);
  }

  /** @returns {Promise<SkippedPage>} */
  async skipped() {
    const page = await this.#read("skipped?limit=1000");
    return { ...page, file: `api/${this.path}/files/skipped.csv` };
  }

  /**
   * @param {string} route
   * @param {unknown} [body]
   */
  #read(route, body) {
    return read(`${this.path}/explorer/${route}`, body);
  }

  /**
   * @param {string} route
   * @param {unknown} [body]
   */
  async #bytes(route, body) {
    return (await readBlob(`${this.path}/explorer/${route}`, body)).arrayBuffer();
  }

  /**
   * @param {string} route
   * @param {unknown} [body]
   */
  async #rows(route, body) {
    return Array.from(new Uint32Array(await this.#bytes(route, body)));
  }
}

// The explorer's source of data when there is a gateway.

import { api, read, readBlob } from "app/gateway/api.js";
import { unpackValues } from "explorer/columns/column.js";
import { kept } from "explorer/data/values.js";
/** @import { WholeObject } from "app/gateway/replies.js" */
/** @import { ColumnData, ColumnHeading, MediaObject, OtherCluster, Overview, SkippedPage, Source } from "explorer/data/payloads.js" */

const KEPT_OBJECTS = 2000; // with their thumbnails, some tens of megabytes

/** @implements {Source} */
export class GatewaySource {
  /** @type {Map<string, Promise<unknown>>} By route, the answers that hold until the result changes. */
  #answers = new Map();
  /** @type {Map<number, MediaObject>} By row, the least recently used first. */
  #objects = new Map();
  #count = 0;
  /** @type {{ id: string, reply: Promise<WholeObject> } | null} The parts of a dialog share it. */
  #whole = null;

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
  async overview() {
    const overview = await this.#read("overview");
    [this.#answers, this.#objects, this.#count] = [new Map(), new Map(), overview.objects];
    this.#whole = null;
    return overview;
  }

  map() {
    return this.#bytes("map");
  }

  heldRows() {
    return this.#kept("held", async () => Array.from({ length: this.#count }, (_, row) => row));
  }

  /** @param {number[]} rows */
  async objects(rows) {
    const known = this.#objects;
    const found = new Map(rows.map((row) => [row, known.get(row)]));
    const wanted = [...found.keys()].filter((row) => !found.get(row));
    for (const object of wanted.length ? await this.#read("objects", { rows: wanted }) : [])
      found.set(object.row, object);
    const objects = rows.flatMap((row) => found.get(row) ?? []);
    for (const object of objects) {
      known.delete(object.row);
      known.set(object.row, object);
    }
    for (const row of known.keys()) if (known.size > KEPT_OBJECTS) known.delete(row);
    return objects;
  }

  /** @returns {Promise<ColumnHeading[]>} */
  columns() {
    return this.#read("columns");
  }

  /**
   * @param {string} name
   * @returns {Promise<ColumnData>}
   */
  async column(name) {
    const bytes = await this.#bytes(`column?${new URLSearchParams({ name })}`);
    const end = 4 + new DataView(bytes).getUint32(0, true);
    const details = JSON.parse(new TextDecoder().decode(bytes.slice(4, end)));
    return { ...details, values: unpackValues(bytes.slice(end), this.#count) };
  }

  /** @param {string} words */
  rowsWith(words) {
    return this.#rows(`rows/words?${new URLSearchParams({ words })}`);
  }

  /**
   * @param {number} cluster
   * @returns {Promise<string[]>}
   */
  async traits(cluster) {
    return (await this.#kept("traits", (route) => this.#read(route)))[cluster] ?? [];
  }

  /**
   * @param {number} id
   * @returns {Promise<OtherCluster | null>}
   */
  otherCluster(id) {
    return this.#kept(`other-levels/clusters/${id}`, (route) => this.#read(route));
  }

  /** @param {number} level */
  otherLabels(level) {
    return this.#kept(`other-levels/${level}`, (route) => this.#rows(route));
  }

  /**
   * @param {string[]} ids
   * @returns {Promise<MediaObject[]>}
   */
  objectsById(ids) {
    return this.#read("objects", { ids });
  }

  /**
   * @param {string} id
   * @returns {Promise<WholeObject>}
   */
  whole(id) {
    if (this.#whole?.id !== id)
      this.#whole = { id, reply: this.call("GET", `object?${new URLSearchParams({ id })}`) };
    return this.#whole.reply;
  }

  /** @param {MediaObject} object */
  async copiedBy({ id }) {
    return this.rowsOf((await this.whole(id)).copied_by);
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
    return this.#kept(`clusters/${cluster}/exemplars`, (route) => this.#read(route));
  }

  /** @param {number} cluster */
  memberRows(cluster) {
    return this.#kept(`rows/clusters/${cluster}`, (route) => this.#rows(route));
  }

  /** @param {string} name */
  listRows(name) {
    return this.#kept(`rows/lists/${name}`, (route) => this.#rows(route));
  }

  /** @returns {Promise<SkippedPage>} */
  async skipped() {
    const page = await this.#read("skipped?limit=1000");
    return { ...page, file: `api/${this.path}/files/skipped.csv?excel=true` };
  }

  /**
   * @template T
   * @param {string} route
   * @param {(route: string) => Promise<T>} ask
   */
  #kept(route, ask) {
    return kept(this.#answers, route, ask);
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

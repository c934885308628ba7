// Talking to the gateway. A failure becomes an Error whose message says what to do.

import { retrying, Unreachable } from "app/gateway/connection.js";
import { clips } from "explorer/objects/previews.js";
import { closest, el } from "explorer/ui/dom.js";
import { sessionHeaders, SIGNED_OUT, withTicket } from "session";
/** @import { Job } from "app/gateway/replies.js" */

const PROXY_FAILURES = [502, 503, 504];
const STORE_OUTAGE = 503;

export class Refusal extends Error {
  /**
   * @param {number} status
   * @param {string} [detail]
   */
  constructor(status, detail) {
    super(status === 401 ? SIGNED_OUT : (detail ?? `The gateway answered with status ${status}.`));
    this.status = status;
  }
}

/** @returns {never} */
function unreachable() {
  throw new Unreachable();
}

/**
 * Sent once.
 * @param {string} method
 * @param {string} path Below `api/`.
 * @param {unknown} [body]
 */
export async function request(method, path, body) {
  const headers = { ...sessionHeaders(), "Content-Type": "application/json" };
  const options = { method, headers, body: JSON.stringify(body) };
  const response = await fetch(`api/${path}`, options).catch(unreachable);
  if (response.ok) return response;
  const { detail } = await response.json().catch(() => ({}));
  if (!detail && PROXY_FAILURES.includes(response.status)) unreachable();
  throw new Refusal(response.status, detail);
}

/**
 * For a request that changes nothing: it waits out a lost connection or store.
 * With a body, it is a POST.
 * @param {string} path
 * @param {unknown} [body]
 */
export function readBlob(path, body) {
  /** @param {Error} error */
  const outage = (error) => {
    throw error instanceof Refusal && error.status === STORE_OUTAGE ? new Unreachable() : error;
  };
  return retrying(async () =>
    (await request(body ? "POST" : "GET", path, body).catch(outage)).blob().catch(unreachable),
  );
}

/**
 * Likewise, for JSON.
 * @param {string} path
 * @param {unknown} [body]
 */
export async function read(path, body) {
  return JSON.parse(await (await readBlob(path, body)).text());
}

/**
 * A GET waits out a lost connection, and anything else is sent once.
 * @param {string} method
 * @param {string} path
 * @param {unknown} [body]
 */
export async function api(method, path, body) {
  if (method === "GET") return read(path);
  const response = await request(method, path, body);
  return response.status === 204 ? null : response.json();
}

/**
 * `fetch` cannot tell how far an upload has got.
 * @param {string} path
 * @param {FormData} form
 * @param {(share: number) => void} onprogress
 * @param {AbortSignal} [signal]
 */
export function postForm(path, form, onprogress, signal) {
  return new Promise((resolve, reject) => {
    const upload = new XMLHttpRequest();
    upload.responseType = "json";
    upload.open("POST", `api/${path}`);
    for (const header of Object.entries(sessionHeaders())) upload.setRequestHeader(...header);
    upload.upload.onprogress = ({ loaded, total }) => onprogress(loaded / total);
    upload.onerror = () => reject(new Unreachable());
    upload.onabort = () => reject(signal?.reason);
    signal?.addEventListener("abort", () => upload.abort());
    upload.onload = () => {
      if (upload.status < 300) resolve(upload.response);
      else reject(new Refusal(upload.status, upload.response?.detail));
    };
    upload.send(form);
  });
}

/** Let players and links reach the gateway, though they cannot send its header. */
export function connectMediaAndLinks() {
  clips.read = (url) => readBlob(url.slice("api/".length));
  // The ticket is added only now, so that a link which is copied holds no secret.
  addEventListener("click", async (event) => {
    const link = closest(event, "a[download][href^='api/']");
    if (!(link instanceof HTMLAnchorElement)) return;
    event.preventDefault();
    el("a", { href: await withTicket(link.href), download: true }).click();
  });
}

/** @param {Job} job */
export function isActive({ state }) {
  return state === "queued" || state === "running";
}

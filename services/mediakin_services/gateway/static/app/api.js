// Talking to the gateway. A failure becomes an Error whose message says what to do.

import { SIGNED_OUT, UNREACHABLE, sessionHeaders, signIn, withTicket } from "./session.js";

class Refusal extends Error {
  constructor(status, detail) {
    super(status === 401 ? SIGNED_OUT : (detail ?? `The gateway answered with status ${status}.`));
    this.status = status;
  }
}

async function request(method, path, body) {
  const headers = { ...sessionHeaders(), "Content-Type": "application/json" };
  const options = { method, headers, body: JSON.stringify(body) };
  const response = await fetch(`api/${path}`, options).catch(() => {
    throw new Error(UNREACHABLE);
  });
  if (response.ok) return response;
  throw new Refusal(response.status, (await response.json().catch(() => ({}))).detail);
}

async function api(method, path, body) {
  const response = await request(method, path, body);
  return response.status === 204 ? null : response.json();
}

/** `fetch` cannot tell how far an upload has got. */
function postForm(path, form, onprogress) {
  return new Promise((resolve, reject) => {
    const upload = Object.assign(new XMLHttpRequest(), { responseType: "json" });
    upload.open("POST", `api/${path}`);
    for (const header of Object.entries(sessionHeaders())) upload.setRequestHeader(...header);
    upload.upload.onprogress = ({ loaded, total }) => onprogress(loaded / total);
    upload.onerror = () => reject(new Error(UNREACHABLE));
    upload.onload = () => {
      if (upload.status < 300) resolve(upload.response);
      else reject(new Refusal(upload.status, upload.response?.detail));
    };
    upload.send(form);
  });
}

// A player cannot send a header either, and a clip is small, so it is fetched whole.
fetchClip = (url) => request("GET", url.slice("api/".length));

// The ticket is added only now, so that a link which is copied holds no secret.
addEventListener("click", async (event) => {
  const link = event.target.closest("a[download][href^='api/']");
  if (!link) return;
  event.preventDefault();
  el("a", { href: await withTicket(link.href), download: true }).click();
});

function isActive({ state }) {
  return state === "queued" || state === "running";
}

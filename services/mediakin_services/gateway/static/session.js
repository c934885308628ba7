// Signs this browser in with the token in the link that `mediakin serve` prints.

export const PAGE_KEY = "mediakin-page-key";
export const UNREACHABLE =
  "The gateway does not answer. Check that it is still running, then try again.";
export const SIGNED_OUT = "Open the link that `mediakin serve` or `mediakin view` printed last.";

/** @param {string} fragment With its "#". */
export function tokenIn(fragment) {
  return new URLSearchParams(fragment.slice(1)).get("token");
}

/** Resolves to false if the link has a token and the gateway refuses it. */
export async function signIn() {
  const token = tokenIn(location.hash);
  if (!token) return true;
  history.replaceState(null, "", location.pathname + location.search);
  return signInWith(token);
}

/** @param {string} token */
export async function signInWith(token) {
  if (!/^[ -~]+$/.test(token)) return false; // no header could hold it
  const response = await fetch("api/session", {
    method: "POST",
    headers: { Authorization: `Bearer ${token}` },
  });
  if (response.ok) localStorage.setItem(PAGE_KEY, (await response.json()).page_key);
  return response.ok;
}

export function sessionHeaders() {
  return { "X-Mediakin-Page-Key": localStorage.getItem(PAGE_KEY) ?? "" };
}

/**
 * One of the gateway's addresses, made good for some seconds without a header.
 * @param {string} address
 */
export async function withTicket(address, seconds = 60) {
  const [url, top] = [new URL(address), new URL("..", import.meta.url)];
  const path = decodeURIComponent(url.pathname.slice(top.pathname.length - 1));
  const asked = new URL(`api/tickets?${new URLSearchParams({ path })}&seconds=${seconds}`, top);
  const response = await fetch(asked, { method: "POST", headers: sessionHeaders() }).catch(() => {
    throw new Error(UNREACHABLE);
  });
  if (!response.ok) throw new Error(response.status === 401 ? SIGNED_OUT : UNREACHABLE);
  url.searchParams.set("ticket", (await response.json()).ticket);
  return url.href;
}

// Signs this browser in with the token in the link that `mediakin serve` prints.

const PAGE_KEY = "mediakin-page-key";

/** Resolves to false if the link has a token and the gateway refuses it. */
export async function signIn() {
  const token = new URLSearchParams(location.hash.slice(1)).get("token");
  if (!token) return true;
  history.replaceState(null, "", location.pathname + location.search);
  const response = await fetch("api/session", {
    method: "POST",
    headers: { Authorization: `Bearer ${token}` },
  });
  if (response.ok) localStorage.setItem(PAGE_KEY, (await response.json()).page_key);
  return response.ok;
}

/** What a request needs, beside the cookie, to change anything. */
export function sessionHeaders() {
  return { "X-Mediakin-Page-Key": localStorage.getItem(PAGE_KEY) ?? "" };
}

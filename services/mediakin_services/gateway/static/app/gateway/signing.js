// Signing in without losing the address that was asked for.

import { field, waitingForm } from "app/ui/forms.js";
import { el } from "explorer/ui/dom.js";
import { intro } from "explorer/ui/layout.js";
import { PAGE_KEY, SIGNED_OUT, signInWith, tokenIn } from "session";

const WANTED = "mediakin-wanted";
const WANTED_MILLISECONDS = 15 * 60_000; // time to find the link, but no surprise next week

/** After the printed link has signed in: go on to where this browser was refused. */
export function resumeAddress() {
  const wanted = JSON.parse(localStorage.getItem(WANTED) ?? "null");
  localStorage.removeItem(WANTED);
  if (!wanted || Date.now() - wanted.time > WANTED_MILLISECONDS) return;
  // A link that names another job is what the user wants now.
  if (location.search && location.search !== wanted.search) return;
  history.replaceState(null, "", location.pathname + wanted.search + wanted.hash);
}

export function signInPage() {
  const { search, hash } = location;
  if (search || hash)
    localStorage.setItem(WANTED, JSON.stringify({ search, hash, time: Date.now() }));
  // The link may well open in another tab.
  addEventListener("storage", ({ key }) => key === PAGE_KEY && location.reload());
  const input = el("input", {
    name: "link",
    type: "password",
    required: true,
    autocomplete: "off",
  });
  const form = waitingForm(
    "form.sign-in",
    async ({ link }) => {
      const token = tokenIn(link.slice(link.indexOf("#"))) ?? link;
      if (!(await signInWith(token.trim())))
        throw new Error("That is not this gateway's link or token.");
      localStorage.removeItem(WANTED);
      location.reload();
    },
    field("Or paste the link or its token", input),
    el("div.tools", {}, el("button.pill.primary", {}, "Sign in")),
  );
  return el("section.narrow", {}, intro("Sign in", SIGNED_OUT), form);
}

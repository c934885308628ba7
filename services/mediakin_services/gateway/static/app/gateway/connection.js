// Waiting out a lost connection. What only reads is tried again until the gateway answers.

import { el, pause } from "explorer/ui/dom.js";
import { UNREACHABLE } from "session";

const RETRY_MILLISECONDS = 1000;

/** The gateway was not reached, or its answer broke off. */
export class Unreachable extends Error {
  constructor() {
    super(UNREACHABLE);
  }
}

const banner = el(
  "p.offline",
  { role: "status", popover: "manual" },
  "The gateway does not answer. Trying again…",
);
let waiting = 0;

/**
 * @template T
 * @param {() => Promise<T>} attempt It must be harmless to repeat.
 * @returns {Promise<T>}
 */
export async function retrying(attempt) {
  let hasFailed = false;
  try {
    for (;;) {
      try {
        return await attempt();
      } catch (error) {
        if (!(error instanceof Unreachable)) throw error;
      }
      if (!hasFailed) waiting += 1;
      hasFailed = true;
      if (!banner.isConnected) document.body.append(banner);
      banner.togglePopover(true);
      await pause(RETRY_MILLISECONDS);
    }
  } finally {
    if (hasFailed && --waiting === 0) banner.remove();
  }
}

/**
 * Call `look` again and again while the tab is seen, and at once when the user comes back to it.
 * @param {() => Promise<unknown>} look
 * @param {number} milliseconds
 */
export async function keepLooking(look, milliseconds) {
  for (;;) {
    const waited = new AbortController();
    await new Promise((resolve) => {
      setTimeout(resolve, milliseconds);
      for (const name of ["visibilitychange", "focus"]) {
        addEventListener(name, resolve, { signal: waited.signal });
      }
    });
    waited.abort();
    if (!document.hidden) await look();
  }
}

// Runs at an address that was opened with no ticket or an old one, and opens it with a new one.

import { withTicket } from "./session.js";

const message = /** @type {HTMLElement} */ (document.querySelector("p"));
message.textContent = "Opening…";
try {
  location.replace(await withTicket(location.href));
  // This page stays when the address turns out to be a download.
  message.textContent = "If the file does not open here, it is among your downloads.";
} catch (error) {
  message.textContent = /** @type {Error} */ (error).message;
}

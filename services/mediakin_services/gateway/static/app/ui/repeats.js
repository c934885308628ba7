// A double click, or Enter pressed twice or held, does one thing. After the first press, another
// control may have taken that one's place, under the pointer or in the keyboard's focus.

import { closest } from "explorer/ui/dom.js";

const REPEAT_MILLISECONDS = 500; // what most systems allow for a double click
const REPEAT_PIXELS = 8;
const CONTROLS = "button, a, label, summary, dialog";
const ACTING = "[data-acts], form button:not([type=button])";

/** @typedef {{ control: Element, time: number, x: number, y: number, byKey: boolean }} Press */

export function ignoreRepeats() {
  /** @type {Press | null} */
  let last = null;
  let isHeld = false;

  /**
   * @param {Press} press
   * @param {number} clicks
   */
  function repeats(press, clicks) {
    const acts = press.control.matches(ACTING);
    if (press.byKey && isHeld) return acts;
    if (last?.byKey !== press.byKey) return false;
    const isQuick = press.time - last.time < REPEAT_MILLISECONDS;
    if (press.byKey) return acts && isQuick;
    const hasShifted = press.control !== last.control;
    if (clicks > 1) return acts || hasShifted;
    // Some touch screens count each tap as a first click.
    const isNear = Math.hypot(press.x - last.x, press.y - last.y) < REPEAT_PIXELS;
    return acts && hasShifted && isQuick && isNear;
  }

  /** @param {MouseEvent} event */
  function onclick(event) {
    const control = closest(event, CONTROLS);
    if (!control || !event.isTrusted) return;
    const { timeStamp: time, clientX: x, clientY: y, detail: clicks } = event;
    const press = { control, time, x, y, byKey: clicks === 0 };
    if (repeats(press, clicks)) {
      event.preventDefault();
      event.stopPropagation();
    } else last = press;
  }

  /** @param {KeyboardEvent} event */
  function onkeydown({ key, repeat }) {
    isHeld = repeat;
    if (key !== "Enter" && key !== " ") last = null;
  }

  addEventListener("click", onclick, { capture: true });
  addEventListener("keydown", onkeydown, { capture: true });
  addEventListener("keyup", () => (isHeld = false), { capture: true });
  addEventListener("input", () => (last = null), { capture: true });
}

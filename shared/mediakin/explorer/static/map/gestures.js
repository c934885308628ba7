// The gestures and keys that move the map.

import { clamp } from "explorer/data/values.js";
/** @import { Camera } from "explorer/map/camera.js" */
/** @import { Lasso } from "explorer/map/lasso.js" */

const CLICK_PIXELS = 5; // a pointer that moves further is dragging
/** @type {Record<string, [number, number]>} */
const KEY_STEPS = {
  ArrowLeft: [40, 0],
  ArrowRight: [-40, 0],
  ArrowUp: [0, 40],
  ArrowDown: [0, -40],
};

/**
 * @typedef {object} Handlers
 * @property {(x: number, y: number, byKey?: boolean) => unknown} point Where the user hovers.
 * @property {(x: number, y: number, byKey?: boolean) => unknown} choose A click, or Enter.
 * @property {() => void} zoomIn
 * @property {Lasso} lasso A drag draws it when it is armed, or with Shift.
 */

/**
 * @param {HTMLElement} canvas
 * @param {Camera} camera
 * @param {Handlers} handlers
 */
export function attachGestures(canvas, camera, { point, choose, zoomIn, lasso }) {
  const pressed = new Map();
  /** @returns {[number, number]} */
  const middle = () => [camera.width / 2, camera.height / 2];
  let travelled = 0;
  /**
   * @template {keyof HTMLElementEventMap} N
   * @param {N} name
   * @param {(event: HTMLElementEventMap[N]) => unknown} listener
   */
  const on = (name, listener) => canvas.addEventListener(name, listener, { passive: false });

  on("pointerdown", ({ pointerId, offsetX, offsetY, shiftKey }) => {
    canvas.setPointerCapture(pointerId);
    travelled = pressed.size ? Infinity : 0;
    if (!pressed.size && (shiftKey || lasso.isArmed)) {
      lasso.extend(offsetX, offsetY);
      travelled = Infinity;
    }
    pressed.set(pointerId, [offsetX, offsetY]);
  });
  on("pointermove", ({ pointerId, offsetX: x, offsetY: y }) => {
    if (!pressed.has(pointerId)) return point(x, y);
    if (lasso.isDrawing) return lasso.extend(x, y);
    const [lastX, lastY] = pressed.get(pointerId);
    const [, other] = [...pressed].find(([id]) => id !== pointerId) ?? [];
    pressed.set(pointerId, [x, y]);
    travelled += Math.hypot(x - lastX, y - lastY);
    camera.pan((x - lastX) / pressed.size, (y - lastY) / pressed.size);
    if (!other) return;
    /**
     * @param {number} fromX
     * @param {number} fromY
     */
    const span = (fromX, fromY) => Math.hypot(fromX - other[0], fromY - other[1]) || 1;
    camera.zoomBy(span(x, y) / span(lastX, lastY), (x + other[0]) / 2, (y + other[1]) / 2);
  });
  on("lostpointercapture", ({ pointerId }) => {
    pressed.delete(pointerId);
    if (lasso.isDrawing) lasso.finish();
  });
  on("click", ({ offsetX, offsetY }) => travelled < CLICK_PIXELS && choose(offsetX, offsetY));
  on("wheel", (event) => {
    event.preventDefault();
    // A trackpad's pinch comes as small steps of the wheel with Ctrl; Firefox may count in lines.
    const rate = event.deltaMode ? 0.06 : event.ctrlKey ? 0.01 : 0.002;
    camera.zoomBy(Math.exp(clamp(-event.deltaY * rate, -0.5, 0.5)), event.offsetX, event.offsetY);
  });
  on("keydown", (event) => {
    const { key } = event;
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (key in KEY_STEPS) camera.pan(...KEY_STEPS[key]);
    else if (key === "+" || key === "=") zoomIn();
    else if (key === "-") camera.zoomBy(1 / 1.5);
    else if (key === "0") camera.reset();
    else if (key === "Enter" && lasso.isArmed) lasso.takeView();
    else if (key === "Enter") choose(...middle(), true);
    else return;
    event.preventDefault();
    if (key !== "Enter") point(...middle(), true);
  });
}

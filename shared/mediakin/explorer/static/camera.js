// Which part of the map is in view, and the gestures and keys that change that.

const LEAST_ZOOM = 0.4;
const MOST_SPACING = 190; // pixels between objects, when fully zoomed in
const CLICK_PIXELS = 5; // a pointer that moves further is dragging
const KEY_STEPS = { ArrowLeft: [1, 0], ArrowRight: [-1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };

class Camera {
  onchange = () => {};

  constructor(points, spacing) {
    [this.points, this.spacing] = [points, spacing];
    this.reset();
  }

  /** At a zoom of 1 the whole map fits. */
  reset() {
    [this.x, this.y, this.zoom] = [this.points.width / 2, this.points.height / 2, 1];
    this.onchange();
  }

  resize(width, height) {
    [this.width, this.height] = [width, height];
    const coast = 3 * this.spacing;
    const fits = [width / (this.points.width + coast), height / (this.points.height + coast)];
    this.fitted = 0.93 * Math.min(...fits);
    this.onchange();
  }

  get scale() {
    return this.fitted * this.zoom;
  }

  toScreen(x, y) {
    return [
      (x - this.x) * this.scale + this.width / 2,
      (y - this.y) * this.scale + this.height / 2,
    ];
  }

  toMap(x, y) {
    return [
      (x - this.width / 2) / this.scale + this.x,
      (y - this.height / 2) / this.scale + this.y,
    ];
  }

  pan(right, down) {
    this.x = clamp(this.x - right / this.scale, 0, this.points.width);
    this.y = clamp(this.y - down / this.scale, 0, this.points.height);
    this.onchange();
  }

  /** What lies at the pixel (x, y) stays there. */
  zoomBy(factor, x = this.width / 2, y = this.height / 2) {
    const held = this.toMap(x, y);
    const most = Math.max(2, MOST_SPACING / (this.spacing * this.fitted));
    this.zoom = clamp(this.zoom * factor, LEAST_ZOOM, most);
    const [nowX, nowY] = this.toScreen(...held);
    this.pan(x - nowX, y - nowY);
  }
}

function clamp(value, least, most) {
  return Math.min(most, Math.max(least, value));
}

/** `point(x, y)` and `choose(x, y)` are told where the user hovers, and clicks or presses Enter. */
function steer(canvas, camera, { point, choose }) {
  const pressed = new Map();
  const middle = () => [camera.width / 2, camera.height / 2];
  let travelled = 0;
  const on = (name, listener) => canvas.addEventListener(name, listener, { passive: false });

  on("pointerdown", ({ pointerId, offsetX, offsetY }) => {
    canvas.setPointerCapture(pointerId);
    travelled = pressed.size ? Infinity : 0;
    pressed.set(pointerId, [offsetX, offsetY]);
  });
  on("pointermove", ({ pointerId, offsetX: x, offsetY: y }) => {
    if (!pressed.has(pointerId)) return point(x, y);
    const [lastX, lastY] = pressed.get(pointerId);
    const [, other] = [...pressed].find(([id]) => id !== pointerId) ?? [];
    pressed.set(pointerId, [x, y]);
    travelled += Math.hypot(x - lastX, y - lastY);
    camera.pan((x - lastX) / pressed.size, (y - lastY) / pressed.size);
    if (!other) return;
    const span = (fromX, fromY) => Math.hypot(fromX - other[0], fromY - other[1]) || 1;
    camera.zoomBy(span(x, y) / span(lastX, lastY), (x + other[0]) / 2, (y + other[1]) / 2);
  });
  for (const end of ["pointerup", "pointercancel"]) on(end, (e) => pressed.delete(e.pointerId));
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
    if (key in KEY_STEPS) camera.pan(...KEY_STEPS[key].map((step) => step * 40));
    else if (key === "+" || key === "=") camera.zoomBy(1.5);
    else if (key === "-") camera.zoomBy(1 / 1.5);
    else if (key === "0") camera.reset();
    else if (key === "Enter") choose(...middle(), Infinity);
    else return;
    event.preventDefault();
    if (key !== "Enter") point(...middle(), Infinity);
  });
}

// A page is made anew when its data changes. What the user typed or opened in it goes along.

import { fill } from "explorer/ui/dom.js";
/** @import { Child } from "explorer/ui/elements.js" */

const CONTROLS = "input:not([type=file], [data-row]), textarea, select, details[id]";

/**
 * Controls are matched by their id, name or label, and then by their order.
 * @param {HTMLElement} container
 * @param {Child} content
 */
export function refill(container, content) {
  const earlier = keyed(container, CONTROLS);
  const focused = [...keyed(container, `${CONTROLS}, button, a, input, canvas`)].find(
    ([, control]) => control === document.activeElement,
  );
  const hadFocus = container.contains(document.activeElement);
  fill(container, content);
  for (const [key, control] of keyed(container, CONTROLS)) carryOver(earlier.get(key), control);
  if (!hadFocus) return;
  const successor = focused && keyed(container, focused[1].localName).get(focused[0]);
  successor?.focus({ preventScroll: true });
  if (!container.contains(document.activeElement)) container.focus({ preventScroll: true });
}

/**
 * @param {HTMLElement} container
 * @param {string} selector
 */
function keyed(container, selector) {
  const controls = /** @type {NodeListOf<HTMLElement>} */ (container.querySelectorAll(selector));
  const groups = Map.groupBy(controls, (control) => {
    const name = control.id || control.getAttribute("name") || control.ariaLabel;
    return `${control.localName} ${name ?? control.textContent}`;
  });
  return new Map(
    [...groups].flatMap(([key, same]) => same.map((control, at) => [`${key} ${at}`, control])),
  );
}

/**
 * Only what the user has changed, so that the page's new values show otherwise.
 * @param {HTMLElement | undefined} from
 * @param {HTMLElement} to
 */
function carryOver(from, to) {
  if (from === to) return;
  if (from instanceof HTMLDetailsElement) Object.assign(to, { open: from.open });
  else if (from instanceof HTMLSelectElement) {
    const isOffered = [.../** @type {HTMLSelectElement} */ (to).options].some(
      ({ value }) => value === from.value,
    );
    const initial = [...from.options].find((option) => option.defaultSelected) ?? from.options[0];
    if (isOffered && !initial?.selected) Object.assign(to, { value: from.value });
  } else if (from instanceof HTMLInputElement || from instanceof HTMLTextAreaElement) {
    const field = /** @type {HTMLInputElement} */ (to);
    if ("checked" in from && from.checked !== from.defaultChecked) field.checked = from.checked;
    if (from.value === from.defaultValue) return;
    field.value = from.value;
    if (from.selectionStart !== null)
      field.setSelectionRange(from.selectionStart, from.selectionEnd);
    field.dispatchEvent(new Event("input"));
  }
}

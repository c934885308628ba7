// A picture at full size: the original, or else a converted copy, or else its thumbnail.

import { readBlob } from "app/gateway/api.js";
import { caption, itemPath, MOVED } from "app/objects/parts.js";
import { dataUrl } from "explorer/objects/previews.js";
import { el, fill, iconButton, whenVisible } from "explorer/ui/dom.js";
import { messageOf, number, sentence } from "explorer/ui/words.js";
/** @import { App } from "app/app.js" */
/** @import { WholeItem } from "app/gateway/replies.js" */

/**
 * @param {App} app
 * @param {WholeItem} item
 */
export function wholePicture(app, item) {
  const image = el("img", { src: item.thumbnail || null, alt: item.caption || item.source });
  /** @type {() => void} */
  const onclick = () => showFullSize(figure, image);
  const opener = el(
    "button.enlarge",
    { disabled: true, title: "Show at full size", onclick },
    image,
  );
  const words = el("figcaption", {}, "Loading…");
  const figure = el("figure.item", {}, opener, words);

  /** @param {string} path */
  async function show(path) {
    const blob = await readBlob(path);
    if (!blob.type.startsWith("image/")) return false;
    const trial = el("img", { src: await dataUrl(blob) });
    const isDecoded = await trial.decode().then(
      () => true,
      () => false,
    );
    if (!isDecoded) return false;
    [image.src, opener.disabled] = [trial.src, false];
    return `${number(trial.naturalWidth)} × ${number(trial.naturalHeight)}`;
  }
  async function load() {
    const place = item.place.startsWith("page ") && sentence(item.place);
    try {
      if (!item.has_original) throw new Error(MOVED);
      const path = itemPath(app, item);
      const size = await show(path);
      const note = size
        ? `${size} pixels.`
        : `A JPEG copy of ${await show(`${path}/converted`)} pixels.`;
      fill(words, caption(app, item, [place, note], size ? "Download" : "Download the original"));
    } catch (error) {
      opener.hidden = !item.thumbnail;
      const shown = item.thumbnail ? "This is only a small preview." : "A picture is missing.";
      fill(words, caption(app, item, [place, shown, messageOf(error)], false));
    }
  }
  whenVisible(figure, load);
  return figure;
}

/**
 * Inside its figure, so that it goes when the object is closed.
 * @param {HTMLElement} figure
 * @param {HTMLImageElement} image
 */
function showFullSize(figure, image) {
  /** @type {() => void} */
  const close = () => dialog.close();
  /** @type {HTMLDialogElement} */
  const dialog = el(
    "dialog.full-size",
    {
      "aria-label": image.alt,
      onclose: () => dialog.remove(),
      onclick: close,
      onkeydown: (event) => event.stopPropagation(), // the arrows move the picture here
    },
    el("div", { tabindex: "0" }, el("img", { src: image.src, alt: image.alt })),
    iconButton("close", "Close the picture", close),
  );
  figure.append(dialog);
  dialog.showModal();
}

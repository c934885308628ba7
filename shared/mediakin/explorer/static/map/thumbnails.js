// The small squares that stand for objects on the map: a picture, or else the opening words.

import { coverOf, isOnWhite } from "explorer/objects/previews.js";
import { el, offscreen } from "explorer/ui/dom.js";
import { wording } from "explorer/ui/words.js";
/** @import { MediaObject } from "explorer/data/payloads.js" */

const THUMBNAIL_SIDE = 160;
// The pixels between objects from which each kind can be made out.
export const PICTURE_ROOM = 24;
export const WORDS_ROOM = 85;

/** @typedef {{ bitmap: ImageBitmap, room: number }} MapThumbnail */

/**
 * @param {MediaObject} object
 * @returns {Promise<MapThumbnail>}
 */
export async function mapThumbnail(object) {
  const context = offscreen(THUMBNAIL_SIDE, THUMBNAIL_SIDE);
  context.fillStyle = "white";
  context.fillRect(0, 0, THUMBNAIL_SIDE, THUMBNAIL_SIDE);
  const cover = coverOf(object);
  if (cover) await drawPicture(context, cover.thumbnail);
  else drawWords(context, wording(object).heading);
  return {
    bitmap: context.canvas.transferToImageBitmap(),
    room: cover ? PICTURE_ROOM : WORDS_ROOM,
  };
}

/**
 * A photo is cropped, and a drawing is kept whole.
 * @param {OffscreenCanvasRenderingContext2D} context
 * @param {string} url
 */
async function drawPicture(context, url) {
  const image = el("img", { src: url });
  await image.decode();
  const scale =
    THUMBNAIL_SIDE / (isOnWhite(image) ? Math.max : Math.min)(image.width, image.height);
  const [width, height] = [image.width * scale, image.height * scale];
  context.drawImage(
    image,
    (THUMBNAIL_SIDE - width) / 2,
    (THUMBNAIL_SIDE - height) / 2,
    width,
    height,
  );
}

/**
 * @param {OffscreenCanvasRenderingContext2D} context
 * @param {string} text
 */
function drawWords(context, text) {
  const [margin, lineHeight, mostLines] = [8, 24, 6];
  Object.assign(context, { font: "19px system-ui", fillStyle: "#1c1d21", textBaseline: "top" });
  const width = THUMBNAIL_SIDE - 2 * margin;
  const lines = [""];
  for (const { segment } of new Intl.Segmenter([], { granularity: "word" }).segment(text)) {
    if (context.measureText(lines.at(-1) + segment).width <= width)
      lines.push(lines.pop() + segment);
    else if (lines.length === mostLines) break;
    else lines.push(segment.trimStart());
  }
  for (const [at, line] of lines.filter(Boolean).entries()) {
    context.fillText(line, margin, margin + at * lineHeight, width);
  }
}

// The small squares that stand for objects on the map: a picture, or else the opening words.

const STAMP_SIDE = 160;
// The pixels between objects from which each kind can be made out.
const PICTURE_ROOM = 24;
const WORDS_ROOM = 85;

async function stampOf(object) {
  const context = new OffscreenCanvas(STAMP_SIDE, STAMP_SIDE).getContext("2d");
  context.fillStyle = "white";
  context.fillRect(0, 0, STAMP_SIDE, STAMP_SIDE);
  const cover = coverOf(object);
  if (cover) await drawPicture(context, cover.thumbnail);
  else drawWords(context, wording(object).heading);
  return {
    bitmap: context.canvas.transferToImageBitmap(),
    room: cover ? PICTURE_ROOM : WORDS_ROOM,
  };
}

/** A photo is cropped, and a drawing is kept whole. */
async function drawPicture(context, url) {
  const image = el("img", { src: url });
  await image.decode();
  const scale = STAMP_SIDE / (isOnWhite(image) ? Math.max : Math.min)(image.width, image.height);
  const [width, height] = [image.width * scale, image.height * scale];
  context.drawImage(image, (STAMP_SIDE - width) / 2, (STAMP_SIDE - height) / 2, width, height);
}

function drawWords(context, text) {
  const [margin, lineHeight, mostLines] = [8, 24, 6];
  Object.assign(context, { font: "19px system-ui", fillStyle: "#1c1d21", textBaseline: "top" });
  const width = STAMP_SIDE - 2 * margin;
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

// Numbers, media and objects, put into words.

const SERVICE_MEDIA = { text: "Text", image: "Pictures", audio: "Sound", video: "Video" };
const MEDIA = {
  ...SERVICE_MEDIA,
  embedding: "Vectors",
  embedding2: "Second vectors",
  embedding3: "Third vectors",
  embedding4: "Fourth vectors",
};

/** The entries of a record by medium, always in the same order. */
function byMedium(record) {
  return Object.keys(MEDIA)
    .filter((medium) => medium in record)
    .map((medium) => [medium, record[medium]]);
}

function number(value) {
  return value.toLocaleString("en");
}

function counted(value, noun) {
  return `${number(value)} ${noun}${value === 1 ? "" : "s"}`;
}

function percent(share) {
  return share > 0 && share < 0.005 ? "<1%" : `${Math.round(share * 100)}%`;
}

function dateAndTime(iso) {
  return new Date(iso).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
}

function sentence(text) {
  return text.charAt(0).toUpperCase() + text.slice(1) + (/[^.]$/.test(text) ? "." : "");
}

function listed(words) {
  return new Intl.ListFormat("en-GB").format(words);
}

/** What to call an object, and the text that follows that. */
function wording(object) {
  const [firstLine] = object.text.split("\n", 1);
  const heading = object.title || firstLine.trim() || object.id;
  const rest = object.text.startsWith(heading) ? object.text.slice(heading.length) : object.text;
  return { heading, body: rest.trim() };
}

// The library's messages name command-line flags. The app says the same in the words of its form.

/** The form's labels, by option. */
export const LABELS = {
  refit: "Cluster everything again",
  categories: "Categories",
  only_categories: "Only these",
  transcribe: "Transcribe speech",
  read_scans: "Read scans and screenshots",
  max_pages: "Most pages",
  depth: "Link depth",
  include: "Only addresses with",
  exclude: "No addresses with",
  same_host_only: "Fetch from no other host",
  subfolder_objects: "Each subfolder is one object",
  weights: "Cluster by texts as well as by vectors",
};

/** @type {Record<string, string>} */
const WORDS = {
  ...Object.fromEntries(
    Object.entries(LABELS).map(([name, label]) => [`--${name.replaceAll("_", "-")}`, `“${label}”`]),
  ),
  "--category": `“${LABELS.categories}”`,
  "--with-categories": "“Cluster freely” off",
  "--no-categories": "“Cluster freely”",
  "--label-column": "the use “Label”",
  "--embedding-column": "the use “Vectors”",
  "--no-transcribe": `“${LABELS.transcribe}” off`,
  "--no-read-scans": `“${LABELS.read_scans}” off`,
  "--include /": `“${LABELS.include}” set to /`,
  "--weight text=1": `“${LABELS.weights}”`,
  "--preset classic": "the preset Classic",
  "--allow-host": "by the gateway's operator, in MEDIAKIN_PRIVATE_HOSTS",
};

const FLAG = String.raw`--[a-z]+(?:-[a-z]+)*(?: text=1| classic| \/(?![\w/]))?`;
const QUOTED = String.raw`(?<!\w)'[^']*'(?!\w)`; // a user's own words
const COMMAND = "`[^`]*`";
const ASIDE = String.raw` \(${FLAG}(?:(?:,| or) ${FLAG})*\)`;
const MENTION = new RegExp(`${QUOTED}|${COMMAND}|${ASIDE}|(?<=^|[ (])${FLAG}`, "g");

/** @param {string} message */
export function withoutFlags(message) {
  return message.replace(MENTION, (mention) => {
    if (mention.startsWith(" (")) {
      const words = WORDS[mention.slice(2, -1)];
      return words ? ` (${words})` : "";
    }
    if (/^`mediakin add.* --refit`$/.test(mention)) return "clustering everything again";
    if (mention === "`mediakin remove`") return "“Erase”";
    const flag = mention.replaceAll("`", "");
    if (!flag.startsWith("--")) return mention;
    return WORDS[flag] ?? `“${flag.slice(2).replaceAll("-", " ")}”`;
  });
}

// Telling what was skipped. result/losses.py judges it.

const SKIPPED_ADDRESS = "#review/skipped";

/** A line for a small loss, and a box for a large one. */
function lossNote({ summary, warning }, address = SKIPPED_ADDRESS) {
  return el(
    warning ? "div.loss.large" : "div.loss",
    {},
    warning && userText("strong", sentence(warning)),
    el("p", {}, sentence(summary), " ", address && el("a", { href: address }, "See the list")),
  );
}

/** Above all else on a result's first pages. */
function largeLoss({ loss }) {
  return loss?.warning && lossNote(loss);
}

/** Under those pages' headings. */
function smallLoss({ loss, addition, notes }) {
  const counts = addition && `${number(addition.added)} new, ${number(addition.replaced)} replaced`;
  return [
    counts && el("p.loss", {}, `The last addition: ${counts}.`),
    ...notes.map((note) => el("p.loss", {}, note)),
    loss && !loss.warning && lossNote(loss),
  ];
}

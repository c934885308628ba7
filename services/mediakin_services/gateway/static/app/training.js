// The page of labels: training on them, and what the classifier makes of it.

const REPORTED_OBJECTS = 24;

async function train(bench, status) {
  fill(status, "Training…");
  try {
    let job = await bench.source.call("POST", "classification", {});
    while (isActive(job)) {
      await pause(LOOK_MILLISECONDS / 2);
      job = await api("GET", `jobs/${job.id}`);
      if (job.waiting_for.length)
        fill(status, withCode("Waiting for `mediakin worker classifier`."));
    }
    if (job.state !== "succeeded") throw new Error(job.error ?? "The training was cancelled.");
    bench.overview.trained = true;
    if (location.hash === "#labels") await bench.show();
    else notify("The training has ended. Its report is under Labels.");
  } catch (error) {
    fill(status, el("span.problem", {}, withCode(error.message)));
  }
}

async function labelsPage(bench, predicted) {
  if (predicted) return predictionsPage(bench, decodeURIComponent(predicted));
  const labels = await storedLabels(bench);
  if (!labels.size) {
    const start = actionButton(
      "Label each cluster's typical objects",
      () => labelFromClusters(bench),
      "button.pill.primary",
    );
    const lead =
      "Label some objects, and the classifier labels the rest. Start from the clusters, or pick objects in any gallery.";
    return intro("No labels yet", lead, el("div.tools", {}, start));
  }
  const report = bench.overview.trained && (await bench.source.call("GET", "classification"));
  const classes = Map.groupBy(labels.keys(), (id) => labels.get(id));
  const status = el("span.quiet", { role: "status" });
  const tools = [
    actionButton("Train", () => train(bench, status), "button.pill.primary"),
    report && download(bench, "files/user/classifier/predictions.csv", "Download predictions"),
    status,
  ];
  const rows = [...classes].map(([label, ids]) => {
    const remove = () =>
      setLabels(
        bench,
        ids.map((id) => [id, null]),
        "The label was removed.",
      );
    const link = el("a", { href: `#labels/${encodeURIComponent(label)}`, dir: "auto" }, label);
    const at = report ? report.classes.indexOf(label) : -1;
    const tested = at < 0 ? 0 : report.confusion[at].reduce((a, b) => a + b);
    const cells = [
      at < 0 ? userText("span", label) : link,
      number(ids.length),
      tested ? percent(report.confusion[at][at] / tested) : "",
      actionButton("Remove", remove, "button.link"),
    ];
    return el(
      "tr",
      {},
      cells.map((cell) => el("td", {}, cell)),
    );
  });
  const heading = `${counted(labels.size, "object")} with ${counted(classes.size, "label")}`;
  return [
    intro(heading, trainingSummary(report), el("div.tools", {}, tools)),
    el("div.classes", {}, table(["Label", "Examples", "Recognised", ""], rows)),
    report && (await reportedObjects(bench, report)),
  ];
}

function trainingSummary(report) {
  if (!report) return "Train to predict a label for every other object.";
  const accuracy =
    report.accuracy === null
      ? []
      : [
          `Of the examples held out in turn, ${percent(report.accuracy)} were right.`,
          "If they are typical ones, expect less on the rest.",
        ];
  const stale = report.current ? [] : ["The labels have changed since: train again."];
  return [
    `Predicted ${counted(report.predicted, "label")}.`,
    ...accuracy,
    ...report.notes,
    ...stale,
  ].join(" ");
}

async function reportedObjects(bench, { suspects, label_next: next }) {
  const doubts = new Map(suspects.map((suspect) => [suspect.id, suspect]));
  const doubt = ({ id }) =>
    el(
      "div.rivals",
      {},
      userText("span", `Labelled ${doubts.get(id).label}`),
      userText("span", `Looks like ${doubts.get(id).suggested}`),
    );
  const section = async (title, ids, footnote) =>
    ids.length > 0 &&
    el(
      "section.reported",
      {},
      el("h2.section-title", {}, title),
      await gallery(bench, bench.source.loader(ids.slice(0, REPORTED_OBJECTS)), footnote),
    );
  return [
    await section("Labels that look wrong", [...doubts.keys()], doubt),
    await section("Worth labelling next", next),
  ];
}

async function predictionsPage(bench, label) {
  const confidences = new Map();
  async function load(offset, limit) {
    const query = new URLSearchParams({ label, offset, limit });
    const { items, total } = await bench.source.call("GET", `predictions?${query}`);
    for (const { id, confidence } of items) confidences.set(id, confidence);
    const objects = await bench.source.objectsById(items.map(({ id }) => id));
    return { items: objects, total, more: offset + limit < total };
  }
  const footnote = ({ id }) => el("div.rivals", {}, `${percent(confidences.get(id))} sure`);
  const content = await gallery(bench, load, footnote);
  const lead = confidences.size
    ? "Predicted to have this label. Pick the wrong ones, label them and train again."
    : "No other object was given this label.";
  return [introBelow("#labels", "All labels", label, lead), content];
}

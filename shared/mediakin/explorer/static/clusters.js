// How a cluster is shown wherever it is mentioned.

const GOLDEN_ANGLE = 137.508; // keeps the hues of nearby ids far apart

function hueOf(id) {
  return (255 + id * GOLDEN_ANGLE) % 360;
}

function tint(cluster) {
  return { "--hue": hueOf(cluster.id) };
}

function clusterAddress(cluster) {
  return `#cluster/${cluster.id}`;
}

function clusterLabel(cluster, tag = "span", attributes = {}) {
  return el(
    `${tag}.cluster-label.tinted`,
    { ...tint(cluster), ...attributes },
    userText("span", cluster.name),
  );
}

function clusterLink(cluster) {
  return clusterLabel(cluster, "a", { href: clusterAddress(cluster) });
}

function strengthSentence({ strength, is_weak }) {
  const verdict = is_weak ? ", which chance could give" : "";
  return strength !== null && `Its strength is ${percent(strength)}${verdict}. `;
}

function termList(terms) {
  return (
    terms.length > 0 &&
    el(
      "ul.terms",
      {},
      terms.map((term) => userText("li", term)),
    )
  );
}

/** Icons for the media that a cluster or an object has. */
function mediaIcons(counts) {
  return el(
    "span.media-icons",
    {},
    byMedium(counts).map(([medium, count]) => {
      const label = `${MEDIA[medium]}: ${number(count)}`;
      return el("span", { role: "img", title: label, "aria-label": label }, icon(medium));
    }),
  );
}

/** An object's memberships, as one bar in the clusters' colours. */
function membershipBar(explorer, object) {
  const parts = object.memberships.map(([id, share]) =>
    el("span.tinted", { ...tint(explorer.cluster(id)), "--share": share }),
  );
  return el("span.shares", {}, parts);
}

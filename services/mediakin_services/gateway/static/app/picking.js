// The objects that the user has ticked, on whichever page, and what can be done with them.

class Picks {
  bar = el("div.picks.panel", { role: "region", "aria-label": "Picked objects", hidden: true });
  #bench;
  #objects = new Map();

  constructor(bench) {
    this.#bench = bench;
  }

  checkbox(object) {
    const onchange = ({ target }) => {
      if (target.checked) this.#objects.set(object.id, object);
      else this.#objects.delete(object.id);
      this.#show();
    };
    const label = `Pick ${wording(object).heading.slice(0, 80)}`;
    // The bar comes after the gallery, which is hundreds of stops away for the Tab key.
    const onkeydown = (event) => {
      if (event.key !== "Enter") return;
      event.preventDefault();
      if (!box.checked) box.click();
      this.bar.querySelector("button").focus();
    };
    const box = el("input", {
      type: "checkbox",
      value: object.id,
      title: "Space picks, and Enter goes on to the actions",
      "aria-label": label,
      onchange,
      onkeydown,
    });
    box.checked = this.#objects.has(object.id);
    return el("label.pick", {}, box);
  }

  drop(objects) {
    for (const { id } of objects) this.#objects.delete(id);
    for (const box of document.querySelectorAll(".pick input"))
      box.checked = this.#objects.has(box.value);
    this.#show();
  }

  clear() {
    this.drop([...this.#objects.values()]);
  }

  #show() {
    const objects = [...this.#objects.values()];
    this.bar.hidden = !objects.length;
    fill(
      this.bar,
      el("strong", {}, `${number(objects.length)} picked`),
      objectActions(this.#bench, objects),
      iconButton("close", "Pick none", () => this.clear()),
    );
  }
}

function objectActions(bench, objects) {
  return [
    actionButton(`More like ${objects.length > 1 ? "these" : "this"}`, () =>
      searchLike(bench, objects),
    ),
    actionButton("Move", () => askMove(bench, objects)),
    actionButton("Label", () => askLabel(bench, objects)),
  ];
}

// At once, since on a busy computer the next keys are already waiting. Leaving a field saves it.
function focusNeighbour(event) {
  const list = event.target.closest(".ge-list");
  const fields = [...(list?.querySelectorAll(".ge-price") ?? [])];
  const next = fields[fields.indexOf(event.target) + { Enter: 1, ArrowDown: 1, ArrowUp: -1 }[event.key]];
  if (!next) return;
  event.preventDefault();
  next.focus();
  next.select();
  list.dispatchEvent(new Event("scroll")); // a long list draws only the rows near those in view
}

// The price fields in both panes, their switch, and the question about whatever has no price.
class Prices {
  constructor(editor) {
    Object.assign(this, { editor, wanted: false, drafts: new Map() });
  }

  index() {
    const { prices, unpriced, groups } = this.editor.data;
    this.ofColumns = new Map(prices);
    this.unpriced = { groups: new Set(unpriced.groups), members: new Set(unpriced.members) };
    this.any = prices.length > 0 || groups.some((group) => group.price !== null);
  }

  // The fields show before there is a price to switch on.
  get shown() {
    return this.any ? this.editor.option("use_prices") : this.wanted;
  }

  toggle() {
    const use = (this.wanted = !this.shown);
    if (this.any || (use && !this.editor.option("use_prices"))) this.editor.send("use_prices", { use_prices: use });
    else this.editor.render();
  }

  switch() {
    return h("label.ge-line", { title: "Give each group or column a price, and the slider runs over money. Switched off, the prices are kept." },
      tickBox("Use prices", this.shown, () => this.toggle(), { role: "switch" }),
      "Use prices",
    );
  }

  // What is typed stands until the server has answered it. Enter goes on to the next row.
  field(label, saved, save, props) {
    if (!this.editor.outbox.requests.length && this.drafts.get(label)?.sent) this.drafts.delete(label);
    return h("input.ge-price", {
      type: "text",
      inputmode: "decimal",
      "aria-label": label,
      title: label,
      value: this.drafts.get(label)?.text ?? String(saved ?? ""),
      oninput: (event) => this.drafts.set(label, { text: event.target.value }),
      onchange: (event) => {
        this.drafts.set(label, { text: event.target.value, sent: true });
        save(event.target.value);
      },
      onkeydown: focusNeighbour,
      ...props,
    });
  }

  ofRow(kind, name, saved, placeholder) {
    const missing = this.any && this.unpriced[kind].has(name);
    const label = `Price of ${kind === "groups" ? "group " : ""}${name}`;
    const save = (text) => this.editor.send("price", { [kind]: [name], text });
    return this.shown && this.field(label, saved, save, { placeholder: missing ? "?" : placeholder, "data-missing": missing });
  }

  ofColumn(name) {
    return this.ofRow("members", name, this.ofColumns.get(name), this.unpriced.members.has(name) ? "price" : "–");
  }

  ofGroup({ name, price }) {
    const sum = this.editor.data.summed_prices.find(([group]) => group === name)?.[1];
    return this.ofRow("groups", name, price, sum === undefined ? "price" : `Σ ${sum}`);
  }

  ofMany(label, names) {
    const save = (text) => text.trim() && this.editor.spend("price", { ...names, text });
    return this.shown && this.field(label, null, save, { placeholder: "each" });
  }

  question() {
    const { editor } = this;
    const { groups, members } = editor.data.unpriced;
    const names = [...groups, ...members];
    if (!this.shown || !names.length) return null;
    if (!this.any) {
      const hint = "Type a price beside each group or column, or paste a list with Prices above. A group with no price of its own costs what its columns do together.";
      return h("div.ge-notice", { key: "pricing" }, h("span", {}, hint));
    }
    const counts = [groups.length && counted(groups.length, "group"), members.length && counted(members.length, "column")];
    const exclude = () => {
      if (groups.length) editor.send("mark_groups", { groups, mark: "exclude" });
      if (members.length) editor.send("mark_columns", { members, mark: "exclude" });
    };
    const some = names.slice(0, 3).join(", ") + (names.length > 3 ? "…" : ".");
    return h("div.ge-notice.ge-warning", { key: "unpriced" },
      h("span", {}, `No price yet for ${counts.filter(Boolean).join(" and ")}: ${some} What does each cost? 0 means free.`),
      this.ofMany("One price for each that has none", { groups, members }),
      button("Exclude", "Leave out whatever has no price", exclude, { class: "ge-link" }),
    );
  }
}

const ROW_HEIGHT = 28;
const ROWS_DRAWN = 50;
const MARK_WORDS = { free: "Free", keep: "Always kept", exclude: "Excluded" };

const selectedTag = () => h("span.ge-tag.ge-selected", { title: "Selected at the slider's budget" }, "selected");
const isPattern = (query) => /[*?]/.test(query);

// Plain text is looked for anywhere in a name. A pattern has to fit the whole name.
function nameTest(query) {
  const text = query.trim().toLowerCase();
  if (!isPattern(text)) return (name) => name.toLowerCase().includes(text);
  // Each piece between stars takes its first fit for good, so that many stars cannot make this slow.
  const pieces = text.split(/\*+/).map((piece) => piece.replace(/[\\^$.+()[\]{}|]/g, "\\$&").replaceAll("?", "."));
  const middle = pieces.slice(1, -1).map((piece, i) => `(?=(.*?${piece}))(?:\\${i + 1})`);
  const pattern = new RegExp(`^${pieces[0]}${middle.join("")}${pieces.length > 1 ? `.*${pieces.at(-1)}` : ""}$`, "isu");
  return (name) => pattern.test(name);
}

// The table's columns: search, tick, and act on what is ticked. Only the rows in sight are drawn.
class ColumnsPane {
  constructor(editor) {
    Object.assign(this, { editor, query: "", filter: "all", name: "", pasted: null, first: 0, listing: 0 });
  }

  filters() {
    const { holders, marks, ticked } = this.editor;
    return {
      all: ["All columns", () => true],
      ticked: ["Ticked", (name) => ticked.has(name)],
      ungrouped: ["Ungrouped", (name) => !holders.has(name)],
      grouped: ["Grouped", (name) => holders.has(name)],
      shared: ["Shared", (name) => holders.get(name)?.length > 1],
      unpriced: ["Unpriced", (name) => this.editor.prices.unpriced.members.has(name)],
      keep: [MARK_WORDS.keep, (name) => marks.get(name) === "keep"],
      exclude: [MARK_WORDS.exclude, (name) => marks.get(name) === "exclude"],
    };
  }

  list(changes) {
    Object.assign(this, changes, { first: 0, listing: this.listing + 1 });
    this.editor.render();
  }

  view() {
    const { data, ticked } = this.editor;
    const filters = this.filters();
    const [fits, passes] = [nameTest(this.query), filters[this.filter][1]];
    const shown = (this.shown = data.columns.filter((name) => passes(name) && fits(name)));
    const narrowed = this.query.trim() !== "" || this.filter !== "all";
    const total = counted(data.columns.length, "column");
    const options = Object.entries(filters).map(([key, [label]]) => [key, label]);
    return h("section.ge-pane", { "aria-label": "Columns" },
      h("div.ge-line", {},
        h("input", {
          type: "search",
          "aria-label": "Search columns",
          placeholder: "Search, or a pattern like a*",
          title: "Text is found anywhere in a name. In a pattern, * stands for any text and ? for one character.",
          value: this.query,
          oninput: (event) => this.list({ query: event.target.value }),
          onkeydown: (event) => event.key === "Enter" && this.editor.focus("Name of the new group"),
        }),
        button("Paste names", "Tick the columns whose names you paste", () => this.togglePasting(), { "aria-pressed": this.pasted !== null }),
      ),
      this.pasted !== null ? this.pasteBox() : [
        h("div.ge-line.ge-heading", {},
          tickAllBox("Tick all the columns listed", shown, ticked, () => this.editor.render()),
          h("b.ge-grow", { "data-testid": "columns-listed" }, narrowed ? `${shown.length.toLocaleString("en")} of ${total}` : total),
          choice("Which columns to list", this.filter, options, (filter) => this.list({ filter })),
        ),
        this.rows(shown),
        this.actions(ticked.size ? [...ticked] : narrowed ? shown : []),
      ],
    );
  }

  rows(shown) {
    const first = Math.min(this.first, Math.max(shown.length - ROWS_DRAWN, 0));
    const onscroll = (event) => {
      this.first = Math.max(Math.floor(event.target.scrollTop / ROW_HEIGHT) - 8, 0);
      if (this.first !== first) this.editor.render();
    };
    const rows = shown.slice(first, first + ROWS_DRAWN).map((name) => this.row(name));
    return h("div.ge-list", { key: this.listing, onscroll },
      shown.length
        ? h("div", { style: `height:${shown.length * ROW_HEIGHT}px;padding-top:${first * ROW_HEIGHT}px` }, rows)
        : h("p.ge-hint", {}, "No column fits. Try fewer letters, or list all columns."),
    );
  }

  row(name) {
    const { ticked, holders, marks, categorical } = this.editor;
    const [groups, mark] = [holders.get(name) ?? [], marks.get(name)];
    const selected = this.editor.selected.has(name) && !mark && (!this.editor.data.enabled || !(groups.length || this.editor.sizes.has(name)));
    return h("label.ge-row", { key: name, "data-mark": mark, "data-selected": selected },
      tickBox(name, ticked.has(name), (event) => this.tick(name, event.shiftKey)),
      h("span.ge-name", { title: name }, name),
      categorical.has(name) && h("span.ge-faint", { title: "Its levels are selected or dropped together" }, "categorical"),
      h("span.ge-grow", {}),
      selected && selectedTag(),
      mark && h("span.ge-tag.ge-mark", {}, MARK_WORDS[mark].toLowerCase()),
      groups.length > 0 && h("span.ge-tag", { title: groups.join("\n") }, groups.length > 1 ? counted(groups.length, "group") : groups[0]),
      this.editor.prices.ofColumn(name),
    );
  }

  tick(name, extending) {
    const { ticked } = this.editor;
    const ticking = !ticked.has(name);
    const ends = [this.shown.indexOf(this.lastTicked), this.shown.indexOf(name)];
    const names = extending && !ends.includes(-1) ? this.shown.slice(Math.min(...ends), Math.max(...ends) + 1) : [name];
    for (const each of names) ticking ? ticked.add(each) : ticked.delete(each);
    this.lastTicked = name;
    this.editor.render();
  }

  // They act on the ticked columns or, with none ticked, on all that the search has found.
  actions(members) {
    const { editor } = this;
    const disabled = !members.length;
    const usualName = this.query.replace(/[*?]/g, " ").replace(/^[\s_.-]+|[\s_.-]+$/g, "") || "Group";
    const create = () => {
      if (disabled) return;
      editor.spend("create", { name: this.name.trim() || usualName, members });
      this.list({ name: "", query: "", filter: this.filter === "ticked" ? "all" : this.filter });
    };
    const more = [["", "More…"], ["keep", "Always keep"], ["exclude", "Exclude"], ["free", "Mark as free"], ["ungroup", "Ungroup"]];
    const act = (what) => (what === "ungroup" ? editor.spend(what, { members }) : editor.spend("mark_columns", { members, mark: what }));
    const count = counted(members.length, "column");
    return h("div.ge-foot", {},
      h("div.ge-line", {},
        h("span.ge-grow", {}, disabled ? "Tick columns, or search for them" : `${count} ${editor.ticked.size ? "ticked" : "found"}`),
        editor.ticked.size > 0 && button("Clear", "Untick them all", () => (editor.ticked.clear(), editor.render()), { class: "ge-link" }),
        !disabled && editor.prices.ofMany("One price for each of these columns", { members }),
        choice("Mark or ungroup these columns", "", more, act, { disabled }),
      ),
      h("div.ge-line", {},
        h("input", {
          type: "text",
          "aria-label": "Name of the new group",
          placeholder: this.query.trim() ? usualName : "Name of the new group",
          value: this.name,
          oninput: (event) => (this.name = event.target.value),
          onkeydown: (event) => event.key === "Enter" && !event.isComposing && create(),
        }),
        button("Make group", "These columns will be selected or dropped together", create, { disabled, class: "ge-primary" }),
      ),
    );
  }

  togglePasting() {
    this.list({ pasted: this.pasted === null ? "" : null });
    this.editor.focus("Names to tick");
  }

  pasteBox() {
    const find = () => {
      this.editor.send("find", { text: this.pasted });
      this.list({ pasted: null, query: "", filter: "ticked" });
    };
    return [
      h("textarea", {
        "aria-label": "Names to tick",
        placeholder: "One name a line, or with commas, tabs or spaces between. Case does not matter.",
        value: this.pasted,
        oninput: (event) => (this.pasted = event.target.value),
      }),
      h("div.ge-line", {},
        h("span.ge-grow", {}),
        button("Cancel", "Back to the list", () => this.togglePasting()),
        button("Tick these", "Tick the columns that match, and list the names that do not", find, { class: "ge-primary" }),
      ),
    ];
  }
}

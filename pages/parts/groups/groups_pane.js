const GROUPS_AT_A_TIME = 150;
const MEMBERS_AT_A_TIME = 60;
const MARK_HELP = {
  free: "The model decides whether it is selected",
  keep: "In every model, and not counted in the budget",
  exclude: "Left out, except for columns that another group holds",
};

// The groups: open one to edit it, or tick several to merge, mark or dissolve them.
class GroupsPane {
  constructor(editor) {
    Object.assign(this, { editor, query: "", ticked: new Set(), opened: null, openings: 0, drafts: {}, most: GROUPS_AT_A_TIME });
  }

  // Ticks and the open group follow renames and merges.
  refresh(presentName) {
    this.opened = presentName(this.opened);
    this.ticked = new Set([...this.ticked].map(presentName).filter(Boolean));
  }

  set(changes) {
    Object.assign(this, changes);
    this.editor.render();
  }

  view() {
    const { groups, enabled } = this.editor.data;
    const searchable = groups.length > 12;
    const fits = nameTest(searchable ? this.query : "");
    const passes = (name) => !(searchable && this.onlySelected) || this.editor.selected.has(name);
    const shown = groups.filter(({ name, members }) => name === this.opened || (passes(name) && (fits(name) || members.some(fits))));
    const total = counted(groups.length, "group");
    return h("section.ge-pane", { "aria-label": "Groups", "data-off": !enabled },
      searchable && h("div.ge-line", {},
        h("input", {
          type: "search",
          "aria-label": "Search groups",
          placeholder: "Search groups or members",
          title: "Text or a pattern, looked for in the groups' names and among their members",
          value: this.query,
          oninput: (event) => this.set({ query: event.target.value }),
        }),
        button("Selected", "List only the groups that are selected at the slider's budget", () => this.set({ onlySelected: !this.onlySelected }), { "aria-pressed": Boolean(this.onlySelected) }),
      ),
      h("div.ge-line.ge-heading", {},
        groups.length > 0 && tickAllBox("Tick all the groups listed", shown.map((group) => group.name), this.ticked, () => this.set()),
        h("b", { "data-testid": "groups-listed" }, shown.length < groups.length ? `${shown.length} of ${total}` : groups.length ? total : "No groups yet"),
      ),
      h("div.ge-list", {},
        groups.length ? shown.slice(0, this.most).flatMap((group) => this.rows(group)) : this.invitation(),
        shown.length > this.most && button(`Show more of the other ${shown.length - this.most}`, "Or search for one", () => this.set({ most: this.most * 2 }), { class: "ge-link ge-hint", key: "more" }),
      ),
      groups.length > 0 && (this.ticked.size ? this.actions() : this.options()),
    );
  }

  invitation() {
    const { editor } = this;
    return [
      h("p.ge-hint", {}, "A group is selected or dropped as a whole: a pathway, a sensor, a questionnaire. Tick columns and press Make group, or use Suggest or Import above."),
      editor.data.offers.map((offer) =>
        h("button.ge-offer", { key: offer.title, title: "Add these groups. You can undo it.", onclick: () => editor.send("accept", { offer: offer.title }) },
          h("b", {}, offer.title),
          h("span.ge-faint", {}, offer.detail),
        ),
      ),
    ];
  }

  rows(group) {
    const { editor } = this;
    const { name, mark } = group;
    const [open, selected] = [name === this.opened, editor.selected.has(name) && editor.data.enabled && mark === "free"];
    const size = editor.sizes.get(name);
    const tick = () => (this.ticked.delete(name) || this.ticked.add(name), this.set());
    const toggle = () => this.set({ opened: open ? null : name, openings: this.openings + 1, drafts: {}, members: MEMBERS_AT_A_TIME });
    const row = h("div.ge-row", { key: name, "data-testid": "group-row", "data-mark": mark, "data-selected": selected },
      tickBox(`Group ${name}`, this.ticked.has(name), tick),
      h("button.ge-opener", { "aria-expanded": open, title: group.note ? `${name}\n${group.note}` : name, onclick: toggle }, h("span.ge-name", {}, name)),
      selected && selectedTag(),
      mark !== "free" && h("span.ge-tag.ge-mark", {}, MARK_WORDS[mark].toLowerCase()),
      h("span.ge-faint.ge-size", { title: `${counted(size, "column")} of this table` }, size.toLocaleString("en")),
      editor.prices.ofGroup(group),
    );
    return open ? [row, this.details(group)] : [row];
  }

  details(group) {
    const { editor } = this;
    const { name } = group;
    const members = [...editor.ticked];
    const inside = group.members.filter((member) => editor.ticked.has(member));
    const edit = (label, title, action, given, possible) =>
      button(label, title, () => editor.spend(action, { group: name, members: given }), { disabled: !possible });
    const hidden = group.members.length - this.members;
    return h("div.ge-details", { key: this.openings },
      this.field("Group name", name, (text) => editor.send("rename", { group: name, name: text })),
      this.field("Note", group.note, (note) => editor.send("annotate", { group: name, note })),
      h("div.ge-line", {},
        Object.entries(MARK_WORDS).map(([mark, label]) =>
          button(label, MARK_HELP[mark], () => editor.send("mark_groups", { groups: [name], mark }), { "aria-pressed": mark === group.mark }),
        ),
      ),
      h("div.ge-members", {},
        group.members.slice(0, this.members).map((member) => this.member(member, name)),
        hidden > 0 && button(`${hidden.toLocaleString("en")} more`, "Show more members", () => this.set({ members: this.members * 4 }), { class: "ge-link", key: "more" }),
      ),
      h("div.ge-line.ge-wrap", {},
        members.length ? [
          edit("Add", "Add the ticked columns, leaving them in their other groups", "add", members, inside.length < members.length),
          edit("Move here", "Add the ticked columns, taking them out of their other groups", "move", members, true),
          edit("Remove", "Take the ticked members out", "remove", inside, inside.length),
          edit("Split off", "Move the ticked members to a new group", "split", inside, inside.length && inside.length < group.members.length),
        ] : [
          h("span.ge-faint.ge-prose", {}, "Tick columns to add or move them, or members to remove or split them off."),
          button("Dissolve", "Delete the group. Its columns stay in the table.", () => editor.send("dissolve", { groups: [name] })),
        ],
      ),
    );
  }

  // What is typed stands until the server has answered it.
  field(label, saved, save) {
    if (!this.editor.outbox.requests.length && this.drafts[label]?.sent) delete this.drafts[label];
    return h("input", {
      type: "text",
      key: label,
      "aria-label": label,
      title: label,
      placeholder: label,
      value: this.drafts[label]?.text ?? saved,
      oninput: (event) => (this.drafts[label] = { text: event.target.value }),
      onchange: (event) => {
        this.drafts[label] = { text: event.target.value, sent: true };
        save(event.target.value);
      },
    });
  }

  member(name, group) {
    const { ticked, holders, features, columnsPane } = this.editor;
    const others = holders.get(name).filter((holder) => holder !== group);
    const title = !features.has(name) ? "Not a feature of this table" : others.length ? `Shared with ${others.join(", ")}` : "Click to tick";
    const props = { key: name, class: "ge-chip", "aria-pressed": ticked.has(name), "data-absent": !features.has(name), "data-shared": others.length > 0 };
    return button(name, title, () => columnsPane.tick(name, false), props);
  }

  actions() {
    const groups = [...this.ticked];
    const act = (action, more) => {
      this.ticked.clear();
      this.editor.send(action, { groups, ...more });
    };
    return h("div.ge-foot", {},
      h("div.ge-line", {},
        h("span.ge-grow", {}, `${counted(groups.length, "group")} ticked`),
        this.editor.prices.ofMany("One price for each of these groups", { groups }),
        button("Clear", "Untick them all", () => this.set({ ticked: new Set() }), { class: "ge-link" }),
      ),
      h("div.ge-line", {},
        button("Merge", "Make one group of the ticked ones", () => act("merge"), { disabled: groups.length < 2, class: "ge-primary" }),
        button("Dissolve", "Delete the ticked groups. Their columns stay in the table.", () => act("dissolve")),
        choice("Mark these groups", "", [["", "Mark as…"], ...Object.entries(MARK_WORDS)], (mark) => act("mark_groups", { mark })),
      ),
    );
  }

  options() {
    const { editor } = this;
    const rules = [["alone", "stand alone"], ["together", "form one group"], ["drop", "are left out"]];
    const bySize = editor.option("weighting") === "size";
    return h("div.ge-foot", {},
      h("label.ge-line", {},
        h("span", {}, counted(editor.ungroupedCount, "ungrouped column")),
        choice("What becomes of ungrouped columns", editor.option("ungrouped"), rules, (ungrouped) => editor.send("rest", { ungrouped })),
      ),
      h("label.ge-line", {},
        tickBox("Even out group sizes", bySize, () => editor.send("weigh", { weighting: bySize ? "none" : "size" })),
        "Even out group sizes",
        helpMark("A large group gathers more weight just by having more columns. This divides each group's weight by the square root of its size, so that large and small compete evenly. It is not a priority: to insist on a group, mark it as always kept."),
      ),
    );
  }
}

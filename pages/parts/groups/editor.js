// The server holds the groups and makes every edit. The browser holds only what is ticked, typed and open.
class GroupEditor {
  constructor(parent, data) {
    this.root = Object.assign(document.createElement("div"), { className: "group-editor" });
    this.storageKey = data.storage_key;
    this.outbox = new Outbox(data.storage_key, (value) => this.deliver(value));
    this.ticked = new Set();
    this.selected = new Set();
    this.heard = new Set(Object.keys(data.replies));
    this.columnsPane = new ColumnsPane(this);
    this.groupsPane = new GroupsPane(this);
    this.prices = new Prices(this);
    parent.append(this.root);

    this.listening = new AbortController();
    const listen = (name, act) => addEventListener(name, act, { signal: this.listening.signal });
    listen("keydown", (event) => this.shortcut(event));
    listen("live-step", (event) => {
      this.selected = new Set(event.detail);
      this.render();
    });
    // Nothing may move between the press of a button and its release.
    this.root.addEventListener("pointerdown", (event) => (this.pressed = event.target.closest("button, label.ge-row, input")));
    for (const name of ["pointerup", "pointercancel", "contextmenu", "blur"]) {
      listen(name, () => {
        if (this.pressed) setTimeout(() => this.heldBack && this.show(this.heldBack));
        this.pressed = null;
      });
    }
  }

  show(data) {
    this.heldBack = this.pressed ? data : null;
    if (this.pressed) return;
    const earlier = new Set(this.data?.groups.map((group) => group.name));
    this.data = data;
    this.index();
    this.prices.index();
    this.outbox.settle(data.replies);
    const replies = Object.entries(data.replies).filter(([id]) => !this.heard.has(id));
    for (const [id, reply] of replies) {
      this.heard.add(id);
      if (reply.refused) this.problem = reply.text;
      else this.status = reply.text;
      for (const name of reply.found ?? []) if (this.features.has(name)) this.ticked.add(name);
    }
    const successors = new Map(data.successors);
    this.groupsPane.refresh((name) => (this.sizes.has(name) ? name : (successors.get(name) ?? null)));
    this.render();
    const added = data.groups.filter((group) => !earlier.has(group.name));
    if (added.length === 1 && added[0] === data.groups.at(-1) && !this.groupsPane.opened) {
      [...this.root.querySelectorAll("[data-testid=group-row]")].at(-1)?.scrollIntoView({ block: "nearest" });
    }
  }

  index() {
    const { columns, groups, categorical, always_keep: kept, excluded } = this.data;
    this.features = new Set(columns);
    this.categorical = new Set(categorical);
    this.marks = new Map([...kept.map((name) => [name, "keep"]), ...excluded.map((name) => [name, "exclude"])]);
    this.holders = new Map();
    this.sizes = new Map();
    for (const { name, members } of groups) {
      this.sizes.set(name, members.filter((member) => this.features.has(member)).length);
      for (const member of members) this.holders.get(member)?.push(name) ?? this.holders.set(member, [name]);
    }
    this.ungroupedCount = columns.filter((name) => !this.holders.has(name) && !this.marks.has(name)).length;
    this.sharedCount = columns.filter((name) => this.holders.get(name)?.length > 1).length;
  }

  send(action, parameters) {
    this.problem = null;
    this.outbox.send(action, parameters);
    this.render();
  }

  // An edit that uses up the ticks.
  spend(action, parameters) {
    this.ticked.clear();
    this.send(action, parameters);
  }

  // As the user last set it, whether or not the server has answered.
  option(name) {
    return (this.outbox.requests.findLast((request) => name in request.arguments)?.arguments ?? this.data)[name];
  }

  shortcut(event) {
    const typing = event.target.matches?.("textarea, input:not([type=checkbox], [type=range])") && event.target.value;
    const key = event.key?.toLowerCase();
    if (typing || !(event.ctrlKey || event.metaKey) || !["z", "y"].includes(key) || document.querySelector("[role=dialog]")) return;
    event.preventDefault();
    this.send(key === "y" || event.shiftKey ? "redo" : "undo");
  }

  focus(label) {
    this.root.querySelector(`[aria-label="${label}"]`)?.focus();
  }

  render() {
    // Removing a field that has the focus fires its change event, which would render in the midst of this.
    if (this.rendering) return queueMicrotask(() => this.render());
    this.rendering = true;
    try {
      this.root.dataset.busy = this.outbox.requests.length > 0;
      const panes = h("div.ge-panes", {}, this.columnsPane.view(), this.groupsPane.view());
      patchChildren(this.root, [this.toolbar(), panes, ...this.notices()].filter(Boolean));
    } finally {
      this.rendering = false;
    }
  }

  toolbar() {
    const { undo, redo, groups } = this.data;
    const [busy, enabled] = [this.outbox.requests.length > 0, this.option("enabled")];
    const step = (action, label, edit, keys) =>
      button(label, edit ? `${label} (${keys}): ${edit}` : `Nothing to ${action}`, () => this.send(action), { disabled: !edit && !busy, class: `ge-${action}` });
    return h("div.ge-line", {},
      step("undo", "Undo", undo, "Ctrl+Z"),
      step("redo", "Redo", redo, "Ctrl+Shift+Z"),
      h("span.ge-grow.ge-faint", { role: "status", title: this.status }, this.status ?? ""),
      this.prices.switch(),
      (groups.length > 0 || !enabled) && h("label.ge-line", { title: "Switched off, the groups and marks are kept, and the slider counts columns again" },
        tickBox("Use groups", enabled, () => this.send("switch", { enabled: !enabled }), { role: "switch" }),
        "Use groups",
      ),
    );
  }

  notices() {
    const { absent, overlap_rule: rule } = this.data;
    const link = { class: "ge-link" };
    return [
      this.problem && h("div.ge-notice.ge-warning", { role: "alert", key: "problem" },
        h("span", {}, this.problem),
        button("Dismiss", "Hide this message", () => ((this.problem = null), this.render()), link),
      ),
      this.prices.question(),
      absent.length > 0 && h("div.ge-notice.ge-warning", { key: "absent" },
        h("span", {}, `This table lacks ${counted(absent.length, "column")} that the groups name, kept in case ${absent.length > 1 ? "they return" : "it returns"}: ${absent.join(", ")}.`),
        button("Forget", "Take these names out of the groups", () => this.send("forget", { members: absent }), link),
      ),
      this.sharedCount > 0 && h("div.ge-notice", { key: "shared" },
        h("span", {}, `Groups share ${counted(this.sharedCount, "column")}. ${rule}`),
        button("Show", "List the shared columns", () => this.columnsPane.list({ filter: "shared", query: "", pasted: null }), link),
      ),
    ];
  }

  remove() {
    this.listening.abort();
    this.outbox.stop();
    this.root.remove();
  }
}

export default function ({ parentElement, data, setStateValue }) {
  let editor = parentElement.groupEditor;
  const isNew = editor?.storageKey !== data.storage_key || !editor.root.isConnected;
  if (isNew) {
    editor?.remove();
    editor = parentElement.groupEditor = new GroupEditor(parentElement, data);
  }
  editor.deliver = (value) => setStateValue("outbox", value);
  editor.show(data);
  if (isNew) editor.outbox.flush();
  // Streamlit may call this while the editor is still on the page.
  return () => setTimeout(() => editor.root.isConnected || editor.remove());
}

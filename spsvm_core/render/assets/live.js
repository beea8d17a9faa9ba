const COMMIT_DELAY_MS = 200; // lets a run of arrow keys end before anyone is told

// `plotly` is a promise of the library, or of nothing if it did not load; `onCommit` hears where the slider came to rest.
class LiveView {
  constructor(parent, plotly, onCommit = () => {}) {
    this.plotly = plotly;
    this.onCommit = onCommit;
    this.charts = [];
    this.panels = [];
    this.index = 0;
    this.root = element("div", "live-view");
    this.label = element("output", "live-label");
    this.marks = element("span", "live-marks");
    this.input = element("input");
    Object.assign(this.input, { type: "range", min: 0, step: 1 });
    this.sentence = element("p", "live-sentence");
    this.actions = element("div", "live-actions");
    this.typed = element("input");
    Object.assign(this.typed, { type: "number", step: "any" });
    this.typing = element("label", "live-typed", "At most");
    this.typing.append(this.typed);
    this.readouts = element("div", "live-readouts");
    this.grid = element("div", "live-grid");
    this.below = element("div", "live-below");
    const [top, control, heading, track] = ["top", "control", "heading", "track"].map((name) => element("div", `live-${name}`));
    heading.append(this.label, this.marks);
    track.append(this.input, this.typing);
    control.append(heading, track);
    top.append(control, this.readouts);
    this.saying = element("div", "live-saying");
    this.saying.append(this.sentence, this.actions);
    this.root.append(top, this.saying, this.grid, this.below);
    parent.append(this.root);
    this.listen();
  }

  listen() {
    this.input.addEventListener("input", () => this.moveByUser(Number(this.input.value)));
    this.input.addEventListener("pointerdown", () => {
      this.dragging = true;
      const [ending, start] = [new AbortController(), this.index];
      const release = ({ type }) => {
        ending.abort();
        // The browser cancels a touch that turns out to be a scroll, after the slider has jumped to the finger.
        if (type === "pointercancel") {
          this.moveTo(start);
          this.uncommitted = false;
        }
        this.dragging = false;
        if (this.heldBack) this.show(this.heldBack);
        if (this.uncommitted) this.commit();
      };
      for (const name of ["pointerup", "pointercancel"]) addEventListener(name, release, { signal: ending.signal });
    });
    this.typed.addEventListener("change", () => this.moveToTyped());
    this.root.addEventListener("live-row-action", ({ detail }) => this.act(detail.key, detail.value));
    // An edit has changed the marks, so the next view is drawn even if it is this one again.
    this.root.addEventListener("live-edit", () => (this.view = { ...this.view, revision: null }));
    // No event tells of a change of theme, but a transition on the inherited colour does.
    this.root.addEventListener("transitionend", (event) => {
      if (event.target === this.root) this.charts.forEach((chart) => chart.render?.());
    });
  }

  // While this holds, the browser's position stands over any that arrives.
  get inUse() {
    return Boolean(this.dragging || this.uncommitted);
  }

  get editing() {
    return this.charts.some((chart) => chart.editor?.busy);
  }

  moveByUser(index) {
    this.moveTo(index);
    this.uncommitted = true;
    clearTimeout(this.committing);
    if (!this.dragging) this.committing = setTimeout(() => this.commit(), COMMIT_DELAY_MS);
  }

  moveToTyped() {
    const { values } = this.view.slider;
    if (Number.isNaN(this.typed.valueAsNumber)) return void (this.typed.value = values[this.index]);
    const value = (this.typed.value = Math.max(values[0], Math.min(this.typed.valueAsNumber, values.at(-1))));
    const index = values.indexOf(value);
    if (index >= 0 && index < this.ready) this.moveByUser(index);
    else this.act("typed", value);
  }

  act(key, value) {
    if (this.uncommitted) this.commit();
    this.root.dispatchEvent(new CustomEvent("live-action", { detail: { key, value } }));
  }

  commit() {
    clearTimeout(this.committing);
    this.uncommitted = false;
    this.onCommit(this.index);
  }

  show(view) {
    this.heldBack = this.dragging ? view : null;
    if (this.dragging || view.revision === this.view?.revision) return;
    this.view = view;
    const { slider, cells, panels = [], row_height: height } = view;
    this.ready = slider.ready ?? slider.labels.length;
    this.input.max = slider.labels.length - 1;
    this.input.disabled = this.ready === 0;
    this.input.dataset.testid = slider.test_id;
    this.input.setAttribute("aria-label", slider.name);
    this.root.dataset.complete = this.ready === slider.labels.length;
    this.saying.hidden = !view.sentences && !view.actions;
    this.typing.hidden = !slider.values;
    this.root.dataset.steps = slider.labels.length;
    this.root.classList.toggle("live-answer", Boolean(view.headlines));
    this.root.classList.toggle("live-acting", Boolean(view.actions));
    this.sentence.dataset.testid = view.headlines ? "answer" : "sentence";
    this.showActions(view.actions ?? []);
    this.grid.style.gridAutoRows = typeof height === "number" ? `${height}px` : height;
    this.showMarks(slider.marks);
    this.showReadouts(view.readouts ?? []);
    const pick = (index) => this.moveByUser(index);
    this.fit(this.charts, cells, this.grid, pick);
    this.fit(this.panels, panels, this.below);
    this.moveTo(this.index);
  }

  // Parts are kept from one view to the next, so that open tabs and rows stay open.
  fit(parts, contents, parent, onPick) {
    const suits = (part, i) => i < contents.length && part instanceof (contents[i].charts ? LiveChart : LivePanel);
    while (!parts.every(suits)) parts.pop().remove();
    while (parts.length < contents.length) {
      parts.push(contents[parts.length].charts ? new LiveChart(this.plotly, onPick) : new LivePanel());
      parent.append(parts.at(-1).root);
    }
    parts.forEach((part, i) => part.show(contents[i]));
  }

  showMarks(marks) {
    this.marks.replaceChildren(
      ...Object.entries(marks).map(([name, index]) => {
        const button = element("button", "", name);
        button.title = `Go to ${this.view.slider.labels[index]}`;
        button.dataset.index = index;
        button.onclick = () => this.moveByUser(index);
        return button;
      }),
    );
  }

  // The buttons stay from one view to the next, so that a click is not lost as results arrive.
  showActions(actions) {
    if (this.buttons?.length !== actions.length) {
      this.buttons = actions.map(() => element("button"));
      const tabs = element("span", "live-switch");
      const isTab = (button, i) => actions[i].pressed !== undefined;
      tabs.append(...this.buttons.filter(isTab));
      this.actions.replaceChildren(tabs, ...this.buttons.filter((button, i) => !isTab(button, i)));
    }
    actions.forEach(({ key, label, help, pressed }, i) => {
      const button = this.buttons[i];
      if (button.textContent !== label) button.textContent = label;
      Object.assign(button, { title: help, onclick: () => this.act(key) }).dataset.testid = key;
      if (pressed !== undefined) button.setAttribute("aria-pressed", pressed);
    });
  }

  showReadouts(readouts) {
    this.readouts.replaceChildren();
    this.figures = readouts.map((readout) => {
      const [box, label] = [element("div", "live-readout"), element("div", "live-caption", readout.label)];
      const [value, detail] = [element("div", "live-value"), element("div", "live-caption")];
      if (readout.help) label.append(helpMark(readout.help));
      value.dataset.testid = readout.test_id;
      box.append(label, value, detail);
      this.readouts.append(box);
      return { readout, value, detail };
    });
  }

  moveTo(wanted) {
    const index = Math.max(0, Math.min(wanted, this.ready - 1));
    const { labels, values } = this.view.slider;
    // What is half typed outlives a new view, but not a move.
    if (values && (index !== this.index || !this.typed.matches(":focus"))) this.typed.value = values[index];
    this.index = this.input.value = index;
    setText(this.label, labels[index]);
    this.input.setAttribute("aria-valuetext", labels[index]);
    const [headline, sentence = ""] = [this.view.headlines, this.view.sentences].map((list) => atStep(list, index));
    morph(this.sentence, headline ? [element("strong", "", headline), new Text(" "), element("span", "", sentence)] : [new Text(sentence)]);
    for (const button of this.marks.children) button.setAttribute("aria-pressed", button.dataset.index == index);
    for (const { readout, value, detail } of this.figures) {
      setText(value, atStep(readout.values, index) ?? "…");
      setText(detail, atStep(readout.details, index) ?? "");
    }
    for (const part of [...this.charts, ...this.panels]) part.draw(index);
    const detail = atStep(this.view.announced, index);
    if (detail) this.root.dispatchEvent(new CustomEvent("live-step", { bubbles: true, detail }));
  }

  remove() {
    clearTimeout(this.committing);
    for (const part of [...this.charts, ...this.panels]) part.remove();
    this.root.remove();
  }
}

const ROWS_AT_ONCE = 14; // of a table among the charts; the rest follow when the slider pauses
const PAUSE_MS = 150;
const LONG_NAME = 22;

// A table, among the charts or under them. A row with members opens to show them, and stays open as the slider moves.
class LivePanel {
  constructor() {
    this.root = element("section", "live-panel");
    this.opened = new Set();
    // Laying out a table is the dearest part of a step, so one that is off the screen waits a moment.
    this.watching = new IntersectionObserver((entries) => {
      this.visible = entries.at(-1).isIntersecting;
      if (this.visible && this.panel) this.fill();
    });
    this.watching.observe(this.root);
    this.root.addEventListener("click", ({ target }) => {
      if (!target.matches(".live-row-action")) return;
      const detail = { key: this.panel.row_action.key, value: target.closest("tr").dataset.name };
      this.root.dispatchEvent(new CustomEvent("live-row-action", { detail, bubbles: true }));
    });
  }

  show(panel) {
    this.panel = panel;
    this.root.style.gridColumn = `span ${panel.columns}`;
    const table = element("table");
    table.createTHead().append(this.line("th", panel.header));
    this.body = table.createTBody();
    this.footer = element("p");
    const scroller = element("div", "live-scroller");
    scroller.append(table);
    const title = element("div", "live-title", panel.title);
    if (panel.help) title.append(helpMark(panel.help));
    this.root.replaceChildren(title, scroller, this.footer);
  }

  line(tag, cells) {
    const line = element("tr");
    line.append(...cells.map((text, i) => element(tag, this.panel.numeric?.includes(i) ? "live-number" : "", text)));
    const action = this.panel.row_action;
    if (!action) return line;
    const cell = line.appendChild(element(tag, "live-number"));
    if (tag === "td") cell.appendChild(element("button", "live-row-action", action.label)).title = action.help;
    return line;
  }

  draw(index) {
    this.index = index;
    clearTimeout(this.waiting);
    const isBrief = this.panel.dotted !== undefined && this.body.rows.length > 0;
    if (this.visible) this.fill(isBrief ? ROWS_AT_ONCE : undefined);
    if (!this.visible || isBrief) this.waiting = setTimeout(() => this.fill(), PAUSE_MS);
  }

  fill(most) {
    const rows = (atStep(this.panel.rows, this.index) ?? []).slice(0, most);
    const lines = rows.flatMap((row, i) => this.lines(row, i));
    if (this.panel.dotted === undefined) this.body.replaceChildren(...lines);
    else morph(this.body, [...lines, ...this.spareLines(lines.length)]);
    setText(this.footer, atStep(this.panel.footers, this.index) ?? "");
  }

  // Hidden, so that the number of rows stays the same as the slider moves.
  spareLines(shown) {
    const spare = this.line("td", this.panel.header.map(() => " "));
    spare.children[this.panel.dotted].prepend(element("i"));
    spare.firstChild.replaceChildren(element("span", "", " "), element("small", "", " "));
    spare.hidden = true;
    return Array.from({ length: Math.max(ROWS_AT_ONCE - shown, 0) }, () => spare.cloneNode(true));
  }

  lines(row, position) {
    const line = this.line("td", row.cells);
    if (this.panel.diagonal) line.children[position + 1]?.classList.add("live-diagonal");
    const name = (line.dataset.name = row.cells[0]);
    if (row.dot) {
      const dot = element("i", "live-dot");
      dot.style.background = row.dot;
      line.children[this.panel.dotted].prepend(dot);
    }
    if (row.bar !== undefined) {
      line.className = `live-ranked ${{ true: "live-doubtful", false: "live-sure" }[row.is_doubtful] ?? ""}`;
      line.classList.toggle("live-noted", Boolean(row.note?.trim()));
      const bar = element("span", "", name);
      bar.style.backgroundSize = `${100 * row.bar}% 100%`;
      // A long name, such as a pathway's, breaks after its underscores.
      if (name.length > LONG_NAME) bar.replaceChildren(...name.split(/(?<=_)/).flatMap((piece) => [piece, element("wbr")]));
      line.firstChild.replaceChildren(bar, element("small", "", row.note ?? " "));
    }
    if (!row.members?.length) return [line];
    const open = this.opened.has(name);
    const button = element("button", "live-opener", name);
    button.setAttribute("aria-expanded", open);
    button.onclick = () => {
      if (!this.opened.delete(name)) this.opened.add(name);
      this.fill();
      this.body.querySelector(`[data-position="${position}"]`).focus();
    };
    button.dataset.position = position;
    line.firstChild.replaceChildren(button);
    const members = open ? row.members.map((cells) => this.line("td", cells)) : [];
    members.forEach((member) => member.classList.add("live-member"));
    return [line, ...members];
  }

  remove() {
    clearTimeout(this.waiting);
    this.watching.disconnect();
    this.root.remove();
  }
}

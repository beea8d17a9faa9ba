const KEY_STEP_PX = 10;
const KEY_DELAY_MS = 300; // lets a run of arrow keys end before anyone is told
const REMOVE_BEYOND_PX = 20;
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

// Handles over a chart's editable points. It moves the marks alone: a "live-edit" event asks for a new view.
class PointEditor {
  constructor(owner) {
    this.owner = owner;
    this.root = element("div", "live-editor");
    // A click, since a finger that comes down may only mean to scroll.
    this.root.addEventListener("click", (event) => event.target === this.root && this.add(event));
    owner.area.append(this.root);
  }

  get sets() {
    return this.owner.chart.editing.layers.map((position) => {
      const { x, y, name } = this.owner.layers[position];
      return { x: x[0], y: y[0], name, position };
    });
  }

  get places() {
    return this.sets.flatMap((set) => set.x.map((_, i) => ({ set, i })));
  }

  // Handles are reused, so that the one in use keeps the focus.
  draw() {
    const { chart, axes, overlay } = this.owner;
    this.root.hidden = !chart.editing;
    if (!chart.editing) return;
    this.root.style.cssText = overlay.style.cssText;
    const { places, root } = this;
    while (root.children.length > places.length) root.lastChild.remove();
    while (root.children.length < places.length) root.append(this.handle(root.children.length));
    places.forEach(({ set, i }, n) => {
      root.children[n].style.cssText = `left:${axes.x(set.x[i])}px;top:${axes.y(set.y[i])}px`;
      const name = `${set.name} at ${set.x[i]}, ${set.y[i]}. Arrow keys move it, Insert copies it and Delete removes it.`;
      root.children[n].setAttribute("aria-label", name);
    });
  }

  handle(n) {
    const handle = element("button", "live-handle");
    let start;
    handle.onpointerdown = (event) => {
      handle.setPointerCapture(event.pointerId);
      const { set, i } = this.places[n];
      start = [set.x[i], set.y[i]];
    };
    handle.onpointermove = (event) => handle.hasPointerCapture(event.pointerId) && this.move(n, ...this.pixelsOf(event));
    // The browser cancels a touch that turns out to be a scroll.
    handle.onpointercancel = () => {
      const { set, i } = this.places[n];
      [set.x[i], set.y[i]] = start;
      this.busy = false;
      this.owner.draw(this.owner.index);
    };
    handle.onpointerup = (event) => {
      if (!this.busy) return;
      const [left, top] = this.pixelsOf(event);
      const { width, height } = this.owner.axes;
      if (Math.max(-left, -top, left - width, top - height) > REMOVE_BEYOND_PX) this.discard(n);
      this.tell();
    };
    handle.onkeydown = (event) => this.press(n, event);
    return handle;
  }

  press(n, event) {
    const { set, i } = this.places[n];
    const [left, top] = [this.owner.axes.x(set.x[i]), this.owner.axes.y(set.y[i])];
    const arrow = ARROWS[event.key];
    if (arrow) this.move(n, left + KEY_STEP_PX * arrow[0], top + KEY_STEP_PX * arrow[1]);
    else if (event.key === "Insert") this.append(set, left + KEY_STEP_PX, top + KEY_STEP_PX);
    else if (event.key === "Delete" || event.key === "Backspace") this.discard(n);
    else return;
    event.preventDefault();
    this.busy = true;
    clearTimeout(this.telling);
    this.telling = setTimeout(() => this.tell(), KEY_DELAY_MS);
  }

  pixelsOf(event) {
    const { left, top } = this.root.getBoundingClientRect();
    return [event.clientX - left, event.clientY - top];
  }

  // The axes are linear.
  valuesAt(left, top) {
    const { x, y, width, height } = this.owner.axes;
    const invert = (axis, pixel, length) => (Math.min(Math.max(pixel, 0), length) - axis(0)) / (axis(1) - axis(0));
    return [invert(x, left, width), invert(y, top, height)].map((value) => Number(value.toFixed(2)));
  }

  move(n, left, top) {
    const { set, i } = this.places[n];
    this.busy = true;
    [set.x[i], set.y[i]] = this.valuesAt(left, top);
    this.owner.draw(this.owner.index);
  }

  add(event) {
    const set = this.sets.find(({ position }) => position === this.owner.chart.editing.adds_to);
    this.append(set, ...this.pixelsOf(event));
    this.tell();
  }

  append(set, left, top) {
    if (set.x.length >= this.owner.chart.editing.most) return;
    const [x, y] = this.valuesAt(left, top);
    set.x.push(x);
    set.y.push(y);
    this.owner.draw(this.owner.index);
  }

  discard(n) {
    const { set, i } = this.places[n];
    if (set.x.length === 1) return;
    for (const values of [set.x, set.y]) values.splice(i, 1);
    this.owner.draw(this.owner.index);
  }

  tell() {
    clearTimeout(this.telling);
    this.busy = false;
    const detail = this.sets.map((set) => set.x.map((x, i) => [x, set.y[i]]));
    this.root.dispatchEvent(new CustomEvent("live-edit", { bubbles: true, detail }));
  }
}

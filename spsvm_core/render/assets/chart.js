const PLOTLY_CONFIG = { displayModeBar: false, showSendToCloud: false, doubleClick: false, showTips: false };
const HINT_REACH = 10; // pixels
const TAP_REACH = 10; // pixels
const NO_PLOTLY = "This chart needs Plotly's script, which did not load. Refresh the page. A proxy must pass on the path /spsvm/ too.";

// Plotly's labels are escaped for Plotly; the key shows them as the text that they stand for.
function unescaped(text) {
  const entities = { "&lt;": "<", "&gt;": ">", "&amp;": "&", "&#36;": "$", "&#123;": "{" };
  return text.replace(/&(lt|gt|amp|#36|#123);/g, (entity) => entities[entity]);
}

function themedLayout(layout, style, width, height) {
  const font = { color: style.color, family: style.fontFamily, size: parseFloat(style.fontSize) * 0.8 };
  const grid = "rgba(128,128,128,0.18)";
  const axis = (given = {}) => ({
    gridcolor: grid,
    zerolinecolor: grid,
    automargin: true,
    ...given,
    title: given.title && { standoff: 4, ...(typeof given.title === "string" ? { text: given.title } : given.title) },
    fixedrange: true,
  });
  return {
    margin: { l: 8, r: 12, t: 4, b: 8 },
    hovermode: "closest",
    ...layout,
    font,
    width,
    height,
    showlegend: false,
    dragmode: false,
    paper_bgcolor: "rgba(0,0,0,0)",
    plot_bgcolor: "rgba(0,0,0,0)",
    xaxis: axis(layout.xaxis),
    yaxis: axis(layout.yaxis),
  };
}

// Plotly has no public mapping from data to pixels. The browser tests check these fields.
function axesOf(plot) {
  const { xaxis, yaxis } = plot._fullLayout;
  const axes = { x: (v) => xaxis.d2p(v), y: (v) => yaxis.d2p(v), width: xaxis._length, height: yaxis._length };
  return { axes, left: xaxis._offset, top: yaxis._offset };
}

// Not the click event: Plotly makes one up, at the screen's edge, when a finger has scrolled the page.
function onTap(node, act) {
  node.addEventListener("pointerdown", (down) => {
    if (down.button !== 0) return;
    const ending = new AbortController();
    const end = (up) => {
      ending.abort();
      if (up.type === "pointerup" && Math.hypot(up.clientX - down.clientX, up.clientY - down.clientY) < TAP_REACH) act(down);
    };
    // On the window, since Plotly covers the page while a mouse button is down.
    for (const name of ["pointerup", "pointercancel"]) addEventListener(name, end, { signal: ending.signal });
  });
}

// One cell of the grid: a title, a key, a Plotly figure and the layers over it.
class LiveChart {
  constructor(plotly, onPick) {
    this.plotly = plotly;
    this.tab = 0;
    this.index = 0;
    this.root = element("figure", "live-chart");
    this.head = element("figcaption");
    this.key = element("div", "live-key");
    this.area = element("div", "live-area");
    this.plot = element("div", "live-plot");
    this.overlay = svgElement("svg", { class: "live-overlay", "aria-hidden": true });
    this.note = element("div", "live-note");
    this.hint = element("div", "live-hint");
    this.area.append(this.plot, this.overlay, this.hint);
    this.area.addEventListener("pointermove", (event) => this.showHint(event));
    this.area.addEventListener("pointerleave", () => this.hint.replaceChildren());
    this.root.append(this.head, this.note, this.key, this.area, saveButtons(this));
    onTap(this.area, (event) => this.pick(event, onPick));
    this.resizing = new ResizeObserver(() => this.render());
    this.resizing.observe(this.area);
  }

  show(cell) {
    this.cell = cell;
    this.root.style.gridArea = `span ${cell.rows} / span ${cell.columns}`;
    this.tab = Math.min(this.tab, cell.charts.length - 1);
    this.chart = cell.charts[this.tab];
    this.layers = this.chart.layers ?? [];
    this.showHead();
    this.paths = this.layers.map(layerPath);
    this.labels = svgElement("g");
    this.overlay.replaceChildren(...this.paths, this.labels);
    // Another chart's axes would put the marks in the wrong places for a moment.
    if (this.chart.title !== this.title) this.axes = undefined;
    this.title = this.chart.title;
    this.draw(this.index);
    this.render();
  }

  showHead() {
    const { chart, cell } = this;
    this.head.replaceChildren(element("span", "live-title", chart.title));
    if (chart.help) this.head.append(helpMark(chart.help));
    this.note.textContent = chart.note ?? "";
    const tabs = element("span", "live-tabs");
    cell.charts.forEach((other, tab) => {
      const button = element("button", "", other.tab);
      button.setAttribute("aria-pressed", tab === this.tab);
      button.title = other.help;
      button.onclick = () => {
        this.tab = tab;
        this.show(cell);
        this.head.querySelector("[aria-pressed=true]").focus();
      };
      tabs.append(button);
    });
    if (cell.charts.length > 1) this.head.append(tabs);
    this.key.replaceChildren(
      ...this.keyEntries().map((layer) => {
        const entry = element("span", "", layer.name);
        entry.prepend(swatch(layer));
        return entry;
      }),
    );
  }

  keyEntries() {
    const traces = this.chart.figure.data.filter((trace) => trace.name && trace.showlegend !== false);
    const named = traces.map((trace) => traceAsLayer({ ...trace, name: unescaped(trace.name) }));
    return [...named, ...this.layers.filter((layer) => layer.name)];
  }

  async render() {
    const Plotly = await this.plotly;
    if (!Plotly) return this.area.replaceChildren(element("p", "live-failure", NO_PLOTLY));
    const { clientWidth: width, clientHeight: height } = this.area;
    if (!this.chart || !width || !height) return;
    const { data, layout } = this.chart.figure;
    const themed = themedLayout(layout, getComputedStyle(this.root), width, height);
    const drawn = JSON.stringify([data, themed]);
    if (drawn === this.drawn && this.axes) return;
    this.drawn = drawn;
    await Plotly.react(this.plot, ...JSON.parse(drawn), PLOTLY_CONFIG);
    const { axes, left, top } = axesOf(this.plot);
    this.axes = axes;
    this.overlay.style.cssText = `left:${left}px;top:${top}px;width:${axes.width}px;height:${axes.height}px`;
    this.draw(this.index);
    this.root.dataset.drawn = "true";
  }

  draw(index) {
    this.index = index;
    if (!this.axes) return;
    this.layers.forEach((layer, i) => {
      const shape = LAYER_SHAPES[layer.kind](layer, atStep(layer.x, index), atStep(layer.y, index), this.axes);
      this.paths[i].setAttribute("d", shape);
    });
    morph(this.labels, this.layers.flatMap((layer) => layerLabels(layer, index, this.axes)));
    if (this.chart.editing) this.editor ??= new PointEditor(this);
    this.editor?.draw();
  }

  showHint(event) {
    if (!this.axes || !this.layers.some((layer) => layer.hints)) return;
    const [marks, area] = [this.overlay, this.area].map((node) => node.getBoundingClientRect());
    let nearest = { distance: HINT_REACH, text: "" };
    for (const layer of this.layers.filter((layer) => layer.hints)) {
      eachPoint(atStep(layer.x, this.index), atStep(layer.y, this.index), (x, y, i) => {
        const distance = Math.hypot(marks.left + this.axes.x(x) - event.clientX, marks.top + this.axes.y(y) - event.clientY);
        if (distance < nearest.distance) nearest = { distance, text: layer.hints[i] };
      });
    }
    this.hint.textContent = nearest.text;
    const left = Math.min(event.clientX - area.left + 10, area.width - this.hint.offsetWidth);
    this.hint.style.translate = `${left}px ${Math.max(event.clientY - area.top - 28, 0)}px`;
  }

  pick(event, onPick) {
    const cursor = this.layers.find((layer) => layer.kind === "cursor");
    if (!cursor || !this.axes) return;
    const left = event.clientX - this.overlay.getBoundingClientRect().left;
    const distances = cursor.x.map((x) => Math.abs(this.axes.x(x) - left));
    onPick(distances.indexOf(Math.min(...distances)));
  }

  remove() {
    this.resizing.disconnect();
    this.root.remove();
    this.plotly.then((Plotly) => Plotly?.purge(this.plot));
  }
}

// The page's theme, as defaults that a figure may override.
function pageTemplate(style) {
  const [color, paper] = [style.color, style.getPropertyValue("--st-background-color")];
  const grid = "rgba(128,128,128,0.18)";
  const axis = { gridcolor: grid, zerolinecolor: grid, automargin: true, title: { standoff: 10, font: { size: 13 } } };
  const layout = {
    font: { color, family: style.fontFamily, size: 12 },
    title: { x: 0, xanchor: "left", font: { weight: 600 } },
    // Zooming would take a finger that means to scroll the page.
    dragmode: matchMedia("(any-pointer: coarse)").matches ? false : "zoom",
    paper_bgcolor: paper,
    plot_bgcolor: paper,
    hoverlabel: { bgcolor: paper, bordercolor: grid, font: { color, family: style.fontFamily } },
    modebar: { bgcolor: "transparent", color: "grey", activecolor: color },
    xaxis: { ...axis, showgrid: false },
    yaxis: { ...axis, ticklabelstandoff: 3 },
  };
  return { layout };
}

// Charts below the fold are drawn one at a time, so that they hold up neither the first paint nor the slider.
function laterTurn() {
  const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
  const idle = () => new Promise((resolve) => (window.requestIdleCallback ?? setTimeout)(resolve, { timeout: 500 }));
  return (window.spsvmTurn = (window.spsvmTurn ?? pause(800)).then(idle));
}

// One figure, redrawn in place as its data, its width or the theme change.
class StillChart {
  constructor(parent, plotly) {
    this.plotly = plotly;
    this.root = Object.assign(document.createElement("div"), { className: "still-chart" });
    parent.append(this.root);
    this.resizing = new ResizeObserver(() => this.render());
    this.resizing.observe(this.root);
    // No event tells of a change of theme, but a transition on the inherited colour does.
    this.root.addEventListener("transitionend", (event) => event.target === this.root && this.render());
  }

  show(content) {
    this.content = content;
    this.root.style.height = `${content.height}px`;
    this.render();
  }

  async render() {
    const Plotly = await this.plotly;
    if (this.root.getBoundingClientRect().top > innerHeight) await laterTurn();
    const { figure, config, height } = this.content;
    if (!Plotly) return this.root.replaceChildren(this.content.failure);
    const frame = { template: pageTemplate(getComputedStyle(this.root)), width: this.root.clientWidth, height };
    const drawn = figure + JSON.stringify(frame);
    if (!frame.width || drawn === this.drawn) return;
    this.drawn = drawn;
    const { data, layout } = JSON.parse(figure);
    await Plotly.react(this.root, data, { ...layout, ...frame }, config);
    this.root.dataset.drawn = "true";
  }

  remove() {
    this.resizing.disconnect();
    this.plotly.then((Plotly) => Plotly?.purge(this.root));
  }
}

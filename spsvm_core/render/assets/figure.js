// A chart as a file. Plotly knows nothing of the title, the key or the layers, so they are set around its SVG.
const PAPER = { color: "#1f2328", fontFamily: "Helvetica, Arial, sans-serif", fontSize: "16px" };
const PAPER_WIDTH = 720;
const PAPER_MARGIN = 14;
const PNG_SCALE = 3;

function paperText(content, x, y, size, attributes = {}) {
  const node = svgElement("text", { x, y, "font-size": size, fill: PAPER.color, ...attributes });
  node.textContent = content;
  return node;
}

// The parts above the plot, and how far down they reach.
function paperHeading(title, subtitle, key) {
  const nodes = [paperText(title, PAPER_MARGIN, 26, 16, { "font-weight": "bold" })];
  let [x, y] = [PAPER_MARGIN, 46];
  if (subtitle) nodes.push(paperText(subtitle, x, y, 13));
  if (subtitle && key.length) y += 21;
  const ruler = element("canvas").getContext("2d");
  ruler.font = `13px ${PAPER.fontFamily}`;
  for (const layer of key) {
    const width = 23 + ruler.measureText(layer.name).width;
    if (x > PAPER_MARGIN && x + width > PAPER_WIDTH - PAPER_MARGIN) [x, y] = [PAPER_MARGIN, y + 19];
    const picture = svgElement("g", { transform: `translate(${x},${y - 9.5})` });
    picture.append(...swatch(layer).children);
    nodes.push(picture, paperText(layer.name, x + 23, y, 13));
    x += width + 16;
  }
  return { nodes, height: y + 12 };
}

// Drawn afresh, dark on white and at one size, whatever the page's theme and the window's width.
async function figureSvg(liveChart, subtitle) {
  const { chart, cell, layers, index } = liveChart;
  const Plotly = await liveChart.plotly;
  const [width, height] = [PAPER_WIDTH - 2 * PAPER_MARGIN, cell.rows > 1 ? 600 : 360];
  const stage = element("div");
  stage.style.cssText = "position:fixed;left:-10000px;top:0";
  document.body.append(stage);
  try {
    const figure = structuredClone([chart.figure.data, themedLayout(chart.figure.layout, PAPER, width, height)]);
    // On a page the slider says what the axis is. A figure that stands alone needs that written on it.
    figure[1].xaxis.title ??= figure[1].meta?.x_title && { text: figure[1].meta.x_title, standoff: 8 };
    await Plotly.newPlot(stage, ...figure, { ...PLOTLY_CONFIG, staticPlot: true });
    const { axes, left, top } = axesOf(stage);
    const marks = svgElement("svg", { x: left, y: top, width: axes.width, height: axes.height });
    for (const layer of layers) {
      const path = layerPath(layer);
      path.setAttribute("d", LAYER_SHAPES[layer.kind](layer, atStep(layer.x, index), atStep(layer.y, index), axes));
      marks.append(path);
    }
    const labels = svgElement("g", { "font-size": 13, fill: PAPER.color });
    labels.append(...layers.flatMap((layer) => layerLabels(layer, index, axes)));
    marks.append(labels);

    const heading = paperHeading([chart.title, chart.tab].filter(Boolean).join(": "), subtitle, liveChart.keyEntries());
    const plot = svgElement("g", { transform: `translate(${PAPER_MARGIN},${heading.height})` });
    plot.append(new DOMParser().parseFromString(Plotly.Snapshot.toSVG(stage), "image/svg+xml").documentElement, marks);
    const size = { width: PAPER_WIDTH, height: heading.height + height + PAPER_MARGIN };
    const svg = svgElement("svg", { ...size, viewBox: `0 0 ${size.width} ${size.height}`, "font-family": PAPER.fontFamily });
    svg.append(svgElement("rect", { ...size, fill: "white" }), ...heading.nodes, plot);
    return new XMLSerializer().serializeToString(svg).replaceAll('="currentColor"', `="${PAPER.color}"`);
  } finally {
    Plotly.purge(stage);
    stage.remove();
  }
}

async function pngOf(svg) {
  const image = new Image();
  image.src = `data:image/svg+xml,${encodeURIComponent(svg)}`;
  await image.decode();
  const canvas = Object.assign(element("canvas"), { width: PNG_SCALE * image.width, height: PNG_SCALE * image.height });
  canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
  return new Promise((resolve) => canvas.toBlob(resolve, "image/png"));
}

async function saveFigure(liveChart, format) {
  const position = liveChart.root.closest(".live-view")?.querySelector(".live-label")?.textContent;
  const svg = await figureSvg(liveChart, position);
  const { title, tab } = liveChart.chart;
  const link = element("a");
  link.href = URL.createObjectURL(format === "png" ? await pngOf(svg) : new Blob([svg], { type: "image/svg+xml" }));
  link.download = `${`${title} ${tab ?? ""}`.trim().toLowerCase().replace(/[^\p{L}\p{N}]+/gu, "-")}.${format}`;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60000);
}

function saveButtons(liveChart) {
  const buttons = element("span", "live-save");
  for (const format of ["svg", "png"]) {
    const button = element("button", "", format.toUpperCase());
    button.title = `Download this figure as ${format.toUpperCase()}`;
    button.onclick = () => saveFigure(liveChart, format);
    buttons.append(button);
  }
  return buttons;
}

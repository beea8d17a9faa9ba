// The moving marks. Restyling Plotly takes several frames, so these are drawn over its axes instead.
const asList = (value) => (value === undefined ? [] : Array.isArray(value) ? value : [value]);
const isNumber = (value) => typeof value === "number";

function symbolPath(symbol, x, y, r) {
  if (symbol.startsWith("square")) return `M${x - r},${y - r}h${2 * r}v${2 * r}h${-2 * r}z`;
  if (symbol.startsWith("circle")) return `M${x - r},${y}a${r},${r} 0 1,0 ${2 * r},0a${r},${r} 0 1,0 ${-2 * r},0z`;
  const d = 1.3 * r;
  return `M${x - d},${y}L${x},${y - d}L${x + d},${y}L${x},${y + d}z`;
}

function eachPoint(xs, ys, draw) {
  return asList(xs).map((x, i) => {
    const y = asList(ys)[i];
    return isNumber(x) && isNumber(y) ? draw(x, y, i) : null;
  });
}

// Each gives an SVG path, from a step's values and the axes' mapping to pixels.
const LAYER_SHAPES = {
  cursor: (layer, x, y, axes) => (isNumber(x) ? `M${axes.x(x)},0V${axes.height}` : ""),
  vline: (...all) => LAYER_SHAPES.cursor(...all),
  hline: (layer, x, y, axes) => (isNumber(y) ? `M0,${axes.y(y)}H${axes.width}` : ""),
  points: (layer, xs, ys, axes) =>
    eachPoint(xs, ys, (x, y) => symbolPath(layer.symbol, axes.x(x), axes.y(y), layer.size ?? 4.5)).join(""),
  line: (layer, xs, ys, axes) =>
    eachPoint(xs, ys, (x, y) => `${axes.x(x)},${axes.y(y)}`)
      .map((point, i, all) => (point ? (all[i - 1] ? "L" : "M") + point : ""))
      .join(""),
  bars: (layer, xs, ys, axes) =>
    eachPoint(xs, ys, (x, y) => {
      const half = (layer.size ?? 0.7) / 2;
      const [x0, x1, y0, y1] = layer.upright ? [x - half, x + half, 0, y] : [0, x, y - half, y + half];
      return `M${axes.x(x0)},${axes.y(y0)}H${axes.x(x1)}V${axes.y(y1)}H${axes.x(x0)}z`;
    }).join(""),
};

function layerPath(layer) {
  const solid = layer.kind === "points" || layer.kind === "bars";
  return svgElement("path", {
    class: `live-${layer.kind}`,
    fill: (solid && !layer.hollow) || layer.fill ? layer.colour : "none",
    "fill-opacity": layer.fill || undefined,
    stroke: solid && !layer.hollow ? "none" : layer.colour,
    "stroke-width": solid ? 1.5 : (layer.size ?? (layer.kind === "cursor" ? 1 : 2)),
    "stroke-dasharray": layer.dash,
  });
}

function layerLabels(layer, index, axes) {
  const [x, y, text] = [layer.x, layer.y, layer.text].map((list) => atStep(list, index));
  const label = (content, left, top) => {
    const flip = left > axes.width * 0.65;
    const beside = { x: left + (flip ? -7 : 7), y: Math.max(top - 6, 11), "text-anchor": flip ? "end" : "start" };
    const node = svgElement("text", layer.centred ? { x: left, y: top + 4, "text-anchor": "middle" } : beside);
    // Nothing lies behind centred text, so it does without the halo, which is slow to draw.
    if (layer.centred) Object.assign(node.style, { fill: layer.colour, stroke: "none" });
    node.textContent = content;
    return node;
  };
  if (!text) return [];
  if (layer.kind === "hline") return isNumber(y) ? [label(text, axes.width, axes.y(y))] : [];
  if (layer.kind === "vline") return isNumber(x) ? [label(text, axes.x(x), axes.height)] : [];
  const texts = asList(text);
  return eachPoint(x, y, (px, py, i) => label(atStep(texts, i), axes.x(px), axes.y(py))).filter(Boolean);
}

// A small picture of a layer or a Plotly trace, for the chart's key.
function swatch(layer) {
  const picture = svgElement("svg", { width: 18, height: 10, "aria-hidden": true });
  const path = layerPath({ ...layer, size: layer.size && Math.min(layer.size, 3) });
  const thick = Math.min(8, 12 * (layer.size ?? 0.7));
  const shapes = { points: symbolPath(layer.symbol ?? "circle", 9, 5, 3.3), bars: `M2,${5 - thick / 2}h14v${thick}h-14z` };
  path.setAttribute("d", shapes[layer.kind] ?? "M0,5H18");
  picture.append(path);
  return picture;
}

function traceAsLayer(trace) {
  const dashes = { dot: "2 3", dash: "6 3", dashdot: "6 2 2 2", longdash: "9 3" };
  if (trace.type === "bar") return { kind: "bars", colour: trace.marker?.color, name: trace.name };
  if (trace.mode?.includes("lines")) {
    const line = trace.line ?? {};
    return { kind: "line", colour: line.color, size: line.width, dash: dashes[line.dash], name: trace.name };
  }
  const symbol = trace.marker?.symbol ?? "circle";
  return { kind: "points", colour: trace.marker?.color, symbol, hollow: symbol.endsWith("open"), name: trace.name };
}

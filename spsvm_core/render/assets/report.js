const { view, method, index, figures, axes, config } = JSON.parse(document.getElementById("content").textContent);
const plotly = Promise.resolve(Plotly);

// Each view's slider moves the other's too.
const views = Object.entries({ view, method })
  .filter(([, content]) => content)
  .map(([id, content]) => {
    const live = new LiveView(document.getElementById(id), plotly, (step) => views.forEach((other) => other.moveTo(step)));
    live.show(content);
    live.moveTo(index);
    return live;
  });

const charts = {};
const draw = (name) => {
  const figure = figures[name];
  charts[name]?.show({ figure: JSON.stringify(figure), config, height: figure.layout.height });
};
const waiting = [...document.querySelectorAll("[data-figure]")].map((place) => {
  const name = place.dataset.figure;
  place.style.height = `${figures[name].layout.height}px`;
  return () => {
    charts[name] = new StillChart(place, plotly);
    draw(name);
  };
});
// One at a time, so that the answer shows and scrolls while fifty figures are still to come.
const drawNext = () => {
  waiting.shift()?.();
  if (waiting.length) setTimeout(drawNext, 10);
};
addEventListener("load", () => setTimeout(drawNext, 10));
addEventListener("beforeprint", () => waiting.splice(0).forEach((start) => start()));
for (const select of document.querySelectorAll("select[data-axis]")) {
  select.onchange = () => {
    const [{ axis, places }, figure] = [axes[select.selectedIndex], figures.scatter];
    figure.layout[`${select.dataset.axis}axis`] = axis;
    figure.data.forEach((trace, i) => (trace[select.dataset.axis] = places[i]));
    draw("scatter");
  };
}

// A notebook's frame takes the height of what it holds.
if (frameElement) new ResizeObserver(() => (frameElement.style.height = `${document.body.offsetHeight + 4}px`)).observe(document.body);

const { view, method, index, figures, pair, config } = JSON.parse(document.getElementById("content").textContent);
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

const charts = [];
const draw = (number) => {
  const figure = figures[number];
  charts[number].show({ figure: JSON.stringify(figure), config, height: figure.layout.height });
};
for (const place of document.querySelectorAll("[data-figure]")) {
  charts[place.dataset.figure] = new StillChart(place, plotly);
  draw(place.dataset.figure);
}
for (const select of document.querySelectorAll("select[data-axis]")) {
  select.onchange = () => {
    const [{ axis, places }, figure] = [pair.axes[select.selectedIndex], figures[pair.figure]];
    figure.layout[`${select.dataset.axis}axis`] = axis;
    figure.data.forEach((trace, i) => (trace[select.dataset.axis] = places[i]));
    draw(pair.figure);
  };
}

// A notebook's frame takes the height of what it holds.
if (frameElement) new ResizeObserver(() => (frameElement.style.height = `${document.body.offsetHeight + 4}px`)).observe(document.body);

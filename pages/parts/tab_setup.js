// Streamlit adds a step to the browser's history whenever the address changes, so Back would have to undo every move
// of a slider before it left the page. Only a change of page adds one here.
function addPagesOnlyToHistory() {
  if (history.addsPagesOnly) return;
  const push = history.pushState.bind(history);
  history.addsPagesOnly = true;
  history.pushState = (state, unused, url) =>
    new URL(url, location.href).pathname === location.pathname
      ? history.replaceState(state, unused, url)
      : push(state, unused, url);
}

export default function () {
  addPagesOnlyToHistory();
  // Evaluating it takes most of a second, which is free while the server is still starting.
  loadPlotly(PLOTLY_PATH);
}

// Streamlit adds a step to the browser's history whenever the address changes, so Back would have to undo every move
// of a slider before it left the page. Only a change of page adds one here.
export default function () {
  if (history.addsPagesOnly) return;
  const push = history.pushState.bind(history);
  history.addsPagesOnly = true;
  history.pushState = (state, unused, url) =>
    new URL(url, location.href).pathname === location.pathname
      ? history.replaceState(state, unused, url)
      : push(state, unused, url);
}

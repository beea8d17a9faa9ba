// A promise of Plotly, or of nothing if it does not load.
function loadPlotly(path) {
  window.spsvmPlotly ??= new Promise((resolve) => {
    // From where the page itself came, which may be under a sub-path.
    const src = new URL(path, performance.getEntriesByType("navigation")[0]?.name ?? location.href);
    const script = Object.assign(document.createElement("script"), { src });
    script.onload = script.onerror = () => resolve(window.Plotly);
    document.head.append(script);
  });
  return window.spsvmPlotly;
}

export default function ({ data, parentElement }) {
  const chart = (parentElement.spsvmChart ??= new StillChart(parentElement, loadPlotly(data.plotly)));
  chart.show(data);
  // Streamlit also calls this between updates, while the chart is still on the page.
  return () => setTimeout(() => chart.root.isConnected || (chart.remove(), delete parentElement.spsvmChart));
}

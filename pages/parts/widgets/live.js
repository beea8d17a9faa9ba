const ECHO_PATIENCE_MS = 10000;

// Streamlit calls this again whenever the data change.
export default function ({ data, parentElement, setStateValue, setTriggerValue }) {
  const mount = (parentElement.spsvmMount ??= { sentAt: 0 });
  mount.tell = setStateValue;
  mount.live ??= new LiveView(parentElement, loadPlotly(data.plotly), (index) => {
    mount.sentAt = Date.now();
    mount.tell("position", { index, sentAt: mount.sentAt });
  });
  mount.onEdit ??= ({ detail: layers }) => {
    mount.editedAt = Date.now();
    mount.tell("points", { layers, sentAt: mount.editedAt });
  };
  mount.live.root.addEventListener("live-edit", mount.onEdit);
  mount.trigger = setTriggerValue;
  mount.onAction ??= ({ detail }) => {
    mount.trigger("action", detail);
    // An action whose controls are elsewhere on the page has their container's key.
    document.querySelector(`.st-key-${detail.key}`)?.scrollIntoView({ behavior: "smooth" });
  };
  mount.live.root.addEventListener("live-action", mount.onAction);
  // A view from before the last edit would put the points back.
  const outdated = data.heardEdit < mount.editedAt && Date.now() - mount.editedAt < ECHO_PATIENCE_MS;
  if (!outdated && !mount.live.editing) mount.live.show(data.view);
  // A run that began before the last move still carries the position from before it.
  const heard = data.heard >= mount.sentAt || Date.now() - mount.sentAt > ECHO_PATIENCE_MS;
  if (heard && !mount.live.inUse) mount.live.moveTo(data.index);

  return () =>
    // Streamlit also calls this between updates, while the view is still on the page.
    setTimeout(() => {
      if (mount.live.root.isConnected) return;
      mount.live.remove();
      delete parentElement.spsvmMount;
    });
}

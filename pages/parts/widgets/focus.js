const PATIENCE_MS = 30000;

export default function ({ data: { selector, occasion } }) {
  if (window.spsvmFocused === occasion) return;
  window.spsvmFocused = occasion;
  const until = Date.now() + PATIENCE_MS;
  // The element may be drawn after this runs.
  const attempt = () => {
    const target = document.querySelector(selector);
    if (target) target.focus();
    else if (Date.now() < until && window.spsvmFocused === occasion) setTimeout(attempt, 50);
  };
  attempt();
}

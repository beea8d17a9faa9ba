// Text only ever enters the page through textContent, so that users' names stay text.
function element(tag, className, text) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  if (text !== undefined) node.textContent = text;
  return node;
}

function svgElement(tag, attributes = {}) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== undefined) node.setAttribute(name, value);
  }
  return node;
}

// A list of one entry serves every step.
function atStep(list, index) {
  if (!list) return undefined;
  return (list.length === 1 ? list[0] : list[index]) ?? undefined;
}

function helpMark(text) {
  const mark = element("span", "live-help", "?");
  mark.tabIndex = 0;
  mark.title = text;
  mark.setAttribute("role", "note");
  mark.setAttribute("aria-label", text);
  return mark;
}

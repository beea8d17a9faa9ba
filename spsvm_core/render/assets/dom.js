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

// Like `replaceChildren`, but it changes the elements in place where it can. Adding or removing one makes the
// browser test the page's :has() rules against all that is on it, which is too slow for a drag.
function morph(parent, nodes) {
  const old = [...parent.childNodes];
  if (old.length !== nodes.length || old.some((node, i) => node.nodeName !== nodes[i].nodeName)) {
    return parent.replaceChildren(...nodes);
  }
  old.forEach((node, i) => {
    const fresh = nodes[i];
    if (node.isEqualNode(fresh)) return;
    if (node instanceof Text) return void (node.data = fresh.data);
    for (const name of new Set([...node.getAttributeNames(), ...fresh.getAttributeNames()])) {
      const value = fresh.getAttribute(name);
      if (value === null) node.removeAttribute(name);
      else if (value !== node.getAttribute(name)) node.setAttribute(name, value);
    }
    morph(node, [...fresh.childNodes]);
  });
}

function setText(node, text) {
  morph(node, [new Text(text)]);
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

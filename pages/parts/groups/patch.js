// The editor is described afresh after every change, and the page is patched to match. Nodes that stay are
// never replaced, so a click or a half-typed name survives an answer from the server. Text is only ever text.
const PROPERTIES = new Set(["checked", "indeterminate", "disabled"]);

function h(selector, props, ...children) {
  const [tag, ...classes] = selector.split(".");
  const present = children.flat(2).filter((child) => typeof child === "string" || child?.tag);
  return { tag, props: { class: classes.join(" ") || undefined, ...props }, children: present };
}

function patchChildren(parent, children) {
  const seen = new Map();
  const keys = children.map((child) => {
    const kind = child.props ? `${child.tag} ${child.props.key ?? child.props.class}` : "text";
    seen.set(kind, (seen.get(kind) ?? 0) + 1);
    return `${seen.get(kind)} ${kind}`;
  });
  const [wanted, existing] = [new Set(keys), new Map()];
  for (const node of [...parent.childNodes]) {
    if (wanted.has(node.patchKey)) existing.set(node.patchKey, node);
    else node.remove();
  }
  children.forEach((child, i) => {
    const node = existing.get(keys[i]) ?? (child.tag ? document.createElement(child.tag) : new Text());
    node.patchKey = keys[i];
    if (parent.childNodes[i] !== node) parent.insertBefore(node, parent.childNodes[i] ?? null);
    if (child.tag) patchElement(node, child);
    else if (node.data !== child) node.data = child;
  });
}

function patchElement(node, { props, children }) {
  const before = node.patchProps ?? {};
  node.patchProps = props;
  patchChildren(node, children);
  for (const name of Object.keys({ ...before, ...props })) {
    const value = props[name];
    if (name === "key") continue;
    if (name === "value") {
      if (value !== undefined && (node.value !== value || node.tagName === "OPTION")) node.value = value;
    } else if (name.startsWith("on")) node[name] = (event) => void value?.(event); // false would cancel the event
    else if (PROPERTIES.has(name)) node[name] = value ?? null;
    else if (value === undefined) node.removeAttribute(name);
    else if (value !== before[name]) node.setAttribute(name, value);
  }
}

const counted = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;

function button(label, title, onclick, props) {
  return h("button", { type: "button", key: props?.key ?? label, title, onclick, ...props }, label);
}

const helpMark = (text) => h("span.ge-help", { tabindex: 0, role: "note", title: text, "aria-label": text }, "?");

// `options` are [value, label] pairs.
function choice(label, value, options, onPick, props) {
  const onchange = (event) => onPick(event.target.value);
  const entries = options.map(([option, text]) => h("option", { value: option, key: option }, text));
  return h("select", { "aria-label": label, title: label, key: label, value, onchange, ...props }, entries);
}

function tickBox(label, checked, onclick, props) {
  return h("input", { type: "checkbox", "aria-label": label, checked, onclick, ...props });
}

// Ticks or unticks everything in `names`.
function tickAllBox(label, names, ticked, onChange) {
  const count = ticked.size && names.reduce((sum, name) => sum + ticked.has(name), 0);
  const all = count > 0 && count === names.length;
  const onclick = () => {
    for (const name of names) all ? ticked.delete(name) : ticked.add(name);
    onChange();
  };
  return tickBox(label, all, onclick, { indeterminate: count > 0 && !all, title: label });
}

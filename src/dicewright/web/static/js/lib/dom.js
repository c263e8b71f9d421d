// Elements from data. Strings only ever become text nodes, so users' text stays text.

const SVG = "http://www.w3.org/2000/svg";
const SVG_TAGS = new Set(
  "svg g path rect circle line polyline polygon text tspan title desc".split(" "),
);
const LIVE = new Set(["value", "checked", "open"]);

/** h("button.primary", { onclick }, "Roll"). Null, undefined and false are left out. */
export function h(selector, ...children) {
  const [name, ...classes] = selector.split(".");
  const tag = name || "div";
  const node = SVG_TAGS.has(tag) ? document.createElementNS(SVG, tag) : document.createElement(tag);
  const props = children[0]?.constructor === Object ? children.shift() : {};
  node.append(...nodes(children));
  if (tag === "button") node.setAttribute("type", "button");
  node.declared = { on: {}, live: {}, style: props.style ?? {}, key: props.key };
  for (const [prop, value] of Object.entries(props)) {
    if (value == null || prop === "key" || prop === "style") continue;
    if (prop === "class") classes.push(...[value].flat());
    else if (prop.startsWith("on")) listen(node, prop.slice(2), value);
    else if (LIVE.has(prop)) node.declared.live[prop] = value;
    else if (prop.startsWith("aria-")) node.setAttribute(prop, value);
    else if (value !== false) node.setAttribute(prop, value === true ? "" : value);
  }
  if (classes.some(Boolean)) node.setAttribute("class", classes.filter(Boolean).join(" "));
  Object.assign(node, node.declared.live);
  // The content security policy forbids style attributes, but not this.
  for (const entry of Object.entries(node.declared.style)) node.style.setProperty(...entry);
  return node;
}

/** Make `parent` hold `children`, changing only what differs: focus, scroll and typing survive. */
export function render(parent, ...children) {
  const wanted = nodes(children);
  const keys = new Set(wanted.map(keyOf));
  const keyed = new Map();
  for (const old of [...parent.childNodes]) {
    if (keyOf(old) === undefined) continue;
    if (keys.has(keyOf(old))) keyed.set(keyOf(old), old);
    else old.remove();
  }
  wanted.forEach((fresh, index) => {
    const here = parent.childNodes[index] ?? null;
    const old = keyOf(fresh) === undefined ? here : keyed.get(keyOf(fresh));
    keyed.delete(keyOf(fresh));
    if (old === fresh) return;
    if (old && old.nodeName === fresh.nodeName && keyOf(old) === keyOf(fresh)) {
      if (old !== here) parent.insertBefore(old, here);
      patch(old, fresh);
    } else if (here && keyOf(here) === undefined && keyOf(fresh) === undefined) {
      here.replaceWith(fresh);
    } else {
      parent.insertBefore(fresh, here);
    }
  });
  while (parent.childNodes.length > wanted.length) parent.lastChild.remove();
}

const keyOf = (node) => node.declared?.key;

function nodes(children) {
  return children
    .flat(Infinity)
    .filter((child) => child != null && child !== false && child !== "")
    .map((child) => (child instanceof Node ? child : document.createTextNode(child)));
}

function listen(node, type, handler) {
  node.declared.on[type] = handler;
  node.addEventListener(type, dispatch);
}

function dispatch(event) {
  event.currentTarget.declared.on[event.type]?.(event);
}

function patch(old, fresh) {
  if (!old.declared || !fresh.declared) {
    if (old.nodeType !== Node.TEXT_NODE) old.replaceWith(fresh);
    else if (old.data !== fresh.data) old.data = fresh.data;
    return;
  }
  const before = old.declared;
  old.declared = fresh.declared;
  const managed = (name) => name !== "style" && name !== "open";
  for (const name of old.getAttributeNames().filter(managed)) {
    if (!fresh.hasAttribute(name)) old.removeAttribute(name);
  }
  for (const { name, value } of fresh.attributes) {
    if (managed(name) && old.getAttribute(name) !== value) old.setAttribute(name, value);
  }
  for (const type of Object.keys(old.declared.on)) old.addEventListener(type, dispatch);
  for (const name of Object.keys(before.style)) old.style.removeProperty(name);
  for (const entry of Object.entries(old.declared.style)) old.style.setProperty(...entry);
  render(old, [...fresh.childNodes]);
  // What a person has typed or opened stays, until the page itself asks for something new.
  for (const [prop, value] of Object.entries(old.declared.live)) {
    const asked = value !== before.live[prop] || old.nodeName === "SELECT" || prop === "checked";
    if (asked && String(old[prop]) !== String(value)) old[prop] = value;
  }
}

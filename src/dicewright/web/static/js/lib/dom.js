// Elements from data. Strings only ever become text nodes, so users' text stays text.

const SVG = "http://www.w3.org/2000/svg";
const SVG_TAGS = new Set(
  "svg g path rect circle line polyline polygon text tspan title desc".split(" "),
);
const LIVE = new Set(["value", "checked", "open"]);

/** What an element should be. Most of a page stays the same, so a real one is made only when needed. */
class Declared {
  constructor(tag = "", key = undefined, style = {}, children = []) {
    this.tag = tag;
    this.key = key;
    this.style = style;
    this.children = children;
    this.attributes = {};
    this.on = {};
    this.live = {};
  }
}

const BLANK = new Declared();

/** h("button.primary", { onclick }, "Roll"). Null, undefined and false are left out. */
export function h(selector, ...children) {
  const [name, ...classes] = selector.split(".");
  const props = children[0]?.constructor === Object ? children.shift() : {};
  const declared = new Declared(name || "div", props.key, props.style ?? {}, flattened(children));
  const { attributes } = declared;
  if (name === "button") attributes.type = "button";
  for (const [prop, value] of Object.entries(props)) {
    if (value == null || prop === "key" || prop === "style") continue;
    if (prop === "class") classes.push(...[value].flat());
    else if (prop.startsWith("on")) declared.on[prop.slice(2)] = value;
    else if (LIVE.has(prop)) declared.live[prop] = value;
    else if (prop.startsWith("aria-")) attributes[prop] = value;
    else if (value !== false) attributes[prop] = value === true ? "" : value;
  }
  if (classes.some(Boolean)) attributes.class = classes.filter(Boolean).join(" ");
  return declared;
}

/** A real element for what `h` gave, to be put on the page by hand. */
export function element(declared) {
  const { tag } = declared;
  const node = SVG_TAGS.has(tag) ? document.createElementNS(SVG, tag) : document.createElement(tag);
  node.append(...declared.children.map(nodeFor));
  dress(node, BLANK, declared);
  return Object.assign(node, declared.live);
}

/** Make `parent` hold `children`, changing only what differs: focus, scroll and typing survive. */
export function render(parent, ...children) {
  fill(parent, flattened(children));
}

const nodeFor = (child) => (typeof child === "string" ? document.createTextNode(child) : element(child));
const keyOf = (node) => node.declared?.key;

function flattened(children, found = []) {
  for (const child of children) {
    if (Array.isArray(child)) flattened(child, found);
    else if (child instanceof Declared) found.push(child);
    else if (child != null && child !== false && child !== "") found.push(String(child));
  }
  return found;
}

function fill(parent, wanted) {
  let keyed = null;
  let keys = null;
  for (let old = parent.firstChild, next; old; old = next) {
    next = old.nextSibling;
    if (keyOf(old) === undefined) continue;
    keys ??= new Set(wanted.map(({ key }) => key));
    if (keys.has(keyOf(old))) (keyed ??= new Map()).set(keyOf(old), old);
    else old.remove();
  }
  let last = null;
  const following = () => (last ? last.nextSibling : parent.firstChild);
  for (const fresh of wanted) {
    const here = following();
    const old = fresh.key === undefined ? here : keyed?.get(fresh.key);
    keyed?.delete(fresh.key);
    if (old && suits(old, fresh)) {
      if (old !== here) parent.insertBefore(old, here);
      patch((last = old), fresh);
    } else if (here && keyOf(here) === undefined && fresh.key === undefined) {
      here.replaceWith((last = nodeFor(fresh)));
    } else {
      parent.insertBefore((last = nodeFor(fresh)), here);
    }
  }
  while (following()) parent.lastChild.remove();
}

function suits(old, fresh) {
  if (typeof fresh === "string") return old.nodeType === Node.TEXT_NODE;
  return old.declared?.tag === fresh.tag && keyOf(old) === fresh.key;
}

function dispatch(event) {
  event.currentTarget.declared.on[event.type]?.(event);
}

/** Gives an element its attributes, listeners and style. */
function dress(node, before, fresh) {
  const { attributes, on, style } = fresh;
  node.declared = fresh;
  for (const name in before.attributes) if (!(name in attributes)) node.removeAttribute(name);
  for (const name in attributes) if (node.getAttribute(name) !== String(attributes[name])) node.setAttribute(name, attributes[name]);
  for (const type in on) if (!(type in before.on)) node.addEventListener(type, dispatch);
  // The content security policy forbids style attributes, but not this.
  for (const name in before.style) if (style[name] !== before.style[name]) node.style.removeProperty(name);
  for (const name in style) if (style[name] !== before.style[name]) node.style.setProperty(name, style[name]);
}

function patch(old, fresh) {
  if (typeof fresh === "string") {
    if (old.data !== fresh) old.data = fresh;
    return;
  }
  const before = old.declared;
  dress(old, before, fresh);
  fill(old, fresh.children);
  if ("value" in before.live && !("value" in fresh.live)) old.removeAttribute("value");
  // What a person has typed or opened stays, until the page itself asks for something new.
  for (const prop in fresh.live) {
    const value = fresh.live[prop];
    const asked = value !== before.live[prop] || fresh.tag === "select" || prop === "checked";
    if (asked && String(old[prop]) !== String(value)) old[prop] = value;
  }
}

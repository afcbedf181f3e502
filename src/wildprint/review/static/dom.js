// Builds elements. Text only ever becomes text nodes and attributes, so no name can turn into markup.

function fill(node, classes, parts) {
  if (classes.length) node.classList.add(...classes);
  for (const part of parts.flat(Infinity)) {
    if (part === null || part === undefined || part === false) continue;
    if (part.constructor !== Object) node.append(part);
    else {
      for (const [name, value] of Object.entries(part)) {
        if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
        else if (name === "style") Object.assign(node.style, value);
        else if (value !== null && value !== undefined) node.setAttribute(name, value);
      }
    }
  }
  return node;
}

/** el("a.tag", {href}, "text", child, [more]): plain objects give attributes and handlers. */
export function el(selector, ...parts) {
  const [tag, ...classes] = selector.split(".");
  return fill(document.createElement(tag), classes, parts);
}

export function svg(selector, ...parts) {
  const [tag, ...classes] = selector.split(".");
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), classes, parts);
}

export function replace(node, ...parts) {
  node.replaceChildren();
  return fill(node, [], parts);
}

export const button = (label, onclick, kind = "plain") => el(`button.${kind}`, { type: "button", onclick }, label);

export const tag = (status, label = status.replace("_", " ")) => el("span.tag", { "data-status": status }, label);

export const heading = (title, note, ...tools) =>
  el("div.heading", el("div", el("h1", title), note && el("p.muted", note)), el("div.tools", tools));

export const empty = (title, ...more) =>
  el("div.empty", el("img", { src: "icon.svg", alt: "" }), el("h2", title), more.map((part) => part && el("p", part)));

export const table = (columns, rows) =>
  el(
    "div.scrolls",
    el(
      "table",
      el("thead", el("tr", columns.map((column) => el("th", column)))),
      el("tbody", rows.map((cells) => el("tr", cells.map((cell) => el("td", cell))))),
    ),
  );

export const individualAddress = (name) => `#/individuals/${encodeURIComponent(name)}`;

export const individualLink = (name) => el("a.name", { href: individualAddress(name) }, name);

"use strict";

// data is the Page's Data.
const data = JSON.parse(document.getElementById("data").textContent);

const byId = (id) => document.getElementById(id);

// el makes an element: el("button.chip.good", {onclick: step, title: name}, name).
// An attribute that is false, null or undefined is left out. See fill for children.
function el(selector, attributes, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes.filter(Boolean));
  for (const [name, value] of Object.entries(attributes ?? {})) {
    if (typeof value === "function") {
      element[name] = value;
    } else if (value !== false && value != null) {
      element.setAttribute(name, value === true ? "" : value);
    }
  }
  return fill(element, children);
}

// fill replaces an element's children. Strings become text, never markup; arrays
// are flattened; false, null and undefined are left out.
function fill(element, ...children) {
  element.replaceChildren();
  for (const child of children.flat(Infinity)) {
    if (child !== false && child != null) element.append(child);
  }
  return element;
}

// count returns "1 state" or "1,024 states".
function count(n, noun, plural = noun + "s") {
  return `${n.toLocaleString("en")} ${n === 1 ? noun : plural}`;
}

// call asks a handler made by loopback.JSON, and throws its error, if any.
async function call(path, request = {}, signal) {
  const response = await fetch(path, {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(request),
    signal,
  }).catch((error) => {
    throw signal?.aborted ? error : new Error("The server does not answer. Is the program still running?");
  });
  if (!response.ok) throw new Error((await response.text()).trim());
  return response.json();
}

// picture turns Graphviz's SVG into an element. Inside a .picture, its black and
// white follow the colour scheme.
function picture(svg) {
  return document.importNode(new DOMParser().parseFromString(svg, "image/svg+xml").documentElement, true);
}

// shortcuts binds keys, by KeyboardEvent.key, wherever the user is not typing.
function shortcuts(actions) {
  document.addEventListener("keydown", (event) => {
    const typing = event.target.closest?.("textarea, select, input:not([type=checkbox])");
    if (typing || event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey) return;
    if (!Object.hasOwn(actions, event.key)) return;
    event.preventDefault();
    actions[event.key](event);
  });
}


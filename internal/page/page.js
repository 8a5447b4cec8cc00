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

// statusView shows a trace.Status. What was not so in the status before, if one is
// given, stands out. A list is cut off after limit names.
function statusView(status, before = status, limit = Infinity) {
  const line = (word, field, tone) => {
    const names = status[field] ?? [];
    const old = new Set(before[field]);
    const shown = names.slice(0, limit).map((name, i) => el(old.has(name) ? "span" : "b", {}, name, i + 1 < names.length && ","));
    if (names.length > limit) shown.push(el("i", {}, `${names.length - limit} more`));
    return names.length > 0 && [el(`dt.${tone}`, {}, word), el("dd", {}, shown.map((name, i) => [i > 0 && " ", name]))];
  };
  const marks = (status.marks ?? []).map((mark) => el(`span.chip.${markTone(mark)}`, {}, mark));
  if (status.ended) marks.push(el("span.chip.muted", {}, "ended"));
  const label = status.label && el(status.label === before.label ? "span.mono" : "b.mono", {}, status.label);
  const clauses = [line("request", "request", "good"), line("wait", "wait_for", "accent"), line("block", "block", "bad")];
  return [
    clauses.some(Boolean) ? el("dl.status", {}, label && [el("dt.muted", {}, "label"), el("dd", {}, label)], clauses) : label,
    marks.length > 0 && el("div.row", {}, marks),
  ].filter(Boolean);
}

function markTone(mark) {
  if (/^(bad|panicked)/.test(mark)) return "bad";
  return mark === "hot" ? "warn" : "muted";
}

// place returns "file.go:12" for an Excerpt.
const place = (excerpt) => `${excerpt.file}:${excerpt.line}`;

// sourceView shows an Excerpt, without the indentation that its lines share.
function sourceView({ line, first, lines }) {
  if (!lines) return el("p.muted", {}, "The source file could not be read.");
  const indent = Math.min(...lines.filter((text) => text.trim()).map((text) => text.search(/\S/)));
  return el("pre.source", {}, lines.map((text, i) =>
    el(first + i === line ? "mark" : "span", {}, el("span.muted", {}, first + i), el("span", {}, text.slice(indent)))));
}


// Rows are drawn in chunks, and only near the window, so a run of any length opens
// at once. A chunk that is not drawn is one empty row of about the right height.
const chunkRows = 20;
const guessedRowHeight = 56;
const maxColumns = 60; // shown at first; the others are folded
const maxNames = 4; // in a cell's list; the footer has them all
const maxEnding = 5; // lines of it that are shown at first

const { rows, actors = [], ending = [], cycleStart = Infinity } = data;
const lastRow = rows.length - 1;
const sheet = byId("sheet");
const table = sheet.firstChild;

// moves[actor] lists the rows at which it got a status, as [row, status].
const moves = actors.map(() => []);
const lastActive = actors.map(() => 0);
rows.forEach((row, r) => {
  for (const [actor, status] of row.changes ?? []) {
    moves[actor].push([r, data.statuses[status]]);
    lastActive[actor] = r;
  }
  for (const actor of row.by ?? []) lastActive[actor] = r;
});

const marked = (actor) => statusAt(actor, lastRow)?.marks?.some((mark) => markTone(mark) !== "muted");
const culprits = data.culprits ?? guessCulprits();
let columns = firstColumns();
let chunks = [];
let cursor = { row: 0, actor: null }; // a null actor is the event itself
let detailed = false;

// guessCulprits returns the actors that the ending names, or else those that are marked.
function guessCulprits() {
  const names = nameFinder(actors)(ending.join("\n")).filter((_, i) => i % 2);
  const named = [...new Set(names)].map((name) => actors.indexOf(name));
  return named.length > 0 ? named : [...actors.keys()].filter(marked);
}

// firstColumns begins with the culprits, and goes on with those that take a step. It leaves
// out the others that never move, unless they are marked.
function firstColumns() {
  const takers = new Set(rows.flatMap((row) => row.by ?? []));
  const takersFirst = (a, b) => takers.has(b) - takers.has(a);
  const rank = (actor) => (marked(actor) ? rows.length : lastActive[actor]);
  const others = [...actors.keys()].filter((actor) => !culprits.includes(actor) && (lastRow === 0 || rank(actor) > 0));
  const first = culprits.slice(0, maxColumns);
  const latest = others.sort((a, b) => rank(b) - rank(a) || takersFirst(a, b)).slice(0, maxColumns - first.length);
  return [...first, ...latest.sort((a, b) => takersFirst(a, b) || a - b)];
}

function lastMove(actor, r) {
  const list = moves[actor];
  let low = 0;
  for (let high = list.length; low < high; ) {
    const middle = (low + high) >> 1;
    if (list[middle][0] <= r) low = middle + 1;
    else high = middle;
  }
  return list[low - 1] ?? [];
}

function statusAt(actor, r) {
  return lastMove(actor, r)[1];
}

// Drawing.

function cellView(actor, r) {
  const [since, status] = lastMove(actor, r);
  const moved = (since === r && !rows[r].aside?.includes(actor)) || rows[r].by?.includes(actor);
  const cell = el(moved ? "td.moved" : "td", { id: `cell-${r}-${actor}`, onclick: () => inspect(r, actor) });
  if (!status) return cell;
  const before = since === r && r > 0 ? (statusAt(actor, r - 1) ?? {}) : status;
  const at = data.places?.[status.place];
  const silent = !status.request && !status.wait_for && !status.block;
  return fill(cell, statusView(status, before, maxNames), silent && at && el("p.muted.mono", {}, place(at)));
}

function takenBy({ by = [] }, limit = Infinity) {
  const names = by.slice(0, limit).map((actor) => actors[actor]).join(", ");
  return names && `by ${names}${by.length > limit ? ` and ${by.length - limit} more` : ""}`;
}

function rowView(r) {
  const row = rows[r];
  const at = data.places?.[row.place];
  const head = el("th", { scope: "row", id: `cell-${r}-null`, onclick: () => inspect(r, null) },
    r === 0 ? el("span.muted", {}, "start") : [el("span.number", {}, r), el("b.mono", {}, row.event)],
    el("p.muted", {}, takenBy(row, maxNames), at && ` at ${place(at)}`));
  const banner = (text) => el("tr.banner", {}, el("td", { colspan: columns.length + 1 }, el("span", {}, text)));
  return [
    r === cycleStart && banner("↓ The cycle: these steps repeat for ever"),
    el(`tr${r >= cycleStart ? ".cycle" : ""}${r === lastRow ? ".last" : ""}`, {}, head, columns.map((actor) => cellView(actor, r))),
    r === lastRow && r >= cycleStart && banner(`↺ and on from step ${cycleStart}`),
  ];
}

function blank(chunk, height) {
  const filler = el("td", { colspan: columns.length + 1 });
  filler.style.height = `${height}px`;
  chunk.drawn = false;
  fill(chunk, el("tr", {}, filler));
}

// draw keeps what the user sees in place, though the chunk's height changes.
function draw(chunk) {
  if (chunk.drawn) return;
  const before = chunk.getBoundingClientRect();
  const above = before.top < sheet.getBoundingClientRect().top;
  const scrolled = sheet.scrollTop;
  chunk.drawn = true;
  fill(chunk, Array.from({ length: chunk.size }, (_, i) => rowView(chunk.first + i)));
  if (above) sheet.scrollTop = scrolled + chunk.getBoundingClientRect().height - before.height;
  selectedCell()?.classList.add("selected");
}

const nearWindow = new IntersectionObserver((entries) => {
  for (const { target, isIntersecting } of entries) {
    if (isIntersecting) draw(target);
    else if (target.drawn && !target.contains(selectedCell())) blank(target, target.getBoundingClientRect().height);
  }
}, { root: sheet, rootMargin: "600px 0px" });

// heading makes a column wide enough for its longest name, within reason.
function heading(actor) {
  let longest = 8;
  for (const status of new Set(moves[actor].map(([, status]) => status))) {
    const names = [status.label, shownBy(status), status.request, status.wait_for, status.block].flat();
    longest = names.reduce((most, name) => Math.max(most, name?.length ?? 0), longest);
  }
  const cell = el(culprits.includes(actor) ? "th.culprit" : "th", { scope: "col" },
    el("button", { title: "Fold away", "aria-label": `Fold ${actors[actor]} away`, onclick: () => fold(actor) }, "×"),
    actors[actor]);
  cell.style.width = `min(${78 + 7.6 * Math.min(longest, 36)}px, 62vw)`;
  return cell;
}

function drawTable() {
  nearWindow.disconnect();
  chunks = [];
  for (let first = 0; first < rows.length; first += chunkRows) {
    const chunk = Object.assign(el("tbody"), { first, size: Math.min(chunkRows, rows.length - first) });
    blank(chunk, chunk.size * guessedRowHeight);
    nearWindow.observe(chunk);
    chunks.push(chunk);
  }
  fill(table, el("thead", {}, el("tr", {}, el("th", { scope: "col" }, "Step"), columns.map(heading))), chunks);
}

function drawFolded() {
  const shown = new Set(columns);
  const folded = [...actors.keys()].filter((actor) => !shown.has(actor));
  const [summary, list] = byId("folded").children;
  const idle = folded.every((actor) => lastActive[actor] === 0);
  const names = folded.slice(0, 5).map((actor) => actors[actor]).join(", ") + (folded.length > 5 ? ", …" : "");
  byId("folded").hidden = folded.length === 0;
  fill(summary, `${folded.length.toLocaleString("en")} ${idle ? "idle, and " : ""}folded away: ${names}`);
  fill(list, folded.map((actor) => el("button", { onclick: () => visit(actor) }, actors[actor])));
}

function drawDetail() {
  const key = (name) => el("kbd", {}, name);
  if (!detailed) {
    fill(byId("detail"), el("p.muted", {}, "Select a cell to see its source. ", el("span.wide-only", {},
      key("↑↓←→"), " move, ", key("Enter"), " source, ", key("n"), " ", key("p"), " the column's next and previous move, ", key("/"), " find")));
    return;
  }
  const { row: r, actor } = cursor;
  const status = actor === null ? null : statusAt(actor, r);
  // One that has ended stands nowhere, so it is shown where it last stood.
  const placed = actor === null ? rows[r] : moves[actor].findLast(([since, { place }]) => since <= r && place !== undefined)?.[1];
  const at = data.places?.[placed?.place];
  const when = r === 0 ? "at the start" : `after step ${r}`;
  const title = actor !== null ? `${actors[actor]}, ${when}` : r === 0 ? "The start" : `Step ${r}: ${rows[r].event} ${takenBy(rows[r])}`;
  fill(byId("detail"),
    el("div", {}, el("h2", {}, title), status && statusView(status)),
    at && el("div", {}, el("h2", {}, status && placed !== status && "Last seen at ", place(at)), sourceView(at)));
}

// Moving about.

function selectedCell() {
  return byId(`cell-${cursor.row}-${cursor.actor}`);
}

function select(r, actor = cursor.actor) {
  selectedCell()?.classList.remove("selected");
  cursor = { row: Math.max(0, Math.min(r, lastRow)), actor };
  drawDetail();
  const index = Math.floor(cursor.row / chunkRows);
  chunks.slice(Math.max(0, index - 1), index + 2).forEach(draw);
  selectedCell().classList.add("selected");
  selectedCell().scrollIntoView({ block: "nearest", inline: "nearest" });
  if (cursor.row === lastRow) selectedCell().parentNode.nextSibling?.scrollIntoView({ block: "nearest" });
}

function inspect(r, actor, on = true) {
  detailed = on;
  select(r, actor);
}

function moveAcross(by) {
  const all = [null, ...columns];
  select(cursor.row, all[Math.max(0, Math.min(all.indexOf(cursor.actor) + by, columns.length))]);
}

function moveInColumn(forward) {
  const stops = (moves[cursor.actor] ?? []).map(([r]) => r).filter((r) => !rows[r].aside?.includes(cursor.actor));
  select((forward ? stops.find((r) => r > cursor.row) : stops.findLast((r) => r < cursor.row)) ?? cursor.row);
}

function showColumns(list, actor) {
  columns = list;
  drawTable();
  drawFolded();
  select(cursor.row, actor);
  sheet.focus({ preventScroll: true });
}

const fold = (actor) => showColumns(columns.filter((other) => other !== actor), null);

// visit selects an actor's cell, and brings its column back if it is folded away.
function visit(actor, r = cursor.row) {
  if (!columns.includes(actor)) showColumns([...columns, actor], actor);
  select(r, actor);
}

// accuse shows where an actor stands when the run ends or goes round, and its source.
function accuse(actor) {
  detailed = true;
  visit(actor, lastRow);
  if (data.cycleStart) toCycle();
  sheet.focus({ preventScroll: true });
}

// Finding.

let search = { wanted: null, hits: [], at: 0 };

// hitsFor lists the events and actors of that very name, then the step of that number,
// and then the events and actors that have it in their names.
function hitsFor(wanted) {
  const hits = (matches) => [
    ...[...rows.keys()].filter((r) => r > 0 && matches(rows[r].event.toLowerCase())).map((r) => ({ r, what: `the event of step ${r}` })),
    ...[...actors.keys()].filter((actor) => matches(actors[actor].toLowerCase())).map((actor) => ({ actor, what: actors[actor] })),
  ];
  const number = Number(/^(?:#|step )?(\d+)$/.exec(wanted)?.[1]);
  return [
    ...hits((name) => name === wanted),
    ...(number <= lastRow ? [{ r: number, what: `step ${number}` }] : []),
    ...hits((name) => name !== wanted && name.includes(wanted)),
  ];
}

// find goes to the first hit of a new text, and to the next or previous one of the same.
function find(text, by) {
  const wanted = text.trim().toLowerCase();
  if (!wanted) return;
  if (wanted === search.wanted) search.at = (search.at + by + search.hits.length) % search.hits.length;
  else search = { wanted, hits: hitsFor(wanted), at: 0 };
  const hit = search.hits[search.at];
  byId("find").classList.toggle("bad", !hit);
  fill(byId("found"), hit ? `${search.at + 1} of ${search.hits.length.toLocaleString("en")}: ${hit.what}` : "Not found");
  if (hit?.actor !== undefined) visit(hit.actor);
  else if (hit) select(hit.r, null);
  byId("find").focus();
}

async function copyMermaid() {
  await navigator.clipboard.writeText("```mermaid\n" + data.mermaid + "```\n");
  fill(byId("copy"), "Copied");
}

const toCycle = () => data.cycleStart && [lastRow, cycleStart - 1, cycleStart].forEach((r) => select(r));

const linked = nameLinker(culprits.map((actor) => ({
  name: actors[actor],
  source: data.places?.[statusAt(actor, lastRow)?.place],
  visit: () => accuse(actor),
})));

fill(byId("title"), linked(data.title));
fill(byId("summary"), data.cycleStart
  ? `${count(cycleStart - 1, "step")}, then a cycle of ${count(rows.length - cycleStart, "step")}`
  : count(lastRow, "step"));
fill(byId("ending"), firstFew(ending.map((line) => el("p", {}, linked(line))), maxEnding)).hidden = ending.length === 0;
byId("to-cycle").hidden = !data.cycleStart;
byId("to-start").onclick = () => select(0);
byId("to-cycle").onclick = toCycle;
byId("to-end").onclick = () => select(lastRow);
byId("copy").onclick = () => copyMermaid().catch(() => fill(byId("copy"), "The browser will not copy"));
byId("find").onkeydown = (event) => {
  if (event.key === "Enter") find(event.target.value, event.shiftKey ? -1 : 1);
  if (event.key === "Escape") sheet.focus();
};
sheet.onkeydown = (event) => {
  if (event.key === "Enter" && event.target === sheet) inspect(cursor.row, cursor.actor, !detailed);
};
shortcuts({
  ArrowDown: () => select(cursor.row + 1),
  ArrowUp: () => select(cursor.row - 1),
  ArrowRight: () => moveAcross(1),
  ArrowLeft: () => moveAcross(-1),
  PageDown: () => select(cursor.row + 10),
  PageUp: () => select(cursor.row - 10),
  Home: () => select(0),
  End: () => select(lastRow),
  Escape: () => inspect(cursor.row, cursor.actor, false),
  c: toCycle,
  n: () => moveInColumn(true),
  p: () => moveInColumn(false),
  "/": () => byId("find").select(),
});
showColumns(columns, null);
if (culprits.length > 0) accuse(culprits[0]);

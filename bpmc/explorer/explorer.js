// The state is the first `steps` events of `path`, and the URL's fragment spells
// them. The rest of the path is where Forward leads.
let path = [];
let steps = 0;
let thread = 0;
let state = { candidates: [], threads: [] };
let counterexample = null;
let searching = false;

const taken = () => path.slice(0, steps);

// latest makes a function that runs work, but never twice at once: calls made
// meanwhile come to one more run. So a held key does not flood the server.
function latest(work) {
  let running = false;
  let again = false;
  return async () => {
    again = true;
    if (running) return;
    for (running = true; again; ) {
      again = false;
      await work(() => again);
    }
    running = false;
  };
}

function trouble(text) {
  fill(byId("trouble"), text).hidden = !text;
}

// Moving.

function go(newSteps, newPath = path) {
  if (newPath.some((event, i) => event !== path[i])) path = newPath; // else Forward still leads on
  steps = Math.max(0, Math.min(newSteps, path.length));
  state.candidates = []; // those of another state
  loadState();
}

function step(...events) {
  go(steps + events.length, [...taken(), ...events]);
}

function choose(i) {
  if (state.candidates[i]) step(state.candidates[i].event);
}

const chooseAtRandom = () => choose(Math.floor(Math.random() * state.candidates.length));
const forward = () => (steps < path.length ? go(steps + 1) : choose(0));

function readURL() {
  try {
    path = location.hash.split("/").slice(1).map(decodeURIComponent);
  } catch {
    path = [];
    loadState().then(() => trouble("The link is damaged, so this is the start."));
    return;
  }
  go(path.length);
}

const loadState = latest(async (outdated) => {
  document.body.ariaBusy = true;
  const answer = await call("state", { path: taken() }).catch((error) => ({ error, steps }));
  if (outdated()) return;
  trouble(answer.error?.message);
  if (answer.steps < steps) {
    trouble(`Step ${answer.steps + 1}, ${path[answer.steps]}, cannot happen, so this is the state before it. Has the program changed?`);
    steps = path.length = answer.steps;
  }
  state = { candidates: [], refusals: [], threads: [], ...answer };
  if (!state.error && !state.threads.some((t) => t.index === thread)) thread = 0;
  history.replaceState(null, "", "#" + taken().map((event) => "/" + encodeURIComponent(event)).join(""));
  drawState();
  loadPictures();
  document.body.ariaBusy = false;
});

// Drawing.

// keepingFocus redraws a part of the page without losing the keyboard's place.
function keepingFocus(draw) {
  const part = document.activeElement.closest("#path, #next, #threads, #graph");
  draw();
  if (part && (part === document.activeElement || !part.contains(document.activeElement))) {
    const home = part.querySelector("[aria-current], [aria-pressed=true], #candidates button, #n0");
    (home ?? byId("next")).focus({ preventScroll: true });
  }
}

function drawState() {
  keepingFocus(() => {
    drawPath();
    drawCandidates();
    drawRefusals();
    drawThreads();
  });
  byId("restart").disabled = byId("back").disabled = steps === 0;
  byId("random").disabled = state.candidates.length === 0;
  byId("forward").disabled = steps === path.length && state.candidates.length === 0;
  fill(byId("share"), "Copy link");
}

function drawPath() {
  const [first, last] = [Math.max(0, steps - 12), Math.min(path.length, steps + 8)];
  const onLasso = counterexample?.path.every((event, i) => event === path[i]);
  const inCycle = (i) => onLasso && counterexample.stem <= i && i < counterexample.path.length;
  const stop = (n, text, classes = "") =>
    el(`button${classes}`, { onclick: () => go(n), "aria-current": n === steps && "step", title: `step ${n}` }, text);
  fill(byId("path"),
    stop(0, "start"),
    first > 0 && stop(first, `… ${first.toLocaleString("en")} more`),
    path.slice(first, last).map((event, offset) => {
      const i = first + offset;
      return [
        inCycle(i) && !inCycle(i - 1) && el("span.warn", {}, "then for ever ↻"),
        stop(i + 1, event, (i >= steps ? ".ahead" : "") + (inCycle(i) ? ".cycle" : "")),
      ];
    }),
    last < path.length && stop(path.length, `… ${(path.length - last).toLocaleString("en")} more`, ".ahead"));
}

function drawCandidates() {
  const { verdict, candidates, external } = state;
  byId("verdict").className = `notice ${verdict?.tone}`;
  fill(byId("verdict"), el("b", {}, verdict?.title), verdict?.lines?.map((line) => el("pre", {}, line))).hidden = !verdict;
  fill(byId("candidates-title"), "Can happen now", external && el("span.muted", {}, "from outside, as the program has nothing to do"));
  byId("candidates-title").hidden = byId("candidates").hidden = candidates.length === 0;
  byId("next").hidden = Boolean(state.error);
  fill(byId("candidates"), candidates.map(({ event, by }, i) =>
    el("button", { onclick: () => choose(i) },
      i < 9 && el("kbd", {}, i + 1), el("b.mono", {}, event), el("span.muted", {}, "by ", by.join(", ")))));
}

function drawRefusals() {
  byId("why").hidden = state.refusals.length === 0;
  fill(byId("refusals"), state.refusals.map(({ event, by, tone, reason, names = [] }) =>
    el("p.row", {},
      el("span", {}, el("b.mono", {}, event), " ", el("span.muted", {}, "by ", by)),
      el("span", {}, el(`span.${tone}`, {}, reason), " ", names.join(", ")))));
}

function drawThreads() {
  fill(byId("threads"), el("table", {}, state.threads.map((t) =>
    el(t.before ? "tr.moved" : "tr", {},
      el("th", { scope: "row" },
        el("button", { onclick: () => selectThread(t.index), "aria-pressed": String(t.index === thread) }, t.name),
        el("small.muted", {}, t.environment ? "environment" : t.priority !== "0" && `priority ${t.priority}`)),
      el("td", {}, statusView(t.status, t.before ?? t.status, 12))))));
}

function selectThread(index) {
  thread = index;
  keepingFocus(drawThreads);
  byId("threads").querySelector("[aria-pressed=true]").scrollIntoView({ block: "nearest" });
  loadPictures();
}

function selectNextThread(by) {
  const { threads } = state;
  const at = threads.findIndex((t) => t.index === thread);
  if (at >= 0) selectThread(threads.at((at + by) % threads.length).index);
}

// showPicture shrinks a picture only as far as it stays legible, and scrolls to its bold node.
function showPicture(box, { svg, trouble }) {
  box.ariaBusy = false;
  if (!svg) return fill(box, el("pre.muted", {}, trouble));
  const drawing = picture(svg);
  drawing.querySelectorAll("title").forEach((title) => title.remove());
  fill(box, drawing);
  drawing.style.minWidth = `${0.75 * drawing.width.baseVal.value}px`;
  const present = drawing.querySelector("[stroke-width='3']")?.getBoundingClientRect();
  const frame = box.getBoundingClientRect();
  if (present) box.scrollBy(present.x - frame.x - frame.width / 3, present.y - frame.y - frame.height / 2);
  return box;
}

function drawGraph(graph, here) {
  showPicture(byId("graph"), graph).querySelectorAll(".node").forEach((node) => {
    const way = graph.paths[node.id.slice(1)];
    node.onclick = () => (way ? go(here.length + way.length, [...here, ...way]) : go(here.length - 1));
    node.addEventListener("keydown", (event) => event.key === "Enter" && node.onclick());
    Object.assign(node, { tabIndex: 0, role: "button", ariaLabel: way ? way.join(", ") || "this state" : "a step back" });
  });
}

function drawAutomaton(automaton) {
  const { shown, learned, source } = automaton;
  const extent = learned && `${count(learned, "state")} learned so far${shown < learned ? `, ${shown} shown` : ""}`;
  fill(byId("automaton-title"), state.threads.find((t) => t.index === thread)?.name, " ", el("span.muted", {}, extent));
  showPicture(byId("automaton"), automaton);
  fill(byId("source"), source && [el("p.muted.mono", {}, place(source)), sourceView(source)]);
}

const loadPictures = latest(async (outdated) => {
  const request = { path: taken(), thread };
  byId("graph").ariaBusy = byId("automaton").ariaBusy = true;
  const ask = (what) => (state.error ? {} : call(what, request).catch((error) => ({ trouble: error.message })));
  const graph = await ask("graph");
  if (!outdated()) keepingFocus(() => drawGraph(graph, request.path));
  const automaton = outdated() || (await ask("automaton"));
  if (!outdated()) drawAutomaton(automaton);
});

// The search.

let watchTimer;

async function watchSearch(request) {
  const view = await call("search", request).catch((error) => ({ tone: "bad", text: error.message }));
  searching = view.running;
  fill(byId("search"), searching ? "Stop the search " : "Search all states ", el("kbd", {}, "s"));
  fill(byId("progress-text"), view.text);
  byId("progress").className = `notice ${view.tone}`;
  byId("progress").hidden = !view.text;
  byId("jump").hidden = byId("trace").hidden = !view.found;
  clearTimeout(watchTimer);
  if (searching) watchTimer = setTimeout(watchSearch, 250);
}

const toggleSearch = () => watchSearch(searching ? { stop: true } : { start: true });

async function jump() {
  try {
    counterexample = await call("counterexample");
    path = [...counterexample.path];
    go(counterexample.stem);
  } catch (error) {
    trouble(error.message);
  }
}

byId("restart").onclick = () => go(0);
byId("back").onclick = () => go(steps - 1);
byId("forward").onclick = forward;
byId("random").onclick = chooseAtRandom;
byId("search").onclick = toggleSearch;
byId("jump").onclick = jump;
byId("share").onclick = () => navigator.clipboard.writeText(location.href).then(
  () => fill(byId("share"), "Copied"),
  () => fill(byId("share"), "Copy the address bar"));
shortcuts({
  ...Object.fromEntries([1, 2, 3, 4, 5, 6, 7, 8, 9].map((digit) => [digit, () => choose(digit - 1)])),
  ArrowLeft: () => go(steps - 1),
  ArrowRight: forward,
  Home: () => go(0),
  End: () => go(path.length),
  r: chooseAtRandom,
  s: toggleSearch,
  c: jump,
  t: () => selectNextThread(1),
  T: () => selectNextThread(-1),
});
addEventListener("hashchange", readURL);
readURL();
watchSearch();

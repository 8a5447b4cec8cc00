// The model is the editor's text. Everything in `known` was computed from that text,
// and is forgotten when it changes.
const editor = byId("editor");
const asMTS = byId("as-mts");
const earlier = []; // models to go back to
const transcript = [];
let fileName = data.name;
let known = {};
let view = "source";
let job = null; // the AbortController of the running computation

const shownRows = 200;
const shownLines = 400;

function setModel(model) {
  fileName = model.name;
  editor.value = model.source;
  forget();
}

function replaceModel(model) {
  earlier.push({ name: fileName, source: editor.value });
  setModel(model);
}

function forget() {
  job?.abort();
  known = {};
}

function log(title, text, tone = "") {
  transcript.push(`> ${title}\n${text}\n`);
  const lines = text.trimEnd().split("\n");
  if (lines.length > shownLines) lines.splice(shownLines, Infinity, "… the download has the rest");
  byId("console").append(el(`pre.${tone}`, {}, el("b", {}, `> ${title}\n`), lines.join("\n")));
}

// run does one computation, in place of any other. work gets the function to ask the
// server with. The result says whether it got to its end.
async function run(title, work) {
  job?.abort();
  const mine = (job = new AbortController());
  const ask = async (path, more) => {
    const answer = await call(path, { name: fileName, source: editor.value, ...more }, mine.signal);
    mine.signal.throwIfAborted();
    if (answer.text) log(title, answer.text);
    return answer;
  };
  byId("error").hidden = true;
  showStatus(`${title}…`);
  let outcome = "";
  try {
    await work(ask);
  } catch (error) {
    outcome = mine.signal.aborted ? "stopped" : "failed";
    log(title, mine.signal.aborted ? outcome : error.message, "bad");
    if (!mine.signal.aborted) fill(byId("error"), error.message).hidden = false;
  }
  if (job === mine) {
    job = null;
    showStatus(outcome && `${title}: ${outcome}`);
  }
  return outcome === "";
}

function showStatus(text) {
  fill(byId("status"), text);
  byId("stop").disabled = !job;
  byId("undo").disabled = Boolean(job) || earlier.length === 0;
  for (const button of document.querySelectorAll(".action")) button.disabled = Boolean(job);
}

// Actions

async function analyze(mode) {
  const done = await run(mode === "full" ? "Analyse" : "Liveness", async (ask) => {
    const { analysis } = await ask("analyze", { analysis: mode });
    known = { ...known, mode, analysis, graph: null, mtsGraph: null };
  });
  if (done) await show(view === "graph" ? "graph" : "summary");
}

async function repair() {
  const kinds = [...document.querySelectorAll("[name=kind]:checked")].map((box) => box.value);
  let answer;
  const done = await run("Repair", async (ask) => {
    if (kinds.length === 0) throw new Error("Choose at least one kind of ambiguity to repair.");
    answer = await ask("repair", { kinds });
  });
  if (!done) return;
  replaceModel({ name: `${stem()}.dot`, source: answer.source });
  known.repair = answer.text;
  await analyze("full");
}

async function verify() {
  const formula = byId("formula").value;
  const done = await run(`Verify ${formula}`, async (ask) => {
    known.check = null;
    render();
    known.check = await ask("check", { formula });
  });
  if (done) await show(known.check.result.counterexample ? "counterexample" : "summary");
}

// openFile sends the bytes, so that the server decodes them as the command does.
async function openFile(file) {
  let model;
  const done = await run(`Open ${file.name}`, async (ask) => {
    if (file.size > 10e6) throw new Error(`${file.name} is over 10 MB: use the plait fts commands for it.`);
    const bytes = new Uint8Array(await file.arrayBuffer());
    model = await ask("open", { name: file.name, source: "", content: btoa(Array.from(bytes, (b) => String.fromCharCode(b)).join("")) });
  });
  if (!done) return;
  replaceModel(model);
  await show("source");
}

// Views

async function show(next) {
  view = next;
  render();
  const graph = asMTS.checked ? "mtsGraph" : "graph";
  if (job && !job.signal.aborted) return;
  if (view === "graph" && !known[graph]) {
    await run("Draw", async (ask) => {
      known[graph] = (await ask("draw", { analysis: known.mode, as_mts: asMTS.checked })).picture;
    });
  } else if (view === "source" && asMTS.checked && !known.vmc) {
    await run("Translate", async (ask) => {
      known.vmc = (await ask("mts")).source;
    });
  }
  render();
}

const views = { source: sourceTab, graph: graphTab, summary: summaryTab, counterexample: counterexampleTab, console: consoleTab };

// render fills the chosen view, whose function returns its downloads.
function render() {
  fill(byId("name"), fileName);
  byId("undo").disabled = Boolean(job) || earlier.length === 0;
  byId("form").hidden = view !== "source" && view !== "graph";
  for (const button of document.querySelectorAll("[data-view]")) {
    button.setAttribute("aria-pressed", button.dataset.view === view);
    byId(button.dataset.view).hidden = button.dataset.view !== view;
  }
  fill(byId("downloads"), views[view](byId(view)));
}

const stem = () => fileName.replace(/\.[^.]*$/, "");

function download(label, file, content) {
  const save = () => {
    const href = URL.createObjectURL(new Blob([content()], { type: "application/octet-stream" }));
    el("a", { href, download: file }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  };
  return el("button", { onclick: save, title: file }, `Download ${label}`);
}

function pictureDownloads(drawn, suffix) {
  return [
    drawn?.svg && download("SVG", `${stem()}-${suffix}.svg`, () => drawn.svg),
    drawn?.dot && download("DOT", `${stem()}-${suffix}.dot`, () => drawn.dot),
  ].filter(Boolean);
}

function pictureView(drawn) {
  return [drawn.note && el("p.notice.warn", {}, drawn.note), drawn.svg && el("div.picture", {}, picture(drawn.svg))].filter(Boolean);
}

function sourceTab() {
  editor.hidden = asMTS.checked;
  fill(byId("vmc"), known.vmc).hidden = !asMTS.checked;
  if (!asMTS.checked) return download("model", fileName, () => editor.value);
  return known.vmc && download("for VMC", `${stem()}-vmc.txt`, () => known.vmc);
}

// legend repeats the picture's own, which may be scrolled out of sight.
const legend = () => [
  known.mode === "full" && [el("span.chip.accent", {}, "dead"), el("span.chip.good", {}, "false optional")],
  el("span.chip.bad", {}, "hidden deadlock"),
];

function graphTab(section) {
  const drawn = asMTS.checked ? known.mtsGraph : known.graph;
  if (!drawn) {
    fill(section, el("p.muted", {}, "Not drawn yet."));
    return [];
  }
  const zoom = (event) => section.querySelector(".picture")?.classList.toggle("full", event.target.checked);
  const hints = [asMTS.checked && "May-transitions are dashed.", !known.analysis && "Analyse to colour the ambiguities."];
  fill(section,
    el("div.row", {}, el("label", {}, el("input", { type: "checkbox", onchange: zoom }), " full size"), known.analysis && legend(), el("span.muted", {}, hints.filter(Boolean).join(" "))),
    pictureView(drawn));
  // A picture that would shrink beyond reading starts at full size.
  if (section.querySelector("svg")?.width.baseVal.value > 2 * section.clientWidth) section.querySelector("input").click();
  return pictureDownloads(drawn, asMTS.checked ? "mts" : "graph");
}

function summaryTab(section) {
  const { analysis, check, repair } = known;
  fill(section,
    check && verdictCard(check.result),
    repair && el("p.notice.accent", {}, `Repair: ${repair}.`),
    analysis && analysisCards(analysis),
    !check && !analysis && el("p.card.muted", {}, "Analyse the model or verify a formula."));
  return [
    check && download("verdict", `${stem()}-verdict.json`, () => JSON.stringify(check.result, null, 2)),
    analysis && download("analysis", `${stem()}-analysis.json`, () => JSON.stringify(analysis, null, 2)),
  ];
}

const countProducts = (n) => (n === undefined ? "products not counted" : n === "1" ? "1 product" : `${n} products`);

function productsView(products) {
  if (!products.example) return "none";
  if (products.expression === "True") return `all (${countProducts(products.count)})`;
  return [products.partial && "among others, ", el("code", {}, products.expression), ` (${countProducts(products.count)})`];
}

function analysisCards(a) {
  const ambiguous = a.dead?.length > 0 || a.false_optional?.length > 0 || !a.live;
  return [
    el("div.card", {}, el("div.row", {},
      a.dead && el(`span.chip.${ambiguous ? "warn" : "good"}`, {}, ambiguous ? "ambiguous" : "unambiguous"),
      el(`span.chip.${a.live ? "good" : "bad"}`, {}, a.live ? "live" : "not live"),
      [count(a.states, "state"), count(a.transitions, "transition"), count(a.features, "feature"), countProducts(a.products)].join(", "))),
    findingsCard(a.hidden_deadlocks, "hidden deadlock", "bad", "Products that stop"),
    findingsCard(a.dead, "dead transition", "accent", "Products at the source"),
    findingsCard(a.false_optional, "false optional transition", "good", "Products at the source"),
  ];
}

function findingsCard(findings, noun, tone, heading) {
  if (!findings?.length) return null;
  const row = (f) => el("tr", {},
    el("td.mono", {}, f.state ?? `${f.source} → ${f.target} [${f.action} | ${f.guard}]`),
    el("td", {}, productsView(f.products)),
    el("td.mono", {}, pathText(f)));
  return el("div.card", {},
    el(`h2.${tone}`, {}, count(findings.length, noun)),
    el("div.scroll", {}, el("table", {},
      el("thead", {}, el("tr", {}, ["Where", heading, "A path"].map((text) => el("th", {}, text)))),
      el("tbody", {}, findings.slice(0, shownRows).map(row)))),
    findings.length > shownRows && el("p.muted", {}, `The download has the other ${findings.length - shownRows}.`));
}

function pathText({ products, path, path_length: length }) {
  if (!products.example) return "";
  const features = products.example.length > 12 ? [...products.example.slice(0, 12), "…"] : products.example;
  const actions = path.slice(-12);
  if (length > actions.length) actions.unshift("…");
  return `in {${features.join(", ")}}: ${actions.join(", ") || "the initial state"}`;
}

function verdictCard(r) {
  const tone = { holds: "good", violated: "bad", incomplete: "warn" }[r.verdict];
  const onMTS = r.verdict_on_mts ? "TRUE" : "FALSE";
  return el("div.card", {},
    el("div.row", {}, el(`span.chip.${tone}`, {}, r.verdict), el("code", {}, r.formula)),
    r.reason && el("p", {}, r.reason),
    r.satisfying !== undefined && el("p", {}, `Satisfied by ${r.satisfying} of ${countProducts(r.products)}.`),
    r.failing && el("p", {}, "Failing: ", productsView(r.failing)),
    el("p.muted", {}, `On the MTS: ${onMTS}, `, r.preserved ? "preserved by all products." : `not necessarily preserved: ${r.why_not_preserved}.`),
    (r.warnings ?? []).map((warning) => el("p.notice.warn", {}, warning)));
}

function counterexampleTab(section) {
  const { result, picture: drawn } = known.check ?? {};
  const run = result?.counterexample ?? result?.mts_counterexample;
  if (!run) {
    fill(section, el("p.card.muted", {}, result ? "There is no counterexample." : "Verify a formula first."));
    return [];
  }
  const events = (steps) => steps.map((step) => step.event).join(", ");
  fill(section,
    el("div.stack", {}, verdictCard(result), el("div.card", {},
      el("h2", {}, run.title),
      run.steps.length > 0 && el("p.mono", {}, events(run.steps)),
      run.cycle && el("p", {}, "then, for ever: ", el("code", {}, events(run.cycle))),
      (run.ending ?? []).map((line) => el("p.bad", {}, line)))),
    el("div.card", {}, pictureView(drawn)));
  return pictureDownloads(drawn, "counterexample");
}

function consoleTab(section) {
  section.lastElementChild?.scrollIntoView({ block: "nearest" });
  return download("log", `${stem()}-log.txt`, () => transcript.join("\n"));
}

// Wiring

for (const button of document.querySelectorAll("[data-view]")) button.onclick = () => show(button.dataset.view);
asMTS.onchange = () => show(view);
editor.oninput = forget;
byId("analyze").onclick = () => analyze("full");
byId("liveness").onclick = () => analyze("liveness");
byId("repair").onclick = repair;
byId("verify").onclick = verify;
byId("formula").onkeydown = (event) => void (event.key === "Enter" && verify());
byId("stop").onclick = () => job?.abort();
byId("open").onclick = () => byId("file").click();
byId("file").onchange = async ({ target }) => {
  if (target.files.length > 0) await openFile(target.files[0]);
  target.value = "";
};
byId("undo").onclick = () => {
  setModel(earlier.pop());
  show("source");
};
setModel(data);
render();

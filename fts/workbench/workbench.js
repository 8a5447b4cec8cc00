// Everything in `known` was computed from the files in the editor, and is forgotten when
// they change.
let known = {};
let outline = null; // of the last text that had no error, with the id of its workspace
let view = "source";
let outlineTimer = null;

const asMTS = byId("as-mts");
const typingPause = 400; // milliseconds
const maxFileSize = 10e6;

const stem = () => editor.workspace.files.model.name.replace(/\.[^.]*$/, "");

// modelName ends in .dot once a repair has made DOT of another format.
function modelName() {
  const { name, state } = editor.workspace.files.model;
  const isDOT = /^\s*(strict\s+)?digraph\b/im.test(state.sliceDoc(0, 10_000));
  return isDOT && !/\.(dot|gv)$/i.test(name) ? `${stem()}.dot` : name;
}

function filesChanged() {
  known = {};
  if (outline?.workspace !== editor.workspace.id) outline = null;
  dropJobs();
  resetGraph();
  byId("offer").hidden = true;
  clearTimeout(outlineTimer);
  outlineTimer = setTimeout(inspect, typingPause);
  render();
}

// inspect underlines an error without moving the cursor, and takes away one that is mended.
// It returns the error.
async function inspect() {
  clearTimeout(outlineTimer);
  const { value, error } = await run("outline", "", (ask) => ask("inspect"));
  if (error?.fault) markFault(error.fault);
  if (error?.fault && !byId("error").hidden) showError(error);
  if (!value) return error;
  outline = { ...value.outline, workspace: editor.workspace.id };
  markFault(null);
  if (byId("error").dataset.role) byId("error").hidden = true;
  fill(byId("states"), outline.states.map((state) => el("option", { value: state })));
  showFeatureModel();
}

// Messages

function showError({ message, fault }) {
  const link = fault?.role && el("button", { onclick: () => revealFault(fault) }, fault.line ? `Go to line ${fault.line}` : "Show the file");
  fill(byId("error"), message, link).hidden = false;
  byId("error").dataset.role = fault?.role ?? "";
}

function revealFault(fault) {
  if (!fault.role) {
    const formula = byId("formula");
    const offset = [...formula.value].slice(0, fault.column - 1).join("").length;
    formula.focus();
    formula.setSelectionRange(offset, offset);
    return;
  }
  asMTS.checked = false;
  show("source");
  markFault(fault);
  goToFault(fault);
  render();
}

// offer shows a notice above whichever view is open, until the files change.
function offer(text, ...buttons) {
  const close = () => void (byId("offer").hidden = true);
  fill(byId("offer"), el("span.grow", {}, text), buttons, el("button", { onclick: close, "aria-label": "Close this notice" }, "×")).hidden = false;
}

function showFeatureModel() {
  const { feature_model: file, names } = editor.workspace.files;
  const label = byId("feature-model");
  const free = outline?.unconstrained ?? [];
  const some = [...free.slice(0, 5), ...(free.length > 5 ? ["…"] : [])].join(", ");
  if (file || outline?.has_feature_model) {
    const from = file ? [file.name, names?.name].filter(Boolean).join(" with ") : "the model's own";
    fill(label, el("span.muted", {}, `Feature model: ${from}. `), free.length > 0 && el("span.warn", {}, `It says nothing of ${some}.`));
  } else if (outline?.guarded > 0) {
    fill(label, el("b.warn", {}, "No feature model. "), el("span.warn", {},
      `Every choice of the ${count(outline.guarded, "feature")} counts as a product, so a finding may be about one that cannot exist.`));
  } else {
    fill(label, outline && el("span.muted", {}, "No feature model, and no guard needs one."));
  }
  byId("remove-feature-model").hidden = !file && !names;
  fill(byId("add-feature-model"), file || outline?.has_feature_model ? "Another feature model…" : "Add a feature model…");
}

// draftsChanged reads the drafts again only if the list can have changed, and not at each key.
function draftsChanged() {
  byId("unsaved").hidden = !drafts.failed;
  const version = `${editor.workspace.id} ${drafts.made.size}`;
  if (byId("drafts").dataset.version === version) return;
  byId("drafts").dataset.version = version;
  listDrafts();
}

async function listDrafts() {
  const others = (await allDrafts()).filter(({ id }) => id !== editor.workspace.id);
  const option = ({ id, time, files }) => {
    const names = Object.values(files).map(({ name }) => name).join(" + ");
    return el("option", { value: id }, `${names}, ${new Date(time).toLocaleString()}, ${count(files.model.source.length, "character")}`);
  };
  const menu = fill(byId("drafts"), el("option", { value: "" }, `Earlier work (${others.length})`), others.map(option), el("option", { value: "forget" }, "Delete all of these…"));
  menu.hidden = others.length === 0;
}

async function chooseDraft({ target }) {
  const { value } = target;
  target.value = "";
  if (value === "forget") {
    if (!confirm("Delete the earlier work that this browser has stored? What is in the editor stays.")) return;
    await forgetDrafts(editor.workspace.id);
    if (drafts.failed) saveWorkspace(); // there may be room now
    await listDrafts();
    return;
  }
  const draft = (await allDrafts()).find(({ id }) => id === value);
  if (!draft) return;
  switchTo(newWorkspace(draft));
  show("source");
}

// Actions

// act runs what a button starts. It returns undefined if that fails or is stopped.
async function act(title, work) {
  byId("error").hidden = true;
  const { value, error } = await run("action", title, work);
  if (error) {
    log(title, error.message, "bad");
    showStatus(`${title}: failed`);
    showError(error);
    if (error.fault) revealFault(error.fault);
  }
  return value;
}

async function analyze(livenessOnly) {
  const answer = await act(livenessOnly ? "Liveness" : "Analyse", (ask) => ask("analyze", { liveness_only: livenessOnly }));
  if (!answer) return;
  known.analysis = answer.analysis;
  known.findings = answer.findings;
  show(view === "graph" ? "graph" : "summary");
}

async function repair() {
  const chosen = [...document.querySelectorAll("[name=kind]:checked")].map((box) => box.value);
  const answer = await act("Repair", (ask) => {
    if (chosen.length === 0) throw new Error("Choose at least one kind of ambiguity to repair.");
    return ask("repair", { kinds: chosen });
  });
  if (!answer) return;
  if (!answer.source) {
    offer("There is nothing of these kinds to repair.", download("model", modelName(), () => texts().model.source));
    return;
  }
  replaceModel(answer.source);
  offer(`Repaired: ${answer.text}.`,
    download("the repaired model", `${stem().replace(/-repaired$/, "")}-repaired.dot`, () => answer.source),
    el("button", { onclick: () => showSource("model") }, "Show it"));
  await analyze(false);
}

async function verify() {
  const formula = byId("formula").value;
  known.check = null;
  render();
  known.check = await act(`Verify ${formula}`, (ask) => ask("check", { formula }));
  if (known.check) show(known.check.result.counterexample ? "counterexample" : "summary");
}

// readFiles sends the bytes, so that the server decodes them as the command does. It
// returns the files by role. One that seems to be a model is given roleOfRest.
function readFiles(chosen, roleOfRest) {
  return act(`Open ${chosen.map((file) => file.name).join(", ")}`, async (ask) => {
    const files = {};
    for (const file of chosen) {
      if (file.size > maxFileSize) throw new Error(`${file.name} is over 10 MB: use the plait fts commands for it.`);
      const bytes = new Uint8Array(await file.arrayBuffer());
      const content = btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
      const { name, source, role: seeming } = await ask("open", { files: undefined, name: file.name, content });
      const role = seeming === "model" ? roleOfRest : seeming;
      if (files[role]) throw new Error(`${files[role].name} and ${name} are of one kind: choose one of them.`);
      files[role] = { name, source };
    }
    return files;
  });
}

async function openFiles({ target }, roleOfRest) {
  const chosen = [...target.files];
  target.value = "";
  const files = chosen.length > 0 && (await readFiles(chosen, roleOfRest));
  if (!files) return;
  const had = editor.workspace.files;
  if (files.model) {
    switchTo(newWorkspace({ files, formula: editor.workspace.formula }));
    showSource("model");
  } else {
    setFiles(files.feature_model && had.feature_model && had.names ? { names: null, ...files } : files);
  }
  const error = await inspect();
  if (!error?.fault) return;
  showError(error);
  revealFault(error.fault);
}

// Views

function show(next) {
  view = next;
  render();
}

function showSource(role) {
  asMTS.checked = false;
  showFile(role);
  show("source");
}

const views = { source: filesView, graph: graphView, summary: summaryView, counterexample: counterexampleView, console: consoleView };

// render fills the chosen view, whose function returns its downloads and asks for what it lacks.
function render() {
  fill(byId("name"), modelName());
  showFeatureModel();
  byId("undo").disabled = !canUndo();
  byId("redo").disabled = !canRedo();
  byId("form").hidden = view !== "source" && view !== "graph";
  for (const button of document.querySelectorAll("[data-view]")) {
    button.setAttribute("aria-pressed", button.dataset.view === view);
    byId(button.dataset.view).hidden = button.dataset.view !== view;
  }
  fill(byId("downloads"), views[view](byId(view)));
}

function filesView() {
  const { files } = editor.workspace;
  const nameOf = (role) => (role === "model" ? modelName() : files[role].name);
  const tab = (role) => el("button.mono", { "aria-pressed": String(role === editor.role), onclick: () => showSource(role) }, nameOf(role));
  fill(byId("tabs"), Object.keys(files).map(tab)).hidden = asMTS.checked || Object.keys(files).length === 1;
  byId("editor").hidden = asMTS.checked;
  byId("vmc").hidden = !asMTS.checked;
  if (!asMTS.checked) return download(editor.role.replace("_", " "), nameOf(editor.role), () => texts()[editor.role].source);
  if (!known.vmc) translate();
  fill(byId("vmc"), known.vmc.source ?? known.vmc.note);
  return known.vmc.source !== undefined && download("for VMC", `${stem()}-vmc.txt`, () => known.vmc.source);
}

async function translate() {
  const vmc = (known.vmc = { note: "Translating…" });
  const { value, error } = await run("view", "Translate", (ask) => ask("mts"));
  if (known.vmc !== vmc) return;
  vmc.source = value?.source;
  vmc.note = error?.message ?? "Stopped.";
  if (view === "source") render();
  if (!value) known.vmc = null; // so that the next look tries again
}

// Wiring

// once ignores the second click of a double click, which a quick action would take for a new one.
const once = (action) => (event) => void (event.detail < 2 && action());

for (const button of document.querySelectorAll("[data-view]")) button.onclick = () => show(button.dataset.view);
asMTS.onchange = render;
byId("analyze").onclick = once(() => analyze(false));
byId("liveness").onclick = once(() => analyze(true));
byId("repair").onclick = once(repair);
byId("verify").onclick = once(verify);
byId("undo").onclick = undo;
byId("redo").onclick = redo;
byId("formula").onkeydown = (event) => void (event.key === "Enter" && verify());
byId("formula").oninput = ({ target }) => {
  editor.workspace.formula = target.value;
  saveWorkspace();
};
byId("stop").onclick = () => {
  const title = dropJobs();
  log(title, "stopped", "bad");
  showStatus(`${title}: stopped`);
};
byId("open").onclick = () => byId("file").click();
byId("file").onchange = (event) => openFiles(event, "model");
byId("add-feature-model").onclick = () => byId("feature-model-file").click();
byId("feature-model-file").onchange = (event) => openFiles(event, "feature_model");
byId("remove-feature-model").onclick = () => setFiles({ feature_model: null, names: null });
byId("drafts").onchange = chooseDraft;

// The browser asks before the page goes, if the work might not be found again.
addEventListener("beforeunload", (event) => {
  if (!draftsAreSafe() || (data.random_port && editor.workspace?.stored)) event.preventDefault();
});

async function start() {
  enterWorkspace(await firstWorkspace());
  editor.onchange = filesChanged;
  drafts.onchange = draftsChanged;
  drafts.oncleared = () => {
    drafts.made.clear();
    if (editor.workspace.stored) saveWorkspace();
  };
  document.body.inert = false;
  render();
  const { restored, displaced } = editor.workspace;
  if (displaced) {
    offer("The server has started with other files. This browser has kept your work on the last ones.",
      el("button", { onclick: () => switchTo(newWorkspace(displaced)) }, `Go back to ${displaced.files.model.name}`));
  } else if (restored && JSON.stringify(texts()) !== JSON.stringify(data.files)) {
    const afresh = () => switchTo(newWorkspace({ files: data.files }));
    offer(`This is your work of ${new Date(restored).toLocaleString()}, which this browser has kept.`,
      el("button", { onclick: afresh }, `Start again from ${data.files.model.name}`));
  }
  await Promise.all([listDrafts(), inspect()]);
}

document.body.inert = true; // until there is something to edit
start();

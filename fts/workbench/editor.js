// A workspace is a model with its feature model: {id, files, formula, stored}. files has,
// by role, {name, state}, and each state is CodeMirror's, with its own history. Opening a
// file starts a new workspace. Undo goes back through the edits, and then to the one before.

const { EditorState, EditorView } = CodeMirror;
const styleNonce = EditorView.cspNonce.of(data.style_nonce);

const editor = {
  view: new EditorView({ parent: byId("editor"), extensions: styleNonce }),
  workspace: null,
  role: "model", // of the file that is shown
  earlier: [], // workspaces for Undo
  later: [], // and for Redo
  undoing: false, // the last change was an Undo or a Redo
  onchange() {},
};

function editorState(source) {
  const keys = [
    { key: "Mod-z", run: undo, preventDefault: true },
    { key: "Mod-Shift-z", run: redo, preventDefault: true },
    { key: "Mod-y", run: redo, preventDefault: true },
  ];
  return EditorState.create({
    doc: source,
    extensions: [
      CodeMirror.lintGutter(),
      CodeMirror.lineNumbers(),
      CodeMirror.highlightActiveLine(),
      CodeMirror.highlightActiveLineGutter(),
      CodeMirror.highlightSpecialChars(),
      CodeMirror.history({ minDepth: 10_000 }),
      CodeMirror.search({ top: true }),
      CodeMirror.keymap.of([...keys, ...CodeMirror.searchKeymap, ...CodeMirror.defaultKeymap]),
      styleNonce,
      EditorView.contentAttributes.of({ "aria-label": "The file's text" }),
      EditorView.updateListener.of(noteUpdate),
    ],
  });
}

const mapValues = (object, change) => Object.fromEntries(Object.entries(object).map(([key, value]) => [key, change(value)]));

// texts returns a workspace's files as the server and the drafts have them.
const texts = (workspace = editor.workspace) => mapValues(workspace.files, ({ name, state }) => ({ name, source: state.doc.toString() }));

const draftOf = (workspace) => ({ key: data.key, files: texts(workspace), formula: workspace.formula });

function saveWorkspace() {
  const { workspace } = editor;
  workspace.stored = true;
  tabDraft.set(workspace.id);
  storeDraft(workspace.id, () => draftOf(workspace));
}

// keepVersion stores text that is about to be replaced, as a draft that no page starts with.
function keepVersion() {
  const draft = { ...draftOf(editor.workspace), key: null };
  storeDraft(crypto.randomUUID(), () => draft);
}

// wipesOut reports whether the user has deleted, or typed over, more than a line or two, or everything.
function wipesOut(transaction) {
  const { doc } = transaction.startState;
  let much = false;
  transaction.changes.iterChangedRanges((from, to) => {
    much ||= to - from > 200 || doc.slice(from, to).lines > 3 || (doc.length > 1 && to - from === doc.length);
  });
  return much && (transaction.isUserEvent("input") || transaction.isUserEvent("delete"));
}

function noteUpdate({ state, docChanged, transactions }) {
  const undone = transactions.some((transaction) => transaction.isUserEvent("undo"));
  const redone = transactions.some((transaction) => transaction.isUserEvent("redo"));
  // Redo ends with the next edit, and Undo with the page. So what only they could bring back is kept.
  if ((undone && !editor.undoing) || transactions.some(wipesOut)) keepVersion();
  editor.workspace.files[editor.role].state = state;
  if (!docChanged) return;
  editor.undoing = undone || redone;
  if (!editor.undoing) editor.later = [];
  saveWorkspace();
  editor.onchange();
}

function showFile(role) {
  editor.role = role;
  const { state } = editor.workspace.files[role];
  if (editor.view.state !== state) editor.view.setState(state);
}

function enterWorkspace(workspace) {
  editor.workspace = workspace;
  editor.undoing = false;
  byId("formula").value = workspace.formula;
  showFile("model");
}

const editable = ({ name, source }) => ({ name, state: editorState(source) });

const newWorkspace = ({ files, formula = "" }, id = newDraftID()) => ({ id, files: mapValues(files, editable), formula, stored: false });

// switchTo leaves the present workspace in its draft, and within reach of Undo.
function switchTo(workspace) {
  editor.earlier.push(editor.workspace);
  editor.later = [];
  enterWorkspace(workspace);
  saveWorkspace();
  editor.onchange();
}

// setFiles adds, replaces or, for null, removes files, in one step for Undo.
function setFiles(changed) {
  const files = Object.fromEntries(Object.entries({ ...texts(), ...changed }).filter(([, file]) => file));
  switchTo(newWorkspace({ files, formula: editor.workspace.formula }));
}

// replaceModel is one edit, which Undo takes back. As that history ends with the page, the
// text before it is kept as well.
function replaceModel(source) {
  if (editor.workspace.stored) keepVersion();
  showFile("model");
  editor.view.dispatch({
    changes: { from: 0, to: editor.view.state.doc.length, insert: source },
    selection: { anchor: 0 },
    annotations: CodeMirror.isolateHistory.of("full"),
    scrollIntoView: true,
  });
}

const canUndo = () => CodeMirror.undoDepth(editor.view.state) > 0 || editor.earlier.length > 0;
const canRedo = () => CodeMirror.redoDepth(editor.view.state) > 0 || editor.later.length > 0;

function undo() {
  return CodeMirror.undo(editor.view) || travel(editor.earlier, editor.later);
}

function redo() {
  return CodeMirror.redo(editor.view) || travel(editor.later, editor.earlier);
}

function travel(from, to) {
  if (from.length === 0) return false;
  to.push(editor.workspace);
  enterWorkspace(from.pop());
  saveWorkspace();
  editor.onchange();
  return true;
}

// rangeOf returns the word at a fault, or its line if it has no column.
function rangeOf({ line, column }, { doc }) {
  const { from, to, text } = doc.line(Math.min(line, doc.lines));
  if (!column) return { from, to };
  const start = [...text].slice(0, column - 1).join("").length; // a column counts characters, and not UTF-16
  const word = text.slice(start).match(/^([\p{L}\p{N}_]+|--|.?)/u)[0];
  return { from: from + start, to: from + start + word.length };
}

// markFault underlines a fault, or for null none, in whichever file has it.
function markFault(fault) {
  for (const [role, file] of Object.entries(editor.workspace.files)) {
    const marks = fault?.role === role && fault.line ? [{ ...rangeOf(fault, file.state), severity: "error", message: fault.message }] : [];
    const change = CodeMirror.setDiagnostics(file.state, marks);
    if (role === editor.role) editor.view.dispatch(change);
    else file.state = file.state.update(change).state;
  }
}

// goToFault puts the cursor before a fault. It selects nothing, which the next key would replace.
function goToFault(fault) {
  showFile(fault.role);
  if (!fault.line) return;
  const { from } = rangeOf(fault, editor.view.state);
  editor.view.dispatch({ selection: { anchor: from }, effects: EditorView.scrollIntoView(from, { y: "center" }) });
  editor.view.focus();
}

// firstWorkspace returns this tab's draft, or else the latest that began with the server's
// files, or else those files. Its displaced is the work on other files that the user may
// miss: this tab's or, where there is nothing to go on with, the latest.
async function firstWorkspace() {
  const all = await allDrafts();
  const last = all.find(({ id }) => id === tabDraft.get());
  const displaced = last?.key === data.key ? undefined : last;
  const draft = [last, ...all].find((draft) => draft?.key === data.key);
  if (!draft) return { ...newWorkspace({ files: data.files }), displaced: displaced ?? all.find(({ key }) => key) };
  tabDraft.set(draft.id); // whatever other tabs go on to do
  const workspace = newWorkspace(draft, (await claim(draft.id)) ? draft.id : newDraftID());
  return { ...workspace, stored: true, restored: draft.time, displaced };
}


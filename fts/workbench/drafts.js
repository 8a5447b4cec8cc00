// Drafts are the user's work, kept in the browser's IndexedDB. A draft is
// {id, key, time, files, formula}, and key is that of the files the server started with.
// A tab writes only to drafts whose lock it holds, so two tabs never overwrite each other.
// Where storage is full or blocked, drafts wait in memory and can be gone back to all the same.

const drafts = {
  waiting: new Map(), // by id: a function that gives what is still to be written
  made: new Set(), // the ids of those that this page has written, or tried to
  writing: false,
  failed: false,
  onchange() {},
  oncleared() {}, // the user has deleted the site's data
};

const settled = (request) => new Promise((resolve, reject) => {
  request.onsuccess = request.oncomplete = () => resolve(request.result);
  request.onerror = request.onabort = () => reject(request.error);
});

async function openDatabase() {
  const request = indexedDB.open("plait-fts", 1);
  request.onupgradeneeded = () => request.result.createObjectStore("drafts", { keyPath: "id" });
  const database = await settled(request);
  database.onclose = () => {
    drafts.database = null;
    drafts.oncleared();
  };
  return database;
}

// inStore resolves when the transaction is on disk.
async function inStore(mode, act) {
  drafts.database ??= openDatabase().catch((error) => {
    drafts.database = null; // so that the next write tries again
    throw error;
  });
  const transaction = (await drafts.database).transaction("drafts", mode);
  const request = act(transaction.objectStore("drafts"));
  await settled(transaction);
  return request.result;
}

const storedDrafts = () => inStore("readonly", (store) => store.getAll()).catch(() => []);

// allDrafts returns those that are stored and those that wait, the latest first.
async function allDrafts() {
  const stored = (await storedDrafts()).filter(({ id }) => !drafts.waiting.has(id));
  const waiting = [...drafts.waiting.values()].map((draft) => draft());
  return [...stored, ...waiting].sort((a, b) => b.time - a.time);
}

// tabDraft remembers, across a reload, the id of the draft that this tab works on. With
// storage blocked it cannot, and storeDraft fails too, which the page reports.
const tabDraft = {
  get() {
    try {
      return sessionStorage.getItem("draft");
    } catch {
      return null;
    }
  },
  set(id) {
    try {
      sessionStorage.setItem("draft", id);
    } catch {
      // see above
    }
  },
};

// claim takes a draft's lock for the life of this page, and says whether it was free.
function claim(id) {
  return new Promise((resolve) => navigator.locks.request(id, { ifAvailable: true }, (lock) => {
    resolve(lock !== null);
    return lock && new Promise(() => {});
  }).catch(() => resolve(false)));
}

function newDraftID() {
  const id = crypto.randomUUID();
  claim(id);
  return id;
}

// storeDraft writes one draft at a time. Keys that are typed meanwhile make one more write.
async function storeDraft(id, content) {
  const time = Date.now();
  drafts.waiting.set(id, () => ({ ...content(), id, time }));
  drafts.made.add(id);
  if (drafts.writing) return;
  drafts.writing = true;
  try {
    for (const [next, draft] of drafts.waiting) {
      drafts.waiting.delete(next);
      await inStore("readwrite", (store) => store.put(draft())).catch((error) => {
        if (!drafts.waiting.has(next)) drafts.waiting.set(next, draft);
        throw error;
      });
    }
    drafts.failed = false;
  } catch {
    drafts.failed = true;
  }
  drafts.writing = false;
  drafts.onchange();
}

const draftsAreSafe = () => !drafts.writing && drafts.waiting.size === 0;

// forgetDrafts deletes all but those that are in use in another tab, and one more.
async function forgetDrafts(kept) {
  for (const id of drafts.waiting.keys()) {
    if (id !== kept) drafts.waiting.delete(id);
  }
  const { held } = await navigator.locks.query().catch(() => ({ held: [] }));
  const me = held.find((lock) => lock.name === kept)?.clientId;
  const inUse = new Set([kept, ...held.filter((lock) => lock.clientId !== me).map((lock) => lock.name)]);
  for (const { id } of await storedDrafts()) {
    if (!inUse.has(id)) await inStore("readwrite", (store) => store.delete(id));
  }
}


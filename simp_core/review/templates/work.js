// The editor's work, which the browser stores under the output's path. Each decision and each term is an entry
// of its own, so that two tabs do not overwrite each other.

const data = JSON.parse(document.getElementById("data").textContent);
const PREFIX = `simp-review/1/${JSON.stringify(data.output)}/`;

class Shelf {
  #prefix;
  #values = new Map();

  constructor(name) {
    this.#prefix = `${PREFIX}${name}/`;
    withStorage((storage) => Object.keys(storage).forEach((name) => this.take(name, storage.getItem(name))));
  }

  /** Takes in a stored entry, if it belongs here, and tells whether it did. */
  take(name, text) {
    if (!name?.startsWith(this.#prefix)) return false;
    const key = name.slice(this.#prefix.length);
    if (text === null) this.#values.delete(key);
    else this.#values.set(key, JSON.parse(text));
    return true;
  }

  get(key) {
    return this.#values.get(key);
  }

  /** A value that is undefined removes the entry. */
  set(key, value) {
    if (value === undefined) {
      this.#values.delete(key);
      withStorage((storage) => storage.removeItem(this.#prefix + key));
    } else {
      this.#values.set(key, value);
      withStorage((storage) => storage.setItem(this.#prefix + key, JSON.stringify(value)));
    }
  }

  entries() {
    return [...this.#values];
  }
}

let isStored = true;

/** A browser may forbid storage or run out of it. The page then works on, and says so. */
function withStorage(use) {
  try {
    use(localStorage);
  } catch {
    isStored = false;
    document.getElementById("no-storage").hidden = false;
  }
}

/** By a sentence's key: {source, approved, rejected, replaces}. `rejected` lists the places of edits, and
 * `replaces` is the answer that the approved file had when this one was given. */
const decisions = new Shelf("decision");
/** By a term in lower case: the term as it was typed. */
const terms = new Shelf("term");
/** By a sentence's key: a correction that is still being typed. */
const drafts = new Shelf("draft");
/** The filters, the current sentence, whether keys are used, and what has not been downloaded. */
const settings = new Shelf("setting");

const filedAnswer = (key) => data.approved[key]?.[1];

/** Work that has reached the run's files is forgotten, so that it cannot undo a later change to them. */
function forgetWhatIsFiled() {
  for (const [key, decision] of decisions.entries()) {
    if (key in data.approved && filedAnswer(key) !== decision.replaces) decisions.set(key, undefined);
  }
  for (const term of data.terms) {
    if (terms.get(term.toLowerCase())) terms.set(term.toLowerCase(), undefined);
  }
}

const steps = [];

/** Makes changes, each [shelf, key, value], as one step that can be undone. */
function change(card, ...changes) {
  steps.push({ card, before: changes.map(([shelf, key]) => [shelf, key, shelf.get(key)]) });
  write(changes);
}

/** Undoes the last step and gives it, if there is one. */
function undoStep() {
  const step = steps.pop();
  if (step) write(step.before);
  return step;
}

function write(changes) {
  for (const [shelf, key, value] of changes) {
    shelf.set(key, value);
    settings.set(shelf === terms ? "termsWait" : "decisionsWait", true);
  }
}

// What the buttons and keys do, and the start of the page.

const FILTERS = { decision: "open", status: "", column: "", rule: "", text: "" };
const fields = byId("filters").elements;

function filter(keptCard) {
  const chosen = Object.fromEntries(Object.keys(FILTERS).map((name) => [name, fields[name].value]));
  const others = { ...chosen, decision: "" };
  const active = Object.keys(FILTERS).filter((name) => chosen[name] !== FILTERS[name]).length;
  settings.set("filters", chosen);
  byId("filter-box").firstElementChild.textContent = active ? `Filters (${active} set)` : "Filters";
  view.cards = data.cards.filter((card) => passes(card, card === keptCard ? others : chosen));
  go(view.cards.indexOf(keptCard));
}

function setFilters(chosen) {
  for (const [name, value] of Object.entries(FILTERS)) {
    fields[name].value = chosen[name];
    // Another page of this output may have offered a value that this one lacks.
    if (fields[name].selectedIndex === -1) fields[name].value = value;
  }
}

function refilter() {
  filter();
  say(`${counted(view.cards.length, "sentence")} to show.`);
}

function go(place) {
  view.place = Math.max(0, Math.min(place, view.cards.length - 1));
  settings.set("current", current()?.key);
  byId("term-form").hidden = true;
  draw();
}

/** Shows a sentence, and gives it to a screen reader after the news of what was done. */
function show(place, news = "") {
  go(place);
  if (byId("position").getBoundingClientRect().top < 0) byId("card").scrollIntoView();
  fill("said", news, current() && element("span", { class: "unseen" }, ` ${byId("position").textContent}: `, prose(stateOf(current()).text)));
}

/** Approves a text for the current sentence, and goes on to the next that is undecided. */
function decide(text, rejected) {
  const card = current();
  drafts.set(card.key, undefined);
  change(card, approving(card, text, rejected));
  const news = `${stateOf(card).verdict} sentence ${number(view.place + 1)}.`;
  const isOpen = (other) => !decisions.get(other.key);
  const later = view.cards.findIndex((other, place) => place > view.place && isOpen(other));
  const next = later === -1 ? view.cards.findIndex(isOpen) : later;
  if (next !== -1) show(next, news);
  else if (view.place < view.cards.length - 1 && fields.decision.value === "decided") show(view.place + 1, news);
  else show(view.place, `${news} All of these are decided. Download the approved file when you stop.`);
}

function accept() {
  if (drafts.get(current().key) !== undefined) return byId("correction-form").requestSubmit();
  const { text, rejected } = stateOf(current());
  decide(text, rejected);
}

function toggle(place) {
  const card = current();
  const state = stateOf(card);
  const wasRejected = state.rejected.includes(place);
  const rejected = wasRejected ? state.rejected.filter((other) => other !== place) : [...state.rejected, place];
  change(card, approving(card, textWithout(card, rejected), rejected));
  draw();
  say(`${wasRejected ? "Restored" : "Rejected"} edit ${place + 1}.`);
}

function startCorrection() {
  const card = current();
  drafts.set(card.key, drafts.get(card.key) ?? stateOf(card).text);
  draw();
  byId("correction").focus();
}

function askForTerm() {
  const selected = byId("sentence").contains(getSelection().anchorNode) && tidy(getSelection().toString());
  const offered = current().marks.find((mark) => mark.term && !terms.get(mark.term.toLowerCase()));
  byId("term-form").hidden = false;
  byId("term").value = selected || offered?.term || "";
  byId("term").focus();
  byId("term").select();
}

/** The next run would give a decided sentence its approved text, so the term's edits are taken out of those. */
function keepTerm(term) {
  const changes = [[terms, term.toLowerCase(), term]];
  for (const card of data.cards.filter((other) => decisions.get(other.key))) {
    const state = stateOf(card);
    const rejected = [...new Set([...state.rejected, ...editsTouching(card, [term])])];
    if (state.verdict !== "Corrected" && rejected.length > state.rejected.length) {
      changes.push(approving(card, textWithout(card, rejected), rejected));
    }
  }
  change(current(), ...changes);
  byId("term-form").hidden = true;
  draw();
  const restored = changes.length > 1 ? ` It is back in ${counted(changes.length - 1, "decided sentence")}.` : "";
  fill("said", "“", prose(term), `” will always be kept.${restored}`);
}

function undo() {
  const step = undoStep();
  if (!step) return say("There is nothing to undo.");
  if (step.card && !view.cards.includes(step.card)) {
    setFilters(FILTERS);
    filter(step.card);
  }
  show(step.card ? view.cards.indexOf(step.card) : view.place, "Undone.");
}

function save(name, headings, rows, noun, waits) {
  if (rows.length === 0) return say(`There is no ${noun} to download yet.`);
  download(name, [headings, ...rows]);
  settings.set(waits, undefined);
  draw();
  say(`Downloaded ${name} with ${counted(rows.length, noun)}.`);
}

function cancelCorrection() {
  drafts.set(current().key, undefined);
  draw();
}

const CLICKS = {
  accept,
  reject: () => decide(tidy(current().source), allEdits(current())),
  correct: startCorrection,
  keep: askForTerm,
  undo,
  previous: () => show(view.place - 1),
  next: () => show(view.place + 1),
  earlier: () => go(view.place - (view.place % QUEUE_ROWS) - QUEUE_ROWS),
  later: () => go(view.place - (view.place % QUEUE_ROWS) + QUEUE_ROWS),
  "cancel-correction": cancelCorrection,
  "cancel-term": () => go(view.place),
  "download-approved": () => save(data.approvedName, ["source", "approved"], approvedRows(), "approved sentence", "decisionsWait"),
  "download-terms": () => save(data.termsName, ["term"], termRows(), "term", "termsWait"),
  "clear-filters": () => {
    setFilters(FILTERS);
    refilter();
  },
};

/** These are for the buttons that are drawn anew. */
const ACTIONS = {
  toggle: ({ place }) => toggle(Number(place)),
  keep: ({ place }) => keepTerm(current().marks[place].term),
  go: ({ place }) => {
    show(Number(place));
    byId("card").focus({ preventScroll: true });
  },
  release: ({ term }) => {
    change(current(), [terms, term, undefined]);
    draw();
    byId("terms-box").firstElementChild.focus();
    say("Removed the term.");
  },
};

function onClick(event) {
  const button = event.target.closest("button");
  if (!button || button.ariaDisabled === "true") return;
  if (button.dataset.action) ACTIONS[button.dataset.action](button.dataset);
  else CLICKS[button.id]?.();
}

function onKeyInField(event) {
  const { target, key } = event;
  if (key === "Escape" && target.id === "correction") cancelCorrection();
  else if (key === "Escape" && target.id === "term") go(view.place);
  else if (key === "Enter" && target.id === "correction") target.form.requestSubmit();
  else if ((key === "Enter" || key === "Escape") && target === fields.text) byId("card").focus();
  else return;
  event.preventDefault();
}

function onKey(event) {
  // While an input method composes Japanese, Enter and Escape are its own. Safari marks that by the code 229.
  if (event.isComposing || event.keyCode === 229 || event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.target.matches("textarea, select, input:not([type=checkbox])")) return onKeyInField(event);
  const key = event.key.toLowerCase();
  // A key that is held down may move, but must not approve sentences unread.
  if (!byId("use-keys").checked || (event.repeat && key !== "j" && key !== "k")) return;
  const keyed = [...document.querySelectorAll("[data-key]")].find((node) => node.dataset.key === key);
  const control = /^[1-9]$/.test(key) ? byId(`toggle-${key - 1}`) : keyed;
  if (!control || (!current() && byId("sentence").contains(control))) return;
  event.preventDefault();
  if (control === fields.text) byId("filter-box").open = true;
  if (control.tagName !== "BUTTON") control.focus();
  control.click();
}

function onSubmit(id, field, use) {
  byId(id).addEventListener("submit", (event) => {
    event.preventDefault();
    const text = tidy(byId(field).value);
    if (text) use(text);
    else say("Type some text first.");
  });
}

function useKeys(areUsed) {
  byId("use-keys").checked = areUsed;
  document.body.classList.toggle("no-keys", !areUsed);
  for (const control of document.querySelectorAll("[data-key]")) {
    control.ariaKeyShortcuts = areUsed ? control.dataset.key : null;
  }
}

function listen() {
  document.addEventListener("click", onClick);
  document.addEventListener("keydown", onKey);
  onSubmit("correction-form", "correction", decide);
  onSubmit("term-form", "term", keepTerm);
  byId("correction").addEventListener("input", (event) => drafts.set(current().key, event.target.value));
  byId("filters").addEventListener("input", refilter);
  byId("filters").addEventListener("submit", (event) => event.preventDefault());
  byId("use-keys").addEventListener("change", (event) => {
    settings.set("keys", event.target.checked);
    useKeys(event.target.checked);
  });
  addEventListener("storage", ({ key, newValue }) => {
    if ([decisions, terms, settings].some((shelf) => shelf.take(key, newValue))) draw();
  });
  addEventListener("beforeunload", (event) => {
    if (!isStored && (settings.get("decisionsWait") || settings.get("termsWait"))) event.preventDefault();
  });
}

function start() {
  forgetWhatIsFiled();
  offer(fields.status, (card) => [card.status], worded);
  offer(fields.column, (card) => card.columns, String);
  offer(fields.rule, rulesOf, arrowed);
  useKeys(settings.get("keys") ?? true);
  byId("filter-box").open = matchMedia("(min-width: 56rem)").matches;
  listen();
  // A new page starts at the top of its queue, and one that is reloaded where the editor was.
  const isSamePage = settings.get("queue") === data.queue;
  settings.set("queue", data.queue);
  setFilters((isSamePage && settings.get("filters")) || FILTERS);
  filter(isSamePage ? data.cards.find((card) => card.key === settings.get("current")) : undefined);
}

start();

// Draws the current sentence and the part of the queue around it. Users' text only ever becomes text nodes.

const QUEUE_ROWS = 8;
const STATUS_NOTES = {
  unsafe: "Every rewrite was refused, so the sentence was passed through.",
  failed: "The model failed on this sentence, so it was passed through.",
  too_long: "The sentence is too long to rewrite, so it was passed through.",
  other_language: "The sentence seems to be in another language, so it was passed through.",
};

/** `cards` passed the filters when those were last set. Decided ones stay, so that the editor can go back. */
const view = { cards: [], place: 0 };

const byId = (id) => document.getElementById(id);
const current = () => view.cards[view.place];
const number = (count) => count.toLocaleString("en");
const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
const worded = (name) => name[0].toUpperCase() + name.slice(1).replaceAll("_", " ");
const arrowed = (rule) => rule.replace(" -> ", " → ");
// Rounding down keeps a doubt from showing as 100%.
const percent = (confidence) => `${Math.floor(100 * confidence + 1e-9)}%`;

/** Children that are false, null or empty are left out. */
function element(tag, attributes, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children.flat().filter(Boolean));
  return node;
}

const fill = (id, ...children) => byId(id).replaceChildren(...children.flat().filter(Boolean));
const prose = (...children) => element("span", { lang: data.language }, ...children);
const unseen = (text) => element("span", { class: "unseen", lang: "en" }, text);
const badge = (text, kind = "") => element("span", { class: `badge ${kind}` }, text);
// A button that is only marked as disabled keeps the focus.
const enable = (id, isEnabled) => byId(id).setAttribute("aria-disabled", !isEnabled);

function say(text) {
  byId("said").textContent = text;
}

function draw() {
  const focused = document.activeElement;
  drawProgress();
  drawCard();
  drawQueue();
  drawTerms();
  if (focused !== document.body && !focused.checkVisibility()) {
    const successor = focused.id && byId(focused.id);
    (successor && successor.checkVisibility() ? successor : byId("card")).focus({ preventScroll: true });
  }
}

function drawProgress() {
  const decided = data.cards.filter((card) => decisions.get(card.key)).length;
  const decisionsWait = settings.get("decisionsWait") && decisions.entries().length > 0;
  const termsWait = settings.get("termsWait") && terms.entries().length > 0;
  byId("progress").value = decided;
  fill("decided", `${number(decided)} of ${number(data.cards.length)} decided`, (decisionsWait || termsWait) && ", not yet downloaded");
  byId("download-approved").classList.toggle("waits", Boolean(decisionsWait));
  byId("download-terms").classList.toggle("waits", Boolean(termsWait));
}

function drawCard() {
  const card = current();
  byId("sentence").hidden = !card;
  byId("nothing").hidden = Boolean(card);
  enable("undo", steps.length > 0);
  enable("previous", view.place > 0);
  enable("next", view.place < view.cards.length - 1);
  if (!card) {
    fill("position", "No sentence");
    fill("nothing", whyNothing());
    return;
  }
  const state = stateOf(card);
  const draft = drafts.get(card.key);
  fill("position", `Sentence ${number(view.place + 1)} of ${number(view.cards.length)}`);
  fill("badges", badges(card, state));
  fill("before", card.before && [unseen("Before it: "), card.before]);
  fill("marked", markedText(card, state));
  fill("after", card.after && [unseen("After it: "), card.after]);
  fill("place", placeOf(card));
  fill("note", noteOn(card));
  fill("output", state.text);
  fill("edits", card.marks.map((mark, place) => editRow(mark, place, state)));
  byId("note").hidden = !byId("note").textContent;
  byId("edits").hidden = card.marks.length === 0;
  byId("result").hidden = draft !== undefined;
  byId("correction-form").hidden = draft === undefined;
  if (byId("correction").value !== (draft ?? "")) byId("correction").value = draft ?? "";
}

function whyNothing() {
  if (data.cards.length === 0) return "Nothing needs a review.";
  const areAllDecided = data.cards.every((card) => decisions.get(card.key));
  return areAllDecided ? "Every sentence is decided. Download the approved file." : "No sentence passes these filters.";
}

function badges(card, state) {
  const isJudged = card.confidence !== null;
  return [
    state.verdict && badge(`✓ ${state.verdict}`, "done"),
    badge(worded(card.status), card.status === "simplified" ? "" : "flag"),
    card.marks.length > 0 && badge(isJudged ? `Confidence ${percent(card.confidence)}` : "Not judged"),
    card.times > 1 && badge(`Occurs ${number(card.times)} times`),
  ].flatMap((node) => [node, node && " "]);
}

function placeOf(card) {
  const named = card.id !== null && [`${data.idColumn} `, element("b", {}, card.id), " · "];
  return [named || [], `column ${card.column} · row ${number(card.row)}`].flat();
}

function noteOn(card) {
  const filed = filedAnswer(card.key);
  return [
    filed ? ["The approved text does not fit the markup here: ", prose(filed), " "] : STATUS_NOTES[card.status]?.concat(" "),
    card.checks.length > 0 && `Checks that refused a change: ${card.checks.join(", ").replaceAll("_", " ")}. `,
    card.hard.length > 0 && ["Outside the vocabulary: ", prose(card.hard.join(", ")), "."],
  ].flat();
}

function markedText(card, state) {
  const parts = card.marks.map((mark, place) => [
    mark.kept,
    element(
      "span",
      { class: state.rejected.includes(place) ? "mark rejected" : "mark" },
      mark.removed && element("del", {}, unseen(" from "), mark.removed),
      mark.added && element("ins", {}, unseen(" to "), mark.added),
      element("sup", { "aria-hidden": "true" }, `${place + 1}`),
    ),
  ]);
  return [...parts.flat(), card.tail];
}

function editRow(mark, place, state) {
  const isRejected = state.rejected.includes(place);
  const shown = (text) => text.trim() || "∅";
  const what = mark.kind === "explanation" ? `${mark.term} ${shown(mark.added)}` : `${shown(mark.removed)} → ${shown(mark.added)}`;
  const about = [
    isRejected ? `Rejected ${mark.kind}` : worded(mark.kind),
    mark.rule ? [" · rule ", prose(arrowed(mark.rule))] : " · no rule",
  ];
  const confidence = mark.confidence !== null && element("span", { class: "badge" }, unseen("Confidence "), percent(mark.confidence));
  const button = (action, ...children) =>
    element("button", { type: "button", id: `${action}-${place}`, "data-action": action, "data-place": place }, ...children);
  const key = place < 9 && element("kbd", { "aria-hidden": "true" }, `${place + 1}`);
  // Toggling an edit would throw a typed correction away.
  const buttons = state.verdict !== "Corrected" && drafts.get(current().key) === undefined && [
    mark.term && !terms.get(mark.term.toLowerCase()) && button("keep", "Always keep “", prose(mark.term), "”"),
    button("toggle", isRejected ? "Restore " : "Reject ", unseen(`edit ${place + 1} `), key),
  ];
  return element(
    "li",
    { class: isRejected ? "rejected" : "" },
    element("span", { class: "number", "aria-hidden": "true" }, `${place + 1}`),
    element("div", { class: "what" }, element("b", { lang: data.language }, what), " ", confidence, element("small", {}, about.flat())),
    element("div", { class: "buttons" }, buttons),
  );
}

function drawQueue() {
  const first = view.place - (view.place % QUEUE_ROWS);
  const rows = view.cards.slice(first, first + QUEUE_ROWS).map((card, offset) => queueRow(card, first + offset));
  fill("queue", rows);
  byId("queue-box").hidden = rows.length === 0;
  enable("earlier", first > 0);
  enable("later", first + QUEUE_ROWS < view.cards.length);
}

function queueRow(card, place) {
  const verdict = decisions.get(card.key) && stateOf(card).verdict;
  const isJudged = card.confidence !== null && card.status === "simplified";
  const about = [number(place + 1), isJudged ? percent(card.confidence) : worded(card.status)];
  if (card.times > 1) about.push(`${number(card.times)} times`);
  const attributes = { type: "button", id: `go-${place}`, "data-action": "go", "data-place": place, "aria-current": place === view.place };
  const line = element("small", {}, about.join(" · "), verdict && element("b", {}, ` ✓ ${verdict}`));
  return element("li", {}, element("button", attributes, line, prose(card.source.slice(0, 120))));
}

function drawTerms() {
  const rows = terms.entries().map(([key, term]) => {
    const remove = element("button", { type: "button", class: "plain", "data-action": "release", "data-term": key }, "Remove", unseen(` ${term}`));
    return element("li", {}, prose(term), " ", remove);
  });
  fill("terms", rows);
  fill("term-count", number(rows.length));
}

/** Offers each value that the queue has for a filter, the commonest first, with its number of sentences. */
function offer(select, valuesOf, nameOf) {
  const counts = new Map();
  for (const card of data.cards) {
    for (const value of new Set(valuesOf(card))) counts.set(value, (counts.get(value) ?? 0) + 1);
  }
  for (const [value, count] of [...counts].sort((first, second) => second[1] - first[1])) {
    select.append(element("option", { value }, `${nameOf(value)} (${number(count)})`));
  }
}

// What a sentence reads as, given the editor's work, and which sentences pass the filters.

// A full-width or non-breaking space that an editor typed is meant.
const tidy = (text) => text.replace(/[^\S\u00a0\u3000]+/g, " ").trim();
const folded = (text) => text.normalize("NFKC").toLowerCase();
const allEdits = (card) => card.marks.map((_, place) => place);

/** Gives the sentence with all edits made but those at the `rejected` places. */
function textWithout(card, rejected) {
  const parts = card.marks.map((mark, place) => mark.kept + (rejected.includes(place) ? mark.removed : mark.added));
  return tidy(parts.join("") + card.tail);
}

/** Finds a term as `--keep` does: in any letter case, and as whole words unless it is Japanese. */
function spansOf(term, text) {
  const letter = "[A-Za-zÀ-ɏ0-9]";
  const literal = term.replace(/[.*+?^${}()|[\]\\]/g, "\\$&");
  const isJapanese = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]/u.test(term);
  const pattern = new RegExp(isJapanese ? literal : `(?<!${letter})${literal}(?!${letter})`, "gi");
  return [...text.matchAll(pattern)].map((match) => [match.index, match.index + match[0].length]);
}

/** Gives the places of the edits that change or explain any of these terms. */
function editsTouching(card, keptTerms) {
  const spans = keptTerms.flatMap((term) => spansOf(term, card.source));
  let end = 0;
  return allEdits(card).filter((place) => {
    const { kept, removed } = card.marks[place];
    const start = end + kept.length;
    end = start + removed.length;
    return spans.some(([first, last]) => first < end && (start < last || (start === end && start === last)));
  });
}

/** Gives a sentence's `text`, its `rejected` edits, and the `verdict`, which is null until it is decided.
 *
 * An approved sentence overrides the terms to keep, so their edits start out rejected.
 */
function stateOf(card) {
  const decision = decisions.get(card.key);
  if (!decision) {
    const rejected = editsTouching(card, terms.entries().map(([, term]) => term));
    return { text: textWithout(card, rejected), rejected, verdict: null };
  }
  const text = decision.approved;
  if (text === textWithout(card, [])) return { text, rejected: [], verdict: "Accepted" };
  if (text === tidy(card.source)) return { text, rejected: allEdits(card), verdict: "Rejected" };
  const { rejected } = decision;
  if (text === textWithout(card, rejected)) return { text, rejected, verdict: "Partly accepted" };
  return { text, rejected: [], verdict: "Corrected" };
}

/** Gives the change that approves this text for the sentence. */
function approving(card, approved, rejected = []) {
  return [decisions, card.key, { source: card.source, approved, rejected, replaces: filedAnswer(card.key) }];
}

const rulesOf = (card) => card.marks.map((mark) => mark.rule).filter(Boolean);

function searchText(card) {
  card.searched ??= folded([card.source, textWithout(card, []), card.id ?? ""].join("\n"));
  return card.searched + folded(`\n${decisions.get(card.key)?.approved ?? ""}`);
}

function passes(card, { decision, status, column, rule, text }) {
  return (
    (!decision || (decision === "decided") === Boolean(decisions.get(card.key))) &&
    (!status || card.status === status) &&
    (!column || card.columns.includes(column)) &&
    (!rule || rulesOf(card).includes(rule)) &&
    (!text || searchText(card).includes(folded(tidy(text))))
  );
}

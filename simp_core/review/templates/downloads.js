// The files that `--approved` and `--keep` read: CSV that a spreadsheet opens as UTF-8 and never runs.

// simp takes one apostrophe off such a cell when it reads the file.
const FORMULA = /^'*[=+\-@＝＋－＠]/;

function csvCell(text) {
  const guarded = FORMULA.test(text) ? `'${text}` : text;
  return `"${guarded.replaceAll('"', '""')}"`;
}

function download(name, rows) {
  const lines = rows.map((row) => `${row.map(csvCell).join(",")}\r\n`);
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob(["\ufeff", lines.join("")], { type: "text/csv;charset=utf-8" }));
  link.download = name;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

/** Gives the earlier file's rows in their order, with any new answers, and then the new sentences. */
function approvedRows() {
  const rows = new Map(Object.entries(data.approved));
  for (const [key, { source, approved }] of decisions.entries()) rows.set(key, [source, approved]);
  return [...rows.values()];
}

function termRows() {
  const earlier = new Set(data.terms.map((term) => term.toLowerCase()));
  const added = terms.entries().filter(([key]) => !earlier.has(key));
  return [...data.terms, ...added.map(([, term]) => term)].map((term) => [term]);
}

// Sortable, searchable tables. Only the rows in view are in the page, however many there are.
"use strict";

const MORE_ROWS = 500;
const FEWEST_TO_SEARCH = 12;
const ALPHABET = new Intl.Collator("en", { numeric: true, sensitivity: "base" });

function wordsFor({ kind, digits, lookup }) {
  const fixed = { minimumFractionDigits: digits, maximumFractionDigits: digits };
  const formats = {
    date: day,
    number: new Intl.NumberFormat("en", fixed).format,
    percent: new Intl.NumberFormat("en", { ...fixed, style: "percent" }).format,
    chance: (p) => (p < 0.01 ? "<1%" : p > 0.99 ? ">99%" : `${Math.round(p * 100)}%`),
    words: (code) => code.replaceAll("_", " "),
    state: (code) => lookup.get(code).word,
    link: () => "Open",
  };
  const format = formats[kind] ?? ((v) => (v === true ? "yes" : v === false ? "no" : String(v)));
  return (value) => (value === null ? "" : format(value));
}

function cell(column, row) {
  const value = column.values[row];
  let content = column.words(value);
  if (value !== null && column.kind === "state") {
    content = element("span", { className: `state ${column.lookup.get(value).level}` }, content);
  } else if (value !== null && column.kind === "conveyor") {
    content = element("a", { href: ROOT + column.lookup.get(value) }, content);
  } else if (value !== null && column.kind === "link") {
    content = element("a", { href: value }, content);
  }
  return element("td", { className: column.kind }, content);
}

// Blanks come last in either direction.
function rowOrder({ kind, values, lookup }, direction) {
  const compare = (a, b) => {
    if (kind === "state") return lookup.get(a).rank - lookup.get(b).rank;
    if (kind === "date") return (a > b) - (a < b);
    return typeof a === "string" ? ALPHABET.compare(a, b) : a - b;
  };
  return (i, j) => {
    const [a, b] = [values[i], values[j]];
    return a === null || b === null ? (a === null) - (b === null) : direction * compare(a, b);
  };
}

class Grid {
  constructor(holder, columns) {
    this.columns = columns.map((column) => ({ ...column, lookup: new Map(column.lookup) }));
    for (const column of this.columns) column.words = wordsFor(column);
    this.rows = columns[0].values.map((_, row) => row);
    this.limit = +holder.dataset.rows;
    this.headings = this.columns.map((column, index) => {
      const button = element("button", { onclick: () => this.sortBy(index) }, column.title);
      return element("th", { className: column.kind, scope: "col" }, button);
    });
    this.body = element("tbody");
    this.tally = element("span");
    this.more = element("button", { onclick: () => this.showMore() }, "Show more");
    const placeholder = `Search ${holder.dataset.label}`;
    this.search = element("input", { type: "search", placeholder, ariaLabel: placeholder });
    this.search.oninput = () => this.draw();
    this.search.hidden = this.rows.length < FEWEST_TO_SEARCH;
    const head = element("thead", {}, element("tr", {}, ...this.headings));
    holder.append(
      this.search,
      element("div", { className: "scroll" }, element("table", {}, head, this.body)),
      element("p", { className: "muted" }, this.tally, " ", this.more),
    );
    this.draw();
  }

  sortBy(index) {
    const wasAscending = this.headings[index].ariaSort === "ascending";
    for (const heading of this.headings) heading.ariaSort = null;
    this.headings[index].ariaSort = wasAscending ? "descending" : "ascending";
    this.rows.sort(rowOrder(this.columns[index], wasAscending ? -1 : 1));
    this.draw();
  }

  showMore() {
    this.limit += MORE_ROWS;
    this.draw();
  }

  matching() {
    const wanted = this.search.value.toLowerCase().split(/\s+/).filter(Boolean);
    if (!wanted.length) return this.rows;
    this.texts ??= this.columns[0].values.map((_, row) =>
      this.columns.map((column) => column.words(column.values[row])).join(" ").toLowerCase(),
    );
    return this.rows.filter((row) => wanted.every((word) => this.texts[row].includes(word)));
  }

  draw() {
    const found = this.matching();
    const shown = found.slice(0, this.limit);
    this.body.replaceChildren(
      ...shown.map((row) => element("tr", {}, ...this.columns.map((column) => cell(column, row)))),
    );
    const [nShown, nFound] = [shown, found].map((rows) => rows.length.toLocaleString("en"));
    const isWhole = shown.length === this.rows.length;
    this.tally.textContent = isWhole ? "" : `${nShown} of ${nFound} rows shown.`;
    this.more.hidden = shown.length === found.length;
  }
}

for (const holder of document.querySelectorAll(".grid")) new Grid(holder, dataIn(holder).columns);

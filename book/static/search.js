// Searches SECTIONS, which offline_search.py writes: a {url, page, title, text} for each section of the book.

const EXCERPT_BEFORE = 70; // characters
const EXCERPT_LENGTH = 240;
const SCORES = { wholeTitle: 40, inTitle: 20, phrase: 10, lesson: 4, glossary: 8, mostRepeats: 6 };
const SHORT_WORD = 3; // letters
const LETTER = "[\\p{L}\\p{N}]";

// Words in a row, from the start of a word. "k-means", "k means" and "KMeans" are the same term.
function pattern(term) {
  const words = term.match(new RegExp(`${LETTER}+(?:\\+\\+)?`, "gu")); // k-means++ is not k-means
  if (!words) return null;
  const body = words.map(stem).join("['’]?[-–_.\\s]?");
  // A short word must be whole, or "EM" would find "empty".
  const ending = words.at(-1).length > SHORT_WORD ? `${LETTER}*` : `s?(?!${LETTER})`;
  return new RegExp(`(?<!${LETTER})${body}${ending}`, "giu");
}

// A plural finds its singular too, and either spelling of "centre", "-ise" or "Adélie" finds the other.
function stem(word) {
  const spelt = word
    .toLowerCase()
    .replace(/^(cent)(re|er)(s?)$/, "$1(?:re|er)$3")
    .replace(/(?<=.{3})i[sz](?=e|ation|ing)/, "i[sz]")
    .replace(/[eé]/g, "[eé]")
    .replaceAll("+", "\\+");
  return word.length > 4 ? spelt.replace(/(?<!s)s$/, "s?") : spelt;
}

// The terms of a query: its "quoted phrases" and its other words. A lone letter, as in "k means", joins the next word.
function termsOf(query) {
  const terms = query.match(/"[^"]+"|(?<!\S)\p{L}\s+[^\s"]+|[^\s"]+/gu) ?? [];
  return terms.map(pattern).filter(Boolean);
}

function score(section, terms, phrase) {
  const everything = `${section.title} ${section.text}`;
  const counts = terms.map((term) => everything.match(term)?.length ?? 0);
  if (counts.includes(0)) return 0;
  const inTitle = section.title.match(phrase);
  let total = Math.min(...counts, SCORES.mostRepeats);
  const names = section.title.split(", "); // the glossary lists synonyms
  if (inTitle) total += inTitle.some((match) => names.includes(match)) ? SCORES.wholeTitle : SCORES.inTitle;
  if (everything.match(phrase)) total += SCORES.phrase;
  if (section.url.startsWith("notebooks/0")) total += SCORES.lesson;
  if (inTitle && section.url.startsWith("docs/glossary")) total += SCORES.glossary;
  return total;
}

function excerpt(text, terms, phrase) {
  const found = [phrase, ...terms].map((term) => text.search(term)).find((place) => place >= 0) ?? 0;
  const start = found > EXCERPT_BEFORE ? text.lastIndexOf(" ", found - EXCERPT_BEFORE) + 1 : 0;
  const end = text.indexOf(" ", start + EXCERPT_LENGTH);
  return (start ? "… " : "") + (end < 0 ? text.slice(start) : `${text.slice(start, end)} …`);
}

// An element that holds the text, with the terms marked. Nothing in the text is read as HTML.
function marked(tag, text, terms) {
  const anyTerm = new RegExp(`(${terms.map((term) => term.source).join("|")})`, "giu");
  const element = document.createElement(tag);
  text.split(anyTerm).forEach((piece, position) => {
    const isMatch = position % 2 === 1;
    element.append(isMatch ? Object.assign(document.createElement("mark"), { textContent: piece }) : piece);
  });
  return element;
}

function search(query) {
  const terms = termsOf(query);
  if (!terms.length) return;
  const phrase = pattern(query);
  const hits = SECTIONS.map((section) => ({ section, points: score(section, terms, phrase) }))
    .filter((hit) => hit.points > 0)
    .sort((one, other) => other.points - one.points);

  const count = hits.length === 1 ? "1 section has" : `${hits.length || "No"} sections have`;
  document.getElementById("search-summary").textContent = `${count} “${query}”.`;
  for (const { section } of hits) {
    const title = section.title === section.page ? section.page : `${section.page} › ${section.title}`;
    const link = Object.assign(marked("a", title, terms), { href: section.url });
    const item = document.createElement("li");
    item.append(link, marked("p", excerpt(section.text, terms, phrase), terms));
    document.getElementById("search-hits").append(item);
  }
}

const query = new URLSearchParams(location.search).get("q")?.trim() ?? "";
document.querySelectorAll("input[name=q]").forEach((box) => (box.value = query));
search(query);

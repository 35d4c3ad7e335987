"use strict";
// Records are untrusted, so their text only ever enters the page as text nodes.

const root = document.documentElement;
const all = (selector) => [...document.querySelectorAll(selector)];
const PAGE_OF_RESULTS = 100;

function setTheme(theme) {
  root.dataset.theme = theme;
  try {
    localStorage.setItem("agentgit-theme", theme);
  } catch {} // some browsers keep no storage for a file on disk
}

function switchTheme() {
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  setTheme((root.dataset.theme || system) === "dark" ? "light" : "dark");
}

// Moves the focus to the next or previous stop from wherever the reader is.
function step(forward) {
  const stops = all(".stop");
  const focused = document.activeElement;
  const here = focused === document.body ? document.querySelector(":target") : focused;
  const side = forward ? Node.DOCUMENT_POSITION_FOLLOWING : Node.DOCUMENT_POSITION_PRECEDING;
  const ahead = stops.filter((stop) => !here || here.compareDocumentPosition(stop) & side);
  const next = ahead.at(forward ? 0 : -1);
  next?.focus({ preventScroll: true });
  next?.scrollIntoView({ block: "center", inline: "nearest" });
}

function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.target.matches("input, select")) {
    const leaving = event.key === "ArrowDown" || event.key === "Enter";
    if (event.key === "Escape") event.target.blur();
    else if (leaving && event.target.matches("#filters input")) step(true);
    else return;
  } else if (event.key === "/") document.querySelector("input[type=search]").focus();
  else if (event.key === "j" || event.key === "k") step(event.key === "j");
  else if (event.key === "t") switchTheme();
  else if (/^[1-5]$/.test(event.key)) all("nav a")[event.key - 1]?.click();
  else return;
  event.preventDefault();
}

function lightLines(place) {
  for (const line of all(".line.lit")) line.classList.remove("lit");
  const numbers = place?.closest(".note")?.dataset.lines;
  for (const number of numbers ? numbers.split(" ") : []) {
    document.getElementById(`L${number}`).classList.add("lit");
  }
}

function element(name, classes, ...children) {
  const made = document.createElement(name);
  made.className = classes;
  made.append(...children);
  return made;
}

// Text as it is compared: without case, accents, or the typographer's quotes and dashes.
function folded(text) {
  return text
    .normalize("NFKD")
    .replace(/\p{M}/gu, "")
    .toLowerCase()
    .replace(/ς/g, "σ")
    .replace(/[‘’‚‛ʼ′]/g, "'")
    .replace(/[“”„‟«»]/g, '"')
    .replace(/[‐-―−]/g, "-")
    .replace(/\s/g, " ");
}

// Returns where the words are in a text, as [start, end] in order. Folding may change its length.
function hitsIn(text, words) {
  if (!words.length) return [];
  let plain = "";
  const origins = [];
  for (const { 0: piece, index } of text.matchAll(/[ -~]+|[^]/gu)) {
    const replacement = folded(piece);
    for (let n = 0; n < replacement.length; n++) origins.push(index + Math.min(n, piece.length - 1));
    plain += replacement;
  }
  origins.push(text.length);
  const literal = words.map((word) => word.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"));
  const hits = [...plain.matchAll(new RegExp(literal.join("|"), "g"))];
  return hits.map((hit) => [origins[hit.index], origins[hit.index + hit[0].length]]);
}

function marked(text, words) {
  const pieces = [];
  let reached = 0;
  for (const [start, end] of hitsIn(text, words)) {
    pieces.push(text.slice(reached, start), element("mark", "", text.slice(start, end)));
    reached = end;
  }
  return [...pieces, text.slice(reached)];
}

// Reads a word or a quoted phrase. One like `a.py:12`, `a.py:12-20` or `a.py#L12` is also a place.
function termOf(match) {
  const word = match[1] ?? match[2].replace(/^\.\/(?=.)/, "");
  const place = word.match(/^(.+?)(?::l?|#l)(\d+)(?:-l?(\d+))?(?::\d+)?:?$/);
  if (!place) return { word };
  const [, path, first, last = first] = place;
  return { word, path: path.replaceAll("\\", "/"), first: Number(first), last: Number(last) };
}

// Either path may be the end of the other: a bare name, or a traceback's absolute path.
function isAt(record, term) {
  if (!term.path) return false;
  return record.places.some(([name, first, last]) => {
    if (first > term.last || term.first > last) return false;
    const path = folded(name);
    const isAbsolute = /^([a-z]:)?\//.test(term.path);
    return isAbsolute ? term.path.endsWith(`/${path}`) : `/${path}`.endsWith(`/${term.path}`);
  });
}

function result(record, terms) {
  const words = terms.map((term) => (isAt(record, term) ? term.path : term.word));
  const place = record.kind === "file" && terms.find((term) => isAt(record, term));
  const link = element("a", "stop", ...marked(record.summary || "No summary", words));
  link.href = place ? `${record.href}#L${place.first}` : record.href;
  const kind = element("span", `kind ${record.colour}`, record.kind.replace("_", " "));
  const badge = record.state && element("span", `badge ${record.state}`, record.state);
  const [hit] = hitsIn(record.text, words);
  const from = hit ? Math.max(0, hit[0] - 60) : 0;
  const end = record.text.length > from + 220 ? "…" : "";
  const excerpt = (from ? "…" : "") + record.text.slice(from, from + 220) + end;
  return element(
    "li",
    "",
    element("div", "heading", kind, badge, link),
    element("p", "", ...marked(excerpt, words)),
    element("div", "about", element("span", "", record.agent), element("span", "", record.date)),
  );
}

function startSearch(form) {
  const [count, results] = ["count", "results"].map((id) => document.getElementById(id));
  for (const record of window.RECORDS) {
    record.title = folded(record.summary);
    record.all = `${record.title} ${folded(`${record.text} ${record.names} ${record.agent}`)}`;
  }

  function list(found, terms, more) {
    const shown = results.children.length;
    results.append(...found.slice(shown, shown + more).map((record) => result(record, terms)));
    if (found.length <= results.children.length) return;
    const button = element("button", "stop", "Show more");
    results.append(element("li", "", button));
    button.onclick = () => {
      button.parentNode.remove();
      list(found, terms, PAGE_OF_RESULTS);
      all("#results .stop")[shown + more].focus();
    };
  }

  function search(wanted) {
    const asked = new URLSearchParams([...new FormData(form)].filter(([, value]) => value));
    const typed = folded(form.q.value).matchAll(/"([^"]+)"|([^\s"]+)/g);
    const terms = [...typed].map(termOf);
    const chosen = [...asked].filter(([name]) => name !== "q");
    const inTitle = (record) => terms.filter((term) => record.title.includes(term.word)).length;
    const found = window.RECORDS.filter((record) => chosen.every(([n, v]) => record[n] === v))
      .filter((record) => terms.every((term) => record.all.includes(term.word) || isAt(record, term)))
      .sort((one, other) => inTitle(other) - inTitle(one));
    count.textContent = `${found.length.toLocaleString("en")} result${found.length === 1 ? "" : "s"}`;
    results.replaceChildren();
    list(found, terms, wanted);
    history.replaceState(history.state, "", `?${asked}`);
  }

  // The address holds the question. The history's entry holds the reader's place, for Back.
  function keepPlace(event) {
    const links = all("#results a");
    const opened = links.indexOf(event?.target.closest("a") ?? document.activeElement);
    history.replaceState({ shown: links.length, opened, top: scrollY }, "");
  }

  const given = new URLSearchParams(location.search);
  for (const field of form.elements) {
    const value = given.get(field.name) ?? "";
    // A link may ask for a kind or state that no record has: that finds nothing, not everything.
    if (field.options && ![...field.options].some((option) => option.value === value)) {
      field.add(new Option(value, value));
    }
    field.value = value;
  }
  form.addEventListener("input", () => search(PAGE_OF_RESULTS));
  form.addEventListener("submit", (event) => event.preventDefault());
  let pause;
  document.addEventListener("click", keepPlace);
  document.addEventListener("scroll", () => {
    clearTimeout(pause);
    pause = setTimeout(keepPlace, 300); // browsers limit how often the history may be written
  });
  history.scrollRestoration = "manual";
  const { shown = 0, opened = -1, top = 0 } = history.state ?? {};
  search(Math.max(shown, PAGE_OF_RESULTS));
  (all("#results a")[opened] ?? form.q).focus({ preventScroll: true });
  scrollTo(0, top);
}

try {
  const saved = localStorage.getItem("agentgit-theme");
  if (saved) root.dataset.theme = saved;
} catch {}

document.addEventListener("DOMContentLoaded", () => {
  document.addEventListener("keydown", onKey);
  document.getElementById("theme").addEventListener("click", switchTheme);
  for (const type of ["mouseover", "focusin"]) {
    document.querySelector(".source")?.addEventListener(type, (event) => lightLines(event.target));
  }
  window.addEventListener("hashchange", () => lightLines(document.querySelector(":target")));
  const form = document.getElementById("filters");
  if (form) startSearch(form);
});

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
  else if (/^[1-4]$/.test(event.key)) all("nav a")[event.key - 1].click();
  else return;
  event.preventDefault();
}

function lightLines(event) {
  for (const line of all(".line.lit")) line.classList.remove("lit");
  const numbers = event.target.closest(".note")?.dataset.lines;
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

function marked(text, words) {
  if (!words.length) return [text];
  const literal = words.map((word) => word.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"));
  const pieces = text.split(new RegExp(`(${literal.join("|")})`, "i"));
  return pieces.map((piece, n) => (n % 2 ? element("mark", "", piece) : piece));
}

function result(record, words) {
  const link = element("a", "stop", ...marked(record.summary || "No summary", words));
  link.href = record.href;
  const kind = element("span", `kind ${record.colour}`, record.kind.replace("_", " "));
  const badge = record.state && element("span", `badge ${record.state}`, record.state);
  const hits = words.map((word) => record.text.toLowerCase().indexOf(word)).filter((at) => at >= 0);
  const from = hits.length ? Math.max(0, Math.min(...hits) - 60) : 0;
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
  const folded = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
  for (const record of window.RECORDS) {
    record.title = folded(record.summary);
    record.all = `${record.title} ${folded(`${record.text} ${record.names} ${record.agent}`)}`;
  }

  function list(found, words) {
    const shown = results.children.length;
    results.append(...found.slice(shown, shown + PAGE_OF_RESULTS).map((r) => result(r, words)));
    if (found.length <= results.children.length) return;
    const button = element("button", "stop", "Show more");
    results.append(element("li", "", button));
    button.onclick = () => {
      button.parentNode.remove();
      list(found, words);
      all("#results .stop")[shown + PAGE_OF_RESULTS].focus();
    };
  }

  function search() {
    const asked = new URLSearchParams([...new FormData(form)].filter(([, value]) => value));
    const typed = folded(form.q.value).matchAll(/"([^"]+)"|([^\s"]+)/g);
    const words = [...typed].map((match) => match[1] ?? match[2]);
    const chosen = [...asked].filter(([name]) => name !== "q");
    const inTitle = (record) => words.filter((word) => record.title.includes(word)).length;
    const found = window.RECORDS.filter((record) => chosen.every(([n, v]) => record[n] === v))
      .filter((record) => words.every((word) => record.all.includes(word)))
      .sort((one, other) => inTitle(other) - inTitle(one));
    count.textContent = `${found.length.toLocaleString("en")} result${found.length === 1 ? "" : "s"}`;
    results.replaceChildren();
    list(found, words);
    history.replaceState(null, "", `?${asked}`);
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
  form.addEventListener("input", search);
  form.addEventListener("submit", (event) => event.preventDefault());
  form.q.focus();
  search();
}

try {
  const saved = localStorage.getItem("agentgit-theme");
  if (saved) root.dataset.theme = saved;
} catch {}

document.addEventListener("DOMContentLoaded", () => {
  document.addEventListener("keydown", onKey);
  document.getElementById("theme").addEventListener("click", switchTheme);
  for (const type of ["mouseover", "focusin"]) {
    document.querySelector(".source")?.addEventListener(type, lightLines);
  }
  const form = document.getElementById("filters");
  if (form) startSearch(form);
});

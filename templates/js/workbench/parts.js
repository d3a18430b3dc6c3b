// The script's side of templates/_ui.html.
import { h } from "../dom.js";
import { highlight } from "../highlight.js";

const TONES = { passed: "good", below_target: "warn", held: "info" };

export const toneOf = (verdict) => (verdict ? (TONES[verdict] ?? "bad") : "");
export const inWords = (name) => name[0].toUpperCase() + name.slice(1).replaceAll("_", " ");
export const badge = (text, tone) => h("span", { class: `badge ${tone}` }, text);
export const failure = (error) => h("div", { class: "notice bad", role: "alert" }, error.message);
export const button = (label, onclick) => h("button", { class: "button small", onclick }, label);

/** The grader's messages put code between backticks. */
export const withCode = (text) =>
  text.split(/`([^`\n]+)`/).map((part, index) => (index % 2 ? h("code", {}, part) : part));

export const stat = (label, value, note) =>
  h("div", {}, h("dt", {}, label), h("dd", {}, value, note && h("small", {}, note)));

export const section = (title, ...children) =>
  h("section", { class: "stack tight" }, h("h2", { class: "subhead" }, title), children);

/** The first cell of each row names it; the others are numbers. */
export function table(label, heads, rows) {
  const line = (tag, [first, ...rest]) =>
    h(
      "tr",
      {},
      h("th", {}, first),
      rest.map((cell) => h(tag, { class: "num" }, cell)),
    );
  const body = rows.map((row) => line("td", row));
  return h(
    "div",
    { class: "table compact", role: "region", "aria-label": label, tabindex: 0 },
    h("table", {}, h("thead", {}, line("th", heads)), h("tbody", {}, body)),
  );
}

export const listing = (code, line) =>
  h("pre", { class: "listing", tabindex: 0 }, highlight(h("code", { "data-line": line }, code)));

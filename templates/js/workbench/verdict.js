// The head of a result, for a run and for a submission alike.
import { h } from "../dom.js";
import { score } from "./format.js";
import { challenge } from "./page.js";
import { button, inWords, toneOf, withCode } from "./parts.js";
import { editor } from "./solution.js";

export function headline({ verdict, score: value, message, line }, title = inWords(verdict)) {
  return h(
    "div",
    { class: `verdict ${toneOf(verdict)}` },
    h("div", {}, h("h2", {}, title), h("p", { class: "message" }, withCode(message))),
    value !== null &&
      h("p", { class: "score" }, h("small", {}, challenge.metric_label), " ", score(value)),
    line && button(`Go to line ${line}`, () => editor.goToLine(line)),
  );
}

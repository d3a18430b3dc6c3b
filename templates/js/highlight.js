import { classHighlighter, highlightCode } from "@lezer/highlight";
import { parser } from "@lezer/python";
import { h } from "./dom.js";

/** Colours a <code> of Python, a <span> for each line, and marks the one in its `data-line`. */
export function highlight(element) {
  const code = element.textContent.trimEnd();
  const lines = [];
  const startLine = () => lines.push(h("span", { class: "line" }));
  startLine();
  highlightCode(
    code,
    parser.parse(code),
    classHighlighter,
    (text, classes) => lines.at(-1).append(classes ? h("span", { class: classes }, text) : text),
    () => {
      lines.at(-1).append("\n");
      startLine();
    },
  );
  lines[element.dataset.line - 1]?.classList.add("failing-line");
  element.replaceChildren();
  for (const line of lines) element.append(line);
  return element;
}

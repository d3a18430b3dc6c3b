// CodeMirror, set up for Python.
import {
  autocompletion,
  closeBrackets,
  closeBracketsKeymap,
  insertBracket,
} from "@codemirror/autocomplete";
import {
  defaultKeymap,
  history,
  historyKeymap,
  indentLess,
  indentMore,
} from "@codemirror/commands";
import { python } from "@codemirror/lang-python";
import {
  bracketMatching,
  indentOnInput,
  indentUnit,
  syntaxHighlighting,
} from "@codemirror/language";
import { search, searchKeymap } from "@codemirror/search";
import { StateEffect, StateField } from "@codemirror/state";
import {
  Decoration,
  EditorView,
  highlightActiveLine,
  highlightSpecialChars,
  keymap,
  lineNumbers,
} from "@codemirror/view";
import { classHighlighter } from "@lezer/highlight";

const INDENT = "    ";
const blame = StateEffect.define();
const failingLine = StateField.define({
  create: () => Decoration.none,
  update(marks, { docChanged, effects }) {
    const blamed = effects.find((effect) => effect.is(blame));
    if (!blamed) return docChanged ? Decoration.none : marks;
    if (blamed.value === null) return Decoration.none;
    return Decoration.set(Decoration.line({ class: "failing-line" }).range(blamed.value));
  },
  provide: (field) => EditorView.decorations.from(field),
});

function insertIndent(view) {
  if (!view.state.selection.main.empty) return indentMore(view);
  view.dispatch(view.state.replaceSelection(INDENT), { scrollIntoView: true, userEvent: "input" });
  return true;
}

// Left to itself, Chromium types over a selection with inline styles, which the policy refuses.
function typeOverSelection({ inputType, data }, view) {
  const { from, to } = view.state.selection.main;
  if (inputType !== "insertText" || !data || from === to) return false;
  const typed = view.state.update(view.state.replaceSelection(data), { userEvent: "input.type" });
  view.dispatch(insertBracket(view.state, data) ?? typed);
  return true;
}

export function createEditor({ parent, code, styleNonce, onChange, onLeave }) {
  function leave() {
    onLeave();
    return true;
  }
  const view = new EditorView({
    parent,
    doc: code,
    extensions: [
      EditorView.cspNonce.of(styleNonce),
      EditorView.contentAttributes.of({
        "aria-label": "Python code. Press Escape to leave the editor.",
        tabindex: "0",
      }),
      EditorView.updateListener.of((update) => update.docChanged && onChange()),
      EditorView.domEventHandlers({ beforeinput: typeOverSelection }),
      EditorView.lineWrapping,
      python(),
      syntaxHighlighting(classHighlighter),
      indentUnit.of(INDENT),
      indentOnInput(),
      lineNumbers(),
      highlightActiveLine(),
      highlightSpecialChars(),
      history(),
      bracketMatching(),
      closeBrackets(),
      autocompletion({ activateOnTyping: false }), // or Enter would finish words unasked
      search({ top: true }),
      failingLine,
      keymap.of([
        { key: "Tab", run: insertIndent, shift: indentLess },
        ...closeBracketsKeymap,
        ...searchKeymap,
        { key: "Escape", run: leave },
        ...defaultKeymap,
        ...historyKeymap,
      ]),
    ],
  });
  const lineAt = (number) => view.state.doc.line(Math.min(number, view.state.doc.lines));

  return {
    get code() {
      return view.state.doc.toString();
    },
    set code(text) {
      view.dispatch({ changes: { from: 0, to: view.state.doc.length, insert: text } });
    },
    markLine(number) {
      if (!number) return view.dispatch({ effects: blame.of(null) });
      const { from } = lineAt(number);
      view.dispatch({ effects: [blame.of(from), EditorView.scrollIntoView(from)] });
    },
    goToLine(number) {
      view.dispatch({ selection: { anchor: lineAt(number).to }, scrollIntoView: true });
      view.focus();
    },
  };
}

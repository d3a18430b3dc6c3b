// The code being worked on: every change is saved, and whatever is replaced can be had back.
import { $ } from "../dom.js";
import { loadDraft, onDraftFromAnotherTab, saveDraft, takeVisitorsCode } from "./drafts.js";
import { createEditor } from "./editor.js";
import { challenge, isOpen, maxCodeBytes, styleNonce, user } from "./page.js";

const draft = loadDraft();
let previous = draft?.previous;
let isSaved = true;
let isMirroring = false;

export const editor = createEditor({
  parent: $("#editor"),
  code: draft?.code ?? challenge.starter,
  styleNonce,
  onChange: () => isMirroring || save(),
  onLeave: () => $(isOpen ? "#run" : "#practice-tab").focus(),
});

function say(text, isProblem = false) {
  $("#saved").textContent = text;
  $("#saved").classList.toggle("problem", isProblem);
  $("#saved").role = isProblem ? "alert" : null;
  $("#swap").hidden = previous === undefined;
}

function save() {
  isSaved = saveDraft({ code: editor.code, previous });
  if (isSaved) say(user ? "Draft saved" : "Kept in this tab");
  else say("Not saved: this browser's storage is full", true);
}

export function replaceCode(code) {
  if (code === editor.code) return;
  if (editor.code !== challenge.starter) previous = editor.code;
  if (code === previous) previous = undefined;
  editor.code = code;
  $("#desk").scrollIntoView({ block: "nearest" });
}

async function openFile(file) {
  if (file.size > maxCodeBytes) return say(`That file is over ${maxCodeBytes / 1024} KB`, true);
  const text = await file.text();
  if (/[\0\uFFFD]/.test(text)) return say("That file is not UTF-8 text", true);
  replaceCode(text);
}

$("#reset").addEventListener("click", () => replaceCode(challenge.starter));
$("#swap").addEventListener("click", () => replaceCode(previous));
$("#open-file").addEventListener("click", () => $("#file").click());
$("#file").addEventListener("change", async ({ target }) => {
  if (target.files.length) await openFile(target.files[0]);
  target.value = "";
});
addEventListener("beforeunload", (event) => isSaved || event.preventDefault());

// Two tabs show one draft, so that neither overwrites the other's work.
onDraftFromAnotherTab((other) => {
  isMirroring = true;
  ({ code: editor.code, previous } = other);
  isMirroring = false;
  say("Draft saved");
});

if (draft) say("Draft restored");
const written = takeVisitorsCode();
if (written !== undefined) replaceCode(written);

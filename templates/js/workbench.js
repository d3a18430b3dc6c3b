// The challenge page: joins the editor, the results and the panels beside them.
import { $, $$ } from "./dom.js";
import { resumeAfterSignIn, signedIn, watchAccount } from "./workbench/account.js";
import { makeDivider } from "./workbench/divider.js";
import { showExploration, showPreview } from "./workbench/explore.js";
import { showHistory } from "./workbench/history.js";
import { challenge, isOpen, user } from "./workbench/page.js";
import { refreshProgress, startClock } from "./workbench/progress.js";
import { revealReference } from "./workbench/reference.js";
import { makeTabs } from "./workbench/tabs.js";
import { followUnfinished, run, submit } from "./workbench/work.js";

const actions = { run, submit, "start-clock": startClock, reveal: revealReference };
const perform = (name) => signedIn(name, actions[name]);

$$("[role=tablist]").forEach(makeTabs);
makeDivider($("#divider"), $("#editor"), $("#desk"));
for (const name of Object.keys(actions))
  $(`#${name}`)?.addEventListener("click", () => perform(name));

const modifier = /Mac|iPhone|iPad/.test(navigator.userAgent) ? "⌘" : "Ctrl";
for (const key of $$("[data-modifier]")) key.textContent = modifier;
$("#run").title = `${modifier}+Enter`;
$("#submit").title = `${modifier}+Shift+Enter`;
document.addEventListener(
  "keydown",
  (event) => {
    if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey) || $("dialog[open]")) return;
    event.preventDefault();
    event.stopPropagation();
    if (isOpen && !event.repeat) perform(event.shiftKey ? "submit" : "run");
  },
  { capture: true },
);

// The tabs stay in view while a panel scrolls, so the next panel must begin at its top.
for (const panel of $$(".brief > .panel")) {
  panel.addEventListener("shown", () => {
    const tabs = $(".tabbar").getBoundingClientRect();
    if (panel.getBoundingClientRect().top < tabs.top) panel.scrollIntoView();
  });
}
if (challenge.has_rows) {
  showPreview($("#preview"));
  $("#data").addEventListener("shown", () => showExploration($("#exploration")), { once: true });
}
if (user) {
  $("#history").addEventListener("shown", () => showHistory());
  watchAccount(refreshProgress);
  followUnfinished();
  resumeAfterSignIn(perform);
}

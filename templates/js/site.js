// What every page needs. The rest loads only where it is used.
import { $, $$ } from "./dom.js";
import { localiseTimes } from "./times.js";

const YEAR_SECONDS = 365 * 86_400;
const COPIED_MS = 1500;

function switchTheme() {
  const root = document.documentElement;
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  root.dataset.theme = (root.dataset.theme ?? system) === "dark" ? "light" : "dark";
  const lifetime = root.dataset.theme === system ? 0 : YEAR_SECONDS;
  document.cookie = `heldout_theme=${root.dataset.theme}; path=/; max-age=${lifetime}; samesite=lax`;
}

// navigator.clipboard exists only over HTTPS, and a classroom's server often has none.
function copy(button) {
  getSelection().selectAllChildren(button.previousElementSibling);
  if (!document.execCommand("copy")) return;
  button.textContent = "Copied";
  setTimeout(() => (button.textContent = "Copy"), COPIED_MS);
}

document.addEventListener("click", ({ target }) => {
  if (target.closest("[data-theme-switch]")) switchTheme();
  if (target.matches("[data-copy]")) copy(target);
});

document.addEventListener("submit", (event) => {
  const question = event.submitter?.dataset.confirm ?? event.target.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
});

localiseTimes();
$("[aria-invalid]")?.focus();

const listings = $$("code.language-python");
if (listings.length) import("./highlight.js").then(({ highlight }) => listings.forEach(highlight));
if ($("#filters")) import("./filters.js");
if ($("[data-events]")) import("./board.js");

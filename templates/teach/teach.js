import { $, $$ } from "../js/dom.js";

const RETRY_MS = 5000;

/** Moves the bar while submissions are regraded, and reloads when there is more to show. */
async function follow(box) {
  const count = (number) => number.toLocaleString("en");
  for (;;) {
    const response = await fetch(`${box.dataset.pending}?wait=1`).catch(() => null);
    if (!response || response.status >= 500) {
      await new Promise((resume) => setTimeout(resume, RETRY_MS));
      continue;
    }
    const pending = response.ok ? await response.json() : null;
    if (!pending || pending.ready || String(pending.version) !== box.dataset.version) break;
    box.querySelector("rect").setAttribute("width", `${(100 * pending.done) / pending.total}%`);
    $("[data-progress]").textContent = `${count(pending.done)} of ${count(pending.total)}`;
  }
  location.reload();
}

/** A check or a download takes a while, and must not be started twice. */
function showWhenBusy(form) {
  const button = form.querySelector("button");
  const label = button.textContent;
  const show = (disabled, textContent) => Object.assign(button, { disabled, textContent });
  form.addEventListener("submit", () => show(true, form.dataset.busy));
  addEventListener("pageshow", () => show(false, label));
}

$$("form[data-busy]").forEach(showWhenBusy);
$$("[data-pending]").forEach(follow);

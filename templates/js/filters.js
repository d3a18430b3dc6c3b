// Narrows the home page's list as one types. The address keeps the filters, so Back does too.
import { $, $$ } from "./dom.js";

const form = $("#filters");

function apply() {
  const chosen = [...new FormData(form)].filter(([, value]) => value);
  const { q = "", ...exact } = Object.fromEntries(chosen);
  const words = q.toLowerCase().split(/\s+/);
  for (const item of $$(".trail li")) {
    const text = item.dataset.words.toLowerCase();
    item.hidden = !(
      words.every((word) => text.includes(word)) &&
      Object.entries(exact).every(([name, value]) => item.dataset[name] === value)
    );
  }
  for (const trail of $$(".trail")) trail.hidden = !$("li:not([hidden])", trail);
  const count = $$(".trail li:not([hidden])").length;
  $("#no-match").hidden = count > 0;
  $("#matches").textContent = chosen.length ? `${count} found` : "";
  history.replaceState(null, "", chosen.length ? `?${new URLSearchParams(chosen)}` : "/");
}

for (const [name, value] of new URLSearchParams(location.search)) {
  const field = form.elements.namedItem(name);
  if (field) field.value = value;
}
form.addEventListener("input", apply);
form.addEventListener("reset", () => setTimeout(apply));
form.addEventListener("submit", (event) => event.preventDefault());
apply();

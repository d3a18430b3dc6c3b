import { $, $$ } from "../dom.js";

/** Shows the panel with this id, which hears "shown". */
export function showPanel(id) {
  for (const tab of $$("[role=tab]", $(`#${id}-tab`).parentElement)) {
    const panel = $(`#${tab.getAttribute("aria-controls")}`);
    panel.hidden = panel.id !== id;
    tab.ariaSelected = !panel.hidden;
    tab.tabIndex = panel.hidden ? -1 : 0;
  }
  $(`#${id}`).dispatchEvent(new Event("shown"));
}

export function makeTabs(list) {
  const tabs = $$("[role=tab]", list);
  tabs.forEach((tab, index) => {
    tab.tabIndex = index ? -1 : 0;
    tab.addEventListener("click", () => showPanel(tab.getAttribute("aria-controls")));
    tab.addEventListener("keydown", (event) => {
      const to = { ArrowLeft: index - 1, ArrowRight: index + 1, Home: 0, End: -1 }[event.key];
      if (to === undefined || event.altKey) return;
      event.preventDefault();
      const chosen = tabs.at(to % tabs.length);
      chosen.focus();
      chosen.click();
    });
  });
}

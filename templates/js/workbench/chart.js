// A titled chart that fits its box. The plotting library loads when the first one is seen.
import { fill, h } from "../dom.js";

/** `kind` names a function of plots.js; `keys` maps a legend's classes to their labels. */
export function chart(kind, data, { title, note, keys = {} }) {
  const canvas = h("div", { class: "canvas", role: "img", "aria-label": title });
  let drawnWidth = 0;
  const observer = new ResizeObserver(async ([{ contentRect }]) => {
    if (!canvas.isConnected) return observer.disconnect();
    const width = Math.floor(contentRect.width);
    if (!width || width === drawnWidth) return;
    drawnWidth = width;
    const plots = await import("./plots.js");
    requestAnimationFrame(() => fill(canvas, plots[kind](data, width)));
  });
  observer.observe(canvas);

  const legend = Object.entries(keys)
    .filter(([, label]) => label)
    .map(([key, label]) => h("span", { class: `key-${key}` }, label));
  return h(
    "figure",
    { class: "chart" },
    h("figcaption", {}, h("b", {}, title), h("span", { class: "legend" }, legend)),
    canvas,
    note && h("p", { class: "muted small" }, note),
  );
}

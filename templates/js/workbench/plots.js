// Every plot, as a function of its data and a width. Colours are the page's, so they follow its theme.
import * as Plot from "@observablehq/plot";
import { correlation, figure } from "./format.js";

const [DATA, MODEL, GOOD, MUTED] = ["accent", "model", "good", "muted"].map(
  (name) => `var(--${name})`,
);
const DASHED = { strokeDasharray: "5 4", strokeWidth: 1.5 };
const MAX_CATEGORIES = 12;
const MAX_LABEL = 16;
const ISO_DATE = /^\d{4}-\d\d-\d\d/;

const short = (name) => (name.length > MAX_LABEL ? `${name.slice(0, MAX_LABEL - 1)}…` : name);
const roomFor = (names) => 14 + 6.5 * Math.max(...names.map((name) => short(name).length));
const extent = (values) => [Math.min(...values), Math.max(...values)];
const pairs = (xs, ys) => xs.map((x, index) => [x, ys[index]]);

function tick(value) {
  const size = Math.abs(value);
  if (size < 1e4 || size >= 1e15) return figure(value);
  const compact = value.toLocaleString("en", { notation: "compact", maximumSignificantDigits: 4 });
  return compact.replace("-", "−");
}

function plot(width, { x, y, ...options }) {
  const svg = Plot.plot({
    width,
    height: 220,
    marginLeft: 46,
    marginRight: 14,
    marginTop: 22,
    marginBottom: 36,
    x: { tickSize: 0, tickPadding: 8, tickFormat: tick, labelArrow: false, inset: 6, ...x },
    y: {
      tickSize: 0,
      tickPadding: 8,
      tickFormat: tick,
      labelArrow: false,
      inset: 6,
      grid: true,
      ...y,
    },
    ...options,
  });
  svg.querySelector("style").remove(); // the content security policy would refuse it
  svg.ariaHidden = true;
  return svg;
}

function dots(points, options) {
  const many = points.length > 150;
  return Plot.dot(points, {
    fill: DATA,
    r: many ? 2 : 3.2,
    fillOpacity: many ? 0.45 : 0.8,
    ...options,
  });
}

export function scatter({ points, column, label }, width) {
  const axes = { x: { label: column }, y: { label } };
  let shown = pairs(points.x, points.y);
  if (typeof points.x[0] !== "string") return plot(width, { ...axes, marks: [dots(shown)] });
  if (points.x.every((word) => ISO_DATE.test(word))) {
    shown = shown.map(([day, value]) => [new Date(day), value]);
    return plot(width, {
      ...axes,
      x: { label: column, tickFormat: undefined },
      marks: [dots(shown)],
    });
  }
  const counts = new Map();
  for (const word of points.x) counts.set(word, (counts.get(word) ?? 0) + 1);
  const common = [...counts.keys()]
    .sort((a, b) => counts.get(b) - counts.get(a))
    .slice(0, MAX_CATEGORIES);
  shown = shown.filter(([word]) => common.includes(word));
  return plot(width, {
    marginLeft: roomFor(common),
    x: { label, grid: true },
    y: { label: column, labelAnchor: "top", type: "point", domain: common, tickFormat: short },
    marks: [dots(shown.map(([word, value]) => [value, word]))],
  });
}

export function series({ points, label }, width) {
  return plot(width, {
    x: { label: "row" },
    y: { label },
    marks: [Plot.line(pairs(points.x, points.y), { stroke: DATA, strokeWidth: 1 })],
  });
}

export function heatMap({ names, correlations }, width) {
  const margin = roomFor(names);
  const side = Math.min(56, (width - margin) / names.length);
  const hasFigures = side >= 34;
  const cells = correlations.flatMap((row, y) => row.map((r, x) => ({ x, y, r })));
  const axis = {
    tickFormat: (index) => short(names[index]),
    label: null,
    grid: false,
    inset: 0,
    padding: 0.06,
    round: false,
  };
  const place = { x: "x", y: "y" };
  return plot(margin + side * names.length, {
    style: { fontSize: `${Math.min(11, side - 1.5)}px` },
    height: margin + side * names.length,
    marginLeft: margin,
    marginBottom: margin,
    marginTop: 0,
    marginRight: 0,
    x: { ...axis, tickRotate: -90 },
    y: axis,
    marks: [
      Plot.cell(cells, {
        ...place,
        rx: side < 20 ? 1 : 4,
        fill: ({ r }) => (r < 0 ? MODEL : DATA),
        fillOpacity: ({ r }) => 0.03 + Math.abs(r) * (hasFigures ? 0.5 : 0.9),
        title: ({ x, y, r }) => `${names[y]} and ${names[x]}: ${correlation(r)}`,
      }),
      hasFigures &&
        Plot.text(cells, {
          ...place,
          text: ({ r }) => correlation(r),
          fill: "var(--ink)",
          pointerEvents: "none",
        }),
    ].filter(Boolean),
  });
}

export function curve({ model, truth, points, range, column, label }, width) {
  // Room for a sane curve to go on, without letting a wild one flatten the points.
  const [low, high] = extent(points.y);
  const reach = (high - low || 1) * 0.6;
  const [least, most] = extent([low, high, ...model.y]);
  const domain = [Math.max(least, low - reach), Math.min(most, high + reach)];
  // Far outside the frame, browsers draw nothing at all.
  const bounded = (y) => Math.min(high + 100 * reach, Math.max(low - 100 * reach, y));
  const line = ({ x, y }, options) =>
    Plot.line(pairs(x, y.map(bounded)), { clip: true, ...options });
  const ends = [model.x[0], model.x.at(-1)];
  return plot(width, {
    x: { label: column, domain: ends, inset: 0 },
    y: { label, domain },
    marks: [
      Plot.rect(pairs(ends, range), { x1: "0", x2: "1", fill: MUTED, fillOpacity: 0.08 }),
      dots(pairs(points.x, points.y)),
      line(model, { stroke: MODEL, strokeWidth: 2.25 }),
      truth && line(truth, { stroke: GOOD, ...DASHED }),
    ],
  });
}

export function forecast({ step, actual, predicted, label }, width) {
  return plot(width, {
    x: { label: "row" },
    y: { label },
    marks: [
      Plot.line(pairs(step, actual), { stroke: DATA, strokeWidth: 1, strokeOpacity: 0.7 }),
      Plot.line(pairs(step, predicted), { stroke: MODEL, strokeWidth: 1.5 }),
    ],
  });
}

export function reliance({ effects, label }, width) {
  const names = effects.map(({ column }) => column);
  return plot(width, {
    height: 44 + 22 * effects.length,
    marginTop: 4,
    marginLeft: roomFor(names),
    x: {
      label: `typical change in predicted ${label}`,
      grid: true,
      inset: 0,
      domain: [0, effects[0].effect || 1],
    },
    y: { label: null, domain: names, tickFormat: short, grid: false, inset: 0, padding: 0.3 },
    marks: [
      Plot.barX(effects, {
        x: "effect",
        y: "column",
        fill: MODEL,
        fillOpacity: 0.8,
        rx: 2,
        title: ({ effect }) => figure(effect),
      }),
    ],
  });
}

export function predictedAgainstActual({ actual, predicted }, width) {
  const ends = extent(actual);
  return plot(width, {
    x: { label: "actual" },
    y: { label: "predicted" },
    marks: [
      Plot.line(pairs(ends, ends), { stroke: MUTED, ...DASHED }),
      dots(pairs(actual, predicted)),
    ],
  });
}

export function residuals({ actual, predicted }, width) {
  return plot(width, {
    x: { label: "predicted", ticks: 4 },
    y: { label: "actual − predicted" },
    marks: [
      Plot.ruleY([0], { stroke: MUTED, ...DASHED }),
      dots(predicted.map((value, index) => [value, actual[index] - value])),
    ],
  });
}

export function scores({ attempts, challenge: { baseline, target, metric_label } }, width) {
  // One disaster must not flatten the rest, so it is drawn at the edge.
  const worst = baseline - 1.5 * (target - baseline);
  const y = ({ score }) => (target > baseline ? Math.max : Math.min)(score, worst);
  const x = (_, index) => index + 1;
  const title = ({ score, received_at }) =>
    `${figure(score)}, ${new Date(received_at).toLocaleString()}`;
  return plot(width, {
    x: { label: "scored submission", ticks: Math.min(8, attempts.length - 1) || 1, inset: 12 },
    y: { label: metric_label },
    marks: [
      Plot.ruleY([baseline], { stroke: MUTED, ...DASHED }),
      Plot.ruleY([target], { stroke: GOOD, ...DASHED }),
      Plot.line(attempts, { x, y, stroke: DATA, strokeOpacity: 0.5 }),
      dots(attempts, { x, y, r: 4, fillOpacity: 1, title }),
    ],
  });
}

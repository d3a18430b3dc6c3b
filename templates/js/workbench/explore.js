// The training rows: one plot beside the statement, and the Data panel.
import { fill, h } from "../dom.js";
import { getOnce } from "./api.js";
import { chart } from "./chart.js";
import { correlation, count, figure } from "./format.js";
import { challenge, challengePath } from "./page.js";
import { failure, section, table } from "./parts.js";

const { label } = challenge;

export const loadOverview = () => getOnce(`${challengePath}/columns`);
export const loadPoints = (position) => getOnce(`${challengePath}/columns/${position}`);

function mostTelling({ columns }) {
  const strengths = columns.slice(0, -1).map((column) => Math.abs(column.correlation));
  return strengths.indexOf(Math.max(...strengths));
}

const seriesChart = ({ series }) =>
  chart("series", { points: series, label }, { title: `${label} over time` });

async function scatterChart(overview, position) {
  const points = await loadPoints(position);
  const { name, missing, distinct } = overview.columns[position];
  const notes = [
    points.x.length < overview.rows - missing && `A sample of ${count(points.x.length)} rows.`,
    missing > 0 && `${count(missing)} empty cells are left out.`,
  ];
  const data = { points, column: distinct ? `${name} (${count(distinct)} values)` : name, label };
  return chart("scatter", data, {
    title: `${label} against ${name}`,
    note: notes.filter(Boolean).join(" "),
  });
}

const show = (box, content) => content.catch(failure).then((shown) => fill(box, shown));

export function showPreview(box) {
  const draw = (overview) =>
    challenge.window ? seriesChart(overview) : scatterChart(overview, mostTelling(overview));
  show(box, loadOverview().then(draw));
}

function scatterOfAnyColumn(overview) {
  const box = h("div", { class: "chart-box" });
  const options = overview.columns.slice(0, -1).map(({ name }) => h("option", {}, name));
  const choice = h("select", { id: "column", onchange: draw }, options);
  async function draw() {
    const position = choice.selectedIndex;
    const drawn = await scatterChart(overview, position).catch(failure);
    if (position === choice.selectedIndex) fill(box, drawn);
  }
  choice.selectedIndex = mostTelling(overview);
  draw();
  const picker = h(
    "div",
    { class: "row" },
    h("label", { for: "column" }, "Plot the label against"),
    choice,
  );
  return h("div", { class: "stack tight" }, options.length > 1 && picker, box);
}

function summary({ columns, rows, sampled_rows }) {
  const anyMissing = columns.some((column) => column.missing);
  const heads = [
    "Column",
    "Min",
    "Median",
    "Max",
    "Mean",
    "SD",
    "r",
    ...(anyMissing ? ["Empty"] : []),
  ];
  const lines = columns.map((each) => [
    [
      each.name,
      each.distinct != null &&
        h("small", { class: "muted" }, ` text, ${count(each.distinct)} values`),
    ],
    ...[each.least, each.median, each.most, each.mean, each.deviation].map(figure),
    correlation(each.correlation),
    ...(anyMissing ? [count(each.missing)] : []),
  ]);
  const sampled =
    sampled_rows < rows &&
    ` Median, mean, SD and r are from a sample of ${count(sampled_rows)} rows.`;
  return section(
    "Summary",
    table("Summary of the columns", heads, lines),
    h(
      "p",
      { class: "muted small" },
      `r is the correlation with ${label}. It sees straight lines only.`,
      sampled,
    ),
  );
}

function heatMap({ columns, heat_map }) {
  const names = heat_map.columns.map((position) => columns[position].name);
  if (names.length < 2) return null;
  const numeric = columns.filter((column) => column.distinct == null).length;
  return chart(
    "heatMap",
    { ...heat_map, names },
    {
      title: "Correlations",
      keys: { positive: "Positive", negative: "Negative" },
      note:
        names.length < numeric && `The ${names.length - 1} columns most correlated with ${label}.`,
    },
  );
}

export function showExploration(box) {
  const draw = (overview) => [
    challenge.window && seriesChart(overview),
    scatterOfAnyColumn(overview),
    summary(overview),
    heatMap(overview),
  ];
  show(box, loadOverview().then(draw));
}

// What Run shows.
import { fill, h } from "../dom.js";
import { getOnce } from "./api.js";
import { chart } from "./chart.js";
import { loadOverview, loadPoints } from "./explore.js";
import { count, figure, score } from "./format.js";
import { challenge, challengePath } from "./page.js";
import { button, failure, section, table, withCode } from "./parts.js";
import { headline } from "./verdict.js";

const TITLES = { passed: "On target", below_target: "Below target" };
const MAX_BARS = 30;
const { label } = challenge;

const metricName = (name) => (name === "r2" ? "R²" : name.toUpperCase());
const output = (text, name) => h("pre", { class: `output ${name}`, tabindex: 0 }, text);

async function curveChart(model, solved) {
  // An assignment keeps its true curve to itself.
  const known = solved ? getOnce(`${challengePath}/truth`).catch(() => null) : null;
  const [{ columns }, points, truth] = await Promise.all([loadOverview(), loadPoints(0), known]);
  const [{ name, least, most }] = columns;
  return chart(
    "curve",
    { model, truth, points, range: [least, most], column: name, label },
    {
      title: "Your fit",
      keys: {
        data: "Training rows",
        model: "Your model",
        truth: truth && "True curve",
        beyond: "No data",
      },
    },
  );
}

function relianceChart(all) {
  const effects = all.toSorted((a, b) => b.effect - a.effect).slice(0, MAX_BARS);
  const cut =
    all.length > MAX_BARS ? ` The top ${MAX_BARS} of ${count(all.length)} are shown.` : "";
  return chart(
    "reliance",
    { effects, label },
    {
      title: "What the predictions lean on",
      note: `How far they move when only that column changes.${cut}`,
    },
  );
}

function modelCharts({ curve, forecast, reliance }, solved) {
  const box = curve && h("div", { class: "chart-box" });
  if (curve)
    curveChart(curve, solved)
      .catch(failure)
      .then((drawn) => fill(box, drawn));
  return [
    box,
    forecast &&
      chart(
        "forecast",
        { ...forecast, label },
        {
          title: "Forecast against truth",
          keys: { line: "Actual", model: "Your forecast" },
        },
      ),
    reliance.length > 0 && relianceChart(reliance),
  ];
}

const errorCharts = (fit) =>
  h(
    "div",
    { class: "columns" },
    chart("predictedAgainstActual", fit, {
      title: "Predicted against actual",
      note: "A perfect model lies on the line.",
    }),
    chart("residuals", fit, {
      title: "Residuals",
      note: "A pattern here is signal that the model missed.",
    }),
  );

function scores({ training, validation, method }) {
  const names = Object.keys(validation);
  const written = (name, value) => (name === "r2" && value != null ? score(value) : figure(value));
  const row = (title, values) => [title, ...names.map((name) => written(name, values[name]))];
  return section(
    "Scores",
    table(
      "Scores",
      ["Rows", ...names.map(metricName)],
      [row("Training", training), row("Validation", validation)],
    ),
    h("p", { class: "muted small" }, method),
  );
}

function folds(values, runFolds) {
  if (!values.length) return button("Run again with five folds", runFolds);
  const mean = values.reduce((sum, value) => sum + value) / values.length;
  const squares = values.reduce((sum, value) => sum + (value - mean) ** 2, 0);
  const spread = Math.sqrt(squares / (values.length - 1));
  return section(
    challenge.window ? "Folds, in time order" : "Folds",
    table(
      "Folds",
      ["Fold", ...values.map((_, index) => String(index + 1)), "Spread (SD)"],
      [[challenge.metric_label, ...values.map(score), h("b", {}, score(spread))]],
    ),
    h("p", { class: "muted small" }, "A gain smaller than the spread may be chance."),
  );
}

export function practiceResult(run, { solved }, runFolds) {
  const cut =
    run.stdout_cut && h("p", { class: "muted small" }, "The output was too long, and is cut.");
  const image = (png, index) =>
    h("img", {
      class: "figure",
      src: `data:image/png;base64,${png}`,
      alt: `Your figure ${index + 1}`,
    });
  return [
    headline(run, TITLES[run.verdict]),
    run.diagnosis.length > 0 &&
      h(
        "ul",
        { class: "diagnosis", "aria-label": "Diagnosis" },
        run.diagnosis.map(({ text }) => h("li", {}, withCode(text))),
      ),
    run.traceback && section("Traceback", output(run.traceback, "traceback")),
    run.stdout && section("Printed", output(run.stdout, "printed"), cut),
    run.figures.length > 0 && section("Your figures", run.figures.map(image)),
    modelCharts(run, solved),
    run.score !== null && [
      scores(run),
      run.fit && errorCharts(run.fit),
      folds(run.folds, runFolds),
    ],
  ];
}

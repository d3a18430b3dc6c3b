// Every submission to this challenge, with its code.
import { $, fill, h } from "../dom.js";
import { time } from "../times.js";
import { get, getOnce } from "./api.js";
import { chart } from "./chart.js";
import { score } from "./format.js";
import { challenge } from "./page.js";
import { badge, button, failure, inWords, listing, toneOf, withCode } from "./parts.js";
import { replaceCode } from "./solution.js";

const PAGE = 100;

export const loadHistory = (before) =>
  get(
    `/submissions?${new URLSearchParams({ challenge: challenge.slug, ...(before && { before }) })}`,
  );

function entry(submission) {
  const { id, verdict, status, points, counts, message, line } = submission;
  const body = h("div", { class: "stack tight" });
  async function showCode() {
    try {
      const { code } = await getOnce(`/submissions/${id}/code`);
      const restore = button("Restore into the editor", () => replaceCode(code));
      fill(
        body,
        h("p", { class: "message muted" }, withCode(message)),
        listing(code, line),
        restore,
      );
    } catch (error) {
      fill(body, failure(error));
    }
  }
  const summary = h(
    "summary",
    {},
    badge(inWords(verdict ?? status), toneOf(verdict)),
    submission.score !== null && h("b", { class: "num" }, score(submission.score)),
    h(
      "span",
      { class: "muted small" },
      points > 0 && `+${points} points`,
      !counts && "cost no attempt",
    ),
    time(submission.received_at, "full"),
  );
  return h("details", { ontoggle: ({ target }) => target.open && showCode() }, summary, body);
}

/** `known` are the newer submissions, when an older page is asked for. */
export async function showHistory(known = []) {
  const box = $("#submissions");
  let page;
  try {
    page = await loadHistory(known.at(-1)?.id);
  } catch (error) {
    return fill(box, failure(error));
  }
  const all = [...known, ...page];
  const attempts = all.filter((each) => each.score !== null).reverse();
  const keys = { truth: "Target", guide: "Baseline" };
  $("#no-history").hidden = all.length > 0;
  fill(
    box,
    attempts.length > 0 &&
      chart("scores", { attempts, challenge }, { title: "Score over time", keys }),
    all.length > 0 && h("div", { class: "submissions" }, all.map(entry)),
    page.length === PAGE && button("Show older", () => showHistory(all)),
  );
}

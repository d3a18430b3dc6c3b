// What Submit shows.
import { h } from "../dom.js";
import { count, figure, score } from "./format.js";
import { challenge, challengePath, next } from "./page.js";
import { stat, toneOf } from "./parts.js";
import { resetNote } from "./progress.js";
import { headline } from "./verdict.js";

// The scale's ends, where the baseline is 0 and the target 1. It stops at a perfect score.
const [WORST, BEST] = [-0.4, 1.6];

function scale({ score: value, verdict }) {
  const { baseline, target, higher_is_better: rising } = challenge;
  const along = (each) => (each - baseline) / (target - baseline || (rising ? 1 : -1));
  const best = Math.min(BEST, along(rising ? 1 : 0));
  function mark(kind, at, ...label) {
    const share = Math.min(1, Math.max(0, (along(at) - WORST) / (best - WORST)));
    const edge = share < 0.1 ? "start" : share > 0.9 ? "end" : "";
    const element = h(
      "span",
      { class: `${kind} ${edge}` },
      label.length > 0 && h("span", {}, label),
    );
    element.style.setProperty("--at", `${100 * share}%`);
    return element;
  }
  const description = `Score ${score(value)}, baseline ${figure(baseline)}, target ${figure(target)}`;
  return h(
    "div",
    { class: `scale ${toneOf(verdict)}`, role: "img", "aria-label": description },
    mark("reached", value),
    mark("post", baseline, "Baseline ", h("b", {}, figure(baseline))),
    mark("post", target, "Target ", h("b", {}, figure(target))),
    mark("pin", value, "You"),
  );
}

export function submissionResult(submission, progress) {
  const { verdict, points, counts } = submission;
  const { rank, ranked_users, best, attempts_left } = progress;
  const earned =
    points > 0
      ? "earned now"
      : progress.solved
        ? "earned earlier"
        : `of ${count(challenge.points)}`;
  return [
    headline(submission),
    submission.score !== null && scale(submission),
    h(
      "dl",
      { class: "stats" },
      stat("Points", points > 0 ? `+${count(points)}` : count(progress.points), earned),
      stat("Rank", rank ? count(rank) : "–", rank && `of ${count(ranked_users)}`),
      stat("Your best", best === null ? "–" : score(best), best !== null && challenge.metric_label),
      stat(
        "Attempts left",
        count(attempts_left),
        counts ? resetNote(progress) : "this one was free",
      ),
    ),
    progress.deadline_notice && h("p", { class: "muted small" }, progress.deadline_notice),
    h(
      "div",
      { class: "row" },
      verdict === "passed" &&
        next &&
        h(
          "a",
          { class: "button primary", href: `/challenges/${next.slug}` },
          `Next: ${next.title}`,
        ),
      rank &&
        h("a", { class: "button", href: `${challengePath}/leaderboard` }, "See the leaderboard"),
    ),
  ];
}

// The learner's standing on this challenge: attempts left, and the clock of a timed run.
import { $, fill } from "../dom.js";
import { time } from "../times.js";
import { get, post } from "./api.js";
import { duration, plural } from "./format.js";
import { challengePath, isOpen, progress as atLoad } from "./page.js";

const TICK_MS = 250;
const HURRY_SECONDS = 60;

export let progress;
let ticking;

export const resetNote = ({ attempts_reset_at: when }) =>
  when && ["resets ", time(when, "relative")];

function show(latest) {
  progress = latest;
  $("#solved").hidden = !progress.solved;
  if (!isOpen) return;
  const reset = resetNote(progress);
  fill($("#attempts"), `${plural(progress.attempts_left, "attempt")} left`, reset && [", ", reset]);
  if ($("#clock")) showClock(progress);
}

function showClock({ timed_run: run, best_solve_seconds: best }) {
  // The server says how long is left, so this computer's clock may be set to anything.
  const end = Date.now() + (run?.seconds_left ?? 0) * 1000;
  function tick() {
    const left = Math.ceil((end - Date.now()) / 1000);
    $("#clock").hidden = left <= 0;
    $("#start-clock").hidden = left > 0;
    $("#clock").textContent = duration(Math.max(0, left));
    $("#clock").className = `badge ${left <= HURRY_SECONDS ? "bad" : "info"}`;
    $("#timed-note").textContent = left > 0 ? "Timed run" : outcome(run, best);
    if (left > 0) ticking = setTimeout(tick, TICK_MS);
  }
  clearTimeout(ticking);
  tick();
}

function outcome(run, best) {
  if (!run) return "";
  const latest =
    run.solve_seconds === null ? "Time is up" : `Solved in ${duration(run.solve_seconds)}`;
  return best === run.solve_seconds ? latest : `${latest}, best ${duration(best)}`;
}

/** On a failure, what is shown stays. */
export const refreshProgress = () => get(`${challengePath}/progress`).then(show, () => {});

export async function startClock() {
  try {
    show(await post(`${challengePath}/timed-run`));
    $(".cm-content").focus();
  } catch (error) {
    if (error.status === 401) throw error;
    $("#timed-note").textContent = error.message;
  }
}

if (atLoad) show(atLoad);

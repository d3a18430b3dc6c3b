// Sending code, and showing what becomes of it.
import { bytesToHex, randomBytes } from "@noble/ciphers/utils.js";
import { $, fill, h } from "../dom.js";
import { follow } from "../stream.js";
import { signedIn } from "./account.js";
import { get, post } from "./api.js";
import { count } from "./format.js";
import { loadHistory, showHistory } from "./history.js";
import { challengePath } from "./page.js";
import { failure } from "./parts.js";
import { practiceResult } from "./practice.js";
import { progress, refreshProgress } from "./progress.js";
import { editor } from "./solution.js";
import { submissionResult } from "./submission.js";
import { showPanel } from "./tabs.js";

// Most results come in the answer itself; only slower ones need a stream.
const WAIT = "?wait=0.5";
const RUNS = { path: "/runs", panel: $("#practice"), button: $("#run") };
const SUBMISSIONS = { path: "/submissions", panel: $("#submission"), button: $("#submit") };

function showWaiting({ panel }, text) {
  $(".waiting", panel)?.remove();
  panel.prepend(h("p", { class: "waiting" }, text));
  $("#announcer").textContent = text;
}

function untilDone(kind, first) {
  const path = `${kind.path}/${first.id}`;
  if (first.status === "done") return first;
  return new Promise((resolve, reject) => {
    function update(work) {
      if (work.status !== "done") {
        const queued = work.position && `Number ${count(work.position)} in the queue…`;
        return showWaiting(kind, queued || "Running…");
      }
      stop();
      resolve(work);
    }
    function giveUpIfFinal(error) {
      if (error.isUncertain) return;
      stop();
      reject(Object.assign(error, { wasTaken: true }));
    }
    const stop = follow(`/api/v1${path}/events`, update, () => get(path).catch(giveUpIfFinal));
    update(first);
  });
}

/** `send` starts the work; `present` turns its result into the panel's content. */
async function attend(kind, send, present) {
  const { panel, button } = kind;
  showPanel(panel.id);
  if (panel.ariaBusy) return;
  const code = editor.code;
  panel.ariaBusy = button.ariaDisabled = true;
  showWaiting(kind, "Running…");
  panel.scrollTop = 0;
  editor.markLine(null);
  try {
    const result = await untilDone(kind, await send(code));
    fill(panel, await present(result));
    if (editor.code === code) editor.markLine(result.line);
    $("#announcer").textContent = result.message;
  } catch (error) {
    fill(panel, failure(error));
    // Signing in again sends the code again, which must not cost a second attempt.
    if (error.status === 401 && !error.wasTaken) throw error;
  } finally {
    panel.ariaBusy = button.ariaDisabled = null;
  }
}

export function run(folds = false) {
  const runFolds = () => signedIn("run", () => run(true));
  return attend(
    RUNS,
    (code) => post(`${challengePath}/runs${WAIT}`, { code, folds }),
    (result) => practiceResult(result, progress, runFolds),
  );
}

// Kept while it is unknown whether the server took it: the same key cannot cost a second attempt.
let unanswered;

async function sendSubmission(code) {
  if (unanswered?.code !== code) unanswered = { code, key: bytesToHex(randomBytes(16)) };
  const headers = { "Idempotency-Key": unanswered.key };
  const submission = await post(`${challengePath}/submissions${WAIT}`, { code }, headers);
  unanswered = undefined;
  return submission;
}

async function presentSubmission(result) {
  await refreshProgress();
  if (!$("#history").hidden) showHistory();
  return submissionResult(result, progress);
}

export const submit = () => attend(SUBMISSIONS, sendSubmission, presentSubmission);

/** After a reload, picks up a submission that is still being graded. */
export async function followUnfinished() {
  const [latest] = await loadHistory().catch(() => []);
  if (latest && latest.status !== "done") attend(SUBMISSIONS, () => latest, presentSubmission);
}

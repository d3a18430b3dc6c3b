// Signing in without losing one's place.
import { $ } from "../dom.js";
import { get } from "./api.js";
import { challenge, user } from "./page.js";
import { editor } from "./solution.js";

const INTENT = `heldout:intent:${challenge.slug}`;
const dialog = $("#account");
dialog.addEventListener("close", () => sessionStorage.removeItem(INTENT));

/** Does the action now if there is an account, and otherwise once there is one. */
export async function signedIn(name, action) {
  try {
    if (user) return await action();
  } catch (error) {
    if (error.status !== 401) throw error;
  }
  sessionStorage.setItem(
    INTENT,
    JSON.stringify(user ? { name, userId: user.id } : { name, code: editor.code }),
  );
  dialog.showModal();
  if (user) $("[type=password]", dialog).focus();
}

export function resumeAfterSignIn(perform) {
  const intent = JSON.parse(sessionStorage.getItem(INTENT));
  sessionStorage.removeItem(INTENT);
  // Only with the code that was in view: the account may have brought a draft of its own.
  if (intent?.userId === user.id || intent?.code === editor.code) perform(intent.name);
}

/** A tab left open must not show one user's code to the next, nor submit it in their name. */
export function watchAccount(onReturn) {
  document.addEventListener("visibilitychange", async () => {
    if (document.hidden || dialog.open) return;
    const me = await get("/me").catch((error) => (error.status === 401 ? {} : user));
    if (me.id === user.id) onReturn();
    else location.reload();
  });
}

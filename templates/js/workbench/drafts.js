// A draft is { code, previous }. A user's stays in this browser, encrypted with a key that only
// their signed-in pages hold. A visitor's lasts as long as the tab, and follows them into an account.
import { xchacha20poly1305 } from "@noble/ciphers/chacha.js";
import { bytesToHex, hexToBytes, managedNonce } from "@noble/ciphers/utils.js";
import { challenge, user } from "./page.js";

const VISITORS = `heldout:draft:${challenge.slug}`;
const OWN = `heldout:draft:${user?.id}:${challenge.slug}`;
// Not crypto.subtle: it exists only over HTTPS.
const cipher = user && managedNonce(xchacha20poly1305)(hexToBytes(user.draftKey));

export function loadDraft() {
  if (!user) return JSON.parse(sessionStorage.getItem(VISITORS));
  const sealed = localStorage.getItem(OWN);
  try {
    return sealed && JSON.parse(new TextDecoder().decode(cipher.decrypt(hexToBytes(sealed))));
  } catch {
    return null; // another site that had this address wrote it
  }
}

/** False when the browser has no room for it. */
export function saveDraft(draft) {
  const text = JSON.stringify(draft);
  try {
    if (user) localStorage.setItem(OWN, bytesToHex(cipher.encrypt(new TextEncoder().encode(text))));
    else sessionStorage.setItem(VISITORS, text);
    return true;
  } catch {
    return false;
  }
}

/** What this user wrote in this tab before signing in. */
export function takeVisitorsCode() {
  if (!user) return undefined;
  const draft = JSON.parse(sessionStorage.getItem(VISITORS));
  sessionStorage.removeItem(VISITORS);
  return draft?.code;
}

export function onDraftFromAnotherTab(listener) {
  addEventListener("storage", ({ key }) => {
    const draft = key === OWN && loadDraft();
    if (draft) listener(draft);
  });
}

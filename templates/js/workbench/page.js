// What the server put in the page.
import { $ } from "../dom.js";

export const { challenge, user, progress, next, isOpen, maxCodeBytes, styleNonce } = JSON.parse(
  $("#page-data").textContent,
);
export const challengePath = `/challenges/${challenge.slug}`;

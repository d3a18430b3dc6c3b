import { $, fill } from "../dom.js";
import { get } from "./api.js";
import { challengePath } from "./page.js";
import { button, failure, listing } from "./parts.js";
import { replaceCode } from "./solution.js";
import { showPanel } from "./tabs.js";

export async function revealReference() {
  const box = $("#reference");
  showPanel("hints");
  try {
    const { code } = await get(`${challengePath}/reference`);
    fill(
      box,
      listing(code),
      button("Put it in the editor", () => replaceCode(code)),
    ).focus();
  } catch (error) {
    if (error.status === 401) throw error;
    fill(box, failure(error), $("#reveal"));
  }
}

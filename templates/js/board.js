// Keeps a leaderboard up to date with the server's own rendering of it.
import { $, $$ } from "./dom.js";
import { follow } from "./stream.js";
import { localiseTimes } from "./times.js";

async function refresh() {
  const response = await fetch(location.href);
  if (!response.ok) return;
  const fresh = new DOMParser().parseFromString(await response.text(), "text/html");
  localiseTimes(fresh);
  for (const part of $$("[data-live]")) {
    const replacement = fresh.getElementById(part.id);
    if (!part.isEqualNode(replacement)) part.replaceWith(replacement);
  }
}

// One request at a time, however fast the changes come.
let latest = 0;
let refreshing = Promise.resolve();
follow($("[data-events]").dataset.events, () => {
  const change = ++latest;
  // After a failure, the stream's next event tries again.
  refreshing = refreshing.then(() => change === latest && refresh()).catch(() => {});
});

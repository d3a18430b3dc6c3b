import { $$, h } from "./dom.js";

const DATE = { day: "numeric", month: "short", year: "numeric" };
const FULL = { ...DATE, hour: "numeric", minute: "2-digit" };
const ZONE = { ...FULL, timeZoneName: "short" };
const STYLES = { date: DATE, full: FULL, zone: ZONE };
const UNITS = { day: 86_400, hour: 3_600, minute: 60 };
const RELATIVE_REFRESH_MS = 30_000;

function relative(moment) {
  const seconds = (moment - Date.now()) / 1000;
  const unit = Object.keys(UNITS).find((name) => Math.abs(seconds) >= UNITS[name]);
  if (!unit) return seconds > 5 ? "in under a minute" : "just now";
  return new Intl.RelativeTimeFormat("en").format(Math.round(seconds / UNITS[unit]), unit);
}

function localise(element) {
  const moment = new Date(element.dateTime);
  const style = STYLES[element.dataset.local];
  element.textContent = style ? moment.toLocaleString([], style) : relative(moment);
  element.title = moment.toLocaleString([], ZONE);
  return element;
}

export const time = (datetime, style) => localise(h("time", { datetime, "data-local": style }));
export const localiseTimes = (root) => $$("time[data-local]", root).forEach(localise);

setInterval(() => $$("time[data-local=relative]").forEach(localise), RELATIVE_REFRESH_MS);

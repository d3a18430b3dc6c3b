const minus = (text) => text.replaceAll("-", "−");
const fixed = (value, digits) =>
  value.toLocaleString("en", {
    minimumFractionDigits: digits,
    maximumFractionDigits: digits,
    signDisplay: "negative",
  });

export const count = (value) => value.toLocaleString("en");
export const plural = (value, noun) => `${count(value)} ${noun}${value === 1 ? "" : "s"}`;

/** As the server writes a score: four decimals. */
export const score = (value) => (Math.abs(value) < 1e9 ? minus(fixed(value, 4)) : figure(value));

/** Any measurement, to four significant digits. */
export function figure(value) {
  if (value == null) return "–";
  const size = Math.abs(value);
  if (size && (size < 1e-4 || size >= 1e9)) return minus(value.toExponential(2));
  if (size >= 1000) return minus(fixed(value, 0));
  return minus(value.toLocaleString("en", { maximumSignificantDigits: 4 }));
}

export const correlation = (value) => (value == null ? "–" : minus(fixed(value, 2)));

export function duration(seconds) {
  const two = (part) => String(Math.floor(part)).padStart(2, "0");
  const hours = Math.floor(seconds / 3600);
  const minutes = Math.floor(seconds / 60) % 60;
  return `${hours ? `${hours}:${two(minutes)}` : minutes}:${two(seconds % 60)}`;
}

// Numbers, times and sides as people read them.

export const counted = (number, noun) => `${number.toLocaleString()} ${noun}${number === 1 ? "" : "s"}`;

export function percent(probability) {
  if (probability > 0.99) return ">99%";
  return probability < 0.01 ? "<1%" : `${Math.round(100 * probability)}%`;
}

/** A station's wall time ("2025-02-10 08:07") as a number, which the browser's own zone must not shift. */
export const moment = (time) => Date.parse(`${time.replace(" ", "T")}Z`);

const DAY = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeZone: "UTC" });

export const day = (time) => (time ? DAY.format(moment(time.slice(0, 10) + " 00:00")) : "no date");

export const when = (time) => (time ? `${day(time)}, ${time.slice(11, 16)}` : "no date");

export function sideOf({ kind, side }) {
  if (kind === "print") return side ? `${side.replace("-", " ")} print` : "print";
  return side ? `${side} flank` : "side unknown";
}

export const joined = (...parts) => parts.filter(Boolean).join(" · ");

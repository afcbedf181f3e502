// The timeline, the map of stations and the discovery curve. The map has no background: it would need the internet.

import { svg, table } from "./dom.js";
import { counted, day, joined, moment, when } from "./words.js";

const WIDTH = 560;

function scale(values, from, to) {
  const [least, most] = [Math.min(...values), Math.max(...values)];
  return (value) => (most > least ? from + ((value - least) / (most - least)) * (to - from) : (from + to) / 2);
}

const chart = (height, label, ...parts) =>
  svg("svg.chart", { viewBox: `0 0 ${WIDTH} ${height}`, role: "img", "aria-label": label }, parts);

const text = (x, y, anchor, words) => svg("text", { x, y, "text-anchor": anchor }, words);

const rule = (x1, x2, y) => svg("line.rule", { x1, x2, y1: y, y2: y });

const shortened = (name) => (name.length > 14 ? `${name.slice(0, 13)}…` : name);

/** A row for each station. `encounters` have times, latest first. */
export function timelineChart(encounters) {
  const stations = [...new Set(encounters.map(({ station }) => station))].sort();
  const [left, right, step] = [110, WIDTH - 16, stations.length > 8 ? 16 : 30];
  const x = scale(encounters.map(({ time }) => moment(time)), left, right);
  const y = (station) => (stations.indexOf(station) + 0.6) * step;
  const bottom = stations.length * step + 22;
  return chart(
    bottom + 6,
    "Encounters by station and date",
    stations.map((name) => [rule(left, right, y(name)), text(left - 14, y(name) + 4, "end", shortened(name))]),
    encounters.map(({ station, time, status }) =>
      svg(
        "circle",
        { cx: x(moment(time)), cy: y(station), r: 5.5, "data-status": status },
        svg("title", joined(when(time), status)),
      ),
    ),
    text(left, bottom, "start", day(encounters.at(-1).time)),
    text(right, bottom, "end", day(encounters[0].time)),
  );
}

/** All stations with north up, and the animal's in proportion to its encounters. A table where they have no places. */
export function placesChart(encounters, places) {
  const visits = Map.groupBy(encounters, ({ station }) => station);
  const placed = places.filter(({ east, north }) => east !== null && north !== null);
  const unplaced = [...visits.keys()].filter((name) => !placed.some(({ station }) => station === name));
  if (unplaced.length === visits.size) {
    return table(["Station", "Encounters"], [...visits].map(([station, seen]) => [station, seen.length]));
  }
  const height = 220;
  const [east, north] = ["east", "north"].map((axis) => {
    const values = placed.map((place) => place[axis]);
    return { middle: (Math.min(...values) + Math.max(...values)) / 2, span: Math.max(...values) - Math.min(...values) };
  });
  const metresPerUnit = Math.max(east.span / (WIDTH - 160), north.span / (height - 50), 1);
  const bar = 10 ** Math.floor(Math.log10(150 * metresPerUnit));
  const most = Math.max(...[...visits.values()].map((seen) => seen.length));
  return chart(
    height,
    "Map of stations",
    placed.map((place) => {
      const cx = WIDTH / 2 + (place.east - east.middle) / metresPerUnit;
      const cy = height / 2 - (place.north - north.middle) / metresPerUnit;
      const count = visits.get(place.station)?.length ?? 0;
      const r = count ? 4 + 7 * Math.sqrt(count / most) : 3;
      const title = svg("title", joined(place.station, counted(count, "encounter")));
      return [
        svg("circle", { cx, cy, r, "data-status": count ? "confirmed" : "set_aside" }, title),
        count > 0 && visits.size <= 12 && text(cx + r + 5, cy + 4, "start", shortened(place.station)),
      ];
    }),
    svg("line.bar", { x1: 4, x2: 4 + bar / metresPerUnit, y1: height - 4, y2: height - 4 }),
    text(4, height - 11, "start", bar >= 1000 ? `${bar / 1000} km` : `${bar} m`),
    unplaced.length > 0 && text(WIDTH, height - 4, "end", `${counted(unplaced.length, "station")} with no position`),
  );
}

/** Individuals against confirmed encounters, day by day. It levels off when few animals are left to find. */
export function discoveryChart(days) {
  const [height, left, right, last] = [220, 44, WIDTH - 16, days.at(-1)];
  const x = scale([0, last.encounters], left, right);
  const y = scale([0, last.individuals], height - 34, 14);
  const line = [{ encounters: 0, individuals: 0 }, ...days].map((at) => `${x(at.encounters)},${y(at.individuals)}`);
  return chart(
    height,
    "Discovery curve",
    [...new Set([0, Math.round(last.individuals / 2), last.individuals])].map((count) => [
      rule(left, right, y(count)),
      text(left - 8, y(count) + 4, "end", count),
    ]),
    svg("polygon.area", { points: `${line.join(" ")} ${right},${y(0)}` }),
    svg("polyline.curve", { points: line.join(" ") }),
    text(left, height - 12, "start", day(days[0].day)),
    text(right, height - 12, "end", `${counted(last.encounters, "confirmed encounter")} by ${day(last.day)}`),
  );
}

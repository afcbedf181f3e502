// The survey at a glance: the backlog, the discovery curve, the cameras, and the files that could not be used.

import { ask, project } from "./api.js";
import { discoveryChart } from "./charts.js";
import { el, heading, table, tag } from "./dom.js";
import { counted, day, joined } from "./words.js";

export async function overviewPage() {
  const { counts, cameras, discovery, rejects } = await ask("overview");
  const figure = (address, count, label) =>
    el("a.card.figure", { href: `#/${address}` }, el("strong", count.toLocaleString()), el("span.muted", label));
  const shares = [["confirmed", counts.confirmed], ["matched", counts.matched], ["review", counts.open]];
  const unused = rejects[0]?.total ?? 0;
  return el(
    "div.page",
    heading(project.name, joined(project.species, counted(counts.sightings, "sighting"))),
    el(
      "div.figures",
      figure("individuals", counts.individuals, "known individuals"),
      figure("open", counts.open, "encounters to review"),
      figure("matched", counts.matched, "matches to confirm"),
      figure("proposals", counts.proposals, "proposed individuals"),
      figure("set-aside", counts.set_aside, "sightings set aside"),
    ),
    el(
      "div.columns",
      el(
        "section.card",
        el("h2", "Discovery curve", el("span.muted", "individuals found, by encounters")),
        discovery.length ? discoveryChart(discovery) : el("p.muted", "It starts with the first confirmed, dated encounter."),
      ),
      el(
        "section.card",
        el("h2", "Backlog", el("span.muted", "exports hold confirmed identities only")),
        el("div.shares", shares.map(([status, count]) => el("span", { "data-status": status, style: { flexGrow: count } }))),
        table(["Status", "Encounters"], shares.map(([status, count]) => [tag(status), count.toLocaleString()])),
      ),
    ),
    el(
      "section.card",
      el("h2", "Cameras", el("span.muted", cameras.length)),
      table(["Station", "Camera", "Files", "Sightings", "First", "Last", "Attention"], cameras.map(cameraRow)),
    ),
    el(
      "section.card",
      el("h2", "Rejected files", el("span.muted", unused > rejects.length ? `${rejects.length} of ${unused}` : unused)),
      unused ? table(["File", "Reason"], rejects.map(({ path, reason }) => [path, reason])) : el("p.muted", "None."),
    ),
  );
}

function cameraRow({ station, camera, media, sightings, first_day, last_day, clock_doubt, zone_unknown, waiting }) {
  const doubts = [clock_doubt, zone_unknown && "time zone unknown", waiting && `${counted(waiting, "frame")} waiting`];
  const tags = doubts.filter(Boolean).map((doubt) => tag("review", doubt));
  return [station, camera, media.toLocaleString(), sightings.toLocaleString(), day(first_day), day(last_day), tags];
}

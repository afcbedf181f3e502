// Shows the page that the address names, and follows what the server is doing.

import { ask, project } from "./api.js";
import { askText } from "./dialogs.js";
import { el, empty, replace } from "./dom.js";
import { historyPage } from "./history.js";
import { individualPage } from "./individual.js";
import { individualsPage } from "./individuals.js";
import { failure } from "./notices.js";
import { overviewPage } from "./overview.js";
import { proposalsPage } from "./proposals.js";
import { queuePage } from "./queue.js";
import { setAsidePage } from "./set_aside.js";
import { speciesPage } from "./species.js";
import { decide, writer, written } from "./writer.js";

const POLL_MS = 2000;

const PAGES = new Map(
  Object.entries({
    open: (_, page) => queuePage("open", page),
    matched: (_, page) => queuePage("matched", page),
    proposals: (_, page) => proposalsPage(page),
    individuals: (name, page) => (name ? individualPage(name, page) : individualsPage()),
    "set-aside": setAsidePage,
    species: speciesPage,
    history: historyPage,
    overview: overviewPage,
  }),
);

const main = document.querySelector("main");
let leaving = new AbortController();

async function reload() {
  const [, name, detail = ""] = location.hash.split("/");
  if (!PAGES.has(name)) return location.replace(`#/${(await ask("project")).awaits_species ? "species" : "open"}`);
  leaving.abort();
  const { signal } = (leaving = new AbortController());
  for (const link of document.querySelectorAll("nav a")) link.ariaCurrent = link.hash === `#/${name}` ? "page" : null;
  main.inert = true;
  const change = async (label, ...decision) => (await decide(label, (send) => send(...decision))) && reload();
  const content = await written()
    .then(() => PAGES.get(name)(decodeURIComponent(detail), { signal, reload, change }))
    .catch((error) => empty("This page cannot be shown", error.message, el("a", { href: "#/" }, "Back to the queue")));
  if (signal.aborted) return;
  if (!content.matches(".queue")) addEventListener("undone", reload, { signal });
  replace(main, content).inert = false;
  main.dataset.page = location.hash;
}

/** Tells the pages of commits by `watch`, by other people and by the server's upkeep, between their own decisions. */
async function follow(known) {
  const { activity, done, total, problem, commit = known } = await ask("activity").catch(() => ({ activity: "Offline" }));
  replace(document.getElementById("activity"), activity, total > 0 && ` ${Math.floor((100 * done) / total)}%`);
  if (problem) failure(`Proposals and rankings may be out of date. ${problem}`);
  const pausing = performance.now() > writer.lastAt + POLL_MS;
  if (commit !== known && pausing) {
    writer.turn += 1;
    dispatchEvent(new Event("changed"));
  }
  setTimeout(follow, POLL_MS, pausing ? commit : known);
}

function reviewAs(name) {
  writer.by = name;
  replace(document.getElementById("reviewer"), name);
}

document.getElementById("reviewer").onclick = async () => {
  const name = await askText("Log decisions under the name", { value: writer.by });
  if (!name) return;
  localStorage.setItem("reviewer", name);
  reviewAs(name);
};
addEventListener("hashchange", () => reload().then(() => main.scrollTo(0, 0)));
addEventListener("unhandledrejection", ({ reason }) => failure(reason.message));

Object.assign(project, await ask("project"));
document.title = `${project.name} · wildprint`;
reviewAs(localStorage.getItem("reviewer") ?? project.user);
reload();
follow(project.commit);

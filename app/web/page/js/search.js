// Search: choose a robot and what it should look for; start it, follow it and stop it.
import { coverUrl, get, listObjects, post, readStatus, server } from "./api.js";
import { $, make, say, sleep } from "./dom.js";
import { attempt, onSubmit, warn } from "./notices.js";
import { forgetRun, renderRun } from "./run.js";

const TICK_MILLISECONDS = 300, IDLE_TICKS = 6, FEW_OBJECTS = 6;
const ROBOTS = { real: "The real robot", simulated: "The simulated robot" };

const plan = $("#plan");
/** The search as the server last told of it, and what has been taken from it so far. */
let run = { search: 0, state: "none" }, eventCount = 0, warningCount = 0, done = null;

const inFlat = () => $("#robot").value === "flat";
const isActive = () => run.state === "running" || run.state === "stopping";
const chosenNames = () => new FormData(plan).getAll("object");

function render() {
  const hasRobot = server.robot || server.flat;
  $("#stop").hidden = !isActive();
  $("#run").hidden = run.state === "none";
  $("#no-robot").hidden = hasRobot;
  plan.hidden = isActive() || !hasRobot;
  if (!$("#search-tab").hidden && run.state !== "none") renderRun(run, done);
}

async function read() {
  const answer = await get("search", { since: eventCount });
  const isAnother = answer.search !== run.search, skipped = isAnother && eventCount;
  run = answer;
  if (isAnother) {
    [eventCount, warningCount, done] = [0, 0, null];
    forgetRun();
  }
  if (skipped) return read();
  eventCount += run.results.length;
  done ??= run.results.find(({ event }) => event === "done");
  if (!$("#search-tab").hidden) warn(run.warnings.slice(warningCount));
  warningCount = run.warnings.length;
  render();
}

let reading = Promise.resolve();
const refresh = () => (reading = reading.catch(() => {}).then(read));

/** On every tab, so that Stop is at hand whoever started the robot. */
export async function follow() {
  for (;;) {
    await refresh().catch(() => {});
    let ticks = IDLE_TICKS;
    do await sleep(TICK_MILLISECONDS);
    while (--ticks && !isActive());
  }
}

function renderStart() {
  $("#start").disabled = !chosenNames().length;
  say($("#start"), server.robot === "real" && !inFlat() ? "Start: the real robot will move" : "Start the search");
}

async function renderChoices() {
  const flat = inFlat(), chosen = chosenNames();
  if (flat && !server.flat) {
    $("#choices").replaceChildren();
    renderStart();
    say($("#plan-help"), "Furnishing the flat, and learning its objects…");
    await post("flat");
    await readStatus();
  }
  const names = (await listObjects(flat)).map(({ object }) => object);
  if (flat !== inFlat()) return; // The other robot was chosen meanwhile.
  const keeps = names.some((name) => chosen.includes(name));
  say($("#plan-help"), names.length ? "" : "Nothing has been taught yet. Teach an object first, or try the generated flat.");
  $("#choices").replaceChildren(...names.map((object) => make("li", {}, make("label", { title: object },
    make("img", { loading: "lazy", alt: "", src: coverUrl(object, flat) }),
    make("input", { type: "checkbox", name: "object", value: object, checked: keeps ? chosen.includes(object) : names.length <= FEW_OBJECTS }),
    make("b", {}, object)))));
  renderStart();
}

async function start() {
  const { approach, return_home, collect, minutes } = plan.elements;
  await post("search", {
    object: chosenNames(), flat: inFlat(), time_limit: 60 * minutes.value,
    approach: approach.checked, return_home: return_home.checked, collect: collect.checked,
  });
  await refresh();
  scrollTo(0, 0);
}

onSubmit(plan, start);
$("#again").onclick = () => $("#start").focus();
$("#choices").onchange = renderStart;
$("#robot").onchange = () => attempt(renderChoices);
$("#furnish").onclick = () => attempt(() => renderChoices().then(render), $("#furnish"));
// No earlier click may hold this one up.
$("#stop").onclick = () => attempt(() => post("search/stop").then(refresh));

export async function enter() {
  await readStatus();
  const robots = $("#robot");
  if (!robots.length) {
    if (server.robot) robots.append(make("option", { value: "own" }, ROBOTS[server.robot]));
    robots.append(make("option", { value: "flat" }, "A generated flat"));
    robots.hidden = !server.robot;
  }
  if (server.robot || server.flat) await renderChoices();
  render();
}

export function leave() {}

// A search as it goes on, and as it ended.
import { coverUrl, url } from "./api.js";
import { $, make, meter, percent, say } from "./dom.js";
import { Frame } from "./frame.js";
import { sentence } from "./notices.js";

$("#report").href = $("#download").href = url("search/report");

const PHASES = {
  exploring: "Exploring",
  covering: "Looking around",
  looking_back: "Taking a second look",
  recalling: "Checking where things last were",
  collecting: "Collecting new views",
  approaching: "Approaching",
  returning: "Returning to the start",
};

const ENDS = {
  all_found: "Everything was found.",
  exhausted: "The robot ran out of places to try.",
  time_limit: "The time ran out.",
  stopped: "The search was stopped.",
};

/** For each element that holds a picture of this search, its frame. */
let frames = new WeakMap();
/** Counts the searches that this page has shown, since a new server numbers its own from 1 again. */
let shownSearch = 0, isBlank = true;

/** The next search that is rendered is another one. */
export function forgetRun() {
  isBlank = true;
}

/** A slow link skips pictures rather than falling behind; but the last one must come. */
function load(image, address, isLast) {
  if (image.getAttribute("src") !== address && (image.complete || isLast)) image.src = address;
}

function showPhoto(holder, picture, alt, isLast) {
  if (!picture) return holder.querySelector(".frame")?.toggleAttribute("hidden", true);
  if (!frames.has(holder)) {
    frames.set(holder, { frame: new Frame(), image: make("img", { alt }) });
    holder.replaceChildren(frames.get(holder).frame.element);
  }
  const { frame, image } = frames.get(holder);
  load(image, url(`search/photos/${picture.photo}`, { version: `${shownSearch}.${picture.version}` }), isLast);
  frame.element.hidden = false;
  frame.show(image, picture);
  frame.mark(picture.box ? [{ box: picture.box }] : []);
}

/** Until the robot has a picture, the one that was taught stands in, faintly. */
function makeGuess(object, flat) {
  const taught = make("img", { alt: "", src: coverUrl(object, flat) });
  return make("li", {}, make("div", { className: "shot" }, taught));
}

/** The number is that of its pin on the map. */
function renderGuess(index, { object, found, score, position, picture }, isLast) {
  const row = $("#guesses").children[index], holder = row.firstChild;
  const place = position?.slice(0, 2).map((metres) => metres.toFixed(1)).join(", ");
  const note = found ? `Found at ${place}` : position ? `Unverified, at ${place}` : isLast ? "Not seen" : "Not seen yet";
  showPhoto(holder, picture, `The best guess for ${object}`, isLast);
  row.className = found ? "" : "doubtful";
  while (holder.nextSibling) holder.nextSibling.remove();
  row.append(make("div", {}, make("b", {}, `${index + 1}. ${object}`), make("small", { className: "muted" }, note), meter(score)),
    make("span", { className: "score" }, position ? percent(score) : ""));
}

function renderFigures({ time, distance, area, covered }) {
  const clock = `${Math.floor(time / 60)}:${String(Math.floor(time % 60)).padStart(2, "0")}`;
  const figures = { "Robot time": clock, Driven: `${distance.toFixed(1)} m`, Mapped: `${area.toFixed(0)} m²`, Seen: percent(covered) };
  $("#figures").replaceChildren(...Object.entries(figures).map(([name, value]) =>
    make("div", {}, make("dt", {}, name), make("dd", {}, value))));
}

function title({ state, view, failure }) {
  if (state === "stopping") return "Stopping the robot";
  if (state === "running") return view ? PHASES[view.phase] ?? "Writing the report" : "Starting the robot";
  if (failure || !view) return "The search failed";
  return `Found ${view.guesses.filter(({ found }) => found).length} of ${view.guesses.length}`;
}

/** `done` is the search's last event, once it has come. */
export function renderRun(run, done) {
  const { view } = run, isOver = run.state === "over";
  if (isBlank) {
    isBlank = false;
    shownSearch++;
    frames = new WeakMap();
    $("#map").removeAttribute("src");
    for (const emptied of ["#figures", "#wide", "#close"]) $(emptied).replaceChildren();
    $("#guesses").replaceChildren(...run.objects.map((object) => makeGuess(object, run.flat)));
  }
  say($("#phase"), title(run));
  $("#phase").classList.toggle("busy", !isOver);
  $("#ending").hidden = !(isOver && done?.page);
  say($("#outcome"), run.failure ? sentence(run.failure) : isOver ? ENDS[done?.reason] ?? "" : "");
  $("#run .split").hidden = !view;
  if (!view) return;
  renderFigures(view);
  load($("#map"), url("search/map", { version: `${shownSearch}.${view.version}` }), isOver);
  showPhoto($("#wide"), view.wide, "What the wide camera saw last", isOver);
  showPhoto($("#close"), view.close, "The last close look", isOver);
  view.guesses.forEach((guess, index) => renderGuess(index, guess, isOver));
}

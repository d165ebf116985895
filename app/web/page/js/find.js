// Find: boxes on live video, or on photos.
import { call, coverUrl, form, GONE, listObjects, post } from "./api.js";
import { $, count, make, meter, percent, say } from "./dom.js";
import { attempt } from "./notices.js";
import { Recording } from "./sources.js";
import { Stage } from "./stage.js";

let known = [], finder = null;
/** The photos that were dropped, each {file, address}, and the one on the stage. */
let scenes = [], scene = null;
/** The list is made anew for each frame, but its pictures are fetched once. */
const covers = new Map();

const stage = new Stage($("#find-tab"), { onFiles: takeFiles, onFrame: findInFrame, onSource: noteSource });

/** An object keeps its colour from one picture to the next. */
const hueOf = (name) => [...name].reduce((hue, letter) => (hue * 31 + letter.codePointAt(0)) % 359, 0);

function makeRow({ object, score, trusted, rival }, index, all) {
  const key = `${all.slice(0, index).filter((other) => other.object === object).length} ${object}`;
  if (!covers.has(key)) covers.set(key, make("img", { src: coverUrl(object), alt: "" }));
  const note = rival ? `or ${rival}` : trusted ? "" : "doubtful";
  return make("li", { className: trusted ? "" : "doubtful" }, covers.get(key),
    make("div", {}, make("b", {}, object), make("small", { className: "muted" }, note), meter(score)),
    make("span", { className: "score" }, percent(score)));
}

/** `detections` is null while there is nothing to look at. */
function render(detections) {
  const found = detections ?? [];
  $("#detections").replaceChildren(...found.map(makeRow));
  $("#find-teach").hidden = known.length > 0;
  $("#doubtful").parentNode.hidden = !known.length;
  say($("#find-help"), !known.length ? "Nothing has been taught yet, so there is nothing to find."
    : !detections ? `Fovea knows ${count(known.length, "object")}.`
    : found.length ? "" : "Nothing that it knows.");
  // The best is drawn last, on top.
  stage.frame.mark(found.toReversed().map(({ object, box, score, trusted }) =>
    ({ box, label: `${object} ${percent(score)}`, hue: hueOf(object), kind: trusted ? "" : "doubtful" })));
}

/** Another program may have taught the first object since the tab was opened. */
async function knowsAnything() {
  if (!known.length) known = await listObjects();
  return known.length > 0;
}

function dropFinder() {
  if (finder) call("DELETE", `finders/${finder}`).catch(() => {});
  finder = null;
}

async function findInFrame(source) {
  const { camera, body } = await source.grab();
  if (!(await knowsAnything())) return;
  finder ??= (await post("finders", { all: $("#doubtful").checked })).finder;
  try {
    const { results } = await post(`finders/${finder}/frame`, { camera }, body);
    if (source === stage.source) render(results[0].detections);
  } catch (error) {
    if (error.code !== GONE) throw error;
    finder = null;
  }
}

function renderScenes() {
  $("#scenes").replaceChildren(...(scenes.length > 1 ? scenes : []).map((each) => make("li", {},
    make("button", { className: "pick", onclick: () => attempt(() => findInPhoto(each)) },
      make("img", { src: each.address, alt: each.file.name })))));
}

function setScenes(files) {
  for (const { address } of scenes) URL.revokeObjectURL(address);
  scenes = files.map((file) => ({ file, address: URL.createObjectURL(file) }));
  scene = null;
  renderScenes();
}

function noteSource() {
  dropFinder();
  setScenes([]);
  render(null);
}

async function findInPhoto(chosen) {
  scene = chosen;
  $("#scenes").querySelectorAll(".pick").forEach((pick, i) => (pick.ariaPressed = scenes[i] === chosen));
  const picture = make("img", { src: chosen.address, alt: chosen.file.name });
  const shown = await picture.decode().then(() => true, () => false);
  if (shown) stage.show(picture, { width: picture.naturalWidth, height: picture.naturalHeight });
  else stage.vacate();
  const canFind = await knowsAnything();
  if (scene !== chosen) return;
  render(null);
  if (!canFind) return;
  const { results } = await stage.during("Looking…", () => post("find", { all: $("#doubtful").checked }, form([chosen.file])));
  if (scene !== chosen) return;
  render(results[0].detections);
  if (!shown) stage.tell(`This browser cannot show ${chosen.file.name}, but what is in it is listed.`);
}

async function takeFiles(files) {
  const video = files.find(({ type }) => type.startsWith("video/"));
  if (video) return stage.play(new Recording(video));
  stage.turnOff();
  dropFinder();
  setScenes(files);
  await findInPhoto(scenes[0]);
}

$("#doubtful").onchange = () => (scene ? attempt(() => findInPhoto(scene)) : dropFinder());

export async function enter() {
  known = await listObjects();
  if ($("#find-tab").hidden) return;
  covers.clear();
  render(null);
  stage.enter();
  if (scene) await findInPhoto(scene);
}

export function leave() {
  stage.leave();
  dropFinder();
}

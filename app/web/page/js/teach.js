// Teach: gather views from a camera or from files, check their masks, and name the object.
import { form, listObjects, server } from "./api.js";
import { $, count, make, removeButton, say } from "./dom.js";
import { askDraft, draft, draftViewUrl, restoreDraft } from "./draft.js";
import { drawBoxes } from "./drawing.js";
import { attempt, notify, onSubmit, warn } from "./notices.js";
import { Stage } from "./stage.js";

const THUMBNAIL_SIDE = 192, LARGE_SIDE = 1024;
const INVITATION = "Move the object, or drag a box round it.";

let known = [];
/** Whether live frames go into the draft; the box drawn for the next; the views they have given. */
let recording = false, pointed = null, pending = 0;
/** Which of the draft's views is on the stage while no camera is. */
let selected = 0;

const stage = new Stage($("#teach-tab"), { onFiles: addFiles, onFrame: watch, onSource: noteSource });

function renderCount() {
  const total = draft.views.length + pending;
  say($("#view-count"), total ? count(total, "view") : "No views yet");
  say($("#tray-help"), draft.views.length ? "The green line should follow the object. Pick a view to correct it."
    : pending ? "Is the wrong thing green? Drag a box round the right one." : "Views from several sides make it easier to find.");
  $("#clear").hidden = !total;
  $("#save").disabled = !total;
}

function makeTile(view, index) {
  const pick = { className: "pick", "aria-pressed": !stage.source && index === selected, onclick: () => select(index) };
  const remove = () => attempt(() => askDraft("DELETE", `/views/${view.id}`));
  return make("li", {},
    make("button", pick, make("img", { src: draftViewUrl(view, THUMBNAIL_SIDE), alt: `View ${index + 1}` })),
    removeButton(`Remove view ${index + 1}`, remove));
}

function showSelected() {
  const view = draft.views[selected];
  if (!view) return stage.vacate();
  stage.show(make("img", { src: draftViewUrl(view, LARGE_SIDE), alt: `View ${selected + 1}` }), view);
  stage.tell("Wrong outline? Drag a box round the object.");
}

function render() {
  const hadFocus = $("#tray").contains(document.activeElement);
  selected = Math.max(0, Math.min(selected, draft.views.length - 1));
  $("#tray").replaceChildren(...draft.views.map(makeTile));
  if (hadFocus) $("#tray").children[selected]?.firstChild.focus();
  $("#snapshot").hidden = !stage.source;
  $("#record").hidden = !stage.source || recording;
  $("#done").hidden = !stage.source || !recording;
  renderCount();
  if (!stage.source) showSelected();
}

function setRecording(on) {
  recording = on && draft.views.length < server.draft_limit;
  pending = 0;
  stage.clear();
  if (recording) stage.tell(INVITATION);
  else if (draft.views.length) stage.tell("Got it. Name it, or record more sides.");
  else stage.tell("Press Record to show it something.");
  render();
}

async function endShowing() {
  if (!recording) return;
  recording = false;
  await askDraft("POST", "/pause");
  setRecording(false);
}

function noteSource() {
  if (stage.source) return setRecording(true);
  attempt(endShowing);
  render();
}

function select(index) {
  selected = index;
  stage.turnOff();
  noteSource();
}

async function watch(source) {
  const { body, ...parameters } = await source.grab();
  if (!recording) return;
  const box = pointed?.join(), before = draft.views.length;
  pointed = null;
  const { showing } = await askDraft("POST", "/frame", { ...parameters, box }, body);
  if (!recording || source !== stage.source) return;
  if (showing.ended) return setRecording(draft.views.length === before);
  pending = showing.views;
  renderCount();
  stage.frame.paint(showing.mask);
  const advice = pending ? `${count(pending, "view")}. Keep turning it slowly.` : "Now turn it slowly.";
  stage.tell(showing.mask ? advice : INVITATION, showing);
}

async function addFiles(files) {
  await endShowing();
  const first = draft.views.length;
  const { warnings } = await stage.during("Finding the object…", () => askDraft("POST", "/files", {}, form(files)));
  warn(warnings);
  select(first);
}

async function takePhoto() {
  await endShowing();
  await askDraft("POST", "/files", {}, await stage.source.snapshot());
  stage.tell("Take more from other sides, or give it a name.");
}

async function correct(box) {
  if (stage.source) {
    pointed = box;
    return setRecording(true);
  }
  const path = `/views/${draft.views[selected].id}`;
  await stage.during("Outlining…", () => askDraft("POST", path, { box: box.join() }));
  showSelected();
}

function explainName() {
  const same = known.find(({ object }) => object === $("#name").value.trim());
  say($("#name-help"), same ? `Adds to the ${count(same.views, "view")} that it has.` : "");
}

async function readNames() {
  known = await listObjects();
  $("#known").replaceChildren(...known.map(({ object }) => make("option", { value: object })));
  explainName();
}

async function save() {
  await endShowing();
  const { results: [{ object, views }], warnings } =
    await askDraft("POST", "/teach", { object: $("#name").value.trim() });
  $("#name").value = "";
  setRecording(false);
  notify(`Learned “${object}”: ${count(views, "view")}.`, { action: "Find it", onAction: () => (location.hash = "find") });
  warn(warnings);
  await readNames();
}

async function startOver() {
  recording = false;
  await askDraft("DELETE", "");
  setRecording(Boolean(stage.source));
}

draft.onChange = render;
drawBoxes(stage.frame, (box) => attempt(() => correct(box)));
onSubmit($("#lesson"), save);
$("#name").oninput = explainName;
$("#record").onclick = () => setRecording(true);
$("#done").onclick = () => attempt(endShowing, $("#done"));
$("#snapshot").onclick = () => attempt(takePhoto, $("#snapshot"));
$("#clear").onclick = () => attempt(startOver);

export async function enter(name) {
  if (name) $("#name").value = name;
  render();
  stage.enter();
  await Promise.all([restoreDraft(), readNames()]);
}

export function leave() {
  stage.leave();
  attempt(endShowing);
}

// Objects: the memory's shelf, and one object's views.
import { call, CONFLICT, coverUrl, get, listObjects, post, url } from "./api.js";
import { $, count, make, removeButton, say } from "./dom.js";
import { attempt, notify, onSubmit } from "./notices.js";

const MOST_CARDS = 200, FILTER_FROM = 9, PICTURE_SIDE = 384;

/** Undoing any other change drops views for good. */
const HARMLESS = /^(rename|merge|forget|remove|purge)\b/;

let known = [];
/** The memory's last change: its `id`, and `change`, such as "rename cup to mug", or null. */
let lastChange = {};
/** The name of the object that is open, or "". */
let open = "";

const linkTo = (tab, name) => `#${tab}${name ? `/${encodeURIComponent(name)}` : ""}`;

function renderShelf() {
  const wanted = $("#filter").value.trim().toLowerCase();
  const matches = known.filter(({ object }) => object.toLowerCase().includes(wanted));
  say($("#object-count"), known.length ? count(known.length, "object") : "Objects");
  $("#no-objects").hidden = known.length > 0;
  $("#undo").hidden = !lastChange.change;
  say($("#undo span"), `Undo: ${lastChange.change}`);
  $("#filter").hidden = known.length < FILTER_FROM && !wanted;
  $("#cards").replaceChildren(...matches.slice(0, MOST_CARDS).map(({ object, views }) => make("li", {},
    make("a", { href: linkTo("objects", object), title: object }, make("img", { loading: "lazy", alt: "", src: coverUrl(object) }),
      make("b", {}, object), make("small", { className: "muted" }, count(views, "view"))))));
  say($("#shelf-note"), matches.length > MOST_CARDS ? `These are the first ${MOST_CARDS}. Filter by name to reach the rest.`
    : known.length && !matches.length ? "No name matches." : "");
}

async function renderObject(object) {
  const { ids } = await get("views", { object });
  const others = known.filter((other) => other.object !== object);
  say($("#object-name"), object);
  say($("#object-views"), count(ids.length, "view"));
  $("#views").replaceChildren(...ids.map((id, index) => make("li", {},
    make("img", { loading: "lazy", alt: `View ${index + 1}`, src: url(`views/${id}`, { object, side: PICTURE_SIDE }) }),
    removeButton(`Remove view ${index + 1}`, () => attempt(() => removeView(object, id))))));
  $("#new-name").value = object;
  $("#merge").hidden = !others.length;
  $("#into").replaceChildren(make("option", { value: "" }, "Choose…"),
    ...others.map((other) => make("option", { value: other.object }, other.object)));
  $("#more-views").href = linkTo("teach", object);
}

export async function enter(name) {
  [known, lastChange] = await Promise.all([listObjects(), get("change")]);
  open = known.some(({ object }) => object === name) ? name : "";
  if (open) await renderObject(open);
  else renderShelf();
  $("#shelf").hidden = Boolean(open);
  $("#object").hidden = !open;
  if (open) $("#object-name").focus({ preventScroll: true });
}

export function leave() {}

/** Shows an object after a change, or the shelf if it is gone, in place of this step of history. */
async function goTo(name) {
  if ($("#objects-tab").hidden) return;
  await enter(name);
  history.replaceState(null, "", linkTo("objects", open));
}

/** The server refuses if someone has made another change meanwhile. */
async function undo({ change, id }, name) {
  if (!HARMLESS.test(change) && !confirm(`Undo “${change}”? The views that it added are dropped for good.`)) return;
  try {
    await post("undo", { id });
    notify(`Undone: ${change}.`);
  } finally {
    await goTo(name);
  }
}

async function changed(text, from, to) {
  const change = await get("change");
  notify(text, { action: "Undo", onAction: () => undo(change, from) });
  await goTo(to);
}

async function removeView(object, id) {
  const { results: [{ views }] } = await call("DELETE", `views/${id}`, { object });
  await changed(views ? "Removed the view." : `That was the last view, so “${object}” is forgotten.`, object, object);
}

async function merge(object, into) {
  await post("merge", { object, into });
  await changed(`Merged “${object}” into “${into}”.`, object, into);
}

async function rename(object, to) {
  if (to === object) return;
  try {
    await post("rename", { object, to });
  } catch (error) {
    if (error.code !== CONFLICT) throw error;
    return notify(`There is a “${to}” already.`, { kind: "error", action: "Merge them", onAction: () => merge(object, to) });
  }
  await changed(`Renamed “${object}” to “${to}”.`, object, to);
}

async function forget(object) {
  await post("forget", { object });
  await changed(`Forgot “${object}”.`, object, "");
}

onSubmit($("#rename"), () => rename(open, $("#new-name").value.trim()));
onSubmit($("#merge"), () => merge(open, $("#into").value));
$("#forget").onclick = () => attempt(() => forget(open), $("#forget"));
$("#undo").onclick = () => attempt(() => undo(lastChange, ""), $("#undo"));
$("#filter").oninput = renderShelf;

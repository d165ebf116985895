// This tab's lesson in the making. It lives on the server, and outlasts a reload.
import { call, GONE, post, url } from "./api.js";
import { storage } from "./dom.js";

const kept = storage("sessionStorage");

export const draft = { views: [], onChange() {} };

let id = kept.draft, queue = Promise.resolve();

/** A tab that is duplicated takes the storage along, so the id is there only while this one is away. */
function keepId(isAway) {
  if (isAway && id) kept.draft = id;
  else delete kept.draft;
}

keepId(document.hidden);
document.addEventListener("visibilitychange", () => keepId(document.hidden));
addEventListener("pagehide", () => keepId(true));

function setViews(views) {
  if (JSON.stringify(views) === JSON.stringify(draft.views)) return;
  draft.views = views;
  draft.onChange();
}

async function send(method, path, parameters, body) {
  const isNew = !id;
  if (isNew) id = (await post("drafts")).draft;
  try {
    const answer = await call(method, `drafts/${id}${path}`, parameters, body);
    if (method === "DELETE" && !path) id = null;
    setViews(answer.views ?? []);
    return answer;
  } catch (error) {
    if (error.code !== GONE || isNew) throw error;
    const hadViews = draft.views.length;
    id = null;
    setViews([]);
    if (hadViews) throw new Error("the server no longer has this lesson's views; show the object again");
    return send(method, path, parameters, body);
  }
}

/** Calls `path` under the draft. Calls take turns, so that a late frame cannot follow a pause. */
export function askDraft(...request) {
  const answer = queue.then(() => send(...request));
  queue = answer.catch(() => {}).then(() => keepId(document.hidden));
  return answer;
}

export async function restoreDraft() {
  if (id) await askDraft("GET", "");
}

export const draftViewUrl = (view, side) => url(`drafts/${id}/views/${view.id}`, { side });

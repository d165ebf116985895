// This tab's lesson in the making. It lives on the server, and outlasts a reload.
import { call, GONE, post, url } from "./api.js";

const KEY = "draft";

export const draft = { views: [], onChange() {} };

let queue = Promise.resolve();

function setViews(views) {
  if (JSON.stringify(views) === JSON.stringify(draft.views)) return;
  draft.views = views;
  draft.onChange();
}

async function send(method, path, parameters, body) {
  const isNew = !sessionStorage[KEY];
  if (isNew) sessionStorage[KEY] = (await post("drafts")).draft;
  try {
    const answer = await call(method, `drafts/${sessionStorage[KEY]}${path}`, parameters, body);
    if (method === "DELETE" && !path) sessionStorage.removeItem(KEY);
    setViews(answer.views ?? []);
    return answer;
  } catch (error) {
    if (error.code !== GONE || isNew) throw error;
    const hadViews = draft.views.length;
    sessionStorage.removeItem(KEY);
    setViews([]);
    if (hadViews) throw new Error("the server no longer has this lesson's views; show the object again");
    return send(method, path, parameters, body);
  }
}

/** Calls `path` under the draft. Calls take turns, so that a late frame cannot follow a pause. */
export function askDraft(...request) {
  const answer = queue.then(() => send(...request));
  queue = answer.catch(() => {});
  return answer;
}

export async function restoreDraft() {
  if (sessionStorage[KEY]) await askDraft("GET", "");
}

export const draftViewUrl = (view, side) => url(`drafts/${sessionStorage[KEY]}/views/${view.id}`, { side });

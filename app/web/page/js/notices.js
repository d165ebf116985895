// Short messages at the foot of the page.
import { UNREACHABLE } from "./api.js";
import { $, icon, make } from "./dom.js";

const MILLISECONDS_SHOWN = { news: 8000, warning: 20000, error: 20000 };

/** A message of the server's as a sentence. One that starts with a file's name keeps its case. */
export function sentence(text) {
  const opened = /^[a-z]+ /.test(text) ? text[0].toUpperCase() + text.slice(1) : text;
  return /[.?]$/.test(opened) ? opened : `${opened}.`;
}

/** It replaces the last of its kind, so an Undo on offer is always of the latest change. */
export function notify(text, { kind = "news", action, onAction } = {}) {
  const notice = make("div", { className: `notice ${kind}` }, make("span", {}, text));
  const close = () => notice.remove();
  if (action) {
    const onclick = () => (close(), attempt(onAction));
    notice.append(make("button", { className: "quiet action", onclick }, action));
  }
  notice.append(make("button", { className: "quiet", "aria-label": "Dismiss", onclick: close }, icon("close")));
  for (const older of document.querySelectorAll(`.notice.${kind}, .notice.error`)) older.remove();
  $("#notices").append(notice);
  setTimeout(() => notice.matches(":hover, :focus-within") || close(), MILLISECONDS_SHOWN[kind]);
}

export function warn(warnings = []) {
  if (warnings.length) notify(warnings.map(sentence).join(" "), { kind: "warning" });
}

/** Runs `work`, and tells of its failure. `button` shows meanwhile that it is busy. */
export async function attempt(work, button) {
  if (button?.classList.contains("busy")) return;
  button?.classList.add("busy");
  try {
    await work();
  } catch (error) {
    // An unreachable server has a banner of its own.
    if (error.code !== UNREACHABLE) notify(sentence(error.message), { kind: "error" });
  } finally {
    button?.classList.remove("busy");
  }
}

export function onSubmit(form, work) {
  form.onsubmit = (event) => {
    event.preventDefault();
    attempt(work, event.submitter);
  };
}

// Making elements. Text only ever becomes text nodes, so a name cannot turn into markup.

/** "localStorage" or "sessionStorage"; or, where the browser blocks it, an object that forgets. */
export function storage(kind) {
  try {
    return window[kind];
  } catch {
    return {};
  }
}

export const $ = (selector) => document.querySelector(selector);

/** `properties` are set as such, but for those with a hyphen, which are attributes. */
export function make(tag, properties = {}, ...children) {
  const element = document.createElement(tag);
  for (const [key, value] of Object.entries(properties)) {
    if (key.includes("-")) element.setAttribute(key, value);
    else element[key] = value;
  }
  element.append(...children);
  return element;
}

export function icon(name) {
  const svg = "http://www.w3.org/2000/svg";
  const picture = document.createElementNS(svg, "svg");
  picture.setAttribute("class", "icon");
  picture.setAttribute("aria-hidden", "true");
  const use = picture.appendChild(document.createElementNS(svg, "use"));
  use.setAttribute("href", `symbols.svg#${name}`);
  return picture;
}

/** Leaves an element alone if it says so already, so that a screen reader does not repeat it. */
export function say(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

export function removeButton(label, onclick) {
  return make("button", { className: "remove", title: label, "aria-label": label, onclick }, icon("close"));
}

export function meter(share) {
  const bar = make("div", { className: "meter" });
  bar.style.setProperty("--share", share);
  return bar;
}

export const count = (number, noun) => `${number} ${noun}${number === 1 ? "" : "s"}`;
export const percent = (share) => `${Math.round(100 * share)}%`;
export const sleep = (milliseconds) => new Promise((wake) => setTimeout(wake, milliseconds));

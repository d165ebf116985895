// Drawing a box on a frame, with a pointer or the keyboard.
import { make } from "./dom.js";

/** Shares of the frame. */
const SMALLEST = 0.02, STEP = 0.02, FIRST_BOX = [0.35, 0.35, 0.3, 0.3];
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

const clamp = (value, low = 0, high = 1) => Math.min(Math.max(value, low), high);

/** `onBox` gets each finished box, in the picture's pixels. */
export function drawBoxes(frame, onBox) {
  const { element } = frame, outline = make("div", { className: "box drawn", hidden: true });
  let box = null, anchor = null;

  function set(shares) {
    box = shares;
    outline.hidden = !box;
    ["left", "top", "width", "height"].forEach((side, i) => (outline.style[side] = `${100 * box?.[i]}%`));
  }

  function cancel() {
    anchor = null;
    set(null);
  }

  function finish() {
    const [x, y, w, h] = box ?? [0, 0, 0, 0];
    cancel();
    if (Math.min(w, h) < SMALLEST) return;
    const { width, height, mirrored } = frame;
    onBox([(mirrored ? 1 - x - w : x) * width, y * height, w * width, h * height].map(Math.round));
  }

  function place(event) {
    const { left, top, width, height } = element.getBoundingClientRect();
    return [clamp((event.clientX - left) / width), clamp((event.clientY - top) / height)];
  }

  function nudge([across, down], resizes) {
    let [x, y, w, h] = box ?? FIRST_BOX;
    if (resizes) [w, h] = [clamp(w + STEP * across, SMALLEST), clamp(h + STEP * down, SMALLEST)];
    else [x, y] = [x + STEP * across, y + STEP * down];
    set([clamp(x, 0, 1 - w), clamp(y, 0, 1 - h), w, h]);
  }

  element.append(make("div", {}, outline));
  element.classList.add("drawable");
  Object.assign(element, {
    tabIndex: 0,
    role: "application",
    ariaLabel: "Box the object: arrow keys move the box, with Shift they resize it, and Enter applies it",
    onpointerdown(event) {
      if (event.button !== 0) return;
      anchor = place(event);
      element.setPointerCapture(event.pointerId);
    },
    onpointermove(event) {
      if (!anchor) return;
      const [x, y] = place(event);
      set([Math.min(x, anchor[0]), Math.min(y, anchor[1]), Math.abs(x - anchor[0]), Math.abs(y - anchor[1])]);
    },
    onpointerup: finish,
    onpointercancel: cancel,
    onblur: cancel,
    onkeydown(event) {
      if (event.key in ARROWS) nudge(ARROWS[event.key], event.shiftKey);
      else if (event.key === "Enter") finish();
      else if (event.key === "Escape") cancel();
      else return;
      event.preventDefault();
    },
  });
}

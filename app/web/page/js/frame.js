// A picture with boxes and a mask over it. Boxes are [x, y, w, h] in the picture's own pixels.
import { make } from "./dom.js";

const MASK_COLOUR = [61, 220, 132], MASK_OPACITY = 80;
/** A label this near the top goes inside its box. */
const HIGH = 0.07;

export class Frame {
  #media = make("div", { className: "media" });
  #mask = make("canvas", { className: "mask", hidden: true });
  #boxes = make("div");
  element = make("div", { className: "frame" }, this.#media, this.#mask, this.#boxes);

  show(media, { width, height, mirrored = false }) {
    Object.assign(this, { width, height, mirrored });
    if (media.parentNode !== this.#media) this.#media.replaceChildren(media);
    this.element.style.setProperty("--ratio", width / height);
    this.element.classList.toggle("mirrored", mirrored);
  }

  /** Each mark has a `box`, and may have a `label`, a `hue` and a `kind`. */
  mark(marks) {
    this.#boxes.replaceChildren(...marks.map((mark) => this.#makeBox(mark)));
  }

  #makeBox({ box: [x, y, w, h], label, hue, kind = "" }) {
    const left = (this.mirrored ? this.width - x - w : x) / this.width, top = y / this.height;
    const element = make("div", { className: `box ${kind}` });
    const shares = { left, top, width: w / this.width, height: h / this.height };
    for (const [side, share] of Object.entries(shares)) element.style[side] = `${100 * share}%`;
    element.style.setProperty("--hue", hue ?? "");
    element.classList.toggle("high", top < HIGH);
    element.classList.toggle("right", left > 0.5);
    if (label) element.append(make("span", {}, label));
    return element;
  }

  /** `mask` is the server's {width, height, runs}, or null. */
  paint(mask) {
    this.#mask.hidden = !mask;
    if (!mask) return;
    const { width, height, runs } = mask, inside = new Uint8Array(width * height);
    let at = 0;
    runs.forEach((length, run) => inside.fill(run % 2, at, (at += length)));
    const image = new ImageData(width, height);
    inside.forEach((isInside, i) => {
      if (!isInside) return;
      const isEdge = !(inside[i - 1] && inside[i + 1] && inside[i - width] && inside[i + width]);
      image.data.set([...MASK_COLOUR, isEdge ? 255 : MASK_OPACITY], 4 * i);
    });
    Object.assign(this.#mask, { width, height }).getContext("2d").putImageData(image, 0, 0);
  }
}

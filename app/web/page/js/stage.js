// The big picture of a tab: the choice of a camera or files, and the loop over live frames.
import { server } from "./api.js";
import { icon, make, say, sleep } from "./dom.js";
import { Frame } from "./frame.js";
import { attempt } from "./notices.js";
import { BrowserCamera, ServerCamera } from "./sources.js";

const MILLISECONDS_A_FRAME = 50;

/** The kind of camera that is on. It stays on from one tab to the next. */
let wantedCamera = null;

function button(symbol, label, work, className = "") {
  const onclick = () => attempt(work, element);
  const element = make("button", { className, onclick }, icon(symbol), label);
  return element;
}

export class Stage {
  frame = new Frame();
  /** The live source, or null. */
  source = null;
  #caption = make("p", { className: "caption", role: "status" });
  #progress = make("div", { className: "progress" });
  #firstButtons = make("div", { className: "toolbar" });
  #buttons = make("span");
  #picker = make("input", { type: "file", multiple: true, accept: "image/*,video/*,.heic,.heif,.mkv", hidden: true });
  #starts = 0;

  /** `onFrame(source)` is awaited for each live frame, and `onSource()` hears when that changes. */
  constructor(tab, { onFiles, onFrame, onSource }) {
    Object.assign(this, { element: tab.querySelector(".stage"), onFrame, onSource });
    tab.querySelector(".toolbar").append(this.#buttons);
    tab.querySelector(".welcome").append(this.#firstButtons);
    this.element.append(this.frame.element, this.#caption, this.#progress, this.#picker);
    this.#acceptFiles(tab, (files) => files.length && attempt(() => onFiles(files)));
    this.vacate();
  }

  #acceptFiles(tab, take) {
    this.#picker.onchange = () => {
      take([...this.#picker.files]);
      this.#picker.value = "";
    };
    const listen = (name, listener) => addEventListener(name, (event) => tab.hidden || listener(event));
    listen("paste", (event) => take([...event.clipboardData.files]));
    listen("dragleave", () => tab.classList.remove("dropping"));
    listen("dragover", (event) => {
      event.preventDefault();
      tab.classList.add("dropping");
    });
    listen("drop", (event) => {
      event.preventDefault();
      tab.classList.remove("dropping");
      take([...event.dataTransfer.files]);
    });
  }

  #makeButtons(style) {
    const { source } = this, buttons = [];
    if (!source) buttons.push(button("camera", "Use my camera", () => this.#useCamera(BrowserCamera), style));
    if (!source && server.camera)
      buttons.push(button("server", "Use the server's camera", () => this.#useCamera(ServerCamera)));
    if (source?.hasOthers)
      buttons.push(button("turn", "Switch", () => source.chooseNext().then(() => this.#useCamera(BrowserCamera))));
    buttons.push(button("files", source ? "Files" : "Choose photos or videos", () => this.#picker.click()));
    if (source) buttons.push(button("close", "Turn off", () => (this.turnOff(), this.vacate(), this.onSource())));
    return buttons;
  }

  #refreshButtons() {
    this.#firstButtons.replaceChildren(...this.#makeButtons("primary"));
    this.#buttons.replaceChildren(...this.#makeButtons());
  }

  async #useCamera(Camera) {
    await this.play(new Camera());
    wantedCamera = Camera;
  }

  async play(source) {
    this.turnOff();
    const start = this.#starts;
    try {
      await source.start();
    } catch (error) {
      source.stop();
      this.vacate();
      this.onSource();
      throw error;
    }
    if (start !== this.#starts) return source.stop();
    this.source = source;
    this.show(source.element, source);
    this.#refreshButtons();
    this.onSource();
    attempt(() => this.#run(source));
  }

  async #run(source) {
    try {
      while (this.source === source) {
        this.#fit(source.element, source);
        // No frame is drawn, and so none sent, while the page is out of sight.
        await Promise.all([this.onFrame(source), sleep(MILLISECONDS_A_FRAME), new Promise(requestAnimationFrame)]);
      }
    } catch (error) {
      if (this.source !== source) return;
      this.turnOff();
      this.vacate();
      this.onSource();
      throw error;
    }
  }

  #release() {
    this.#starts++;
    this.source?.stop();
    this.source = null;
    this.#refreshButtons();
  }

  turnOff() {
    wantedCamera = null;
    this.#release();
  }

  enter() {
    this.#refreshButtons();
    if (wantedCamera) attempt(() => this.#useCamera(wantedCamera));
  }

  leave() {
    if (this.source) this.vacate();
    this.#release();
  }

  #fit(media, shape) {
    this.frame.show(media, shape);
    this.element.style.setProperty("--ratio", shape.width / shape.height);
  }

  show(media, shape) {
    this.clear();
    this.#fit(media, shape);
    this.element.classList.remove("vacant");
  }

  /** Takes away all that is drawn over the picture. */
  clear() {
    this.frame.mark([]);
    this.frame.paint(null);
    this.tell("");
  }

  vacate() {
    this.clear();
    this.element.classList.add("vacant");
  }

  tell(text, { progress = 0, busy = false } = {}) {
    say(this.#caption, text);
    this.#caption.classList.toggle("busy", busy);
    this.#progress.style.setProperty("--share", progress);
  }

  /** Says `text` for as long as `work` takes. */
  async during(text, work) {
    this.tell(text, { busy: true });
    try {
      return await work();
    } finally {
      this.tell("");
    }
  }
}

// Where live frames come from. A source has an `element` to show, its frames' `width` and `height`,
// and `grab()`, which gives the parameters and body that send the server its latest frame.
import { post } from "./api.js";
import { make } from "./dom.js";

const LONGEST_SIDE = 960, JPEG_QUALITY = 0.85;

const CAMERA_FAILURES = {
  NotAllowedError: "the browser may not use the camera; allow it in this site's settings",
  NotFoundError: "this device has no camera; add photos instead",
  NotReadableError: "the camera cannot be read; close other programs that use it",
};

class Playing {
  element = make("video", { muted: true, playsInline: true, loop: true });
  #canvas = make("canvas");

  #scaled(side) {
    const { videoWidth, videoHeight } = this.element;
    return Math.round(side * Math.min(1, LONGEST_SIDE / Math.max(videoWidth, videoHeight)));
  }
  get width() { return this.#scaled(this.element.videoWidth); }
  get height() { return this.#scaled(this.element.videoHeight); }

  snapshot() {
    const { width, height } = this;
    Object.assign(this.#canvas, { width, height }).getContext("2d").drawImage(this.element, 0, 0, width, height);
    return new Promise((done) => this.#canvas.toBlob(done, "image/jpeg", JPEG_QUALITY));
  }

  async grab() {
    if (this.element.ended) throw new Error("the camera has been disconnected");
    return { time: performance.now() / 1000, body: await this.snapshot() };
  }
}

export class BrowserCamera extends Playing {
  static #choice = {};

  static async #all() {
    return (await navigator.mediaDevices.enumerateDevices()).filter(({ kind }) => kind === "videoinput");
  }

  async start() {
    if (!navigator.mediaDevices)
      throw new Error("browsers give live video only over HTTPS; start the server with --tls, or add photos");
    const video = { facingMode: "environment", width: 1280, height: 720, ...BrowserCamera.#choice };
    this.stream = await navigator.mediaDevices.getUserMedia({ video }).catch((error) => {
      BrowserCamera.#choice = {};
      throw new Error(CAMERA_FAILURES[error.name] ?? `the camera did not start: ${error.message}`);
    });
    this.settings = this.stream.getVideoTracks()[0].getSettings();
    // People expect a camera that faces them to act as a mirror.
    this.mirrored = this.settings.facingMode !== "environment";
    this.hasOthers = (await BrowserCamera.#all()).length > 1;
    this.element.srcObject = this.stream;
    await this.element.play();
  }

  /** Makes the device's next camera the one that starts from now on. */
  async chooseNext() {
    const ids = (await BrowserCamera.#all()).map(({ deviceId }) => deviceId);
    BrowserCamera.#choice = { deviceId: { exact: ids[(ids.indexOf(this.settings.deviceId) + 1) % ids.length] } };
  }

  stop() {
    this.stream?.getTracks().forEach((track) => track.stop());
  }
}

export class Recording extends Playing {
  constructor(file) {
    super();
    this.file = file;
  }

  async start() {
    this.element.src = URL.createObjectURL(this.file);
    await this.element.play().catch(() => {});
    if (!this.element.videoWidth)
      throw new Error(`${this.file.name}: this browser cannot play it; \`fovea find\` reads more formats`);
  }

  stop() {
    this.element.pause();
    URL.revokeObjectURL(this.element.src);
  }
}

export class ServerCamera {
  element = make("canvas");
  #stopped = false;
  #failure = null;

  get width() { return this.element.width; }
  get height() { return this.element.height; }

  snapshot() {
    return post("camera/frame");
  }

  async #draw() {
    const picture = await createImageBitmap(await this.snapshot()), { width, height } = picture;
    Object.assign(this.element, { width, height }).getContext("2d").drawImage(picture, 0, 0);
    picture.close();
  }

  async #play() {
    while (!this.#stopped) {
      await new Promise(requestAnimationFrame);
      await this.#draw();
    }
  }

  async start() {
    await this.#draw();
    this.#play().catch((error) => (this.#failure = error));
  }

  async grab() {
    if (this.#failure) throw this.#failure;
    return { camera: true };
  }

  stop() {
    this.#stopped = true;
  }
}

// Two pictures that zoom and pan together, with the patches that they share.

import { el } from "./dom.js";

const MOST_ZOOM = 8;
const PICTURES_KEPT = 120;
const PATCH_RADIUS = 0.016; // of a picture's mean side

const pictures = new Map();

/** The decoded picture, or null where there is none. */
export function load(url) {
  if (!url) return Promise.resolve(null);
  const kept = pictures.get(url);
  pictures.delete(url);
  const fetched = () => {
    const image = el("img", { src: url });
    return image.decode().then(() => image, () => (pictures.delete(url), null));
  };
  pictures.set(url, kept ?? fetched());
  if (pictures.size > PICTURES_KEPT) pictures.delete(pictures.keys().next().value);
  return pictures.get(url);
}

const clamp = (value, least, most) => Math.min(Math.max(value, least), most);

export class Viewer {
  canvases = [el("canvas"), el("canvas")];
  #images = [null, null];
  #urls = [];
  #patches = [];
  #view = { x: 0.5, y: 0.5, zoom: 1 }; // the point in the middle of both panes, as fractions of each picture
  #fingers = new Map();

  constructor() {
    const resizes = new ResizeObserver(() => this.#draw());
    this.canvases.forEach((canvas, pane) => {
      resizes.observe(canvas);
      const wheel = (event) => (event.preventDefault(), this.#zoomAt(pane, event, Math.exp(-event.deltaY / 400)));
      canvas.addEventListener("wheel", wheel, { passive: false });
      canvas.ondblclick = (event) => (this.#view.zoom > 1 ? this.reset() : this.#zoomAt(pane, event, 3));
      canvas.onpointerdown = (event) => {
        this.#fingers.set(event.pointerId, event);
        canvas.setPointerCapture(event.pointerId);
      };
      canvas.onpointermove = (event) => this.#drag(pane, event);
      canvas.onpointerup = canvas.onpointercancel = (event) => this.#fingers.delete(event.pointerId);
    });
  }

  /** Resolves once both are drawn. The old ones go at once, so that nobody decides on the wrong picture. */
  async show(urls, patches = []) {
    this.#images = this.#images.map((image, pane) => (urls[pane] === this.#urls[pane] ? image : null));
    [this.#urls, this.#patches] = [urls, patches];
    this.#draw();
    const images = await Promise.all(urls.map(load));
    if (this.#urls !== urls) return;
    this.#images = images;
    this.#draw();
  }

  reset() {
    this.#move(0.5, 0.5, 1);
  }

  zoom(factor) {
    this.#move(this.#view.x, this.#view.y, this.#view.zoom * factor);
  }

  /** The size in which a pane shows its picture, in CSS pixels. */
  #size(pane) {
    const [image, canvas] = [this.#images[pane] ?? { width: 1, height: 1 }, this.canvases[pane]];
    const scale = Math.min(canvas.clientWidth / image.width, canvas.clientHeight / image.height) * this.#view.zoom;
    return [image.width * scale, image.height * scale];
  }

  #move(x, y, wanted) {
    const zoom = clamp(wanted, 1, MOST_ZOOM);
    const margin = 0.5 / zoom;
    this.#view = { x: clamp(x, margin, 1 - margin), y: clamp(y, margin, 1 - margin), zoom };
    this.#draw();
  }

  #zoomAt(pane, { offsetX, offsetY }, factor) {
    const [{ x, y, zoom }, [width, height], canvas] = [this.#view, this.#size(pane), this.canvases[pane]];
    const pull = 1 - zoom / clamp(zoom * factor, 1, MOST_ZOOM);
    const [dx, dy] = [(offsetX - canvas.clientWidth / 2) / width, (offsetY - canvas.clientHeight / 2) / height];
    this.#move(x + dx * pull, y + dy * pull, zoom * factor);
  }

  #drag(pane, event) {
    const before = this.#fingers.get(event.pointerId);
    if (!before) return;
    this.#fingers.set(event.pointerId, event);
    const other = [...this.#fingers.values()].find((finger) => finger !== event);
    const apart = (finger) => Math.hypot(finger.clientX - other.clientX, finger.clientY - other.clientY) || 1;
    if (other) return this.#zoomAt(pane, event, apart(event) / apart(before));
    const [{ x, y, zoom }, [width, height]] = [this.#view, this.#size(pane)];
    this.#move(x - (event.clientX - before.clientX) / width, y - (event.clientY - before.clientY) / height, zoom);
  }

  #draw() {
    this.canvases.forEach((canvas, pane) => {
      canvas.width = canvas.clientWidth * devicePixelRatio;
      canvas.height = canvas.clientHeight * devicePixelRatio;
      if (!this.#images[pane]) return;
      const [context, [width, height]] = [canvas.getContext("2d"), this.#size(pane)];
      context.scale(devicePixelRatio, devicePixelRatio);
      context.translate(canvas.clientWidth / 2 - this.#view.x * width, canvas.clientHeight / 2 - this.#view.y * height);
      context.drawImage(this.#images[pane], 0, 0, width, height);
      // A patch has one colour in both pictures, which changes smoothly along the first: true matches make two rainbows.
      for (const patch of this.#patches) {
        const radius = ((PATCH_RADIUS * (width + height)) / 2) * (0.7 + 0.6 * patch[4]);
        context.beginPath();
        context.arc(patch[2 * pane] * width, patch[2 * pane + 1] * height, radius, 0, 2 * Math.PI);
        Object.assign(context, { lineWidth: 4, strokeStyle: "#000a" }).stroke();
        const strokeStyle = `hsl(${480 * patch[0] + 120 * patch[1]} 100% 65%)`;
        Object.assign(context, { lineWidth: 2, strokeStyle }).stroke();
      }
    });
  }
}

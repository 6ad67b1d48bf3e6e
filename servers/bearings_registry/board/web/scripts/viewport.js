// Pan and zoom of the drawing, by mouse, touch, buttons and the minimap.

import { byId, setAttributes } from "./dom.js";

const MARGIN = 48;
const ZOOM = { least: 0.02, far: 0.4, legible: 0.62, opening: 0.85, natural: 1.1, most: 2.5 };
const DRAG_PIXELS = 4;
export const ZOOM_STEP = 1.3;

const clamp = (value, least, most) => Math.max(least, Math.min(most, value));

export class Viewport {
  canvas = byId("canvas");
  content = { width: 1, height: 1 };
  // A point of the drawing is on the canvas at point * scale + (x, y).
  x = 0;
  y = 0;
  scale = 1;

  constructor() {
    this.#followPointers();
    this.#followMinimap();
    this.canvas.addEventListener("wheel", (event) => this.#onWheel(event), { passive: false });
    byId("zoom-in").addEventListener("click", () => this.zoom(ZOOM_STEP));
    byId("zoom-out").addEventListener("click", () => this.zoom(1 / ZOOM_STEP));
    byId("zoom-fit").addEventListener("click", () => this.fit());
    new ResizeObserver(() => this.pan(0, 0)).observe(byId("stage"));
  }

  get #size() {
    return this.canvas.getBoundingClientRect();
  }

  /** Shows all of a drawing if its words stay legible, and else the part around one place. */
  open(content, place) {
    this.content = content;
    byId("minimap").setAttribute("viewBox", `0 0 ${content.width} ${content.height}`);
    this.fit();
    if (this.scale >= ZOOM.legible) return;
    const { width, height } = this.#size;
    const scale = (this.scale = ZOOM.opening);
    const offset = (middle, room, extent) =>
      extent * scale + 2 * MARGIN < room
        ? (room - extent * scale) / 2
        : clamp(room / 2 - middle * scale, room - MARGIN - extent * scale, MARGIN);
    this.#moveTo(
      offset(place.x + place.width / 2, width, content.width),
      offset(place.y + place.height / 2, height, content.height),
    );
  }

  fit() {
    const { width, height } = this.#size;
    const scale = Math.min((width - 1.5 * MARGIN) / this.content.width, (height - 2 * MARGIN) / this.content.height);
    this.scale = Math.min(scale, ZOOM.natural);
    this.#centreOn(this.content.width / 2, this.content.height / 2);
  }

  /** Pans no further than it must to show a place. */
  reveal(place) {
    const { width, height } = this.#size;
    const offset = (now, start, extent, room) =>
      clamp(now, MARGIN - start * this.scale, room - MARGIN - (start + extent) * this.scale);
    this.#moveTo(offset(this.x, place.x, place.width, width), offset(this.y, place.y, place.height, height));
  }

  pan(right, down) {
    this.#moveTo(this.x + right, this.y + down);
  }

  /** The point under the pointer stays where it is; with no pointer, the middle does. */
  zoom(factor, pointer) {
    const { left, top, width, height } = this.#size;
    const [x, y] = pointer ? [pointer.clientX - left, pointer.clientY - top] : [width / 2, height / 2];
    const applied = clamp(this.scale * factor, Math.min(ZOOM.least, this.scale), ZOOM.most) / this.scale;
    this.scale *= applied;
    this.#moveTo(x - (x - this.x) * applied, y - (y - this.y) * applied);
  }

  #centreOn(x, y) {
    const { width, height } = this.#size;
    this.#moveTo(width / 2 - x * this.scale, height / 2 - y * this.scale);
  }

  #moveTo(x, y) {
    const { scale, content } = this;
    const { width, height } = this.#size;
    Object.assign(this, { x, y });
    byId("drawing").setAttribute("transform", `translate(${x} ${y}) scale(${scale})`);
    this.canvas.classList.toggle("far", scale < ZOOM.far);
    const showsAll = x >= 0 && y >= 0 && x + content.width * scale <= width && y + content.height * scale <= height;
    byId("minimap").toggleAttribute("hidden", showsAll);
    setAttributes(byId("minimap-window"), {
      x: -x / scale,
      y: -y / scale,
      width: width / scale,
      height: height / scale,
    });
  }

  #onWheel(event) {
    event.preventDefault();
    const pixels = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 30;
    if (Math.abs(event.deltaX) > Math.abs(event.deltaY)) this.pan(-event.deltaX * pixels, 0);
    else this.zoom(Math.exp(-event.deltaY * pixels * 0.002), event);
  }

  /** One pointer drags, and two pinch. */
  #followPointers() {
    const { canvas } = this;
    const pointers = new Map();
    const apart = (one, other) => Math.hypot(one.clientX - other.clientX, one.clientY - other.clientY);
    canvas.addEventListener("pointerdown", (event) => event.button === 0 && pointers.set(event.pointerId, event));
    canvas.addEventListener("pointermove", (event) => {
      const last = pointers.get(event.pointerId);
      if (!last || (!canvas.classList.contains("dragged") && apart(last, event) < DRAG_PIXELS)) return;
      // Captured only now, so that a click reaches its table and the end of a drag does not.
      canvas.setPointerCapture(event.pointerId);
      canvas.classList.add("dragged");
      const other = [...pointers.values()].find((pointer) => pointer !== last);
      if (other) this.zoom(apart(event, other) / (apart(last, other) || 1), other);
      else this.pan(event.clientX - last.clientX, event.clientY - last.clientY);
      pointers.set(event.pointerId, event);
    });
    for (const type of ["pointerup", "pointercancel"]) {
      window.addEventListener(type, (event) => {
        pointers.delete(event.pointerId);
        canvas.classList.remove("dragged");
      });
    }
  }

  #followMinimap() {
    const minimap = byId("minimap");
    const follow = ({ pointerId, clientX, clientY }) => {
      if (!minimap.hasPointerCapture(pointerId)) return;
      const point = new DOMPoint(clientX, clientY).matrixTransform(minimap.getScreenCTM().inverse());
      this.#centreOn(clamp(point.x, 0, this.content.width), clamp(point.y, 0, this.content.height));
    };
    minimap.addEventListener("pointermove", follow);
    minimap.addEventListener("pointerdown", (event) => {
      minimap.setPointerCapture(event.pointerId);
      follow(event);
    });
  }
}

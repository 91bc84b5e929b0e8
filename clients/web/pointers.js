// Mouse and touch on the board and the small map. One finger is a player's stick; a mouse or two fingers look around.
/** @import { Camera } from "./camera.js" */
import { byId } from "./dom.js";

/** How far a finger is from the stick's middle when that is pushed all the way. */
const STICK_PIXELS = 44;
/** Two fingers that move less than this together are only pinching. */
const SLACK_PIXELS = 24;
/** A click or a tap that slips by less than this is no drag. */
const SLIP_PIXELS = 6;

/**
 * @param {Camera} camera
 * @param {((stick: number[]) => void) | undefined} onStick Without it a drag pans.
 * @param {AbortSignal} signal
 */
export function bindPointers(camera, onStick, signal) {
  const [{ canvas }, ring] = [camera, byId("stick")];
  /** @type {Map<number, { x: number, y: number }>} */
  const pointers = new Map();
  /** Where the last finger came down, and then the middle of the stick. */
  let middle = { x: 0, y: 0 };
  let drift = { x: 0, y: 0 };
  let isDragging = false;
  const letGo = () => {
    ring.hidden = true;
    onStick?.([0, 0]);
  };
  letGo();
  const onDown = (/** @type {PointerEvent} */ { pointerId, x, y }) => {
    // A finger that strays onto the board must not take the stick from the thumb that is steering.
    if (!ring.hidden) return;
    canvas.setPointerCapture(pointerId);
    middle = { x, y };
    pointers.set(pointerId, middle);
    drift = { x: 0, y: 0 };
    isDragging = false;
  };
  const onMove = (/** @type {PointerEvent} */ { pointerId, pointerType, x, y }) => {
    const last = pointers.get(pointerId);
    if (!last) return;
    const other = [...pointers.values()].find((point) => point !== last);
    isDragging ||= Boolean(other) || Math.hypot(x - middle.x, y - middle.y) > SLIP_PIXELS;
    if (!isDragging) return;
    pointers.set(pointerId, { x, y });
    if (other) {
      const gaps = [{ x, y }, last].map((point) => Math.max(Math.hypot(point.x - other.x, point.y - other.y), 1));
      drift = { x: drift.x + (x - last.x) / 2, y: drift.y + (y - last.y) / 2 };
      camera.zoom(gaps[0] / gaps[1], (x + other.x) / 2, (y + other.y) / 2);
      return Math.hypot(drift.x, drift.y) > SLACK_PIXELS && camera.pan((x - last.x) / 2, (y - last.y) / 2);
    }
    if (!onStick || pointerType === "mouse") return camera.pan(x - last.x, y - last.y);
    // The stick's middle follows a finger that goes past its edge, so that turning back is always a short move.
    const beyond = Math.max(Math.hypot(x - middle.x, y - middle.y) / STICK_PIXELS, 1);
    const [dx, dy] = [(x - middle.x) / beyond, (y - middle.y) / beyond];
    middle = { x: x - dx, y: y - dy };
    ring.hidden = false;
    for (const [name, pixels] of Object.entries({ x: middle.x, y: middle.y, dx, dy })) ring.style.setProperty(`--${name}`, `${pixels}px`);
    onStick([dx / STICK_PIXELS, dy / STICK_PIXELS]);
  };
  const onUp = (/** @type {PointerEvent} */ { pointerId }) => {
    if (!pointers.delete(pointerId)) return;
    letGo();
    // A finger that stays after a pinch is a new stick.
    middle = [...pointers.values()].at(0) ?? middle;
    isDragging = false;
  };
  const onWheel = (/** @type {WheelEvent} */ event) => {
    event.preventDefault();
    camera.zoom(Math.exp(-event.deltaY * (event.deltaMode ? 0.05 : 0.002)), event.x, event.y);
  };
  const onMap = (/** @type {PointerEvent} */ { buttons, offsetX, offsetY }) => {
    const tiles = camera.welcome.width / byId("small-map").clientWidth;
    if (buttons) camera.lookAt(offsetX * tiles, offsetY * tiles);
  };
  byId("small-map").addEventListener("pointerdown", onMap, { signal });
  byId("small-map").addEventListener("pointermove", onMap, { signal });
  canvas.addEventListener("pointerdown", onDown, { signal });
  canvas.addEventListener("pointermove", onMove, { signal });
  canvas.addEventListener("pointerup", onUp, { signal });
  canvas.addEventListener("pointercancel", onUp, { signal });
  canvas.addEventListener("wheel", onWheel, { signal, passive: false });
}

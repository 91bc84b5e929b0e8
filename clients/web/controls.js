// Keyboard, mouse, touch and gamepad. A drag is a player's stick and pans for a watcher; the wheel and a pinch zoom.
/** @import { Client, Dir } from "../js/src/index.js" */
/** @import { Actions } from "./actions.js" */
/** @import { Camera } from "./camera.js" */
import { byId } from "./dom.js";

/** @type {Record<string, number[]>} By physical key, so that WASD is in its place on any layout. */
const KEYS = {
  ...{ ArrowUp: [0, -1], ArrowDown: [0, 1], ArrowLeft: [-1, 0], ArrowRight: [1, 0] },
  ...{ KeyW: [0, -1], KeyS: [0, 1], KeyA: [-1, 0], KeyD: [1, 0] },
};
const ACTION_KEYS = ["KeyJ", "KeyK", "KeyL", "KeyU", "KeyI", "KeyO"];
/** How far a finger is from the stick's middle when that is pushed all the way. */
const STICK_PIXELS = 44;
const DEAD_ZONE = 0.25;
/** A stick is sent as one of this many directions, and at most this often, so that a trembling thumb sends little. */
const STICK_STEPS = 32;
const STICK_MS = 50;
/** The first of the four direction buttons of a standard gamepad: up, down, left and right. */
const PAD_UP = 12;

/**
 * Returns a function to call every frame.
 * @param {Client} client
 * @param {Camera} camera
 * @param {Actions} actions
 * @param {AbortSignal} signal Takes the controls away again.
 */
export function bindControls(client, camera, actions, signal) {
  const { mirror } = client;
  const isAlive = () => mirror.lives.get(mirror.welcome.player ?? 0)?.alive !== false;
  const canAct = () => mirror.welcome.player && (mirror.phase === "playing" || mirror.phase === "overtime") && isAlive();
  /** @type {number[][]} The keys that are down, latest last. */
  let keys = [];
  let [touch, pad] = [[0, 0], [0, 0]];
  let [sent, sentAt] = ["stop", 0];

  const steer = () => {
    if (!canAct()) return void (sent = "stop");
    const stick = [touch, pad].find(([x, y]) => Math.hypot(x, y) > DEAD_ZONE);
    const latest = (/** @type {number} */ axis) => keys.findLast((key) => key[axis])?.[axis] ?? 0;
    const [x, y] = stick ?? (mirror.welcome.rules.free_movement ? [latest(0), latest(1)] : (keys.at(-1) ?? [0, 0]));
    const angle = (Math.round((Math.atan2(y, x) / (2 * Math.PI)) * STICK_STEPS) * 2 * Math.PI) / STICK_STEPS;
    const [across, down] = /** @type {Dir[]} */ ([x < 0 ? "left" : "right", y < 0 ? "up" : "down"]);
    const dir = x || y ? (Math.abs(x) > Math.abs(y) ? across : down) : "stop";
    const isFree = mirror.welcome.rules.free_movement && dir !== "stop";
    const wanted = isFree ? String(angle) : dir;
    if (mirror.welcome.rules.trails && dir === "stop") return void (sent = dir);
    if (wanted === sent || (stick && performance.now() - sentAt < STICK_MS)) return;
    [sent, sentAt] = [wanted, performance.now()];
    if (isFree) client.steer(Math.cos(angle), Math.sin(angle));
    else client.move(dir);
  };
  // The server stops a player who drops, and takes no moves in the lobby, so a key that is down is sent again.
  client.on("welcome", () => (sent = "stop"));

  const onKey = (/** @type {KeyboardEvent} */ event) => {
    if (!mirror.welcome.player || event.ctrlKey || event.metaKey) return;
    const [step, isDown] = [KEYS[event.code], event.type === "keydown"];
    const digit = /^Digit([1-9])$/.exec(event.code);
    if (step) event.preventDefault();
    if (step && !event.repeat) keys = [...keys.filter((held) => held !== step), ...(isDown ? [step] : [])];
    steer();
    if (isDown && !event.repeat && canAct()) actions.perform(digit ? Number(digit[1]) - 1 : ACTION_KEYS.indexOf(event.code));
  };
  const onBlur = () => {
    keys = [];
    steer();
  };
  addEventListener("keydown", onKey, { signal });
  addEventListener("keyup", onKey, { signal });
  addEventListener("blur", onBlur, { signal });
  const onStick = (/** @type {number[]} */ stick) => {
    touch = stick;
    steer();
  };
  bindPointers(camera, mirror.welcome.player ? onStick : undefined, signal);

  /** @type {boolean[]} */
  let wasPressed = [];
  return () => {
    const gamepad = navigator.getGamepads?.().find((candidate) => candidate?.connected);
    const pressed = gamepad?.buttons.map(({ pressed }) => pressed) ?? [];
    const [up, down, left, right] = [0, 1, 2, 3].map((n) => Number(pressed[PAD_UP + n] ?? 0));
    pad = up + down + left + right ? [right - left, down - up] : [gamepad?.axes[0] ?? 0, gamepad?.axes[1] ?? 0];
    steer();
    pressed.slice(0, 8).forEach((isDown, button) => isDown && !wasPressed[button] && canAct() && actions.perform(button));
    if (pressed[0] && !wasPressed[0] && !isAlive()) byId("respawn").click();
    wasPressed = pressed;
  };
}

/**
 * @param {Camera} camera
 * @param {((stick: number[]) => void) | undefined} onStick Without it a drag pans.
 * @param {AbortSignal} signal
 */
function bindPointers(camera, onStick, signal) {
  const [{ canvas }, ring] = [camera, byId("stick")];
  /** @type {Map<number, { x: number, y: number }>} */
  const pointers = new Map();
  let middle = { x: 0, y: 0 };
  const onDown = (/** @type {PointerEvent} */ { pointerId, x, y }) => {
    canvas.setPointerCapture(pointerId);
    pointers.set(pointerId, (middle = { x, y }));
  };
  const onMove = (/** @type {PointerEvent} */ { pointerId, x, y }) => {
    const last = pointers.get(pointerId);
    if (!last) return;
    const other = [...pointers.values()].find((point) => point !== last);
    pointers.set(pointerId, { x, y });
    if (other) {
      const gaps = [{ x, y }, last].map((point) => Math.max(Math.hypot(point.x - other.x, point.y - other.y), 1));
      return camera.zoom(gaps[0] / gaps[1], other.x, other.y);
    }
    if (!onStick) return camera.pan(x - last.x, y - last.y);
    // The stick's middle follows a finger that goes past its edge, so that turning back is always a short move.
    const beyond = Math.max(Math.hypot(x - middle.x, y - middle.y) / STICK_PIXELS, 1);
    const [dx, dy] = [(x - middle.x) / beyond, (y - middle.y) / beyond];
    middle = { x: x - dx, y: y - dy };
    ring.hidden = false;
    for (const [name, pixels] of Object.entries({ x: middle.x, y: middle.y, dx, dy })) ring.style.setProperty(`--${name}`, `${pixels}px`);
    onStick([dx / STICK_PIXELS, dy / STICK_PIXELS]);
  };
  const onUp = (/** @type {PointerEvent} */ { pointerId }) => {
    pointers.delete(pointerId);
    ring.hidden = true;
    onStick?.([0, 0]);
  };
  const onWheel = (/** @type {WheelEvent} */ event) => {
    event.preventDefault();
    camera.zoom(Math.exp(-event.deltaY * (event.deltaMode ? 0.05 : 0.002)), event.x, event.y);
  };
  canvas.addEventListener("pointerdown", onDown, { signal });
  canvas.addEventListener("pointermove", onMove, { signal });
  canvas.addEventListener("pointerup", onUp, { signal });
  canvas.addEventListener("pointercancel", onUp, { signal });
  canvas.addEventListener("wheel", onWheel, { signal, passive: false });
}

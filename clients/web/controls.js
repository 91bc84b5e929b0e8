// Turns keys, the touch stick and a gamepad into a player's inputs, or a watcher's panning.
/** @import { Client, Dir } from "../js/src/index.js" */
/** @import { Actions } from "./actions.js" */
/** @import { Camera } from "./camera.js" */
import { isFloor } from "../js/src/motion.js";
import { BUTTON_KEYS } from "./displays.js";
import { byId } from "./dom.js";
import { bindPointers } from "./pointers.js";

/** @type {Record<string, number[]>} By physical key, so that WASD is in its place on any layout. */
const KEYS = {
  ...{ ArrowUp: [0, -1], ArrowDown: [0, 1], ArrowLeft: [-1, 0], ArrowRight: [1, 0] },
  ...{ KeyW: [0, -1], KeyS: [0, 1], KeyA: [-1, 0], KeyD: [1, 0] },
};
const ACTION_KEYS = ["KeyJ", "KeyK", "KeyL", "KeyU", "KeyI", "KeyO"];
const PAN_PIXELS = 14;
const DEAD_ZONE = 0.25;
/** A stick is sent as one of this many directions, and at most this often, so that a trembling thumb sends little. */
const STICK_STEPS = 32;
const STICK_MS = 50;
/** The first of the four direction buttons of a standard gamepad: up, down, left and right. */
const PAD_UP = 12;

/**
 * Of the keys that are down, the latest that leads onto floor. So a turn that is pressed too early or too late for a
 * gap waits for the next one, and the player keeps going.
 * @param {Client} client
 * @param {number[][]} keys Latest last.
 */
function keyToFollow({ mirror, predictor }, keys) {
  const tile = predictor?.nextTile;
  const isOpen = (/** @type {number[]} */ [dx, dy]) => tile && isFloor(mirror.cell(tile.x + dx, tile.y + dy));
  return keys.findLast(isOpen) ?? keys.at(-1) ?? [0, 0];
}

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
  const hasAvatar = () => Boolean(mirror.welcome.player && mirror.welcome.rules.preset);
  const canAct = () => hasAvatar() && (mirror.phase === "playing" || mirror.phase === "overtime") && isAlive();
  /** @type {number[][]} The keys that are down, latest last. */
  let keys = [];
  let [touch, pad] = [[0, 0], [0, 0]];
  let [sent, sentAt] = ["stop", 0];

  const steer = () => {
    if (!canAct()) return void (sent = "stop");
    const stick = [touch, pad].find(([x, y]) => Math.hypot(x, y) > DEAD_ZONE);
    const latest = (/** @type {number} */ axis) => keys.findLast((key) => key[axis])?.[axis] ?? 0;
    const [x, y] = stick ?? (mirror.welcome.rules.free_movement ? [latest(0), latest(1)] : keyToFollow(client, keys));
    const angle = (Math.round((Math.atan2(y, x) / (2 * Math.PI)) * STICK_STEPS) * 2 * Math.PI) / STICK_STEPS;
    const [across, down] = /** @type {Dir[]} */ ([x < 0 ? "left" : "right", y < 0 ? "up" : "down"]);
    const dir = x || y ? (Math.abs(x) > Math.abs(y) ? across : down) : "stop";
    const isFree = mirror.welcome.rules.free_movement && dir !== "stop";
    const wanted = isFree ? String(angle) : dir;
    if (mirror.welcome.rules.trails && dir === "stop") return void (sent = dir);
    if (wanted === sent || (stick && performance.now() - sentAt < STICK_MS)) return;
    [sent, sentAt] = [wanted, performance.now()];
    if (dir !== "stop") camera.follow();
    if (isFree) client.steer(Math.cos(angle), Math.sin(angle));
    else client.move(dir);
  };
  // The server stops a player who drops, and takes no moves in the lobby, so a key that is down is sent again.
  client.on("welcome", () => (sent = "stop"));

  const onKey = (/** @type {KeyboardEvent} */ event) => {
    const [step, isDown, focused] = [KEYS[event.code], event.type === "keydown", /** @type {HTMLElement} */ (event.target)];
    // A field, a dialog or a card has its own use for keys. One that is let go of always counts.
    if (isDown && (event.ctrlKey || event.metaKey || event.altKey || focused.closest("input, select, dialog, #status, #lobby, #result"))) return;
    // Or a later Space or Enter would press the button that was last clicked.
    if (isDown && step && canAct()) focused.blur();
    const zoom = { "+": 1.25, "=": 1.25, "-": 0.8 }[event.key];
    if (isDown && zoom) camera.zoom(zoom, camera.free.x + camera.free.w / 2, camera.free.y + camera.free.h / 2);
    if (isDown && event.code === "KeyC") camera.reset();
    const digit = /^Digit([1-9])$/.exec(event.code);
    if (step) event.preventDefault();
    if (step && !event.repeat) keys = [...keys.filter((held) => held !== step), ...(isDown ? [step] : [])];
    steer();
    if (isDown && !event.repeat) byId("mode-buttons").querySelectorAll("button")[BUTTON_KEYS.indexOf(event.code)]?.click();
    if (isDown && !event.repeat && canAct()) actions.perform(digit ? Number(digit[1]) : ACTION_KEYS.indexOf(event.code) + 1);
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
  bindPointers(camera, hasAvatar() ? onStick : undefined, signal);

  /** @type {boolean[]} */
  let wasPressed = [];
  return () => {
    if (!hasAvatar()) for (const [x, y] of keys) camera.pan(-x * PAN_PIXELS, -y * PAN_PIXELS);
    const gamepad = navigator.getGamepads?.().find((candidate) => candidate?.connected);
    const pressed = gamepad?.buttons.map(({ pressed }) => pressed) ?? [];
    const [up, down, left, right] = [0, 1, 2, 3].map((n) => Number(pressed[PAD_UP + n] ?? 0));
    pad = up + down + left + right ? [right - left, down - up] : [gamepad?.axes[0] ?? 0, gamepad?.axes[1] ?? 0];
    steer();
    pressed.slice(0, 8).forEach((isDown, button) => isDown && !wasPressed[button] && canAct() && actions.perform(button + 1));
    if (pressed[0] && !wasPressed[0] && !isAlive()) byId("respawn").click();
    wasPressed = pressed;
  };
}

// Keyboard, mouse and touch. A drag steers a player and pans for a watcher; the wheel and a pinch zoom.
/** @import { Client, Dir } from "../js/src/index.js" */
/** @import { Camera } from "./camera.js" */

/** @type {Record<string, Dir>} By physical key, so that WASD is in its place on any layout. */
const KEYS = {
  ...{ ArrowUp: "up", ArrowDown: "down", ArrowLeft: "left", ArrowRight: "right" },
  ...{ KeyW: "up", KeyS: "down", KeyA: "left", KeyD: "right" },
};
const SKILL_KEYS = ["KeyJ", "KeyK", "KeyL", "KeyU", "KeyI", "KeyO"];
/** How far a finger moves before that counts as a direction. */
const SWIPE_PIXELS = 14;

/**
 * @param {Client} client
 * @param {Camera} camera
 * @param {AbortSignal} signal Takes the controls away again.
 */
export function bindControls(client, camera, signal) {
  const [{ mirror }, { canvas }] = [client, camera];
  const canAct = () => mirror.welcome.player && (mirror.phase === "playing" || mirror.phase === "overtime");
  /** @type {Dir[]} The keys that are down, latest last. */
  let keys = [];
  /** @type {Dir | undefined} */
  let swipe;
  /** @type {Dir} */
  let sent = "stop";
  const steer = () => {
    const dir = swipe ?? keys.at(-1) ?? "stop";
    if (dir !== sent && canAct()) client.move((sent = dir));
  };
  // The server stops a player who drops, and takes no moves in the lobby, so a key that is down is sent again.
  client.on("welcome", () => (sent = "stop"));
  client.on("snapshot", steer);
  client.on("tick", steer);

  const onKey = (/** @type {KeyboardEvent} */ event) => {
    if (!mirror.welcome.player || event.ctrlKey || event.metaKey) return;
    const [dir, isDown] = [KEYS[event.code], event.type === "keydown"];
    const digit = /^Digit([1-9])$/.exec(event.code);
    const skill = mirror.welcome.skills?.[digit ? Number(digit[1]) - 1 : SKILL_KEYS.indexOf(event.code)];
    if (dir) event.preventDefault();
    if (dir && !event.repeat) keys = [...keys.filter((held) => held !== dir), ...(isDown ? [dir] : [])];
    steer();
    if (skill && isDown && !event.repeat && canAct()) client.cast(skill.name);
  };
  addEventListener("keydown", onKey, { signal });
  addEventListener("keyup", onKey, { signal });
  const onBlur = () => {
    keys = [];
    steer();
  };
  addEventListener("blur", onBlur, { signal });

  /** @type {Map<number, { x: number, y: number }>} */
  const pointers = new Map();
  const onDown = (/** @type {PointerEvent} */ { pointerId, x, y }) => {
    canvas.setPointerCapture(pointerId);
    pointers.set(pointerId, { x, y });
  };
  const onMove = (/** @type {PointerEvent} */ { pointerId, x, y }) => {
    const last = pointers.get(pointerId);
    if (!last) return;
    const [dx, dy, other] = [x - last.x, y - last.y, [...pointers.values()].find((point) => point !== last)];
    if (other) {
      const gaps = [{ x, y }, last].map((point) => Math.max(Math.hypot(point.x - other.x, point.y - other.y), 1));
      camera.zoom(gaps[0] / gaps[1], other.x, other.y);
    } else if (!mirror.welcome.player) {
      camera.pan(dx, dy);
    } else if (Math.hypot(dx, dy) < SWIPE_PIXELS) {
      return;
    } else {
      const [across, down] = /** @type {Dir[]} */ ([dx < 0 ? "left" : "right", dy < 0 ? "up" : "down"]);
      swipe = Math.abs(dx) > Math.abs(dy) ? across : down;
      steer();
    }
    pointers.set(pointerId, { x, y });
  };
  const onUp = (/** @type {PointerEvent} */ { pointerId }) => {
    pointers.delete(pointerId);
    swipe = undefined;
    steer();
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

// A match's board, drawn by the page's own code. A finished match plays as a replay.
import { Client } from "../js/src/index.js";
import { Board } from "../web/board.js";
import { Camera } from "../web/camera.js";
import { make } from "../web/dom.js";
import { badgeOf, nameOf } from "../web/teams.js";
import { token } from "./api.js";
import { section } from "./parts.js";

const SHOWN_SCORES = 8;
const FIRST_VIEW = { x: 0, y: 0, w: 256, h: 256 };

/**
 * @param {Client} client Its mirror has a snapshot.
 * @param {{ canvas: HTMLCanvasElement, scores: HTMLElement, scrubber: HTMLInputElement }} elements
 * @param {boolean} usesViewport
 * @param {AbortSignal} signal
 */
function drawUntilLeft(client, { canvas, scores, scrubber }, usesViewport, signal) {
  const { mirror } = client;
  const camera = Object.assign(new Camera(canvas, mirror.welcome), { hasPanels: false, usesViewport });
  const board = new Board(mirror, camera);
  board.refresh();
  client.on("snapshot", () => board.refresh());
  client.on("view", () => board.refresh());
  client.on("tick", (tick) => board.takeTick(tick));
  canvas.onpointermove = (event) => event.buttons && camera.pan(event.movementX, event.movementY);
  canvas.onwheel = (event) => {
    event.preventDefault();
    camera.zoom(event.deltaY < 0 ? 1.2 : 1 / 1.2, event.offsetX, event.offsetY);
  };
  const { playback, start_tick = 0, last_tick = 0 } = mirror.welcome;
  Object.assign(scrubber, { hidden: !playback, min: start_tick, max: last_tick });
  scrubber.onchange = () => client.send({ type: "playback", speed: 1, tick: Number(scrubber.value) });
  let askedView = "";
  const frame = () => {
    if (signal.aborted) return;
    board.draw(mirror.tick, client.positions(), []);
    const best = [...mirror.scores].sort((a, b) => b[1] - a[1]).slice(0, SHOWN_SCORES);
    scores.replaceChildren(...best.map(([team, score]) => make("span", "", badgeOf(team), ` ${nameOf(mirror, team)} ${score}`)));
    if (document.activeElement !== scrubber) scrubber.value = String(mirror.tick);
    const view = camera.visible(0);
    if (usesViewport && JSON.stringify(view) !== askedView) client.setView(view);
    askedView = JSON.stringify(view);
    setTimeout(() => requestAnimationFrame(frame), 1000 / mirror.welcome.tick_rate);
  };
  frame();
}

/**
 * @param {string} id
 * @param {AbortSignal} signal
 */
export function viewer(id, signal) {
  const scrubber = Object.assign(make("input", ""), { type: "range", hidden: true, ariaLabel: "Position in the replay" });
  const elements = { canvas: make("canvas", "board"), scores: make("p", "row"), scrubber };
  const connect = (/** @type {boolean} */ usesViewport) => {
    const url = new URL(".", location.href).href.replace(/^http/, "ws");
    const client = new Client(url, { type: "watch", match: id, token: token(), view: usesViewport ? FIRST_VIEW : undefined });
    signal.addEventListener("abort", () => client.close());
    client.once("snapshot").then(
      () => drawUntilLeft(client, elements, usesViewport, signal),
      (error) => {
        if (error.code === "view_required" && !usesViewport) return connect(true);
        elements.canvas.hidden = true;
        elements.scores.textContent = `There is no board to show: ${error.message}.`;
      },
    );
  };
  connect(false);
  return section("Board", elements.scores, elements.canvas, scrubber);
}

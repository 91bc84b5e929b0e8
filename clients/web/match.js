// The screen of one match, played, watched or replayed.
/** @import { ClosedError, End, Mirror, Welcome } from "../js/src/index.js" */
/** @import { FirstMessage } from "../js/src/client.js" */
import { Client } from "../js/src/index.js";
import { Actions } from "./actions.js";
import { Board } from "./board.js";
import { Camera } from "./camera.js";
import { bindControls } from "./controls.js";
import { bindDeathCard } from "./death.js";
import { byId, inputById } from "./dom.js";
import { Hud, toast } from "./hud.js";
import { drawSmallMap } from "./overview.js";
import { playTick } from "./sound.js";

/** A player on a larger board is sent only what is on the screen. */
const WHOLE_BOARD_TILES = 256 * 256;
const DEBUG_LINES = 40;

/**
 * A playback runs at any speed and is never late, so it needs no prediction.
 * @param {Mirror} mirror
 * @param {number} tick
 */
function playedBack(mirror, tick) {
  const living = [...mirror.players.values()].filter(({ id }) => mirror.lives.get(id)?.alive !== false);
  return new Map(living.map(({ id, x, y, facing }) => [id, { x, y, facing, ...mirror.position(id, tick) }]));
}

export class Match {
  #stop = new AbortController();
  /** The tick at a moment of `performance.now()`, from which the time between messages is worked out. */
  #anchor = { tick: 0, at: 0 };
  #speed = 1;
  #isLive = false;
  #lastView = "";

  /**
   * @param {FirstMessage} first
   * @param {object} hooks
   * @param {(welcome: Welcome) => void} hooks.onWelcome
   * @param {(welcome: Welcome, end: End) => void} hooks.onEnd
   * @param {(error: ClosedError) => void} hooks.onFailure
   * @param {(tick: number) => void} hooks.onSeekAfterEnd A replay's connection closes at its end, so it needs a new one.
   * @param {number} [hooks.startAt]
   */
  constructor(first, hooks) {
    const url = new URL(".", location.href).href.replace(/^http/, "ws");
    const client = (this.client = new Client(url, first, { predict: true }));
    this.hooks = hooks;
    for (const id of ["result", "lobby", "playback", "weapons", "death", "small-map"]) byId(id).hidden = true;
    client.on("closed", (error) => error.closeCode !== 1000 && hooks.onFailure(error));
    client.on("reconnecting", () => {
      this.#isLive = false;
      toast("Connection lost. Coming back…", 60_000);
    });
    client.on("welcome", (welcome) => {
      toast("");
      hooks.onWelcome(welcome);
    });
    client.once("snapshot").then(() => this.#begin(Boolean(first.view)), () => {});
    this.#bindDebugPanel();
  }

  /** @param {boolean} givesUpSeat */
  stop(givesUpSeat) {
    this.#stop.abort();
    if (givesUpSeat) this.client.leave();
    this.client.close();
  }

  /** @param {boolean} needsViewport */
  #begin(needsViewport) {
    const [{ client }, { signal }] = [this, this.#stop];
    const { mirror } = client;
    const { width, height, player, playback } = mirror.welcome;
    const camera = new Camera(/** @type {HTMLCanvasElement} */ (byId("board")), mirror.welcome);
    camera.usesViewport = needsViewport || (Boolean(player) && width * height > WHOLE_BOARD_TILES);
    const [board, hud, actions] = [new Board(mirror, camera), new Hud(client), new Actions(client)];
    const restart = () => {
      [this.#anchor, this.#isLive] = [{ tick: mirror.tick, at: performance.now() }, true];
      board.refresh();
    };
    restart();
    client.on("snapshot", ({ rewound }) => {
      restart();
      if (rewound) toast("The server restarted, and the match went back a moment");
    });
    client.on("view", () => board.refresh());
    client.on("tick", (tick) => {
      // A message can be late but never early, so the clock jumps forward and only eases back.
      const guess = this.#tickNow();
      this.#anchor = { tick: Math.max(tick.tick, Math.min(guess + (tick.tick - guess) / 10, tick.tick + 2)), at: performance.now() };
      board.takeTick(tick);
      hud.announce(tick);
      playTick(mirror, tick);
    });
    client.on("refused", ({ code, message }) => ["cooling_down", "not_ready", "wrong_phase"].includes(code) || toast(message));
    client.on("end", (end) => {
      this.#isLive = false;
      hud.showResult(end);
      this.hooks.onEnd(mirror.welcome, end);
    });
    const pollControls = bindControls(client, camera, actions, signal);
    const drawDeathCard = bindDeathCard(client);
    if (camera.usesViewport) client.send({ type: "overview" });
    const drawScrubber = playback ? this.#bindPlayback() : () => {};
    const frame = () => {
      if (signal.aborted) return;
      const tick = this.#tickNow();
      pollControls();
      board.draw(tick, playback ? playedBack(mirror, tick) : client.positions(), client.predictor?.paint ?? []);
      actions.draw(client.predictor?.tick ?? tick);
      hud.draw(tick);
      drawSmallMap(mirror, camera, tick);
      drawDeathCard();
      drawScrubber();
      if (camera.usesViewport) this.#moveViewport(camera);
      requestAnimationFrame(frame);
    };
    frame();
  }

  #tickNow() {
    const { tick, welcome } = this.client.mirror;
    if (!this.#isLive || !welcome.rules.preset) return tick;
    return this.#anchor.tick + ((performance.now() - this.#anchor.at) / 1000) * welcome.tick_rate * this.#speed;
  }

  /** @param {Camera} camera */
  #moveViewport(camera) {
    const view = camera.visible(12);
    const chunks = [view.x, view.y, view.x + view.w - 1, view.y + view.h - 1].map((edge) => edge >> 5).join();
    if (chunks !== this.#lastView) this.client.setView(view);
    this.#lastView = chunks;
  }

  /** Returns a function that keeps the scrubber in step. */
  #bindPlayback() {
    const [{ client }, scrubber] = [this, inputById("scrubber")];
    let [isPlaying, isScrubbing] = [true, false];
    const setSpeed = () => {
      this.#anchor = { tick: client.mirror.tick, at: performance.now() };
      this.#speed = isPlaying ? Number(inputById("speed").value) : 0;
      byId("play-pause").textContent = isPlaying ? "Pause" : "Play";
      client.send({ type: "playback", speed: isScrubbing ? 0 : this.#speed });
    };
    byId("playback").hidden = false;
    const { start_tick = 0, last_tick = 0 } = client.mirror.welcome;
    [scrubber.min, scrubber.max] = [String(start_tick), String(last_tick)];
    byId("speed").onchange = setSpeed;
    byId("play-pause").onclick = () => {
      isPlaying = !isPlaying;
      setSpeed();
    };
    scrubber.oninput = () => {
      isScrubbing = true;
      client.send({ type: "playback", tick: Number(scrubber.value), speed: 0 });
    };
    scrubber.onchange = () => {
      isScrubbing = false;
      if (!byId("result").hidden) this.hooks.onSeekAfterEnd(Number(scrubber.value));
      else setSpeed();
    };
    client.on("welcome", setSpeed);
    client.send({ type: "playback", tick: Math.min(this.hooks.startAt ?? start_tick, last_tick) });
    setSpeed();
    return () => void (isScrubbing || (scrubber.value = String(client.mirror.tick)));
  }

  #bindDebugPanel() {
    const [panel, toggle] = [byId("debug"), byId("debug-toggle")];
    /** @type {string[]} */
    let lines = [];
    const show = () => (panel.textContent = panel.hidden ? "" : lines.join("\n"));
    this.client.on("frame", ({ text, sent }) => {
      const safe = text.slice(0, 600).replace(/"(token|jwt)":"[^"]*"?/g, '"$1":"…"');
      lines = [`${sent ? "→" : "←"} ${safe}`, ...lines.slice(0, DEBUG_LINES - 1)];
      show();
    });
    toggle.onclick = () => {
      panel.hidden = !panel.hidden;
      show();
    };
    this.client.on("pong", ({ roundTripMs }) => (toggle.textContent = `${Math.round(roundTripMs)} ms`));
    const pinging = setInterval(() => this.client.predictor || this.client.ping(), 1000);
    this.#stop.signal.addEventListener("abort", () => clearInterval(pinging));
  }
}

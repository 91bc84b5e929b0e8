// The screen of one match, played, watched or replayed.
/** @import { Mirror } from "../js/src/index.js" */
/** @import { Connection } from "./connection.js" */
/** @import { Seat } from "./seats.js" */
import { Actions } from "./actions.js";
import { Board } from "./board.js";
import { Camera } from "./camera.js";
import { bindControls } from "./controls.js";
import { bindDeathCard } from "./death.js";
import { DisplayPanel } from "./displays.js";
import { byId, dialogById } from "./dom.js";
import { featsOf } from "./feats.js";
import { showHelp } from "./help.js";
import { fetchJson } from "./identity.js";
import { Hud } from "./hud.js";
import { Lobby } from "./lobby.js";
import { bindMessagePanel } from "./messages.js";
import { Notices, toast } from "./notices.js";
import { drawSmallMap } from "./overview.js";
import { Playback } from "./playback.js";
import { sentenceFor } from "./problems.js";
import { hideResult } from "./result.js";
import { play, playTick } from "./sound.js";

/** A player on a larger board is sent only what is on the screen. */
const WHOLE_BOARD_TILES = 256 * 256;

/**
 * A playback runs at any speed and is never late, so it needs no prediction.
 * @param {Mirror} mirror
 * @param {number} tick
 */
function playedBack(mirror, tick) {
  const living = [...mirror.players.values()].filter(({ id }) => mirror.lives.get(id)?.alive !== false);
  return new Map(living.map(({ id, x, y, facing }) => [id, { x, y, facing, ...mirror.position(id, tick) }]));
}

/** @param {Mirror} mirror */
function hasFreeSeat({ welcome, phase, roster, scores }) {
  const { token, playback, ranked, expected, rules } = welcome;
  const isOpen = phase === "lobby" || (rules.drop_in && phase === "playing");
  const people = [...roster.values()].filter(({ bot }) => !bot).length;
  return !token && !playback && !ranked && !expected && Boolean(rules.preset) && isOpen && people < scores.size * rules.players_per_team;
}

export class Match {
  #stop = new AbortController();
  /** The tick at a moment of `performance.now()`, from which the time between messages is worked out. */
  #anchor = { tick: 0, at: 0 };
  #lastView = "";
  #hasOverview = false;
  /** @type {Playback | undefined} */
  #playback;

  /**
   * @param {Connection} connection Its mirror has a snapshot.
   * @param {object} options
   * @param {boolean} options.needsView
   * @param {number} [options.startAt]
   * @param {Seat} [options.own]
   * @param {() => void} options.onLeave
   * @param {(tick: number) => void} options.onSeekAfterEnd
   */
  constructor(connection, { needsView, startAt, own, onLeave, onSeekAfterEnd }) {
    const [{ client }, { signal }] = [connection, this.#stop];
    const { mirror } = client;
    const { width, height, player, playback } = mirror.welcome;
    this.connection = connection;
    const camera = new Camera(/** @type {HTMLCanvasElement} */ (byId("board")), mirror.welcome);
    camera.usesViewport = needsView || (Boolean(player) && width * height > WHOLE_BOARD_TILES);
    const [board, hud, actions] = [new Board(mirror, camera), new Hud(mirror, playback ? own?.team : undefined), new Actions(client)];
    const lobby = new Lobby(client);
    const panel = new DisplayPanel(client);
    this.#follow(board);
    this.#bindButtons(onLeave, camera);
    bindMessagePanel(client);
    const [pollControls, drawDeathCard] = [bindControls(client, camera, actions, signal), bindDeathCard(client)];
    byId("playback").hidden = !playback;
    this.#playback = playback ? new Playback(client, startAt, onSeekAfterEnd, signal) : undefined;
    const frame = () => {
      if (signal.aborted) return;
      const tick = this.#tickNow();
      pollControls();
      board.aimed = actions.aimed;
      board.draw(tick, mirror.welcome.playback ? playedBack(mirror, tick) : client.positions(), client.predictor?.paint ?? []);
      actions.draw(client.predictor?.tick ?? tick);
      hud.draw(tick);
      lobby.draw(tick);
      panel.draw();
      drawSmallMap(mirror, camera, board.cuts, tick);
      drawDeathCard();
      this.#playback?.draw();
      this.#askForView(camera);
      byId("recentre").hidden = !camera.hasStrayed;
      byId("take-seat").hidden = !hasFreeSeat(mirror);
      requestAnimationFrame(frame);
    };
    frame();
  }

  stop() {
    this.#stop.abort();
    hideResult();
    for (const dialog of document.querySelectorAll("dialog")) dialog.close();
  }

  /** @param {Board} board */
  #follow(board) {
    const { client } = this.connection;
    const [{ mirror }, notices] = [client, new Notices(client.mirror)];
    const restart = () => {
      this.#anchor = { tick: mirror.tick, at: performance.now() };
      board.refresh();
    };
    restart();
    client.on("snapshot", ({ rewound }) => {
      restart();
      if (rewound) toast("The server restarted, and the match went back a moment", 3000);
    });
    client.on("view", () => board.refresh());
    client.on("tick", (tick) => {
      // A message can be late but never early, so the clock jumps forward and only eases back.
      const guess = this.#tickNow();
      this.#anchor = { tick: Math.max(tick.tick, Math.min(guess + (tick.tick - guess) / 10, tick.tick + 2)), at: performance.now() };
      board.takeTick(tick);
      notices.take(tick);
      playTick(mirror, tick);
      for (const feat of featsOf(mirror, tick)) {
        board.celebrate(feat);
        play(feat.kind, 1);
      }
    });
    client.on("notice", ({ text }) => notices.announce(text));
    client.on("refused", (refusal) => ["cooling_down", "not_ready", "wrong_phase", "wrong_tick"].includes(refusal.code) || toast(sentenceFor(refusal)));
  }

  /**
   * @param {() => void} onLeave
   * @param {Camera} camera
   */
  #bindButtons(onLeave, camera) {
    const { mirror } = this.connection.client;
    const isPlaying = () => mirror.welcome.token && (mirror.phase === "playing" || mirror.phase === "overtime");
    byId("leave").onclick = () => (isPlaying() ? dialogById("leaving").showModal() : onLeave());
    byId("leave-yes").onclick = onLeave;
    byId("leaving-note").textContent = mirror.welcome.ranked ? "It counts as a loss." : "You give up your seat, and cannot come back to it.";
    byId("help-open").onclick = async () => {
      showHelp(mirror);
      /** @type {{ presets: { name: string, description: string }[] } | undefined} */
      const answer = await fetchJson("v1/presets", "").catch(() => undefined);
      byId("help-mode").textContent = answer?.presets.find(({ name }) => name === mirror.welcome.rules.preset)?.description ?? "";
    };
    Object.assign(byId("recentre"), { textContent: mirror.welcome.token ? "Back to me" : "Whole board", onclick: () => camera.reset() });
  }

  #tickNow() {
    const { tick, welcome, waitsForHost, phaseEndsAt } = this.connection.client.mirror;
    // A hosted match with no timer may have a manual clock, which only its ticks can tell of.
    const runsByItself = Boolean(welcome.rules.preset) || phaseEndsAt > 0;
    if (this.connection.state !== "live" || waitsForHost || !runsByItself) return tick;
    return this.#anchor.tick + ((performance.now() - this.#anchor.at) / 1000) * welcome.tick_rate * (this.#playback?.speed ?? 1);
  }

  /** @param {Camera} camera */
  #askForView(camera) {
    const { client } = this.connection;
    if (camera.isCropped && !this.#hasOverview) client.send({ type: "overview" });
    this.#hasOverview ||= camera.isCropped;
    const view = camera.visible(12);
    const chunks = [view.x, view.y, view.x + view.w - 1, view.y + view.h - 1].map((edge) => edge >> 5).join();
    if (camera.usesViewport && chunks !== this.#lastView) client.setView(view);
    this.#lastView = chunks;
  }
}

// One stay at a match's address: what to ask the server for, and where each answer leads.
/** @import { ClosedError, End, Welcome } from "../js/src/index.js" */
/** @import { FirstMessage } from "../js/src/client.js" */
/** @import { Route } from "./routes.js" */
import { Connection, TO_MENU, showStatus } from "./connection.js";
import { byId } from "./dom.js";
import { Match } from "./match.js";
import { toast } from "./notices.js";
import { sentenceFor } from "./problems.js";
import { showResult } from "./result.js";
import { MENU, go, naming, parse, rename } from "./routes.js";
import { forgetSeat, noteSeat, recall, seatIn, seats } from "./saved.js";

/** Trying again would give the same answer. */
const FINAL = ["not_found", "banned", "removed", "bad_name", "bad_request", "unauthorized", "not_invited", "wrong_phase", "match_full", "damaged"];

/**
 * @param {Route} route
 * @returns {FirstMessage}
 */
function firstMessage({ screen, target, isPrivate, party, size }) {
  const [jwt, name] = [recall("jwt", "sessionStorage"), recall("name")];
  if (screen === "play") return { type: "join", preset: target, private: isPrivate, party, party_size: size, name, jwt };
  const token = seatIn(target)?.token;
  if (screen === "rematch" && token) return { type: "join", rematch: token, jwt };
  if (screen !== "join") return { type: "watch", ...naming(target), jwt };
  return token ? { type: "resume", token, jwt } : { type: "join", ...naming(target), name, jwt };
}

export class Visit {
  /** @type {Route} */
  #route;
  /** @type {Connection | undefined} */
  #connection;
  /** @type {Match | undefined} */
  #match;

  /** @param {Route} route */
  constructor(route) {
    const seated = route.party && seats().find(({ party, token, note }) => party === route.party && token && !note);
    this.#route = seated ? { screen: "join", target: seated.target } : route;
    this.#connect();
  }

  /** The seat stays held, so that Forward or the menu can return to it. */
  stop() {
    this.#match?.stop();
    this.#connection?.client.close();
  }

  /** @param {Route} route */
  #move(route) {
    rename((this.#route = route));
  }

  /** @param {{ startAt?: number, notice?: string, needsView?: boolean }} [options] */
  #connect(options = {}) {
    this.stop();
    const first = { ...firstMessage(this.#route), view: options.needsView ? { x: 0, y: 0, w: 64, h: 64 } : undefined };
    const connection = (this.#connection = new Connection(first));
    const { client } = connection;
    client.on("welcome", (welcome) => this.#onWelcome(welcome));
    client.on("end", (end) => this.#onEnd(client.mirror.welcome, end));
    client.on("closed", (error) => error.closeCode === 1000 || this.#onFailure(error, first, options));
    const stopWaiting = client.on("snapshot", () => {
      stopWaiting();
      byId("match").hidden = false;
      this.#match = new Match(connection, {
        needsView: Boolean(options.needsView),
        startAt: this.#route.screen === "result" ? Infinity : options.startAt,
        own: seatIn(this.#route.target),
        onLeave: () => this.#leave(),
        onSeekAfterEnd: (tick) => {
          this.#move({ ...this.#route, screen: "replay" });
          this.#connect({ needsView: options.needsView, startAt: tick });
        },
      });
      if (options.notice && !client.mirror.welcome.playback) toast(options.notice, 5000);
    });
  }

  /** @param {Welcome} welcome */
  #onWelcome({ token, code, match: id, player, team, playback, rules: { preset } }) {
    const { screen, party, target: asked } = this.#route;
    // A playback's welcome has no code, and only the code opens a private match.
    const target = code ?? (playback ? asked : id);
    if (token) noteSeat(target, { token, player, team, preset, ...(party && { party }) });
    const whenFinished = screen === "watch" || screen === "replay" ? "replay" : "result";
    this.#move({ screen: token ? "join" : playback ? whenFinished : "watch", target });
    document.title = `${preset ?? "Match"}${playback ? ` ${whenFinished}` : ""} · Paint War`;
  }

  /**
   * @param {Welcome} welcome
   * @param {End} end
   */
  #onEnd(welcome, end) {
    const { target, screen } = this.#route;
    const seat = seatIn(target);
    if (seat) {
      const team = this.#connection?.client.mirror.roster.get(seat.player)?.team ?? seat.team;
      const own = end.standings?.find((standing) => standing.team === team);
      noteSeat(target, { team, note: own ? `#${own.rank} with ${own.score} points` : "finished" });
    }
    if (screen !== "replay") this.#move({ screen: "result", target });
    if (this.#connection) showResult(this.#connection.client.mirror, end, { target, seat: seatIn(target), wasLive: !welcome.playback });
  }

  #leave() {
    const client = this.#connection?.client;
    if (client?.mirror.welcome.token && client.mirror.phase === "lobby") forgetSeat(this.#route.target);
    else if (client?.mirror.welcome.token && client.mirror.phase !== "finished") noteSeat(this.#route.target, { note: "you left" });
    client?.leave();
    // Back must not lead into a seat that was given up.
    go(MENU, this.#route.screen === "join");
  }

  /**
   * @param {ClosedError} error
   * @param {FirstMessage} first
   * @param {{ startAt?: number, notice?: string, needsView?: boolean }} options
   */
  #onFailure(error, first, options) {
    const [{ code = "" }, { screen, target }] = [error, this.#route];
    const isNoSeat = ["wrong_phase", "match_full", "lobby_gone"].includes(code);
    if (code === "view_required" && !options.needsView) return this.#connect({ ...options, needsView: true });
    if (code === "party_incomplete") return this.#connect(options);
    if (screen === "join" && code === "unauthorized" && seatIn(target)?.token && !/jwt/i.test(error.message)) {
      noteSeat(target, { token: undefined, note: "you were away" });
      return this.#connect({ ...options, notice: "You were away for too long, and your seat was given up" });
    }
    if (screen === "join" && isNoSeat) {
      this.#route = { screen: "result", target };
      return this.#connect({ ...options, notice: options.notice ?? "There is no seat to take, so you are watching" });
    }
    if (["removed", "banned"].includes(code) && seatIn(target)) noteSeat(target, { token: undefined, note: "you were removed" });
    const again = /** @type {[string, () => void]} */ ([code === "replaced" ? "Play here" : "Try again", () => go(parse(location.hash), true)]);
    const preset = first.type === "join" && first.rematch && seatIn(target)?.preset;
    if (preset && FINAL.includes(code) && !/jwt/i.test(error.message)) {
      return showStatus("No rematch", "The rematch has begun without you, or is over.", [["Play a new match", () => go({ screen: "play", target: preset }, true)], TO_MENU]);
    }
    showStatus(this.#match ? "Disconnected" : "That did not work", sentenceFor(error), FINAL.includes(code) ? [TO_MENU] : [again, TO_MENU]);
  }
}

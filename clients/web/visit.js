// One stay at a match's address: what to ask the server for, and where each answer leads.
/** @import { ClosedError, End, Welcome } from "../js/src/index.js" */
/** @import { FirstMessage } from "../js/src/client.js" */
/** @import { Choice } from "./connection.js" */
/** @import { Route } from "./routes.js" */
/** @import { Seat } from "./seats.js" */
import { Connection, TO_MENU, hideStatus, showStatus } from "./connection.js";
import { byId } from "./dom.js";
import { becomeGuest, forgetGuest, jwt, ownKey } from "./identity.js";
import { Match } from "./match.js";
import { toast } from "./notices.js";
import { fetchResult, noteOf, outcomeOfEnd, outcomeOfStored, rivalsOf } from "./outcome.js";
import { sentenceFor } from "./problems.js";
import { findRematch, hideResult, showResult } from "./result.js";
import { MENU, go, naming, parse, rename } from "./routes.js";
import { forgetSeat, noteSeat, seatIn, seats } from "./seats.js";
import { keep, recall } from "./storage.js";

/** @typedef {{ startAt?: number, notice?: string, needsView?: boolean }} Options */

/** Trying again would give the same answer. */
const FINAL = ["not_found", "banned", "removed", "bad_name", "bad_request", "unauthorized", "not_invited", "wrong_phase", "match_full", "damaged"];

/**
 * @param {Route} route
 * @returns {FirstMessage}
 */
function firstMessage({ screen, target, isPrivate, party, size }) {
  const who = { jwt: jwt(), name: recall(ownKey("name")) };
  if (screen === "play") return { type: "join", preset: target, private: isPrivate, party, party_size: size, ...who };
  const token = seatIn(target)?.token;
  if (screen === "rematch" && token) return { type: "join", rematch: token, jwt: who.jwt };
  if (screen !== "join") return { type: "watch", ...naming(target), jwt: who.jwt };
  return token ? { type: "resume", token, jwt: who.jwt } : { type: "join", ...naming(target), ...who };
}

export class Visit {
  #isOver = false;
  #sawPlay = false;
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
    this.#isOver = true;
    this.#disconnect();
  }

  #disconnect() {
    hideResult();
    this.#match?.stop();
    this.#connection?.client.close();
  }

  /** @param {Route} route */
  #move(route) {
    rename((this.#route = route));
  }

  /** @param {Options} [options] */
  async #connect(options = {}) {
    this.#disconnect();
    const asked = this.#route;
    if (!jwt() && (asked.screen === "play" || asked.screen === "join")) {
      showStatus("Connecting…", "", [TO_MENU]);
      await becomeGuest();
      if (this.#isOver) return;
    }
    const first = { ...firstMessage(this.#route), view: options.needsView ? { x: 0, y: 0, w: 64, h: 64 } : undefined };
    const connection = (this.#connection = new Connection(first));
    const { client } = connection;
    client.on("welcome", (welcome) => this.#onWelcome(welcome));
    client.on("end", (end) => this.#onEnd(client.mirror.welcome, end));
    client.on("closed", (error) => error.closeCode === 1000 || this.#onFailure(error, first, options));
    client.on("tick", ({ phase }) => phase === "playing" && this.#onPlay());
    const stopWaiting = client.on("snapshot", () => {
      stopWaiting();
      if (client.mirror.phase === "playing") this.#onPlay();
      Object.assign(byId("match"), { hidden: false, className: "" });
      byId("take-seat").onclick = () => go({ screen: "join", target: this.#route.target }, true);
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
      const { playback, rules } = client.mirror.welcome;
      if (options.notice && !playback) toast(options.notice, 5000);
      if (asked.screen === "play" && asked.target !== rules.preset) toast(`You still have a seat in this match. Leave it to play ${asked.target}.`, 8000);
    });
  }

  #onPlay() {
    const mirror = this.#connection?.client.mirror;
    if (!mirror || mirror.welcome.playback) return;
    this.#sawPlay = true;
    if (mirror.welcome.token) noteSeat(this.#route.target, { rivals: rivalsOf(mirror.roster, mirror.me?.team ?? mirror.welcome.team) });
  }

  /** @param {Welcome} welcome */
  #onWelcome({ token, code, match: id, player, team, playback, rules: { preset } }) {
    const { screen, party, target: asked } = this.#route;
    // A playback's welcome has no code, and only the code opens a private match.
    const target = code ?? (playback ? asked : id);
    if (token) noteSeat(target, { id, token, player, team, preset, note: undefined, ...(party && { party }) });
    // Its link has now been used, and waits for nobody.
    if (party) keep("party", "");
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
    if (!this.#connection) return;
    const seat = seatIn(target);
    const outcome = outcomeOfEnd(this.#connection.client.mirror, end, this.#sawPlay);
    if (seat) noteSeat(target, { team: outcome.roster.get(seat.player)?.team ?? seat.team, note: noteOf(outcome, seat.player) });
    if (screen !== "replay") this.#move({ screen: "result", target });
    showResult(outcome, { target, seat: seatIn(target), wasLive: !welcome.playback });
  }

  /**
   * Shows a result with no board behind it, and returns whether there was one.
   * @param {string} target
   */
  async #showStoredResult(target) {
    const result = await fetchResult(target, seatIn(target)).catch(() => undefined);
    if (!result || this.#isOver) return this.#isOver;
    hideStatus();
    this.#move({ screen: "result", target });
    Object.assign(byId("match"), { hidden: false, className: "bare" });
    showResult(outcomeOfStored(result), { target, seat: seatIn(target), player: result.you, wasLive: false });
    byId("result-friends").textContent = "Its replay is not available.";
    return true;
  }

  /** @param {Seat} seat */
  async #offerWaysPastRematch(seat) {
    const rematch = await findRematch(seat);
    const isPrivate = Boolean(naming(seat.target).code);
    /** @type {Choice[]} */
    const choices = [[isPrivate ? "New private match" : "Play a new match", () => go({ screen: "play", target: seat.preset ?? "", isPrivate }, true)], TO_MENU];
    if (rematch) choices.unshift(["Watch it", () => go(rematch.route, true)]);
    if (!this.#isOver) showStatus("No rematch", "The rematch has begun without you, or is over.", choices);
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
   * @param {Options} options
   */
  async #onFailure(error, first, options) {
    const [{ code = "" }, { screen, target }] = [error, this.#route];
    const isNoSeat = ["wrong_phase", "match_full", "lobby_gone"].includes(code);
    if (code === "view_required" && !options.needsView) return this.#connect({ ...options, needsView: true });
    if (code === "unauthorized" && /jwt/i.test(error.message) && forgetGuest()) return this.#connect(options);
    if (code === "party_incomplete") {
      if (this.#route.party === recall("party") || (this.#connection?.present ?? 1) > 1) return this.#connect(options);
      byId("party").hidden = true;
      /** @type {Choice[]} */
      const choices = [["Play alone", () => go({ screen: "play", target }, true)], ["Wait again", () => this.#connect(options)], TO_MENU];
      return showStatus("Nobody is here", "This party has gone into its match, or has broken up. Ask for a new link.", choices);
    }
    const mayHaveResult = screen !== "play" && screen !== "rematch" && ["not_found", "unauthorized"].includes(code);
    if (mayHaveResult && (await this.#showStoredResult(target))) return;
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
    const seat = first.type === "join" && first.rematch ? seatIn(target) : undefined;
    if (seat && FINAL.includes(code) && !/jwt/i.test(error.message)) return this.#offerWaysPastRematch(seat);
    showStatus(this.#match ? "Disconnected" : "That did not work", sentenceFor(error), FINAL.includes(code) ? [TO_MENU] : [again, TO_MENU]);
  }
}

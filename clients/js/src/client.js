/** @import * as wire from "./messages.js" */
import { Backlog, split } from "./backlog.js";
import { Mirror } from "./mirror.js";
import { Predictor } from "./predictor.js";

/**
 * @typedef {object} Events What a client reports. Messages come whole, and the mirror has already taken them in.
 * @property {wire.Welcome} welcome The server has admitted a connection: the first, or one that replaces another.
 * @property {wire.Update & { rewound: boolean }} snapshot All state has been replaced. After a server's crash it may
 *   be `rewound` to an earlier tick.
 * @property {wire.Update} tick
 * @property {wire.Update} view The viewport has moved.
 * @property {wire.Overview} overview The mirror's overview, or the marks on it, have been renewed.
 * @property {wire.End} end
 * @property {wire.ErrorMessage} refused
 * @property {wire.ErrorMessage} warning The server took a message that is probably not what was meant. With no
 *   listener it goes to the console.
 * @property {wire.Said} said Another player, or the host as player 0, has said something.
 * @property {wire.ModeCommand} command For a host: a player has pressed a button, or sent `command`.
 * @property {wire.Waiting} waiting How many of a party have come, or how many wait in a ranked queue. It is reported
 *   every second until the `welcome`.
 * @property {wire.Notice} notice A line of text from the server's operator.
 * @property {wire.Lobby} lobby The lobby's leader has changed a setting, which the mirror's welcome now has.
 * @property {number} saidDropped This many `said` messages were dropped, because this client was not reading.
 * @property {{ roundTripMs: number, tick: number }} pong
 * @property {string} desync The mirror disagreed with the server, and a snapshot has been asked for.
 * @property {number} reconnecting The connection was lost with this close code, and another is being made.
 * @property {ClosedError} retrying A connection or a try at one has failed for this cause, and another will be made.
 * @property {ClosedError} closed Nothing follows. After `end` or `close()` the code is 1000.
 * @property {{ text: string, sent: boolean }} frame Every message as it is on the wire.
 */

/**
 * @typedef {object} Options
 * @property {number} [reconnectForMs] How long to keep trying after a connection is lost: 60 s.
 * @property {number} [patienceMs] How long a server may be silent, though pinged, before it counts as lost: 10 s.
 * @property {boolean} [pauseWhenHidden] Whether to pause the feed in a hidden tab: true, except for a host.
 * @property {boolean} [predict] Whether to name each input's tick and keep the server's clock, for `positions`: false.
 * @property {typeof WebSocket} [WebSocket] For a runtime with no global one, such as Node.js before 22.
 */

/** @typedef {Extract<wire.ClientMessage, { type: "join" | "watch" | "resume" | "host" }>} FirstMessage */

const BROKEN = 1006;
/** A socket's `readyState`. */
const OPEN = 1;
const MAX_REDIRECTS = 4;

/** A join's key, with which it can be sent again without taking a second seat. */
function randomKey() {
  // Node.js before 19 has no global `crypto`.
  const words = globalThis.crypto?.getRandomValues(new Uint32Array(4)) ?? Uint32Array.from({ length: 4 }, () => Math.random() * 2 ** 32);
  return [...words].map((word) => word.toString(16).padStart(8, "0")).join("");
}

/** Why a client has stopped. */
export class ClosedError extends Error {
  /**
   * @param {number} closeCode
   * @param {Pick<wire.ErrorMessage, "code" | "message">} [refusal]
   */
  constructor(closeCode, refusal) {
    super(refusal?.message ?? `the connection closed with ${closeCode}`);
    this.closeCode = closeCode;
    /** The refusal's code, if there was one. */
    this.code = refusal?.code;
  }
}

/** A connection to one match, which outlives the sockets that carry it. */
export class Client {
  #url;
  /** @type {FirstMessage} What to send first on the next socket. */
  #first;
  #options;
  #jwt;
  /** @type {WebSocket | undefined} */
  #socket;
  /** @type {Mirror | undefined} */
  #mirror;
  /** @type {Map<keyof Events, Set<(event: any) => void>>} */
  #listeners = new Map();
  /** @type {Record<string, any> | undefined} The parts so far of a message that is split. */
  #partial;
  /** @type {wire.ErrorMessage | undefined} The last refusal, if nothing has come since. It explains a close. */
  #refusal;
  /** @type {ClosedError | undefined} */
  #closed;
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  #timer;
  /** @type {ReturnType<typeof setInterval> | undefined} */
  #partyTimer;
  /** @type {Extract<wire.ClientMessage, { type: "move" | "steer" }> | undefined} The last direction that was asked for. */
  #direction;
  /** Whether the client has closed, but has yet to hear that its seat is given up. */
  #isLeaving = false;
  /** Whether it waits in a ranked queue, or is on its way from there to its match. */
  #isQueued = false;
  #isAdmitted = false;
  #isSynced = false;
  #isNewSocket = false;
  #isPaused = false;
  #wantsOverview = false;
  #hasReachedANode = false;
  #quietLooks = 0;
  #failures = 0;
  #failingSince = 0;
  #epoch = 0;
  #seq = 0;
  #backlog = new Backlog();
  /** @type {Predictor | undefined} */
  #predictor;

  /**
   * Connects, and resolves once the mirror holds a snapshot.
   * @param {string} url
   * @param {FirstMessage} first
   * @param {Options} [options]
   */
  static async connect(url, first, options) {
    const client = new Client(url, first, options);
    await client.once("snapshot");
    return client;
  }

  /**
   * Starts to connect. Use this in place of `connect` to listen from the very first event.
   * @param {string} url It may leave out `/v1/ws`.
   * @param {FirstMessage} first
   * @param {Options} [options]
   */
  constructor(url, first, options = {}) {
    this.#url = `${url.replace(/\/(v1\/ws)?$/, "")}/v1/ws`;
    this.#first = first.type === "join" ? { ...first, key: first.key ?? randomKey() } : first;
    this.#jwt = "jwt" in first ? first.jwt : undefined;
    this.#options = { reconnectForMs: 60_000, patienceMs: 10_000, WebSocket: globalThis.WebSocket, ...options };
    this.#options.pauseWhenHidden ??= first.type !== "host";
    if (!this.#options.WebSocket) throw new TypeError("there is no global WebSocket: pass one in the options");
    this.#open(this.#url, this.#first, 0);
    if (this.#options.pauseWhenHidden) globalThis.document?.addEventListener("visibilitychange", this.#onVisibility);
  }

  /** The match as it stands. There is one from the first `welcome` on. */
  get mirror() {
    if (!this.#mirror) throw new Error("the client has not been welcomed yet");
    return this.#mirror;
  }

  /** With the option `predict`, this connection's prediction: its `tick`, its `paint` and its `corrections`. */
  get predictor() {
    return this.#predictor;
  }

  /**
   * Where to draw everyone now, in tiles, by id. Call it every frame. Without the option `predict`, and in a
   * playback, it gives them as of the last tick.
   */
  positions() {
    const { mirror } = this;
    if (this.#predictor?.takePing()) this.ping();
    const living = [...mirror.players.values()].filter(({ id }) => mirror.lives.get(id)?.alive !== false);
    return this.#predictor?.positions() ?? new Map(living.map(({ id, x, y, facing }) => [id, { x, y, facing, ...mirror.position(id, mirror.tick) }]));
  }

  /**
   * Listens, and returns a function that stops it.
   * @template {keyof Events} Name
   * @param {Name} name
   * @param {(event: Events[Name]) => void} listener
   */
  on(name, listener) {
    const listeners = this.#listeners.get(name) ?? new Set();
    this.#listeners.set(name, listeners.add(listener));
    return () => void listeners.delete(listener);
  }

  /**
   * The next such event for which `holds` is true. It rejects if the client closes first.
   * @template {keyof Events} Name
   * @param {Name} name
   * @param {(event: Events[Name]) => unknown} [holds]
   * @returns {Promise<Events[Name]>}
   */
  once(name, holds = () => true) {
    return new Promise((resolve, reject) => {
      if (this.#closed) throw this.#closed;
      const stops = [
        this.on(name, (event) => {
          if (!holds(event)) return;
          stops.forEach((stop) => stop());
          resolve(event);
        }),
        this.on("closed", reject),
      ];
    });
  }

  /**
   * Sends any message, and returns whether it went out: between sockets it is dropped. A `view`, a `pause`, an
   * `overview` and the last direction are remembered for the next socket.
   * @param {wire.ClientMessage} message
   */
  send(message) {
    if (message.type === "view") {
      this.#first = { ...this.#first, view: { x: message.x, y: message.y, w: message.w, h: message.h } };
    }
    if (message.type === "pause" || message.type === "sync") this.#isPaused = message.type === "pause";
    if (message.type === "overview") this.#wantsOverview = !message.off;
    if (message.type === "move" || message.type === "steer") this.#direction = message;
    if (this.#isAdmitted) for (const part of message.type === "edit" ? split(message) : [this.#predictor?.stamp(message) ?? message]) this.#write(part);
    return this.#isAdmitted;
  }

  /**
   * For a host: adds edits to the next tick, and returns their `seq`. They wait between sockets, and are sent again
   * if the match loses them. It throws, and takes nothing, when 1,024 messages are waiting for the server's store.
   * @param {wire.Edit[]} edits
   * @param {{ actions?: wire.Action[], state?: string }} [more] A referee's actions, and what the next host should know.
   */
  edit(edits, { actions, state } = {}) {
    const seq = this.#backlog.add({ edits, actions, state });
    this.#sendBacklog();
    return seq;
  }

  /**
   * Asks the mode's script or host for an action of its own, as a button does. Returns whether that went out.
   * @param {string} name
   * @param {string} [data]
   */
  command(name, data) {
    return this.send({ type: "command", name, data });
  }

  /**
   * Passes a string to others in the match: by default all players and the host. Returns whether it went out.
   * @param {string} data
   * @param {Omit<wire.Say, "data">} [audience]
   */
  say(data, audience) {
    return this.send({ type: "say", ...audience, data });
  }

  /**
   * For a host: ends the match, once it has all the edits so far. Between sockets it waits. Returns false if the
   * client has closed.
   * @param {wire.Finish} [result]
   */
  finish(result) {
    this.#backlog.finish({ type: "finish", ...result });
    this.#sendBacklog();
    return !this.#closed;
  }

  /**
   * Holds a direction until the next one. Returns the input's `seq`.
   * @param {wire.Dir} dir
   */
  move(dir) {
    this.send({ type: "move", dir, seq: ++this.#seq });
    return this.#seq;
  }

  /**
   * Uses a skill on a tile, or straight ahead. Returns the input's `seq`.
   * @param {string} skill
   * @param {{ x: number, y: number }} [target]
   */
  cast(skill, target) {
    this.send({ type: "cast", skill, x: target?.x, y: target?.y, seq: ++this.#seq });
    return this.#seq;
  }

  /**
   * Holds a stick until the next `steer` or `move`. Returns the input's `seq`.
   * @param {number} x From -1, left, to 1.
   * @param {number} y From -1, up, to 1.
   */
  steer(x, y) {
    this.send({ type: "steer", x: Math.round(x * 1000) / 1000, y: Math.round(y * 1000) / 1000, seq: ++this.#seq });
    return this.#seq;
  }

  /**
   * Uses the item in a slot, from 0. Returns the input's `seq`.
   * @param {number} slot
   */
  use(slot) {
    this.send({ type: "use", slot, seq: ++this.#seq });
    return this.#seq;
  }

  /**
   * Chooses a weapon. Returns whether that went out.
   * @param {string} weapon
   */
  choose(weapon) {
    return this.send({ type: "choose", weapon });
  }

  /** @param {Required<wire.Rect>} view */
  setView(view) {
    this.send({ type: "view", ...view });
  }

  /** Asks for a `pong` event. */
  ping() {
    this.send({ type: "ping", id: Math.round(performance.now() * 1000) });
  }

  /** Closes, and gives up the seat. If the connection is down, it goes back in the background to do that. */
  leave() {
    const mayHaveSeat = this.#hasReachedANode && (this.#first.type === "join" || this.#first.type === "resume");
    if (this.#closed || !mayHaveSeat) return this.close();
    if (this.#socket?.readyState === OPEN) this.#write({ type: "leave" });
    this.#isLeaving = true;
    this.#isAdmitted = false;
    this.#announceClose(new ClosedError(1000));
    this.#listeners.clear();
  }

  /** Closes, and leaves the seat held for a `resume`. */
  close() {
    if (!this.#isLeaving) this.#stop(new ClosedError(1000));
  }

  /**
   * @template {keyof Events} Name
   * @param {Name} name
   * @param {Events[Name]} event
   */
  #emit(name, event) {
    for (const listener of [...(this.#listeners.get(name) ?? [])]) listener(event);
  }

  #sendBacklog() {
    for (const message of this.#backlog.takeMessages()) this.#write(message);
  }

  #onVisibility = () => void this.send({ type: document.hidden ? "pause" : "sync" });

  /** @param {wire.ClientMessage} message */
  #write(message) {
    const text = JSON.stringify(message);
    this.#socket?.send(text);
    this.#emit("frame", { text, sent: true });
  }

  /**
   * @param {string} url
   * @param {FirstMessage} first
   * @param {number} redirects
   */
  #open(url, first, redirects) {
    this.#drop();
    try {
      this.#socket = new this.#options.WebSocket(url);
    } catch (cause) {
      // As on mixed content or a bad URL. It is reported once the caller has had the chance to listen.
      const message = `cannot open ${url}: ${cause instanceof Error ? cause.message : cause}`;
      return queueMicrotask(() => this.#stop(new ClosedError(BROKEN, { code: "cannot_open", message })));
    }
    const socket = this.#socket;
    socket.onopen = () => {
      this.#hasReachedANode = true;
      // To take the seat only to leave it would be a rated loss.
      if (this.#isLeaving && this.#isQueued) return this.#drop();
      this.#write(first);
      if (this.#isLeaving) return this.#write({ type: "leave" });
      if (first.type !== "join" || !first.party) return;
      const ask = () => this.#write({ type: "ping", id: Math.round(performance.now() * 1000) });
      this.#partyTimer = setInterval(ask, Math.min(1000, this.#options.patienceMs / 2));
    };
    // Some runtimes report a failure to connect with no close after it.
    socket.onerror = () => this.#lose(BROKEN, "");
    socket.onclose = ({ code, reason }) => this.#lose(code, reason);
    socket.onmessage = ({ data }) => {
      this.#quietLooks = 0;
      this.#emit("frame", { text: data, sent: false });
      const message = this.#joinParts(JSON.parse(data));
      if (message?.type !== "redirect") return message && !this.#isLeaving && this.#take(message);
      if (redirects === MAX_REDIRECTS) return this.#lose(BROKEN, "");
      const isPlaced = message.match && first.type === "join";
      this.#open(message.url, isPlaced ? { ...first, preset: undefined, match: message.match } : first, redirects + 1);
    };
    this.#timer = setInterval(() => {
      if (++this.#quietLooks > 2) this.#lose(BROKEN, "");
      else if (this.#quietLooks === 2) this.ping();
    }, this.#options.patienceMs / 2);
  }

  #drop() {
    clearInterval(this.#timer);
    clearInterval(this.#partyTimer);
    if (this.#socket) {
      Object.assign(this.#socket, { onopen: null, onmessage: null, onclose: null, onerror: () => {} }).close();
    }
    this.#socket = this.#partial = this.#refusal = undefined;
    this.#isAdmitted = this.#isSynced = false;
    this.#quietLooks = 0;
    this.#backlog.onSocketLost();
  }

  /**
   * @param {number} code
   * @param {string} reason
   */
  #lose(code, reason) {
    const error = new ClosedError(code, this.#refusal ?? (reason ? { code: reason, message: reason } : undefined));
    const wasAdmitted = this.#isAdmitted;
    if (this.#failures === 0) this.#failingSince = Date.now();
    const isQuickJoin = this.#first.type === "join" && Boolean(this.#first.preset);
    const mayRetry = error.code === "lobby_gone" ? isQuickJoin : code !== 1000 && code < 4500 && this.#hasReachedANode;
    // A player whose match ended while it was away fetches the result as a watcher.
    const seat = !this.#isLeaving && error.code === "wrong_phase" && this.#first.type === "resume" && this.#mirror?.welcome;
    if (seat) this.#first = { type: "watch", match: seat.match, code: seat.code, jwt: this.#jwt, view: this.#first.view };
    else if (!mayRetry || Date.now() - this.#failingSince >= this.#options.reconnectForMs) return this.#stop(error);
    this.#drop();
    // Always through the first address, since a node that it was redirected to may be the one that has gone.
    const backoff = Math.min(100 * 2 ** this.#failures++, 1000) * (0.5 + Math.random() / 2);
    this.#timer = setTimeout(() => this.#open(this.#url, this.#first, 0), backoff);
    if (wasAdmitted) this.#emit("reconnecting", code);
    this.#emit("retrying", error);
  }

  /** @param {ClosedError} error */
  #stop(error) {
    this.#drop();
    if (!this.#closed) this.#announceClose(error);
  }

  /** @param {ClosedError} error */
  #announceClose(error) {
    this.#closed = error;
    globalThis.document?.removeEventListener("visibilitychange", this.#onVisibility);
    this.#emit("closed", error);
  }

  /**
   * @param {Record<string, any>} part
   * @returns {wire.ServerMessage | undefined}
   */
  #joinParts(part) {
    const whole = part.part && this.#partial ? this.#partial : part;
    for (const [key, list] of whole === part ? [] : Object.entries(part)) {
      if (Array.isArray(list)) (whole[key] ??= []).push(...list);
    }
    this.#partial = part.more ? whole : undefined;
    if (part.more) return undefined;
    delete whole.more;
    return /** @type {wire.ServerMessage} */ (whole);
  }

  /** @param {wire.ServerMessage} message */
  #take(message) {
    this.#refusal = message.type === "error" ? message : undefined;
    if (["pong", "timing", "error"].includes(message.type) && this.#isSynced && !this.#isPaused) this.#predictor?.observe(message);
    switch (message.type) {
      case "welcome":
        return this.#takeWelcome(message);
      case "snapshot":
        return this.#takeSnapshot(message);
      case "tick":
        if (message.edit_seq) this.#backlog.onAcknowledged(message.edit_seq, message.stored_seq ?? 0);
        if (message.edit_seq) this.#sendBacklog();
        return this.#isSynced && this.#check(message, () => this.mirror.applyTick(message)) && this.#emit("tick", message);
      case "view":
        return this.#isSynced && this.#check(message, () => this.mirror.applyView(message)) && this.#emit("view", message);
      case "overview":
        Object.assign(this.mirror, { overview: message, mates: [], cuts: [] });
        return this.#emit("overview", message);
      case "marks":
        Object.assign(this.mirror, { mates: message.mates ?? [], cuts: message.cuts ?? [] });
        return this.mirror.overview && this.#emit("overview", this.mirror.overview);
      case "end":
        this.mirror.applyEnd(message);
        this.#emit("end", message);
        return this.close();
      case "error":
        if (message.seq && message.seq === this.#direction?.seq) this.#direction = undefined;
        this.#backlog.onRefused(message.seq ?? 0);
        this.#sendBacklog();
        return this.#emit("refused", message);
      case "warning":
        return this.#listeners.get("warning")?.size ? this.#emit("warning", message) : console.warn(message.message);
      case "notice":
        return this.#emit("notice", message);
      case "waiting":
        // A wait in a queue may outlast `reconnectForMs` many times over.
        this.#failures = 0;
        this.#isQueued = Boolean(message.queued);
        return this.#emit("waiting", message);
      case "lobby":
        this.mirror.welcome.bot_level = message.bot_level;
        this.mirror.welcome.leader = message.leader;
        return this.#emit("lobby", message);
      case "said":
        return this.#emit("said", message);
      case "command":
        return this.#emit("command", message);
      case "said_dropped":
        return this.#emit("saidDropped", message.count);
      case "pong":
        return this.#emit("pong", { roundTripMs: performance.now() - message.id / 1000, tick: message.tick });
    }
  }

  /** @param {wire.Welcome} welcome */
  #takeWelcome(welcome) {
    clearInterval(this.#partyTimer);
    const before = this.#mirror?.welcome;
    this.#mirror ??= new Mirror(welcome);
    this.#mirror.welcome = { player: before?.player, team: before?.team, ...welcome };
    [this.#isAdmitted, this.#failures, this.#predictor] = [true, 0, undefined];
    this.#isNewSocket = true;
    this.#isQueued = false;
    if (welcome.token) this.#first = { type: "resume", token: welcome.token, view: this.#first.view };
    // A watcher that comes back to a finished match wants its end, or the place where it was.
    if (welcome.playback && before) this.send({ type: "playback", tick: before.playback ? this.mirror.tick : welcome.last_tick });
    if (this.#wantsOverview) this.send({ type: "overview" });
    this.#emit("welcome", welcome);
  }

  /** @param {wire.Update & { type: "snapshot" }} snapshot */
  #takeSnapshot(snapshot) {
    const { mirror } = this;
    const rewound = this.#epoch !== mirror.welcome.epoch && !mirror.welcome.playback && mirror.welcome.epoch_tick < mirror.tick;
    this.#epoch = mirror.welcome.epoch;
    if (!this.#check(snapshot, () => mirror.applySnapshot(snapshot))) return;
    if (this.#isNewSocket) this.#resendDirection();
    this.#isNewSocket = false;
    this.#seq = Math.max(this.#seq, mirror.me?.seq ?? 0);
    this.#backlog.onSnapshot(mirror.editSeq);
    this.#sendBacklog();
    const isHidden = this.#options.pauseWhenHidden && globalThis.document?.hidden;
    if (this.#isPaused || isHidden) this.send({ type: "pause" });
    this.#emit("snapshot", { ...snapshot, rewound });
  }

  /** A direction that the match never took, or lost in a crash, is still the one that the player holds. */
  #resendDirection() {
    const { me } = this.mirror;
    if (me && this.#direction?.seq && this.#direction.seq > me.seq) this.send({ ...this.#direction, tick: undefined });
  }

  /**
   * @param {wire.ServerMessage} message
   * @param {() => void} apply
   */
  #check(message, apply) {
    try {
      apply();
      if (this.#options.predict && !this.mirror.welcome.playback) (this.#predictor ??= new Predictor(this.mirror)).observe(message);
      if (this.#predictor?.takePing()) this.ping();
      this.#isSynced = true;
    } catch (fault) {
      this.#isSynced = false;
      this.send({ type: "sync" });
      this.#emit("desync", String(fault));
    }
    return this.#isSynced;
  }
}

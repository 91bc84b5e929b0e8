/** @import { Base, Cut, Display, End, Gear, Life, Mate, Overview, Phase, Player, Rect, RosterEntry, Skill, Thing, Update, Welcome } from "./messages.js" */
import { State, Tiles, stateOf, teamOf } from "./tiles.js";

const NOWHERE = { x: 0, y: 0, w: 0, h: 0 };
const STEPS = { up: [0, -1], down: [0, 1], left: [-1, 0], right: [1, 0], stop: [0, 0] };

/** What a client knows of a match, built from whole messages. A method throws if a message does not add up. */
export class Mirror {
  /** The last tick that it has heard of. */
  tick = 0;
  /** @type {Phase} */
  phase = "lobby";
  /** The tick at which the phase ends, or 0 if it has no clock. */
  phaseEndsAt = 0;
  /** @type {Map<number, number>} Each team's score. */
  scores = new Map();
  /** @type {Map<number, RosterEntry>} Who is in the match. */
  roster = new Map();
  /** @type {Map<number, Player & { tick: number }>} The players in view, as each was last listed, and when. */
  players = new Map();
  /** @type {Map<number, Gear>} Their levels, weapons, items and statuses, where the rules have parts. */
  gear = new Map();
  /** @type {Map<number, Thing>} The mines, items, runners and warnings in view. */
  things = new Map();
  /** @type {Map<number, Life>} Whether each player is on the board, and under trails how it has fared. One with no entry is on it. */
  lives = new Map();
  /** @type {Map<string, Display>} What a script or a host is showing this client, by id. */
  displays = new Map();
  /** @type {Set<number>} The teams that a referee has put out. */
  eliminated = new Set();
  /** Whether the clock has stopped because the match's host has gone. */
  waitsForHost = false;
  /** @type {string | undefined} For a host, the `state` that the match held at its last snapshot. */
  hostState;
  /** @type {Overview | undefined} The last coarse map, if the client has sent `overview`. */
  overview;
  /** @type {Mate[]} With it, where the players of this client's team are. */
  mates = [];
  /** @type {Cut[]} With it, where that team has been cut off. */
  cuts = [];
  /** @type {Base[]} The bases that stand. */
  bases = [];
  /** For a host, the `seq` of its last edits that a tick has taken. */
  editSeq = 0;
  /** @type {Map<number, Map<string, number>>} */
  #readyAt = new Map();
  #tiles = new Tiles(NOWHERE, 1);
  #trails = new Tiles(NOWHERE, 1);

  /** @param {Welcome} welcome */
  constructor(welcome) {
    /** The match, its rules and this client's seat. */
    this.welcome = welcome;
    this.bases = welcome.bases ?? [];
  }

  /** The rectangle whose tiles it holds. */
  get view() {
    return this.#tiles.area;
  }

  /** The cells of `view`, row by row. */
  get cells() {
    return this.#tiles.cells;
  }

  /** The checksum of the tiles in view. */
  get checksum() {
    return this.#tiles.checksum;
  }

  /** In a lobby that a player starts, who that is. */
  get leader() {
    const connected = [...this.roster.values()].filter((entry) => entry.connected).map(({ id }) => id);
    if (this.phase !== "lobby" || !this.welcome.bot_level || connected.length === 0) return undefined;
    return connected.find((id) => id === this.welcome.leader) ?? Math.min(...connected);
  }

  /** This client's own player, in view or not. */
  get me() {
    return this.players.get(this.welcome.player ?? 0);
  }

  /**
   * A tile's cell, if it is in view.
   * @param {number} x
   * @param {number} y
   * @returns {number | undefined}
   */
  cell(x, y) {
    return this.#tiles.cells[this.#tiles.position(x, y)];
  }

  /**
   * The team whose trail is on a tile in view, or 0.
   * @param {number} x
   * @param {number} y
   */
  trail(x, y) {
    return teamOf(this.#trails.cells[this.#trails.position(x, y)] ?? 0);
  }

  /**
   * The tick in which a tile collapses, if it is in view and isolated.
   * @param {number} x
   * @param {number} y
   */
  deadline(x, y) {
    const isIsolated = stateOf(this.cell(x, y) ?? 0) === State.isolated;
    return isIsolated ? this.#tiles.deadlines[this.#tiles.position(x, y)] : undefined;
  }

  /**
   * The first tick in which a player in view can use a skill.
   * @param {number} player
   * @param {string} skill
   */
  readyAt(player, skill) {
    return this.#readyAt.get(player)?.get(skill) ?? 0;
  }

  /**
   * The statuses that hold for a player in view in some tick, from the last one on.
   * @param {number} player
   * @param {number} tick
   */
  statusesOf(player, tick) {
    const active = this.gear.get(player)?.statuses ?? [];
    return (this.welcome.statuses ?? []).filter((status) => active.some(({ name, until }) => name === status.name && tick < until));
  }

  /**
   * The skills that a player in view has, its weapon first, with their patterns and reach at its level.
   * @param {number} player
   */
  skillsOf(player) {
    const [{ skills = [] }, gear] = [this.welcome, this.gear.get(player)];
    const own = [...skills.filter(({ name }) => name === gear?.weapon), ...skills.filter(({ weapon }) => !weapon)];
    return own.map((skill) => this.atLevel(skill, gear?.level ?? 1));
  }

  /**
   * A skill with the pattern and reach that it has at a level.
   * @param {Skill} skill
   * @param {number} level
   * @returns {Skill}
   */
  atLevel(skill, level) {
    const grown = this.welcome.upgrades?.filter((upgrade) => upgrade.skill === skill.name && upgrade.level <= level).at(-1);
    return grown ? { ...skill, reach: grown.reach, pattern: grown.pattern } : skill;
  }

  /**
   * Where to draw a player, in tiles, at a time that may lie between ticks.
   * @param {number} id
   * @param {number} tick
   */
  position(id, tick) {
    const player = this.players.get(id);
    if (!player) return undefined;
    const glide = (/** @type {number} */ offset, /** @type {number} */ speed) => Math.min(Math.max((offset + speed * (tick - player.tick)) / 1000, -1), 1);
    if (player.body) return { x: player.x + glide(player.body.x, player.body.dx), y: player.y + glide(player.body.y, player.body.dy) };
    const ahead = Math.min(Math.max((player.progress + player.speed * (tick - player.tick)) / 1000, 0), 1);
    const [dx, dy] = STEPS[player.facing];
    return { x: player.x + dx * ahead, y: player.y + dy * ahead };
  }

  /** @param {Update} snapshot */
  applySnapshot(snapshot) {
    const { width, height } = this.welcome;
    const area = snapshot.checksum === undefined ? NOWHERE : { x: 0, y: 0, w: width, h: height, ...snapshot.view };
    this.#tiles = new Tiles(area, width);
    this.#trails = new Tiles(this.welcome.rules.trails ? area : NOWHERE, width);
    for (const table of [this.scores, this.roster, this.players, this.gear, this.things, this.lives, this.#readyAt]) table.clear();
    this.displays.clear();
    this.eliminated.clear();
    this.bases = this.welcome.bases ?? [];
    this.editSeq = 0;
    this.hostState = snapshot.state;
    this.waitsForHost = Boolean(snapshot.waits_for_host);
    this.#applyLists(snapshot);
  }

  /** @param {Update} tick */
  applyTick(tick) {
    for (const { team, score, delta = 0 } of tick.scores ?? []) {
      const before = this.scores.get(team) ?? 0;
      if (before + delta !== score) throw new RangeError(`team ${team} went from ${before} to ${score} by ${delta}`);
    }
    this.waitsForHost = Boolean(tick.waits_for_host);
    this.#applyLists(tick);
  }

  /** @param {Update} view */
  applyView(view) {
    this.#tiles = this.#tiles.movedTo({ ...NOWHERE, ...view.view });
    if (this.welcome.rules.trails) this.#trails = this.#trails.movedTo(this.view);
    for (const player of this.players.values()) if (!this.#keeps(player)) this.#forget(player.id);
    for (const { id, area } of this.things.values()) if (!this.#tiles.overlaps(area)) this.things.delete(id);
    this.#applyLists(view);
  }

  /** @param {End} end */
  applyEnd(end) {
    this.tick = end.tick;
    this.phase = "finished";
    for (const { team, score } of end.scores ?? []) this.scores.set(team, score);
  }

  /**
   * The server tells a client of those in its view, and always of its own player.
   * @param {Player} player
   */
  #keeps({ id, x, y }) {
    return this.#tiles.position(x, y) >= 0 || (id === this.welcome.player && !this.welcome.playback);
  }

  /** @param {number} player */
  #forget(player) {
    for (const table of [this.players, this.gear, this.#readyAt]) table.delete(player);
  }

  /** @param {Update} update */
  #applyLists(update) {
    const { tick, tiles = [], trails = [], deadlines = [] } = update;
    this.tick = tick;
    this.editSeq = update.edit_seq ?? this.editSeq;
    if (update.bases_changed) this.bases = update.bases ?? [];
    if (update.phase) [this.phase, this.phaseEndsAt] = [update.phase, update.phase_ends_at ?? 0];
    for (const { team, score } of update.scores ?? []) this.scores.set(team, score);
    for (const entry of update.roster ?? []) this.roster.set(entry.id, entry);
    this.welcome.team = this.roster.get(this.welcome.player ?? 0)?.team ?? this.welcome.team;
    for (const player of update.players ?? []) {
      if (this.#keeps(player)) this.players.set(player.id, { ...player, tick });
      else this.#forget(player.id);
    }
    for (const { player, skill, ready_at } of [...(update.casts ?? []), ...(update.cooldowns ?? [])]) {
      if (this.players.has(player)) this.#readyAt.set(player, (this.#readyAt.get(player) ?? new Map()).set(skill, ready_at));
    }
    for (const gear of update.gear ?? []) if (this.players.has(gear.player)) this.gear.set(gear.player, gear);
    for (const life of update.lives ?? []) this.lives.set(life.player, life);
    for (const id of update.left ?? []) {
      this.lives.delete(id);
      this.roster.delete(id);
      this.#forget(id);
    }
    for (const thing of update.things ?? []) {
      if (this.#tiles.overlaps(thing.area)) this.things.set(thing.id, thing);
      else this.things.delete(thing.id);
    }
    for (const id of update.gone ?? []) this.things.delete(id);
    for (const team of update.eliminated ?? []) this.eliminated.add(team);
    for (const id of update.hidden ?? []) this.displays.delete(id);
    for (const display of update.displays ?? []) this.displays.set(display.id ?? "", display);
    for (let at = 0; at < tiles.length; at += 3) {
      this.#tiles.write(tiles[at], tiles[at + 1], tiles[at + 2], tick + this.welcome.grace_ticks);
    }
    for (let at = 0; at < deadlines.length; at += 3) {
      const start = this.#tiles.start(deadlines[at], deadlines[at + 1]);
      this.#tiles.deadlines.fill(deadlines[at + 2], start, start + deadlines[at + 1]);
    }
    for (let at = 0; at < trails.length; at += 3) this.#trails.write(trails[at], trails[at + 1], trails[at + 2], 0);
    if (update.checksum !== undefined && (update.trail_checksum ?? 0) !== this.#trails.checksum) {
      throw new RangeError(`the trails' checksum is ${this.#trails.checksum}, not ${update.trail_checksum ?? 0}`);
    }
    if ((update.checksum ?? this.checksum) !== this.checksum) {
      throw new RangeError(`the checksum is ${this.checksum}, not ${update.checksum}`);
    }
  }
}

// The server's rules of movement, in the same integers. clients/vectors.json holds them to the game's results.
/** @import { Cast, ClientMessage, Dir, Player, Skill } from "./messages.js" */
/** @import { Mirror } from "./mirror.js" */
import { State, stateOf, teamOf } from "./tiles.js";

/** @typedef {number[]} Pair Across and down. */
/** @typedef {{ held?: Pair, tapped?: Pair, stick: Pair }} Controls `tapped` holds until a step has been tried that way. */
/** @typedef {{ tile: Pair, facing: Pair, speed: number, progress: number, offset: Pair }} Place */
/** @typedef {Place & { tick: number, controls: Controls, until: number[], readyAt: Map<string, number> }} Avatar */
/** @typedef {{ x: number, y: number, facing: Dir }} Pose In thousandths of a tile. */

const TILE = 1000;
const CLEARANCE = 150;
const GRID_DEAD_ZONE = 300;
/** How much loose paint a predicted tile may join up. */
const MAX_JOINED = 256;
/** @type {Record<string, Pair>} */
const WAYS = { up: [0, -1], down: [0, 1], left: [-1, 0], right: [1, 0] };

/** @type {(from: Pair, way: Pair, tiles: number) => Pair} */
const ahead = ([x, y], [dx, dy], tiles) => [x + dx * tiles, y + dy * tiles];
/** @type {(a?: Pair, b?: Pair) => boolean} */
const same = (a, b) => a?.[0] === b?.[0] && a?.[1] === b?.[1];
/** @type {(stick: Pair) => Pair | undefined} */
const nearest = ([x, y]) => (Math.abs(y) > Math.abs(x) ? [0, Math.sign(y)] : x ? [Math.sign(x), 0] : undefined);
/** @type {(pair: Pair) => number} */
const square = ([x, y]) => x * x + y * y;
/** @type {(value: number, most: number) => number} */
export const within = (value, most) => Math.min(Math.max(value, -most), most);
/** @param {number} cell */
const ownerOf = (cell) => (stateOf(cell) >= State.connected && stateOf(cell) <= State.loose ? teamOf(cell) : 0);
/** @param {number} cell */
const isBare = (cell) => cell === State.neutral || stateOf(cell) === State.enclosed;
/** @param {number | undefined} cell */
export const isFloor = (cell) => cell !== undefined && stateOf(cell) < State.destroyed;

/**
 * A player some ticks after it was listed.
 * @param {Player} player
 * @param {number} ticks
 * @returns {Place}
 */
export function placeOf({ x, y, facing, speed, progress, body }, ticks) {
  const offset = body ? ahead([body.x, body.y], [body.dx, body.dy], ticks).map((off) => within(off, TILE / 2)) : [0, 0];
  return { tile: [x, y], facing: WAYS[facing] ?? WAYS.up, speed, progress: Math.min(progress + speed * ticks, TILE), offset };
}

/**
 * @param {Place} place
 * @returns {Pose}
 */
export function poseOf({ tile, facing, progress, offset }) {
  const [x, y] = ahead(ahead(offset, tile, TILE), facing, progress);
  return { x, y, facing: /** @type {Dir} */ (Object.keys(WAYS).find((name) => same(WAYS[name], facing))) };
}

/**
 * The client's own avatar, if it is on the board and in view.
 * @param {Mirror} mirror
 * @param {number} tick
 * @returns {Avatar | undefined}
 */
export function avatarOf(mirror, tick) {
  const { me, welcome } = mirror;
  // Out of view, the tiles that it would walk on are not known.
  if (!me || mirror.cell(me.x, me.y) === undefined) return undefined;
  const life = mirror.lives.get(me.id);
  if (life && (!life.alive || life.waits)) return undefined;
  const until = (welcome.statuses ?? []).map(({ name }) => mirror.gear.get(me.id)?.statuses.find((it) => it.name === name)?.until ?? 0);
  const readyAt = new Map(welcome.skills?.map(({ name }) => [name, mirror.readyAt(me.id, name)]));
  return { ...placeOf(me, Math.max(tick - me.tick, 0)), tick, controls: { stick: [0, 0] }, until, readyAt };
}

export class Motion {
  /** @type {Pair[]} */
  painted = [];
  /** @type {Map<string, number>} The tiles that earlier steps have changed. */
  #changed = new Map();
  /** @type {[Pair, number][]} Those that this one does. */
  #edits = [];
  #mirror;
  #rules;
  #team;
  #level;

  /**
   * @param {Mirror} mirror
   * @param {Avatar} avatar It is left as it is.
   */
  constructor(mirror, avatar) {
    const { rules, team = 0, player = 0 } = mirror.welcome;
    this.#mirror = mirror;
    this.#rules = rules;
    this.#team = team;
    this.#level = mirror.gear.get(player)?.level ?? 1;
    this.avatar = { ...avatar, controls: { ...avatar.controls }, offset: [...avatar.offset], until: [...avatar.until], readyAt: new Map(avatar.readyAt) };
  }

  /**
   * @param {number} tick
   * @param {ClientMessage[]} inputs They are taken in the last of the ticks.
   */
  runTo(tick, inputs) {
    this.avatar.tick = Math.max(this.avatar.tick, tick - 256);
    while (this.avatar.tick < tick) this.step(this.avatar.tick + 1 === tick ? inputs : []);
  }

  /** @param {ClientMessage[]} inputs */
  step(inputs) {
    const [{ avatar }, { free_movement, trails }] = [this, this.#rules];
    avatar.tick++;
    for (const input of inputs) {
      if (input.type === "move") this.#hold(WAYS[input.dir]);
      if (input.type === "steer") this.#steer([input.x, input.y].map((axis) => Math.round(within(axis, 1) * TILE)));
    }
    const isLocked = (/** @type {string} */ skill) => this.#under().some(({ locks_skills }) => locks_skills.includes(skill));
    const casts = inputs.flatMap((input) => (input.type === "cast" ? [input] : []));
    const cast = casts.find(({ skill }) => (avatar.readyAt.get(skill) ?? Infinity) <= avatar.tick && !isLocked(skill));
    const { held, tapped } = avatar.controls;
    const wanted = free_movement ? (held ?? tapped) : !avatar.speed && cast && !trails ? tapped : undefined;
    if (free_movement) avatar.controls.tapped = undefined;
    if (wanted && !this.#isHeld()) avatar.facing = this.#intended(wanted);
    const skill = this.#mirror.welcome.skills?.find(({ name }) => name === cast?.skill);
    if (cast && skill) this.#cast(this.#mirror.atLevel(skill, this.#level), cast);
    if (free_movement) this.#glide();
    else this.#walk();
    this.#commit();
  }

  /** @param {Pair} tile */
  #cell(tile) {
    return this.#changed.get(`${tile}`) ?? this.#mirror.cell(tile[0], tile[1]);
  }

  /** @param {Pair} tile */
  #baseAt([column, row]) {
    return this.#mirror.bases.find(({ x, y, w = 1, h = 1 }) => column >= x && column < x + w && row >= y && row < y + h)?.team;
  }

  #under() {
    return (this.#mirror.welcome.statuses ?? []).filter((_, at) => this.avatar.until[at] > this.avatar.tick);
  }

  #isHeld() {
    return this.#under().some(({ speed_factor }) => speed_factor === 0);
  }

  /** @param {Pair} way */
  #intended(way) {
    return ahead([0, 0], way, this.#under().some(({ reverses }) => reverses) ? -1 : 1);
  }

  /** @param {Pair | undefined} way */
  #hold(way) {
    const { controls, facing } = this.avatar;
    const isSecondTurn = this.#rules.trails && controls.tapped && same(way, ahead([0, 0], facing, -1));
    if (way && !same(way, controls.held) && !isSecondTurn) controls.tapped = way;
    [controls.held, controls.stick] = [way, ahead([0, 0], way ?? [0, 0], TILE)];
  }

  /** @param {Pair} pushed */
  #steer(pushed) {
    if (!this.#rules.free_movement) return this.#hold(nearest(pushed.map((axis) => (Math.abs(axis) < GRID_DEAD_ZONE ? 0 : axis))));
    const stick = square(pushed) < (this.#rules.dead_zone ?? 0) ** 2 ? [0, 0] : pushed;
    this.avatar.controls = { held: nearest(stick), tapped: nearest(stick) ?? this.avatar.controls.tapped, stick };
  }

  #pace() {
    const [rules, cell] = [this.#rules, this.#cell(this.avatar.tile) ?? 0];
    const isOwn = ownerOf(cell) === this.#team;
    const byPaint = isOwn && (stateOf(cell) === State.connected || rules.trails) ? rules.own_paint_speed : ownerOf(cell) && !isOwn ? rules.enemy_paint_speed : rules.speed;
    const factors = [this.#mirror.welcome.levels?.[this.#level - 1], ...this.#under()].map((it) => it?.speed_factor ?? 1000);
    return factors.reduce((speed, factor) => Math.min(Math.floor((speed * factor) / 1000), 8000), byPaint);
  }

  #walk() {
    const [{ avatar }, isHeld] = [this, this.#isHeld()];
    if (isHeld || (avatar.speed && !isFloor(this.#cell(ahead(avatar.tile, avatar.facing, 1))))) avatar.speed = avatar.progress = 0;
    if (!avatar.speed && !isHeld) this.#setOff();
    avatar.progress += avatar.speed;
    if (avatar.progress < TILE) this.#claim(avatar.tile, false);
    while (avatar.progress >= TILE) {
      avatar.progress -= TILE;
      this.#claim(ahead(avatar.tile, avatar.facing, 1), true);
      this.#setOff();
    }
  }

  #setOff() {
    const { avatar } = this;
    const wanted = avatar.controls.tapped ?? avatar.controls.held;
    avatar.controls.tapped = undefined;
    let way = wanted && this.#intended(wanted);
    if (this.#rules.trails && (!way || same(way, ahead([0, 0], avatar.facing, -1)))) way = avatar.facing;
    avatar.facing = way ?? avatar.facing;
    avatar.speed = way && isFloor(this.#cell(ahead(avatar.tile, way, 1))) ? this.#pace() : 0;
    if (!avatar.speed) avatar.progress = 0;
  }

  #freeStep() {
    const [{ lane_assist = 0, settle = 0 }, { offset, controls }, speed] = [this.#rules, this.avatar, this.#pace()];
    const [stick, toCentre] = [this.#intended(controls.stick), offset.map((off) => -within(off, Math.floor(speed / 2)))];
    const isAlong = (/** @type {number} */ axis) => Math.abs(stick[1 - axis]) * TILE <= Math.abs(stick[axis]) * lane_assist;
    if (!square(stick)) return square(offset) <= settle ** 2 ? toCentre : [0, 0];
    if (isAlong(0)) return [Math.sign(stick[0]) * speed, toCentre[1]];
    if (isAlong(1)) return [toCentre[0], Math.sign(stick[1]) * speed];
    return stick.map((axis) => Math.trunc((axis * speed * 1000) / Math.floor(Math.sqrt(square(stick) * 1e6))));
  }

  #glide() {
    const [{ avatar }, start] = [this, this.avatar.tile];
    this.#freeStep().forEach((step, axis) => {
      let [from, to] = [avatar.offset[axis], avatar.offset[axis] + step];
      for (;;) {
        const sign = Math.sign(to);
        const next = ahead(avatar.tile, [1 - axis, axis], sign);
        if (!isFloor(this.#cell(next))) to = sign * Math.min(Math.abs(to), Math.max(CLEARANCE, sign * from - CLEARANCE), TILE / 2);
        if (Math.abs(to) <= TILE / 2) break;
        [from, to] = [from - sign * TILE, to - sign * TILE];
        this.#claim(next, true);
      }
      avatar.offset[axis] = to;
    });
    if (same(avatar.tile, start)) this.#claim(start, false);
  }

  /**
   * Puts the avatar on a tile, and paints it as arriving or standing there does.
   * @param {Pair} tile
   * @param {boolean} hasArrived
   */
  #claim(tile, hasArrived) {
    const cell = this.#cell(tile) ?? State.wall;
    const isNew = hasArrived && ownerOf(cell) !== this.#team;
    this.avatar.tile = tile;
    if (this.#rules.trails) return void (isNew && this.painted.push(tile));
    if (this.#under().some(({ stops_painting }) => stops_painting)) return;
    if (isBare(cell) || (isNew && this.#rules.walking_takes_enemy_paint)) this.#edits.push([tile, this.#team * 8 + State.loose]);
  }

  /**
   * @param {Skill} skill
   * @param {Cast} cast
   */
  #cast({ name, effect, reach, pattern, cooldown_ticks }, { x, y }) {
    const [{ avatar }, { tile, facing, tick }, { width, height, doses = [], statuses = [], levels }] = [this, this.avatar, this.#mirror.welcome];
    const line = Array.from({ length: reach }, (_, at) => ahead(tile, facing, at + 1));
    const before = (/** @type {(cell?: number) => boolean} */ stops) => line.slice(0, [...line.map((it) => stops(this.#cell(it))), true].indexOf(true));
    if (effect === "dash") for (const next of before((cell) => !isFloor(cell))) this.#claim(next, true);
    if (effect === "teleport") {
      const open = before((cell) => cell === undefined || cell === State.wall);
      const landing = open.filter((it) => isFloor(this.#cell(it)) && (this.#baseAt(it) ?? this.#team) === this.#team).at(-1);
      if (!landing) return;
      avatar.speed = avatar.progress = 0;
      this.#claim(landing, true);
    }
    const straight = line.filter(([column, row]) => column >= 0 && column < width && row >= 0 && row < height).at(-1) ?? tile;
    const target = x === undefined || y === undefined ? straight : [x, y];
    for (let at = 0; at < pattern.length; at += 2) this.#hit(ahead(ahead(target, [-facing[1], facing[0]], pattern[at]), facing, -pattern[at + 1]), effect);
    for (const dose of doses.filter(({ skill }) => skill === name)) {
      const at = statuses.findIndex((status) => status.name === dose.status);
      if (avatar.until[at] <= tick) avatar.until[at] = tick + dose.ticks;
    }
    avatar.readyAt.set(name, tick + Math.max(Math.floor((cooldown_ticks * (levels?.[this.#level - 1]?.cooldown_factor ?? 1000)) / 1000), 1));
  }

  /**
   * @param {Pair} tile
   * @param {string} effect
   */
  #hit(tile, effect) {
    const cell = this.#cell(tile) ?? State.wall;
    const [isEnemy, own] = [ownerOf(cell) > 0 && ownerOf(cell) !== this.#team, this.#team * 8 + State.loose];
    const result = {
      hit: isEnemy || cell === State.obstacle ? State.neutral : isBare(cell) && own,
      erase: isEnemy && State.neutral,
      paint: (isEnemy || isBare(cell)) && own,
      destroy: isFloor(cell) && State.destroyed,
      block: isFloor(cell) && State.obstacle,
      mend: cell === State.destroyed && State.neutral,
    }[effect];
    if (typeof result === "number") this.#edits.push([tile, result]);
  }

  /** Makes the tick's edits, and connects the paint that they join to the team's own. */
  #commit() {
    const [connected, joining] = [this.#team * 8 + State.connected, /** @type {Pair[]} */ ([])];
    for (const [tile, cell] of this.#edits.splice(0)) {
      if (this.#baseAt(tile) || (ownerOf(cell) && !isFloor(this.#changed.get(`${tile}`) ?? 0))) continue;
      this.#changed.set(`${tile}`, cell);
      if (ownerOf(cell)) this.painted.push(tile);
      joining.push(tile);
    }
    for (let left = MAX_JOINED; joining.length && left; ) {
      const tile = /** @type {Pair} */ (joining.pop());
      const [around, cell] = [Object.values(WAYS).map((way) => ahead(tile, way, 1)), this.#cell(tile) ?? 0];
      if (ownerOf(cell) !== this.#team || cell === connected || !around.some((next) => this.#cell(next) === connected)) continue;
      this.#changed.set(`${tile}`, connected);
      joining.push(...around);
      left--;
    }
  }
}

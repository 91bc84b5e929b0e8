// Draws the board: one pixel a tile underneath, and patterns over that when tiles are large enough to show them.
/** @import { Dir, Mirror, Update } from "../js/src/index.js" */
/** @import { Cut } from "./cuts.js" */
/** @import { Camera } from "./camera.js" */
/** @import { Feat } from "./feats.js" */
import { State, stateOf, teamOf } from "../js/src/index.js";
import { colourOf, lookOf, markOf, patternOf, symbolOf } from "./art.js";
import { findCuts } from "./cuts.js";
import { drawMarkers, drawZones } from "./displays.js";
import { contextOf, fitted } from "./dom.js";
import { Labels, RANKS, fontOf } from "./labels.js";
import { CUT_COLOUR, drawPointers } from "./overview.js";
import { circle, drawAim, drawThings, edge } from "./things.js";

const DETAIL_SCALE = 6;
const EFFECT_MS = 600;
const NOTE_MS = 1100;
const SHAKE_MS = 300;
const MAX_CUT_MARKS = 12;
const MAX_EFFECTS = 3000;
const ANGLES = { right: 0, down: Math.PI / 2, left: Math.PI, up: -Math.PI / 2, stop: 0 };

export class Board {
  /** @type {{ x: number, y: number, colour: string, isCollapse: boolean, born: number }[]} */
  #effects = [];
  /** @type {Map<number, { x: number, y: number, facing: Dir }>} Where each player is drawn. */
  #avatars = new Map();
  /** @type {{ x: number, y: number, text: string, radius: number, born: number }[]} Words that rise, and rings that spread. */
  #notes = [];
  #shakenAt = -Infinity;
  #isStale = true;
  #searchedAt = 0;
  labels = new Labels();
  /** @type {{ x: number, y: number } | undefined} Under trails, the last tile of its own land that the player stood on. */
  home;
  /** @type {Cut[]} */
  cuts = [];
  /** @type {string | undefined} The skill whose reach is outlined. */
  aimed;

  /**
   * @param {Mirror} mirror
   * @param {Camera} camera
   */
  constructor(mirror, camera) {
    const { width, height } = mirror.welcome;
    this.mirror = mirror;
    this.camera = camera;
    /** What was last seen of each tile, also outside the viewport. */
    this.cells = new Uint16Array(width * height);
    this.image = new ImageData(width, height);
    this.pixels = new Uint32Array(this.image.data.buffer).fill(lookOf(0).pixel);
    this.underlay = Object.assign(document.createElement("canvas"), { width, height });
  }

  /**
   * Under trails all land is loose, and is drawn as ordinary land.
   * @param {number} cell
   */
  #shown(cell) {
    return this.mirror.welcome.rules.trails && stateOf(cell) === State.loose ? cell - State.loose + State.connected : cell;
  }

  /** Takes in everything that the mirror holds. */
  refresh() {
    const { view, cells, welcome } = this.mirror;
    cells.forEach((held, at) => {
      const cell = this.#shown(held);
      const index = (view.y + Math.floor(at / view.w)) * welcome.width + view.x + (at % view.w);
      if (this.cells[index] !== cell) [this.cells[index], this.pixels[index]] = [cell, lookOf(cell).pixel];
    });
    this.#isStale = true;
  }

  /** @param {Update} tick */
  takeTick({ tiles = [], casts = [], moments = [], lives = [] }) {
    const [{ width, skills = [] }, born] = [this.mirror.welcome, performance.now()];
    for (let at = 0; at < tiles.length; at += 3) {
      const [start, length, cell] = [tiles[at], tiles[at + 1], this.#shown(tiles[at + 2])];
      for (let index = start; index < start + length && this.#effects.length < MAX_EFFECTS; index++) {
        const old = this.cells[index];
        const isCollapse = stateOf(old) === State.isolated && (cell === 0 || stateOf(cell) === State.enclosed);
        const isRestored = stateOf(old) === State.isolated && cell === old - 1;
        const colour = isCollapse ? colourOf(teamOf(old)) : "#fff";
        if (isCollapse || isRestored) this.#effects.push({ x: index % width, y: Math.floor(index / width), colour, isCollapse, born });
      }
      this.cells.fill(cell, start, start + length);
      this.pixels.fill(lookOf(cell).pixel, start, start + length);
      this.#isStale = true;
    }
    for (const cast of casts) {
      const skill = skills.find(({ name }) => name === cast.skill);
      for (const [dx, dy] of skill ? patternOf(this.mirror.atLevel(skill, cast.level ?? 1), cast.facing) : []) {
        this.#effects.push({ x: cast.x + dx, y: cast.y + dy, colour: "#fff", isCollapse: false, born });
      }
    }
    for (const { x, y } of lives.filter(({ cause, alive, x, y }) => cause && !alive && this.mirror.cell(x, y) !== undefined)) {
      this.#notes.push({ x: x + 0.5, y: y + 0.5, text: "Out!", radius: 3, born });
    }
    for (const { kind, name, player, x, y, size, tiles } of moments) {
      for (const index of tiles) this.#effects.push({ x: index % width, y: Math.floor(index / width), colour: "#fff3b0", isCollapse: false, born });
      const words = { hit: "Hit!", blocked: "Blocked", level: "Level up!", stolen: "Stolen!", picked_up: name, burst: size > 1 ? `Chain ×${size}` : "" };
      const radius = { struck: size / 1000, hit: 1.2, blocked: 1.2, used: 2, level: 2.5 }[kind] ?? 0;
      this.#notes.push({ x: x + 0.5, y: y + 0.5, text: words[/** @type {keyof typeof words} */ (kind)] ?? "", radius, born });
      if (kind === "hit" && player === this.mirror.welcome.player) this.#shakenAt = born;
    }
  }

  /** @param {Feat} feat */
  celebrate({ text, x, y, tiles }) {
    const [{ width }, born] = [this.mirror.welcome, performance.now()];
    this.#notes.unshift({ x: x + 0.5, y: y + 0.5, text, radius: 5, born });
    for (const index of tiles.slice(0, Math.max(MAX_EFFECTS - this.#effects.length, 0))) {
      this.#effects.push({ x: index % width, y: Math.floor(index / width), colour: "#fff", isCollapse: false, born });
    }
  }

  /**
   * @param {number} tick It may lie between two.
   * @param {Map<number, { x: number, y: number, facing: Dir }>} avatars
   * @param {number[][]} predicted The tiles that the player has painted, of which the server has yet to tell.
   */
  draw(tick, avatars, predicted) {
    const [{ camera, mirror }, now] = [this, performance.now()];
    this.#avatars = avatars;
    const own = mirror.welcome.player ?? 0;
    camera.update(this.#avatars.get(own) ?? (mirror.lives.get(own)?.alive ? mirror.lives.get(own) : undefined));
    const [{ scale, origin }, context] = [camera, fitted(camera.canvas)];
    context.save();
    const shake = matchMedia("(prefers-reduced-motion)").matches ? 0 : 7 * Math.max(1 - (now - this.#shakenAt) / SHAKE_MS, 0);
    context.translate(origin.x + shake * Math.sin(now / 12), origin.y + shake * Math.cos(now / 17));
    context.scale(scale, scale);
    if (this.#isStale) {
      const { x, y, w, h } = mirror.view;
      contextOf(this.underlay).putImageData(this.image, 0, 0, x, y, w, h);
      this.#isStale = false;
    }
    context.imageSmoothingEnabled = scale * devicePixelRatio < 1.5;
    context.drawImage(this.underlay, 0, 0);
    context.imageSmoothingEnabled = true;
    Object.assign(context, { strokeStyle: "#7c86a8", lineWidth: 2 / scale }).strokeRect(0, 0, mirror.welcome.width, mirror.welcome.height);
    if (scale >= DETAIL_SCALE) this.#drawDetail(context, tick);
    context.fillStyle = colourOf(mirror.welcome.team ?? 0);
    for (const [x, y] of mirror.welcome.rules.trails ? [] : predicted) context.fillRect(x, y, 1, 1);
    this.#drawBases(context);
    /** @type {import("./displays.js").Label} */
    const label = (text, x, y, pixels) => this.labels.add({ text, x, y, pixels, rank: RANKS.news });
    drawZones(context, mirror, scale, label);
    if (mirror.welcome.rules.trails) this.#drawTrails(context, predicted);
    drawThings(context, mirror, tick);
    drawAim(context, mirror, avatars.get(own), this.aimed, tick);
    this.#drawEffects(context, now);
    this.#drawAvatars(context, tick);
    if (mirror.welcome.rules.trails) this.#pointHome(context, avatars.get(own));
    drawMarkers(context, mirror, avatars, scale, label);
    this.#drawNotes(context, now);
    this.#drawCuts(context, tick, now);
    context.restore();
    this.labels.draw(context, camera);
    if (camera.isCropped) drawPointers(context, mirror, camera, this.cuts, tick, this.home);
  }

  /**
   * An arrow beside a player who is off its land.
   * @param {CanvasRenderingContext2D} context
   * @param {{ x: number, y: number }} [me]
   */
  #pointHome(context, me) {
    if (!me) return void (this.home = undefined);
    const [x, y] = [Math.round(me.x), Math.round(me.y)];
    if (teamOf(this.mirror.cell(x, y) ?? 0) === this.mirror.welcome.team) this.home = { x, y };
    // After a reload, all that is known is where this life began.
    this.home ??= this.mirror.lives.get(this.mirror.welcome.player ?? 0);
    if (!this.home || Math.hypot(this.home.x - x, this.home.y - y) < 4) return;
    context.save();
    context.translate(me.x + 0.5, me.y + 0.5);
    context.rotate(Math.atan2(this.home.y - me.y, this.home.x - me.x));
    edge(context, new Path2D("M1.8 -.4L2.3 0L1.8 .4"), "#fff", 0.16);
    context.restore();
  }

  /**
   * @param {CanvasRenderingContext2D} context
   * @param {number} tick
   * @param {number} now
   */
  #drawCuts(context, tick, now) {
    const [{ mirror }, { scale }] = [this, this.camera];
    if (now - this.#searchedAt > 100 + mirror.cells.length / 4000) [this.cuts, this.#searchedAt] = [findCuts(mirror), now];
    // From far off, other teams' cuts would only hide the player's own.
    const shown = this.cuts.filter(({ team, collapses_at }) => collapses_at > tick && (scale >= DETAIL_SCALE || team === (mirror.welcome.team ?? team)));
    for (const { x, y, collapses_at } of scale >= DETAIL_SCALE ? shown : shown.slice(0, MAX_CUT_MARKS)) {
      if (scale < DETAIL_SCALE) edge(context, circle(x, y, 19 / scale), CUT_COLOUR, 3 / scale);
      this.labels.add({ text: ((collapses_at - tick) / mirror.welcome.tick_rate).toFixed(1), x, y, pixels: 16, rank: RANKS.timer });
    }
  }

  /**
   * @param {CanvasRenderingContext2D} context
   * @param {number[][]} predicted
   */
  #drawTrails(context, predicted) {
    const area = this.camera.visible(0);
    for (let y = area.y; y < area.y + area.h; y++) {
      for (let x = area.x; x < area.x + area.w; x++) {
        const team = predicted.some((tile) => tile[0] === x && tile[1] === y) ? this.mirror.welcome.team : this.mirror.trail(x, y);
        if (!team) continue;
        Object.assign(context, { fillStyle: "#11131d" }).fillRect(x, y, 1, 1);
        Object.assign(context, { fillStyle: colourOf(team) }).fillRect(x + 0.1, y + 0.1, 0.8, 0.8);
        Object.assign(context, { fillStyle: "#ffffffb0" }).fillRect(x + 0.35, y + 0.35, 0.3, 0.3);
      }
    }
  }

  /**
   * @param {CanvasRenderingContext2D} context
   * @param {number} tick
   */
  #drawDetail(context, tick) {
    const [area, { width, grace_ticks }] = [this.camera.visible(0), this.mirror.welcome];
    const [grid, lips, timers] = [new Path2D(), new Path2D(), new Path2D()];
    for (let x = area.x; x <= area.x + area.w; x++) grid.rect(x - 0.02, area.y, 0.04, area.h);
    for (let y = area.y; y < area.y + area.h; y++) {
      grid.rect(area.x, y - 0.02, area.w, 0.04);
      for (let x = area.x; x < area.x + area.w; x++) {
        const cell = this.cells[y * width + x];
        if (stateOf(cell) === State.connected && this.cells[(y + 1) * width + x] !== cell) lips.rect(x, y + 0.8, 1, 0.2);
        if (stateOf(cell) === State.connected && (x + 2 * y) % 5 === 0) context.drawImage(markOf(teamOf(cell)), x, y, 1, 1);
        if (stateOf(cell) <= State.connected) continue;
        context.drawImage(lookOf(cell).sprite, x, y, 1, 1);
        const deadline = stateOf(cell) === State.isolated && this.mirror.deadline(x, y);
        if (!deadline) continue;
        // The tile drains from the top as its time runs out.
        timers.rect(x, y, 1, 1 - Math.min(Math.max((deadline - tick) / grace_ticks, 0), 1));
      }
    }
    for (const [fill, path] of /** @type {const} */ ([["#00000030", grid], ["#00000040", lips], ["#11131d90", timers]])) {
      context.fillStyle = fill;
      context.fill(path);
    }
  }

  /** @param {CanvasRenderingContext2D} context */
  #drawBases(context) {
    for (const { team, x, y, w = 1, h = 1 } of this.mirror.bases) {
      Object.assign(context, { fillStyle: "#ffffff45", strokeStyle: "#fff", lineWidth: Math.max(0.16, 1 / this.camera.scale) });
      context.beginPath();
      context.roundRect(x + 0.1, y + 0.1, w - 0.2, h - 0.2, 0.4);
      context.fill();
      context.stroke();
      const pixels = Math.min(w, h) * this.camera.scale * 0.55;
      if (pixels <= 8) continue;
      context.save();
      context.translate(x + w / 2, y + h / 2);
      context.scale(1 / this.camera.scale, 1 / this.camera.scale);
      Object.assign(context, { font: fontOf(pixels), fillStyle: "#11131da0", textAlign: "center", textBaseline: "middle" }).fillText(symbolOf(team), 0, 0);
      context.restore();
    }
  }

  /**
   * @param {CanvasRenderingContext2D} context
   * @param {number} now
   */
  #drawEffects(context, now) {
    this.#effects = this.#effects.filter(({ born }) => now - born < EFFECT_MS);
    for (const { x, y, colour, isCollapse, born } of this.#effects) {
      const age = Math.max(now - born, 0) / EFFECT_MS;
      const side = isCollapse ? 1 - age : 1 + age / 3;
      context.save();
      context.translate(x + 0.5, y + 0.5 + (isCollapse ? age * age : 0));
      context.rotate(isCollapse ? age * (((x * 7 + y * 13) % 5) - 2) : 0);
      Object.assign(context, { fillStyle: colour, globalAlpha: isCollapse ? 1 : 0.85 * (1 - age) ** 2 });
      context.fillRect(-side / 2, -side / 2, side, side);
      context.restore();
    }
  }

  /**
   * @param {CanvasRenderingContext2D} context
   * @param {number} now
   */
  #drawNotes(context, now) {
    this.#notes = this.#notes.filter(({ born }) => now - born < NOTE_MS);
    for (const { x, y, text, radius, born } of this.#notes) {
      const age = Math.max(now - born, 0) / NOTE_MS;
      context.globalAlpha = 1 - age ** 3;
      if (radius && age < 0.4) edge(context, circle(x, y, radius * (0.6 + age * 1.5)), "#fff", 0.5 * (0.4 - age));
      const top = y - (42 + 22 * age) / this.camera.scale;
      if (text) this.labels.add({ text, x, y: top, pixels: radius > 4 ? 20 : 14, rank: RANKS.news, colour: "#ffe680", alpha: context.globalAlpha });
    }
    context.globalAlpha = 1;
  }

  /**
   * @param {CanvasRenderingContext2D} context
   * @param {number} tick
   */
  #drawAvatars(context, tick) {
    const [{ mirror }, { scale }] = [this, this.camera];
    for (const { id, team } of mirror.players.values()) {
      const place = this.#avatars.get(id);
      if (!place) continue;
      const [{ x, y, facing }, isMe] = [place, id === mirror.welcome.player];
      const radius = Math.max(0.68, (isMe ? 7 : 2.5) / scale);
      /** @type {(fill: string, x: number, y: number, size: number) => void} */
      const disc = (fill, dx, dy, size) => {
        context.fillStyle = fill;
        context.beginPath();
        context.arc(dx * radius, dy * radius, size * radius, 0, 2 * Math.PI);
        context.fill();
      };
      context.save();
      context.translate(x + 0.5, y + 0.5);
      if (isMe) disc("#ffffff50", 0, 0, 1.9);
      disc("#11131d", 0, 0.1, 1.22);
      disc("#fff", 0, 0, 1.04);
      disc(colourOf(team), 0, 0, 0.82);
      context.rotate(ANGLES[facing]);
      for (const side of [-0.34, 0.34]) disc("#11131d", 0.34, side, 0.19);
      context.restore();
      const statuses = mirror.statusesOf(id, tick);
      if (statuses.some(({ shields }) => shields)) edge(context, circle(x + 0.5, y + 0.5, radius * 1.7), "#8ff", 0.14);
      const ills = statuses.filter(({ harmful }) => harmful).map(({ name }) => name);
      const rank = isMe ? RANKS.own : RANKS.other;
      if (ills.length) this.labels.add({ text: ills.join(" · "), x: x + 0.5, y: y + 0.5 + radius + 11 / scale, pixels: 11, rank, colour: "#ff9db0" });
      const name = isMe ? " You" : scale >= 9 ? ` ${mirror.roster.get(id)?.name.slice(0, 18) ?? ""}` : "";
      if (isMe || scale >= 4) this.labels.add({ text: symbolOf(team) + name, x: x + 0.5, y: y + 0.5 - radius - 13 / scale, pixels: 12, rank });
    }
  }
}

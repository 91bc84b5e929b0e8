/** @import { Welcome } from "../js/src/index.js" */

/** A player's board is shown whole only if its tiles come out at least this large. */
const LEAST_PLAYING_SCALE = 7;
const FOLLOWING_SCALE = 20;
const MAX_SCALE = 64;
/** The longest side of a viewport that the server takes, less the margin that is added to what is on screen. */
const MAX_VIEW_TILES = 480;

/**
 * The pixels that panels take at the top, right, bottom and left, in each of the style sheet's layouts.
 * @param {number} width
 * @param {number} height
 * @param {boolean} hasSkills
 * @param {boolean} hasScrubber
 */
function margins(width, height, hasSkills, hasScrubber) {
  if (height <= 500 && width > height) return [52, hasSkills ? 80 : 4, hasScrubber ? 84 : 28, 186];
  if (width <= 760) return [172, 4, 122, 4];
  return [58, width > 1100 ? 270 : 8, hasSkills || hasScrubber ? 126 : 38, 270];
}

/** Which part of the board is on the screen. */
export class Camera {
  /** The tile at the middle of the free part of the screen. */
  x = 0;
  y = 0;
  /** Pixels a tile. */
  scale = 1;
  /** Whether the server sends only what is on screen, which limits how far out it may zoom. */
  usesViewport = false;
  /** Whether the page's panels lie over the canvas. */
  hasPanels = true;
  /** How much closer than the default the user has zoomed. */
  #zoom = 1;
  /** Whether the user has moved it, so that it no longer follows the player. */
  #isFree = false;
  /** The part of the screen that no panel covers. */
  free = { x: 0, y: 0, w: 1, h: 1 };

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {Welcome} welcome
   */
  constructor(canvas, welcome) {
    this.canvas = canvas;
    this.welcome = welcome;
    const home = welcome.bases?.find((base) => base.team === welcome.team);
    [this.x, this.y] = home ? [home.x, home.y] : [welcome.width / 2, welcome.height / 2];
  }

  /** @param {{ x: number, y: number }} [followed] */
  update(followed) {
    const [{ clientWidth, clientHeight }, { width, height, player, playback }] = [this.canvas, this.welcome];
    const [top, right, bottom, left] = this.hasPanels ? margins(clientWidth, clientHeight, Boolean(player), Boolean(playback)) : [0, 0, 0, 0];
    const [w, h] = [clientWidth - left - right, clientHeight - top - bottom].map((side) => Math.max(side, 50));
    const free = (this.free = { x: left, y: top, w, h });
    const whole = Math.min(free.w / width, free.h / height, MAX_SCALE);
    const least = this.usesViewport ? Math.max(whole, Math.max(clientWidth, clientHeight) / MAX_VIEW_TILES) : whole;
    const usual = player && whole < LEAST_PLAYING_SCALE ? FOLLOWING_SCALE : least;
    this.scale = Math.min(Math.max(usual * this.#zoom, least), MAX_SCALE);
    this.#zoom = this.scale / usual;
    /** @type {(at: number, tiles: number, pixels: number) => number} */
    const keepOnBoard = (at, tiles, pixels) => {
      const half = Math.min(pixels / this.scale, tiles) / 2;
      return Math.min(Math.max(at, half), tiles - half);
    };
    this.#isFree &&= this.isCropped;
    const middle = followed && !this.#isFree ? { x: followed.x + 0.5, y: followed.y + 0.5 } : this;
    [this.x, this.y] = [keepOnBoard(middle.x, width, free.w), keepOnBoard(middle.y, height, free.h)];
  }

  /** Whether there is anything for `reset` to undo. */
  get hasStrayed() {
    return this.welcome.player ? this.#isFree || this.#zoom < 0.7 : this.#zoom > 1.01;
  }

  reset() {
    [this.#isFree, this.#zoom] = [false, 1];
  }

  follow() {
    this.#isFree = false;
  }

  /**
   * @param {number} x
   * @param {number} y
   */
  lookAt(x, y) {
    [this.x, this.y, this.#isFree] = [x, y, true];
  }

  /** Whether some of the board is off the screen. */
  get isCropped() {
    return this.scale * this.welcome.width > this.free.w + 1 || this.scale * this.welcome.height > this.free.h + 1;
  }

  /** Where the board's top left corner is on the screen. */
  get origin() {
    const free = this.free;
    return { x: free.x + free.w / 2 - this.x * this.scale, y: free.y + free.h / 2 - this.y * this.scale };
  }

  /**
   * The tiles on the screen, and a margin around them.
   * @param {number} margin
   */
  visible(margin) {
    const { origin, scale, canvas, welcome } = this;
    const [x, y] = [origin.x, origin.y].map((at) => Math.max(Math.floor(-at / scale) - margin, 0));
    const right = Math.min(Math.ceil((canvas.clientWidth - origin.x) / scale) + margin, welcome.width);
    const bottom = Math.min(Math.ceil((canvas.clientHeight - origin.y) / scale) + margin, welcome.height);
    return { x, y, w: Math.max(right - x, 1), h: Math.max(bottom - y, 1) };
  }

  /**
   * @param {number} dx
   * @param {number} dy
   */
  pan(dx, dy) {
    this.lookAt(this.x - dx / this.scale, this.y - dy / this.scale);
  }

  /**
   * Zooms about a point of the screen.
   * @param {number} factor
   * @param {number} x
   * @param {number} y
   */
  zoom(factor, x, y) {
    const { origin, scale } = this;
    this.#zoom *= factor;
    this.update();
    if (this.welcome.player && !this.#isFree) return;
    this.pan(x - this.origin.x - ((x - origin.x) / scale) * this.scale, y - this.origin.y - ((y - origin.y) / scale) * this.scale);
  }
}

/** @import { Rect } from "./messages.js" */

/** What a tile can be. A cell is `team * 8 + state`. */
export const State = Object.freeze({
  neutral: 0,
  connected: 1,
  isolated: 2,
  loose: 3,
  enclosed: 4,
  destroyed: 5,
  wall: 6,
  obstacle: 7,
});

/** @param {number} cell */
export const teamOf = (cell) => cell >> 3;

/** @param {number} cell */
export const stateOf = (cell) => cell & 7;

/** @param {number} n */
function mix(n) {
  n = Math.imul(n ^ (n >>> 16), 0x85ebca6b);
  n = Math.imul(n ^ (n >>> 13), 0xc2b2ae35);
  return n ^ (n >>> 16);
}

/**
 * What a run of tiles adds to a checksum.
 * @param {number} index
 * @param {number} length
 * @param {number} cell
 */
export function runChecksum(index, length, cell) {
  return Math.imul(mix(index + length) - mix(index), cell) >>> 0;
}

/** The tiles of a rectangle: the viewport, the whole board, or nothing on the scores feed. */
export class Tiles {
  /**
   * @param {Required<Rect>} area
   * @param {number} boardWidth
   */
  constructor(area, boardWidth) {
    this.area = area;
    this.boardWidth = boardWidth;
    this.cells = new Uint16Array(area.w * area.h);
    this.deadlines = new Uint32Array(area.w * area.h);
    this.checksum = 0;
  }

  /**
   * A tile's place in `cells`, or -1.
   * @param {number} x
   * @param {number} y
   */
  position(x, y) {
    const { area } = this;
    const isInside = x >= area.x && x < area.x + area.w && y >= area.y && y < area.y + area.h;
    return isInside ? (y - area.y) * area.w + x - area.x : -1;
  }

  /** @param {Rect} other */
  overlaps({ x, y, w = 1, h = 1 }) {
    const { area } = this;
    return x < area.x + area.w && area.x < x + w && y < area.y + area.h && area.y < y + h;
  }

  /**
   * The place of a run's first tile. It throws if the run is out of view.
   * @param {number} index
   * @param {number} length
   */
  start(index, length) {
    const at = (/** @type {number} */ tile) => this.position(tile % this.boardWidth, Math.floor(tile / this.boardWidth));
    if (at(index) < 0 || at(index + length - 1) !== at(index) + length - 1) {
      throw new RangeError(`the run of ${length} tiles at ${index} is out of view`);
    }
    return at(index);
  }

  /**
   * @param {number} index
   * @param {number} length
   * @param {number} cell
   * @param {number} deadline
   */
  write(index, length, cell, deadline) {
    const start = this.start(index, length);
    let sum = this.checksum + runChecksum(index, length, cell);
    for (let offset = 0; offset < length; offset++) {
      const old = this.cells[start + offset];
      if (old !== 0) sum = (sum - runChecksum(index + offset, 1, old)) >>> 0;
      this.cells[start + offset] = cell;
      this.deadlines[start + offset] = deadline;
    }
    this.checksum = sum >>> 0;
  }

  /**
   * Another rectangle, with what it shares with this one.
   * @param {Required<Rect>} area
   */
  movedTo(area) {
    const moved = new Tiles(area, this.boardWidth);
    for (let y = area.y; y < area.y + area.h; y++) {
      for (let x = area.x; x < area.x + area.w; x++) {
        const from = this.position(x, y);
        if (from >= 0 && this.cells[from]) moved.write(y * this.boardWidth + x, 1, this.cells[from], this.deadlines[from]);
      }
    }
    return moved;
  }
}

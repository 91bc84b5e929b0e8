/**
 * What a run of tiles adds to a checksum.
 * @param {number} index
 * @param {number} length
 * @param {number} cell
 */
export function runChecksum(index: number, length: number, cell: number): number;
/** @import { Rect } from "./messages.js" */
/** What a tile can be. A cell is `team * 8 + state`. */
export const State: Readonly<{
    neutral: 0;
    connected: 1;
    isolated: 2;
    loose: 3;
    enclosed: 4;
    destroyed: 5;
    wall: 6;
    obstacle: 7;
}>;
export function teamOf(cell: number): number;
export function stateOf(cell: number): number;
/** The tiles of a rectangle: the viewport, the whole board, or nothing on the scores feed. */
export class Tiles {
    /**
     * @param {Required<Rect>} area
     * @param {number} boardWidth
     */
    constructor(area: Required<Rect>, boardWidth: number);
    area: Required<Rect>;
    boardWidth: number;
    cells: Uint16Array<ArrayBuffer>;
    deadlines: Uint32Array<ArrayBuffer>;
    checksum: number;
    /**
     * A tile's place in `cells`, or -1.
     * @param {number} x
     * @param {number} y
     */
    position(x: number, y: number): number;
    /** @param {Rect} other */
    overlaps({ x, y, w, h }: Rect): boolean;
    /**
     * The place of a run's first tile. It throws if the run is out of view.
     * @param {number} index
     * @param {number} length
     */
    start(index: number, length: number): number;
    /**
     * @param {number} index
     * @param {number} length
     * @param {number} cell
     * @param {number} deadline
     */
    write(index: number, length: number, cell: number, deadline: number): void;
    /**
     * Another rectangle, with what it shares with this one.
     * @param {Required<Rect>} area
     */
    movedTo(area: Required<Rect>): Tiles;
}
import type { Rect } from "./messages.js";

/**
 * A player some ticks after it was listed.
 * @param {Player} player
 * @param {number} ticks
 * @returns {Place}
 */
export function placeOf({ x, y, facing, speed, progress, body }: Player, ticks: number): Place;
/**
 * @param {Place} place
 * @returns {Pose}
 */
export function poseOf({ tile, facing, progress, offset }: Place): Pose;
/**
 * The client's own avatar, if it is on the board and in view.
 * @param {Mirror} mirror
 * @param {number} tick
 * @returns {Avatar | undefined}
 */
export function avatarOf(mirror: Mirror, tick: number): Avatar | undefined;
/** @type {(value: number, most: number) => number} */
export const within: (value: number, most: number) => number;
export function isFloor(cell: number | undefined): boolean;
export class Motion {
    /**
     * @param {Mirror} mirror
     * @param {Avatar} avatar It is left as it is.
     */
    constructor(mirror: Mirror, avatar: Avatar);
    /** @type {Pair[]} */
    painted: Pair[];
    avatar: {
        controls: {
            held?: Pair;
            tapped?: Pair;
            stick: Pair;
        };
        offset: number[];
        until: number[];
        readyAt: Map<string, number>;
        tile: Pair;
        facing: Pair;
        speed: number;
        progress: number;
        tick: number;
    };
    /**
     * @param {number} tick
     * @param {ClientMessage[]} inputs They are taken in the last of the ticks.
     */
    runTo(tick: number, inputs: ClientMessage[]): void;
    /** @param {ClientMessage[]} inputs */
    step(inputs: ClientMessage[]): void;
    #private;
}
/**
 * Across and down.
 */
export type Pair = number[];
/**
 * `tapped` holds until a step has been tried that way.
 */
export type Controls = {
    held?: Pair;
    tapped?: Pair;
    stick: Pair;
};
export type Place = {
    tile: Pair;
    facing: Pair;
    speed: number;
    progress: number;
    offset: Pair;
};
export type Avatar = Place & {
    tick: number;
    controls: Controls;
    until: number[];
    readyAt: Map<string, number>;
};
/**
 * In thousandths of a tile.
 */
export type Pose = {
    x: number;
    y: number;
    facing: Dir;
};
import type { Player } from "./messages.js";
import type { Mirror } from "./mirror.js";
import type { ClientMessage } from "./messages.js";
import type { Dir } from "./messages.js";

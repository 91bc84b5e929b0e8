/**
 * The places of the client's own avatar in the ticks after the mirror's, in thousandths of a tile, if it holds nothing
 * now and then takes these inputs in their ticks.
 * @param {Mirror} mirror
 * @param {(ClientMessage & { tick?: number })[]} inputs
 * @param {number} ticks
 */
export function forecast(mirror: Mirror, inputs: (ClientMessage & {
    tick?: number;
})[], ticks: number): Pose[];
/** One connection's prediction. A client with the option `predict` drives it. */
export class Predictor {
    /** @param {Mirror} mirror It holds a snapshot. */
    constructor(mirror: Mirror);
    /** How many ticks have shown the avatar somewhere other than it was predicted to be. */
    corrections: number;
    /** @type {number[][]} The tiles that the avatar is predicted to have painted, or to have added to its trail. */
    paint: number[][];
    /** The time at which the client's own avatar is drawn, in ticks. */
    get tick(): number;
    /** On the grid, the tile on which an input that is sent now can first turn the avatar. */
    get nextTile(): {
        x: number;
        y: number;
    };
    /** Whether a ping is due. Asking counts as sending it. */
    takePing(): boolean;
    /** @param {ServerMessage} message The mirror has taken it in. */
    observe(message: ServerMessage): void;
    /**
     * Returns an input with the tick in which it is shown, and any other message as it is.
     * @param {ClientMessage} message
     * @returns {ClientMessage}
     */
    stamp(message: ClientMessage): ClientMessage;
    /** Where to draw everyone who is on the board and in view, in tiles, by id. */
    positions(): Map<number, {
        x: number;
        y: number;
        facing: import("./messages.js").Dir;
    }>;
    #private;
}
import type { Mirror } from "./mirror.js";
import type { ClientMessage } from "./messages.js";
import type { Pose } from "./motion.js";
import type { ServerMessage } from "./messages.js";

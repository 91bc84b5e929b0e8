/**
 * The messages that carry a batch.
 * @param {Extract<ClientMessage, { type: "edit" }>} batch
 * @returns {ClientMessage[]}
 */
export function split({ edits, actions, state, more, ...numbering }: Extract<ClientMessage, {
    type: "edit";
}>): ClientMessage[];
/** A realtime host's batches of edits, kept until the store has them so that a crash loses none. */
export class Backlog {
    /** @param {ClientMessage} message */
    finish(message: ClientMessage): void;
    /** @param {Content} content */
    add(content: Content): number;
    onSocketLost(): void;
    /** @param {number} held */
    onSnapshot(held: number): void;
    /**
     * @param {number} seq
     * @param {number} stored
     */
    onAcknowledged(seq: number, stored: number): void;
    /** @param {number} seq */
    onRefused(seq: number): void;
    /** The messages that can go now. A tick's edits are a set, so those of two lost ticks must not meet in one. */
    takeMessages(): ClientMessage[];
    #private;
}
export type Content = {
    edits?: Edit[];
    actions?: Action[];
    state?: string;
};
import type { ClientMessage } from "./messages.js";
import type { Edit } from "./messages.js";
import type { Action } from "./messages.js";

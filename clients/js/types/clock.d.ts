export class Clock {
    /**
     * @param {number} tick
     * @param {number} now
     * @param {number} rate
     */
    constructor(tick: number, now: number, rate: number);
    /**
     * A message can be late but never early, so the quickest count, and are only slowly forgotten.
     * @param {number} tick
     * @param {number} now
     */
    noteTick(tick: number, now: number): void;
    /**
     * A sample is half a tick too high on average. So four in five and a quarter of a tick leave a margin of about one
     * tick, which grows with the jitter. Trips that a stall held up are left out.
     * @param {number} sentAt
     * @param {number} firstTick The first that could have taken the message.
     * @param {number} now
     */
    noteTrip(sentAt: number, firstTick: number, now: number): void;
    /** @param {number} now */
    ownTick(now: number): number;
    /**
     * One send behind, to have two states to draw between, and 50 ms more for jitter.
     * @param {number} now
     * @param {number} ticksPerSend
     */
    othersTick(now: number, ticksPerSend: number): number;
    /** @param {number} now */
    takePing(now: number): boolean;
    #private;
}
export type Sample = {
    offset: number;
    trip: number;
};

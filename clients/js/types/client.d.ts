/** Why a client has stopped. */
export class ClosedError extends Error {
    /**
     * @param {number} closeCode
     * @param {Pick<wire.ErrorMessage, "code" | "message">} [refusal]
     */
    constructor(closeCode: number, refusal?: Pick<wire.ErrorMessage, "code" | "message">);
    closeCode: number;
    /** The refusal's code, if there was one. */
    code: string | undefined;
}
/** A connection to one match, which outlives the sockets that carry it. */
export class Client {
    /**
     * Connects, and resolves once the mirror holds a snapshot.
     * @param {string} url
     * @param {FirstMessage} first
     * @param {Options} [options]
     */
    static connect(url: string, first: FirstMessage, options?: Options): Promise<Client>;
    /**
     * Starts to connect. Use this in place of `connect` to listen from the very first event.
     * @param {string} url It may leave out `/v1/ws`.
     * @param {FirstMessage} first
     * @param {Options} [options]
     */
    constructor(url: string, first: FirstMessage, options?: Options);
    /** The match as it stands. There is one from the first `welcome` on. */
    get mirror(): Mirror;
    /** With the option `predict`, this connection's prediction: its `tick`, its `paint` and its `corrections`. */
    get predictor(): Predictor | undefined;
    /**
     * Where to draw everyone now, in tiles, by id. Call it every frame. Without the option `predict`, and in a
     * playback, it gives them as of the last tick.
     */
    positions(): Map<number, {
        x: number;
        y: number;
        facing: wire.Dir;
    }>;
    /**
     * Listens, and returns a function that stops it.
     * @template {keyof Events} Name
     * @param {Name} name
     * @param {(event: Events[Name]) => void} listener
     */
    on<Name extends keyof Events>(name: Name, listener: (event: Events[Name]) => void): () => undefined;
    /**
     * The next such event for which `holds` is true. It rejects if the client closes first.
     * @template {keyof Events} Name
     * @param {Name} name
     * @param {(event: Events[Name]) => unknown} [holds]
     * @returns {Promise<Events[Name]>}
     */
    once<Name extends keyof Events>(name: Name, holds?: (event: Events[Name]) => unknown): Promise<Events[Name]>;
    /**
     * Sends any message, and returns whether it went out: between sockets it is dropped. A `view`, a `pause`, an
     * `overview` and the last direction are remembered for the next socket.
     * @param {wire.ClientMessage} message
     */
    send(message: wire.ClientMessage): boolean;
    /**
     * For a host: adds edits to the next tick, and returns their `seq`. They wait between sockets, and are sent again
     * if the match loses them. It throws, and takes nothing, when 1,024 messages are waiting for the server's store.
     * @param {wire.Edit[]} edits
     * @param {{ actions?: wire.Action[], state?: string }} [more] A referee's actions, and what the next host should know.
     */
    edit(edits: wire.Edit[], { actions, state }?: {
        actions?: wire.Action[];
        state?: string;
    }): number;
    /**
     * Asks the mode's script or host for an action of its own, as a button does. Returns whether that went out.
     * @param {string} name
     * @param {string} [data]
     */
    command(name: string, data?: string): boolean;
    /**
     * Passes a string to others in the match: by default all players and the host. Returns whether it went out.
     * @param {string} data
     * @param {Omit<wire.Say, "data">} [audience]
     */
    say(data: string, audience?: Omit<wire.Say, "data">): boolean;
    /**
     * For a host: ends the match, once it has all the edits so far. Between sockets it waits. Returns false if the
     * client has closed.
     * @param {wire.Finish} [result]
     */
    finish(result?: wire.Finish): boolean;
    /**
     * Holds a direction until the next one. Returns the input's `seq`.
     * @param {wire.Dir} dir
     */
    move(dir: wire.Dir): number;
    /**
     * Uses a skill on a tile, or straight ahead. Returns the input's `seq`.
     * @param {string} skill
     * @param {{ x: number, y: number }} [target]
     */
    cast(skill: string, target?: {
        x: number;
        y: number;
    }): number;
    /**
     * Holds a stick until the next `steer` or `move`. Returns the input's `seq`.
     * @param {number} x From -1, left, to 1.
     * @param {number} y From -1, up, to 1.
     */
    steer(x: number, y: number): number;
    /**
     * Uses the item in a slot, from 0. Returns the input's `seq`.
     * @param {number} slot
     */
    use(slot: number): number;
    /**
     * Chooses a weapon. Returns whether that went out.
     * @param {string} weapon
     */
    choose(weapon: string): boolean;
    /** @param {Required<wire.Rect>} view */
    setView(view: Required<wire.Rect>): void;
    /** Asks for a `pong` event. */
    ping(): void;
    /** Closes, and gives up the seat. If the connection is down, it goes back in the background to do that. */
    leave(): void;
    /** Closes, and leaves the seat held for a `resume`. */
    close(): void;
    #private;
}
/**
 * What a client reports. Messages come whole, and the mirror has already taken them in.
 */
export type Events = {
    /**
     * The server has admitted a connection: the first, or one that replaces another.
     */
    welcome: wire.Welcome;
    /**
     * All state has been replaced. After a server's crash it may
     * be `rewound` to an earlier tick.
     */
    snapshot: wire.Update & {
        rewound: boolean;
    };
    tick: wire.Update;
    /**
     * The viewport has moved.
     */
    view: wire.Update;
    /**
     * The mirror's overview, or the marks on it, have been renewed.
     */
    overview: wire.Overview;
    end: wire.End;
    refused: wire.ErrorMessage;
    /**
     * The server took a message that is probably not what was meant. With no
     * listener it goes to the console.
     */
    warning: wire.ErrorMessage;
    /**
     * Another player, or the host as player 0, has said something.
     */
    said: wire.Said;
    /**
     * For a host: a player has pressed a button, or sent `command`.
     */
    command: wire.ModeCommand;
    /**
     * How many of a party have come, or how many wait in a ranked queue. It is reported
     * every second until the `welcome`.
     */
    waiting: wire.Waiting;
    /**
     * A line of text from the server's operator.
     */
    notice: wire.Notice;
    /**
     * The lobby's leader has changed a setting, which the mirror's welcome now has.
     */
    lobby: wire.Lobby;
    /**
     * This many `said` messages were dropped, because this client was not reading.
     */
    saidDropped: number;
    pong: {
        roundTripMs: number;
        tick: number;
    };
    /**
     * The mirror disagreed with the server, and a snapshot has been asked for.
     */
    desync: string;
    /**
     * The connection was lost with this close code, and another is being made.
     */
    reconnecting: number;
    /**
     * A connection or a try at one has failed for this cause, and another will be made.
     */
    retrying: ClosedError;
    /**
     * Nothing follows. After `end` or `close()` the code is 1000.
     */
    closed: ClosedError;
    /**
     * Every message as it is on the wire.
     */
    frame: {
        text: string;
        sent: boolean;
    };
};
export type Options = {
    /**
     * How long to keep trying after a connection is lost: 60 s.
     */
    reconnectForMs?: number | undefined;
    /**
     * How long a server may be silent, though pinged, before it counts as lost: 10 s.
     */
    patienceMs?: number | undefined;
    /**
     * Whether to pause the feed in a hidden tab: true, except for a host.
     */
    pauseWhenHidden?: boolean | undefined;
    /**
     * Whether to name each input's tick and keep the server's clock, for `positions`: false.
     */
    predict?: boolean | undefined;
    /**
     * For a runtime with no global one, such as Node.js before 22.
     */
    WebSocket?: {
        new (url: string | URL, protocols?: string | string[]): WebSocket;
        prototype: WebSocket;
        readonly CONNECTING: 0;
        readonly OPEN: 1;
        readonly CLOSING: 2;
        readonly CLOSED: 3;
    } | undefined;
};
export type FirstMessage = Extract<wire.ClientMessage, {
    type: "join" | "watch" | "resume" | "host";
}>;
import type * as wire from "./messages.js";
import { Mirror } from "./mirror.js";
import { Predictor } from "./predictor.js";

/** What a client knows of a match, built from whole messages. A method throws if a message does not add up. */
export class Mirror {
    /** @param {Welcome} welcome */
    constructor(welcome: Welcome);
    /** The last tick that it has heard of. */
    tick: number;
    /** @type {Phase} */
    phase: Phase;
    /** The tick at which the phase ends, or 0 if it has no clock. */
    phaseEndsAt: number;
    /** @type {Map<number, number>} Each team's score. */
    scores: Map<number, number>;
    /** @type {Map<number, RosterEntry>} Who is in the match. */
    roster: Map<number, RosterEntry>;
    /** @type {Map<number, Player & { tick: number }>} The players in view, as each was last listed, and when. */
    players: Map<number, Player & {
        tick: number;
    }>;
    /** @type {Map<number, Gear>} Their levels, weapons, items and statuses, where the rules have parts. */
    gear: Map<number, Gear>;
    /** @type {Map<number, Thing>} The mines, items, runners and warnings in view. */
    things: Map<number, Thing>;
    /** @type {Map<number, Life>} Whether each player is on the board, and under trails how it has fared. One with no entry is on it. */
    lives: Map<number, Life>;
    /** @type {Map<string, Display>} What a script or a host is showing this client, by id. */
    displays: Map<string, Display>;
    /** @type {Set<number>} The teams that a referee has put out. */
    eliminated: Set<number>;
    /** Whether the clock has stopped because the match's host has gone. */
    waitsForHost: boolean;
    /** @type {string | undefined} For a host, the `state` that the match held at its last snapshot. */
    hostState: string | undefined;
    /** @type {Overview | undefined} The last coarse map, if the client has sent `overview`. */
    overview: Overview | undefined;
    /** @type {Mate[]} With it, where the players of this client's team are. */
    mates: Mate[];
    /** @type {Cut[]} With it, where that team has been cut off. */
    cuts: Cut[];
    /** @type {Base[]} The bases that stand. */
    bases: Base[];
    /** For a host, the `seq` of its last edits that a tick has taken. */
    editSeq: number;
    /** The match, its rules and this client's seat. */
    welcome: Welcome;
    /** The rectangle whose tiles it holds. */
    get view(): Required<Rect>;
    /** The cells of `view`, row by row. */
    get cells(): Uint16Array<ArrayBuffer>;
    /** The checksum of the tiles in view. */
    get checksum(): number;
    /** In a lobby that a player starts, who that is. */
    get leader(): number | undefined;
    /** This client's own player, in view or not. */
    get me(): (Player & {
        tick: number;
    }) | undefined;
    /**
     * A tile's cell, if it is in view.
     * @param {number} x
     * @param {number} y
     * @returns {number | undefined}
     */
    cell(x: number, y: number): number | undefined;
    /**
     * The team whose trail is on a tile in view, or 0.
     * @param {number} x
     * @param {number} y
     */
    trail(x: number, y: number): number;
    /**
     * The tick in which a tile collapses, if it is in view and isolated.
     * @param {number} x
     * @param {number} y
     */
    deadline(x: number, y: number): number | undefined;
    /**
     * The first tick in which a player in view can use a skill.
     * @param {number} player
     * @param {string} skill
     */
    readyAt(player: number, skill: string): number;
    /**
     * The statuses that hold for a player in view in some tick, from the last one on.
     * @param {number} player
     * @param {number} tick
     */
    statusesOf(player: number, tick: number): import("./messages.js").Status[];
    /**
     * The skills that a player in view has, its weapon first, with their patterns and reach at its level.
     * @param {number} player
     */
    skillsOf(player: number): Skill[];
    /**
     * A skill with the pattern and reach that it has at a level.
     * @param {Skill} skill
     * @param {number} level
     * @returns {Skill}
     */
    atLevel(skill: Skill, level: number): Skill;
    /**
     * Where to draw a player, in tiles, at a time that may lie between ticks.
     * @param {number} id
     * @param {number} tick
     */
    position(id: number, tick: number): {
        x: number;
        y: number;
    } | undefined;
    /** @param {Update} snapshot */
    applySnapshot(snapshot: Update): void;
    /** @param {Update} tick */
    applyTick(tick: Update): void;
    /** @param {Update} view */
    applyView(view: Update): void;
    /** @param {End} end */
    applyEnd(end: End): void;
    #private;
}
import type { Phase } from "./messages.js";
import type { RosterEntry } from "./messages.js";
import type { Player } from "./messages.js";
import type { Gear } from "./messages.js";
import type { Thing } from "./messages.js";
import type { Life } from "./messages.js";
import type { Display } from "./messages.js";
import type { Overview } from "./messages.js";
import type { Mate } from "./messages.js";
import type { Cut } from "./messages.js";
import type { Base } from "./messages.js";
import type { Welcome } from "./messages.js";
import type { Rect } from "./messages.js";
import type { Skill } from "./messages.js";
import type { Update } from "./messages.js";
import type { End } from "./messages.js";

/**
 * One decision of a referee. Its `op` says which other keys it needs.
 */
export type Action = {
    /**
     * A goal's place.
     */
    area?: Rect | undefined;
    /**
     * Up to 2,048 bytes for the result.
     */
    data?: string | undefined;
    /**
     * What to show.
     */
    display?: Display | undefined;
    /**
     * The edit.
     */
    edit?: Edit | undefined;
    /**
     * The referee's own name for a display or a goal.
     */
    id?: string | undefined;
    /**
     * What is done.
     */
    op: ActionOp;
    /**
     * The player's id.
     */
    player?: number | undefined;
    /**
     * A whole number, which may be negative. A team's points stop at 0.
     */
    points?: number | undefined;
    /**
     * The teams from first to last. Without it, the scores decide.
     */
    ranks?: number[] | undefined;
    /**
     * How long it lasts.
     */
    seconds?: number | undefined;
    /**
     * The name of one of the preset's statuses.
     */
    status?: string | undefined;
    /**
     * The team.
     */
    team?: number | undefined;
    /**
     * What to announce.
     */
    text?: string | undefined;
    /**
     * Whom an announcement or a goal is for. The default is everyone.
     */
    to?: Recipient | undefined;
    /**
     * A column.
     */
    x?: number | undefined;
    /**
     * A row.
     */
    y?: number | undefined;
};
/**
 * What an action does. Each is the call of the same name in a script.
 */
export type ActionOp = "add_points" | "eliminate" | "finish" | "teleport" | "set_team" | "inflict" | "cure" | "knock_out" | "show" | "hide" | "announce" | "goal" | "edit";
/**
 * A status that a player is under.
 */
export type ActiveStatus = {
    /**
     * Its name.
     */
    name: string;
    /**
     * The first tick in which it holds.
     */
    since: number;
    /**
     * The first tick in which it no longer does.
     */
    until: number;
};
/**
 * Who hears a `say`. Its sender never does.
 */
export type Audience = "all" | "team" | "host";
/**
 * A rectangle that belongs to a team: a base, or paint on a starting board.
 */
export type Base = {
    /**
     * The height.
     */
    h?: number | undefined;
    /**
     * From 1 to 1024.
     */
    team: number;
    /**
     * The width.
     */
    w?: number | undefined;
    /**
     * The left column.
     */
    x: number;
    /**
     * The top row.
     */
    y: number;
};
/**
 * Where a player is within its tile, under free movement. All are in thousandths of a tile.
 */
export type Body = {
    /**
     * What `x` gains each tick, until the player is listed again.
     */
    dx: number;
    /**
     * The same for `y`.
     */
    dy: number;
    /**
     * Right of the tile's centre, from −500 to 500.
     */
    x: number;
    /**
     * Below it.
     */
    y: number;
};
/**
 * Uses a skill in the next tick.
 */
export type Cast = {
    /**
     * As in `move`.
     */
    seq?: number | undefined;
    /**
     * A name from the `welcome`.
     */
    skill: string;
    /**
     * The tick that is to take it, up to a second ahead. The default, and one that has passed, is the next.
     */
    tick?: number | undefined;
    /**
     * With `y`, the tile to aim at. The default is straight ahead, at full reach.
     */
    x?: number | undefined;
    /**
     * The target's row.
     */
    y?: number | undefined;
};
/**
 * One use of a skill.
 */
export type CastEvent = {
    /**
     * The way that its pattern was turned.
     */
    facing: Dir;
    /**
     * The player's level, which chose the pattern. It is left out at level 1.
     */
    level?: number | undefined;
    /**
     * Who used it.
     */
    player: number;
    /**
     * The first tick in which the player can use it again.
     */
    ready_at: number;
    /**
     * Its name.
     */
    skill: string;
    /**
     * The column that it was aimed at, or where a dash began.
     */
    x: number;
    /**
     * That tile's row.
     */
    y: number;
};
/**
 * Chooses the player's weapon: in the lobby, or later until it is first used.
 */
export type Choose = {
    /**
     * The name of a skill that has `weapon`.
     */
    weapon: string;
};
/**
 * A message from a client. The first on a connection is `join`, `watch`, `resume` or `host`.
 */
export type ClientMessage = ({
    type: "join";
} & Join) | ({
    type: "watch";
} & Watch) | ({
    type: "resume";
} & Resume) | ({
    type: "host";
} & Host) | ({
    type: "move";
} & Move) | ({
    type: "cast";
} & Cast) | {
    type: "start";
} | {
    type: "leave";
} | ({
    type: "edit";
} & EditBatch) | ({
    type: "view";
} & Rect) | {
    type: "pause";
} | {
    type: "sync";
} | {
    id?: number;
    type: "ping";
} | ({
    type: "playback";
} & Playback) | ({
    type: "say";
} & Say) | ({
    type: "finish";
} & Finish) | ({
    type: "steer";
} & Steer) | ({
    type: "choose";
} & Choose) | ({
    type: "use";
} & UseItem) | {
    off?: boolean;
    type: "overview";
} | {
    team: number;
    type: "team";
} | {
    player: number;
    type: "remove";
} | {
    level: string;
    type: "bots";
} | ({
    type: "command";
} & ModeCommand);
/**
 * A skill that is not ready.
 */
export type Cooldown = {
    /**
     * Whose it is.
     */
    player: number;
    /**
     * The first tick in which it can be used.
     */
    ready_at: number;
    /**
     * Its name.
     */
    skill: string;
};
/**
 * What one player did over a match, in tiles. Players who share a deed each get all of it.
 */
export type Credit = {
    /**
     * Other teams' tiles that it cut off.
     */
    cut: number;
    /**
     * Tiles that it won for a team.
     */
    painted: number;
    /**
     * The player.
     */
    player: number;
    /**
     * Isolated tiles that it joined again.
     */
    restored: number;
    /**
     * Its own team's tiles that it cut off.
     */
    team_damage?: number | undefined;
};
/**
 * The paint in one square of the overview that has been cut off.
 */
export type Cut = {
    /**
     * The tick in which that tile collapses.
     */
    collapses_at: number;
    /**
     * How many were cut off.
     */
    tiles: number;
    /**
     * The column of one of its tiles.
     */
    x: number;
    /**
     * That tile's row.
     */
    y: number;
};
/**
 * A way to walk or face.
 */
export type Dir = "up" | "down" | "left" | "right" | "stop";
/**
 * Something that a client can draw without knowing the mode. Even in MessagePack it is a map.
 */
export type Display = {
    /**
     * A zone's tiles.
     */
    area?: Rect | undefined;
    /**
     * The `name` of the `command` that a button sends.
     */
    command?: string | undefined;
    /**
     * A marker's picture: a name such as `flag`, or an emoji.
     */
    icon?: string | undefined;
    /**
     * The referee's own name for it. In an action, it stands beside the display and not in it.
     */
    id?: string | undefined;
    /**
     * `zone`, `marker`, `meter`, `text` or `button`.
     */
    kind: string;
    /**
     * The value of a full meter.
     */
    max?: number | undefined;
    /**
     * In place of `x` and `y`, the player who carries a marker.
     */
    player?: number | undefined;
    /**
     * The team whose colour it has.
     */
    team?: number | undefined;
    /**
     * Its label. Show it as text only.
     */
    text?: string | undefined;
    /**
     * Who sees it, unless everyone does.
     */
    to?: Recipient | undefined;
    /**
     * How full a meter is. It is kept to three decimal places.
     */
    value?: number | undefined;
    /**
     * A marker's column.
     */
    x?: number | undefined;
    /**
     * A marker's row.
     */
    y?: number | undefined;
};
/**
 * A change to a rectangle, a disc or a stroke. `remove_base`, and `erase` with a `team`, may leave all three out, and then cover the board.
 */
export type Edit = {
    /**
     * The height. The default is 1.
     */
    h?: number | undefined;
    /**
     * What is done.
     */
    op: Op;
    /**
     * The player whom the result credits, from 1 to 65535. It need not have a seat.
     */
    player?: number | undefined;
    /**
     * In place of `w` and `h`, the radius of a round brush, from 0 to 256.
     */
    r?: number | undefined;
    /**
     * Whose paint or base. `destroy`, `block` and `clear` leave it out, or at 0.
     */
    team?: number | undefined;
    /**
     * The width. The default is 1.
     */
    w?: number | undefined;
    /**
     * The left column, or with `r` that of the centre.
     */
    x?: number | undefined;
    /**
     * With `r` and `y2`, the column that the brush is drawn to.
     */
    x2?: number | undefined;
    /**
     * The top row, or with `r` that of the centre.
     */
    y?: number | undefined;
    /**
     * The row that the brush is drawn to.
     */
    y2?: number | undefined;
};
/**
 * Edits for the next tick of a realtime clock.
 */
export type EditBatch = {
    /**
     * What the tick begins with, in order.
     */
    actions?: Action[] | undefined;
    /**
     * One bad edit or action refuses them all.
     */
    edits?: Edit[] | undefined;
    /**
     * Whether another part follows. The parts are taken together, with the last one's `seq`.
     */
    more?: boolean | undefined;
    /**
     * Marks a batch that was sent on an earlier connection, so that the match takes it only once.
     */
    resent?: boolean | undefined;
    /**
     * A rising number, which comes back as `edit_seq`. With 0 there is no acknowledgement.
     */
    seq?: number | undefined;
    /**
     * The host's own state as of this batch, of up to 12 KiB. The next host is given it. Without it, the last one stays.
     */
    state?: string | undefined;
};
/**
 * What surrounding unpainted floor does.
 */
export type Enclosure = "off" | "score" | "capture";
/**
 * The result.
 */
export type End = {
    /**
     * What each player did, of those who painted or cut anything.
     */
    credits?: Credit[] | undefined;
    /**
     * What the host gave in `finish`.
     */
    data?: string | undefined;
    /**
     * Whether the store had the result when this was sent.
     */
    durable: boolean;
    /**
     * Whether another part follows.
     */
    more?: boolean | undefined;
    /**
     * Which part this is, from 0.
     */
    part?: number | undefined;
    /**
     * If the match was rated, what that did to each player.
     */
    ratings?: RatingChange[] | undefined;
    /**
     * `score`, `time`, `overtime`, `draw`, `elimination`, `decided` (by its script), `forfeit`, `stopped`, `abandoned` or `failed`.
     */
    reason: string;
    /**
     * Under trails, what everyone who played did, the largest first.
     */
    records?: Tally[] | undefined;
    /**
     * Every team's last score.
     */
    scores?: Score[] | undefined;
    /**
     * The teams, best first.
     */
    standings?: Standing[] | undefined;
    /**
     * The last tick that ran.
     */
    tick: number;
    /**
     * The one team that has rank 1, if the match was decided.
     */
    winner?: number | undefined;
};
/**
 * A refusal, over a WebSocket or as the body of an HTTP error.
 */
export type ErrorMessage = {
    /**
     * A fixed word for programs.
     */
    code: string;
    /**
     * The cause, for people.
     */
    message: string;
    /**
     * The `seq` of the input that was refused.
     */
    seq?: number | undefined;
};
/**
 * How many of a team's tiles something happened to.
 */
export type Event = {
    /**
     * What happened.
     */
    kind: EventKind;
    /**
     * Whose tiles.
     */
    team: number;
    /**
     * How many.
     */
    tiles: number;
};
/**
 * What happened to some tiles.
 */
export type EventKind = "isolated" | "restored" | "collapsed";
/**
 * How much of a match a watcher is sent.
 */
export type Feed = "full" | "scores";
/**
 * Ends a hosted match, with the reason `stopped`. Edits that are waiting run in one last tick.
 */
export type Finish = {
    /**
     * Up to 2,048 bytes for the result, which the server never reads.
     */
    data?: string | undefined;
    /**
     * Whether nobody has won. Every team then has rank 1.
     */
    draw?: boolean | undefined;
    /**
     * The teams from first to last. Any that it leaves out follow by score.
     */
    ranks?: number[] | undefined;
    /**
     * The team that has won. With 0 it is the one that leads alone.
     */
    winner?: number | undefined;
};
/**
 * All that a player has gained, and is under.
 */
export type Gear = {
    /**
     * Whether it may still `choose` another.
     */
    can_choose: boolean;
    /**
     * All that it has earned.
     */
    experience: number;
    /**
     * For each slot, the item's name or `""`.
     */
    items: string[];
    /**
     * From 1.
     */
    level: number;
    /**
     * Whose it is.
     */
    player: number;
    /**
     * One that runs out is not listed again.
     */
    statuses: ActiveStatus[];
    /**
     * The skill that it has chosen, or `""` if the rules have no weapons.
     */
    weapon: string;
};
/**
 * Follows a hosted match as its host.
 */
export type Host = {
    /**
     * How much to send.
     */
    feed?: Feed | undefined;
    /**
     * The match's `host_token`.
     */
    token: string;
    /**
     * On the `full` feed, the part of the board to be sent.
     */
    view?: Rect | undefined;
};
/**
 * A kind of item.
 */
export type Item = {
    /**
     * A line for players.
     */
    description: string;
    /**
     * Whether it acts as it is picked up, and takes no slot.
     */
    instant: boolean;
    /**
     * What `gear`, `things` and `moments` call it.
     */
    name: string;
};
/**
 * Takes a seat. It names one of `preset`, `match`, `code` and `rematch`.
 */
export type Join = {
    /**
     * Joins the private match that has this code.
     */
    code?: string | undefined;
    /**
     * A token from the game's backend, where the server asks for one.
     */
    jwt?: string | undefined;
    /**
     * Makes a retry harmless: a join with the same key returns to the same seat. It opens that seat, so it is a secret: 16 to 128 random characters, new for each match that the player asks for.
     */
    key?: string | undefined;
    /**
     * Joins this public match.
     */
    match?: string | undefined;
    /**
     * What others see.
     */
    name?: string | undefined;
    /**
     * With `preset`, a secret that friends share. They are seated together once `party_size` of them have come.
     */
    party?: string | undefined;
    /**
     * How many are in the party.
     */
    party_size?: number | undefined;
    /**
     * Joins an open lobby of this preset, or makes one.
     */
    preset?: string | undefined;
    /**
     * With `preset`, makes a private match. The `welcome` has its code.
     */
    private?: boolean | undefined;
    /**
     * A seat's token from a finished match. All who played it get one new match, with the same teams.
     */
    rematch?: string | undefined;
    /**
     * The team to play on. With 0 the server picks one.
     */
    team?: number | undefined;
    /**
     * The part of the board to be sent. The default is all of it.
     */
    view?: Rect | undefined;
};
/**
 * One level.
 */
export type Level = {
    /**
     * What cooldowns are multiplied by, in thousandths.
     */
    cooldown_factor: number;
    /**
     * The experience that it needs.
     */
    experience: number;
    /**
     * How many mines a player may have on the board.
     */
    mines: number;
    /**
     * What speeds are multiplied by, in thousandths.
     */
    speed_factor: number;
};
/**
 * Whether a player is on the board, and under trails how it has fared. One that has no entry is on the board.
 */
export type Life = {
    /**
     * If it is not, its entry in `players` only says where it last was.
     */
    alive: boolean;
    /**
     * While it is dead, the first tick in which a `move` brings it back. One that is knocked out returns then by itself.
     */
    back_at: number;
    /**
     * While it is dead: `trail`, `head_on`, `wall` or `no_land` under trails, and `knocked_out` or `eliminated` by a referee.
     */
    cause: string;
    /**
     * Its own deaths.
     */
    deaths: number;
    /**
     * Who caused that, which may be the player itself, or 0.
     */
    killer: number;
    /**
     * Rivals whose deaths it caused.
     */
    kills: number;
    /**
     * Whose it is.
     */
    player: number;
    /**
     * Whether it has just appeared with no clear way ahead, and stands still until its first `move`.
     */
    waits?: boolean | undefined;
    /**
     * The column that it is in, for a viewport to go to.
     */
    x: number;
    /**
     * The row.
     */
    y: number;
};
/**
 * A private lobby's leader has changed a setting, or a rematch's leader has come.
 */
export type Lobby = {
    /**
     * `easy`, `normal` or `hard`.
     */
    bot_level: string;
    /**
     * As in the `welcome`.
     */
    leader?: number | undefined;
};
/**
 * Where a player's team-mates and its team's cuts are. It follows an `overview`, unless there are none.
 */
export type Marks = {
    /**
     * The 32 largest.
     */
    cuts?: Cut[] | undefined;
    /**
     * Up to 256 of the team's players, the client's own among them.
     */
    mates?: Mate[] | undefined;
    /**
     * The tick whose end it shows.
     */
    tick: number;
};
/**
 * Where a player is.
 */
export type Mate = {
    /**
     * The player.
     */
    id: number;
    /**
     * Its column.
     */
    x: number;
    /**
     * Its row.
     */
    y: number;
};
/**
 * An action of the mode's own, for its script or its host.
 */
export type ModeCommand = {
    /**
     * Up to 1,024 bytes. Check it as you would any input.
     */
    data?: string | undefined;
    /**
     * Who sent it. The server fills this in for the host.
     */
    from?: number | undefined;
    /**
     * Up to 64 bytes.
     */
    name: string;
};
/**
 * Something that happened in this tick, for a flash or a sound.
 */
export type Moment = {
    /**
     * Who caused it, or 0.
     */
    by: number;
    /**
     * `hit`, `blocked`, `level`, `picked_up`, `used`, `stolen`, `burst` or `struck`.
     */
    kind: string;
    /**
     * The name of its item or its event.
     */
    name: string;
    /**
     * Whom it happened to, or 0.
     */
    player: number;
    /**
     * A burst's depth in a chain, or the radius of a disc that struck, as in `things`.
     */
    size: number;
    /**
     * The indexes of the tiles that a burst hit.
     */
    tiles: number[];
    /**
     * The column of its tile.
     */
    x: number;
    /**
     * The row.
     */
    y: number;
};
/**
 * Sets the direction that the player holds until the next `move`.
 */
export type Move = {
    /**
     * The direction.
     */
    dir: Dir;
    /**
     * The sender's number for this input, which shows in `players` once a tick has taken it.
     */
    seq?: number | undefined;
    /**
     * The tick that is to take it, up to a second ahead. The default, and one that has passed, is the next.
     */
    tick?: number | undefined;
};
/**
 * A line of text from the server's operator. Show it as text only.
 */
export type Notice = {
    /**
     * From 1 to 400 bytes.
     */
    text: string;
};
/**
 * What an edit does.
 */
export type Op = "paint" | "erase" | "destroy" | "clear" | "fill" | "block" | "add_base" | "remove_base";
/**
 * A coarse map of who owns what, in squares of tiles.
 */
export type Overview = {
    /**
     * Squares in a row.
     */
    columns: number;
    /**
     * A flat list of pairs, row by row: a number of squares, and the team that has the most of each, or 0.
     */
    owners: number[];
    /**
     * The side of a square, in tiles.
     */
    square: number;
    /**
     * The tick whose end it shows.
     */
    tick: number;
};
/**
 * Where a match is in its life.
 */
export type Phase = "lobby" | "playing" | "overtime" | "finished";
/**
 * Steers the playback of a finished match.
 */
export type Playback = {
    /**
     * A multiple of real time, up to 32. With 0 it stands still.
     */
    speed?: number | undefined;
    /**
     * The tick to go to. A snapshot follows.
     */
    tick?: number | undefined;
};
/**
 * An avatar. Until it is listed again, its progress gains `speed` each tick.
 */
export type Player = {
    /**
     * Under free movement, where it is within its tile. Its `speed` and `progress` are then 0.
     */
    body?: Body | undefined;
    /**
     * The way that it faces, and walks if its speed is not 0.
     */
    facing: Dir;
    /**
     * The player.
     */
    id: number;
    /**
     * How far it is towards the next tile, in thousandths.
     */
    progress: number;
    /**
     * The last input taken.
     */
    seq: number;
    /**
     * In thousandths of a tile a tick.
     */
    speed: number;
    /**
     * Its team.
     */
    team: number;
    /**
     * The column of the tile that it last arrived on.
     */
    x: number;
    /**
     * The row of that tile.
     */
    y: number;
};
/**
 * The answer to a `ping`.
 */
export type Pong = {
    /**
     * The ping's `id`.
     */
    id: number;
    /**
     * The last tick that ran.
     */
    tick: number;
};
/**
 * What a ranked match did to one player's rating.
 */
export type RatingChange = {
    /**
     * Its rating after the match.
     */
    after: number;
    /**
     * Its rating when the match was made.
     */
    before: number;
    /**
     * The estimate of its skill after the match.
     */
    mu: number;
    /**
     * The player.
     */
    player: number;
    /**
     * The rank that counted: its team's, or the last if it left.
     */
    rank: number;
    /**
     * How uncertain that estimate is.
     */
    sigma: number;
};
/**
 * One team or one player.
 */
export type Recipient = {
    /**
     * The player.
     */
    player?: number | undefined;
    /**
     * The team.
     */
    team?: number | undefined;
};
/**
 * A rectangle of tiles.
 */
export type Rect = {
    /**
     * The height.
     */
    h?: number | undefined;
    /**
     * The width.
     */
    w?: number | undefined;
    /**
     * The left column.
     */
    x: number;
    /**
     * The top row.
     */
    y: number;
};
/**
 * Where to send the first message again.
 */
export type Redirect = {
    /**
     * The match to name there, in place of any `preset`.
     */
    match?: string | undefined;
    /**
     * A WebSocket URL.
     */
    url: string;
};
/**
 * Returns to a seat.
 */
export type Resume = {
    /**
     * The server needs none for a resume. A library uses it to fetch the result, if the match has ended meanwhile.
     */
    jwt?: string | undefined;
    /**
     * From the seat's `welcome`.
     */
    token: string;
    /**
     * The part of the board to be sent.
     */
    view?: Rect | undefined;
};
/**
 * Who is in a seat.
 */
export type RosterEntry = {
    /**
     * Whether no person is behind it.
     */
    bot: boolean;
    /**
     * Whether a person is at the controls now.
     */
    connected: boolean;
    /**
     * The player.
     */
    id: number;
    /**
     * What the player typed. Show it as text only.
     */
    name: string;
    /**
     * Its team.
     */
    team: number;
};
/**
 * The rules of a match. A hosted match has 0 for all that concern avatars.
 */
export type Rules = {
    /**
     * Under free movement, a stick that is pushed less than this many thousandths is at rest.
     */
    dead_zone?: number | undefined;
    /**
     * Whether players may join after the start.
     */
    drop_in: boolean;
    /**
     * The length of play.
     */
    duration_ticks: number;
    /**
     * What surrounding floor does.
     */
    enclosure: Enclosure;
    /**
     * On another team's paint.
     */
    enemy_paint_speed: number;
    /**
     * Whether players move in any direction.
     */
    free_movement?: boolean | undefined;
    /**
     * How long before the end clients are asked to hide the scores, or 0 for never.
     */
    hide_scores_ticks?: number | undefined;
    /**
     * How many items a player can carry.
     */
    item_slots?: number | undefined;
    /**
     * A stick whose lesser axis is at most this many thousandths of its greater goes along a lane.
     */
    lane_assist?: number | undefined;
    /**
     * How long before the end all obstacles clear, or 0 for never.
     */
    obstacles_clear_ticks: number;
    /**
     * The most that a tie for first may add.
     */
    overtime_ticks: number;
    /**
     * On the player's own connected paint.
     */
    own_paint_speed: number;
    /**
     * Seats on each team.
     */
    players_per_team: number;
    /**
     * The preset's name. A hosted match has none.
     */
    preset?: string | undefined;
    /**
     * `script` or `host`, if one adds rules of its own to a preset.
     */
    referee?: string | undefined;
    /**
     * Whether `say` is refused.
     */
    say_off?: boolean | undefined;
    /**
     * What a score counts.
     */
    score?: Scored | undefined;
    /**
     * Which paint scores.
     */
    scoring?: Scoring | undefined;
    /**
     * A player who stops within this many thousandths of a tile's centre settles on it.
     */
    settle?: number | undefined;
    /**
     * On unpainted floor, in thousandths of a tile a tick.
     */
    speed: number;
    /**
     * Whether players leave trails and die. No team then has a base, and loose paint is ordinary land.
     */
    trails?: boolean | undefined;
    /**
     * Whether walking paints over another team.
     */
    walking_takes_enemy_paint: boolean;
    /**
     * The score that wins at once, or 0 for none.
     */
    winning_score: number;
};
/**
 * A flat list of triples: a tile's index, a length and a value. MessagePack packs it into bytes, as LEB128.
 */
export type Runs = number[];
/**
 * What someone has said.
 */
export type Said = {
    /**
     * What the sender wrote. Check it as you would any input.
     */
    data: string;
    /**
     * The player, or 0 for the host.
     */
    from: number;
};
/**
 * How many `said` messages were dropped because this client was not reading.
 */
export type SaidDropped = {
    /**
     * Since the last such notice.
     */
    count: number;
};
/**
 * A message for others in the match, which is passed on at once and never stored.
 */
export type Say = {
    /**
     * Up to 1,024 bytes from a player and 8,192 from a host, which the server never reads.
     */
    data: string;
    /**
     * In place of `to`, the one player who hears it. The host is player 0.
     */
    player?: number | undefined;
    /**
     * With `to` as `team`, the team that a host speaks to. A player speaks to its own.
     */
    team?: number | undefined;
    /**
     * Who hears it.
     */
    to?: Audience | undefined;
};
/**
 * A team's score.
 */
export type Score = {
    /**
     * In a tick, the change since the score that this client last received.
     */
    delta?: number | undefined;
    /**
     * Its enclosed tiles and those of its paint that score, or its points.
     */
    score: number;
    /**
     * The team.
     */
    team: number;
};
/**
 * What a team's score counts.
 */
export type Scored = "tiles" | "points";
/**
 * Which paint scores.
 */
export type Scoring = "connected" | "painted";
/**
 * A message from the server.
 */
export type ServerMessage = ({
    type: "welcome";
} & Welcome) | ({
    type: "snapshot";
} & Update) | ({
    type: "tick";
} & Update) | ({
    type: "view";
} & Update) | ({
    type: "end";
} & End) | ({
    type: "error";
} & ErrorMessage) | ({
    type: "pong";
} & Pong) | ({
    type: "redirect";
} & Redirect) | ({
    type: "said";
} & Said) | ({
    type: "said_dropped";
} & SaidDropped) | ({
    type: "warning";
} & ErrorMessage) | ({
    type: "overview";
} & Overview) | ({
    type: "marks";
} & Marks) | ({
    type: "timing";
} & Timing) | ({
    type: "waiting";
} & Waiting) | ({
    type: "lobby";
} & Lobby) | ({
    type: "command";
} & ModeCommand) | ({
    type: "notice";
} & Notice);
/**
 * Something that a player can do besides walk.
 */
export type Skill = {
    /**
     * The time from one use to the next.
     */
    cooldown_ticks: number;
    /**
     * `hit`, `paint`, `destroy`, `mend`, `block`, `erase`, `dash`, `teleport` or `mine`.
     */
    effect: string;
    /**
     * What `cast` calls it.
     */
    name: string;
    /**
     * A flat list of pairs: steps right and down from the target, for a player who faces up.
     */
    pattern: number[];
    /**
     * How far the target may be, in steps along rows and columns. For a dash or a teleport, its length.
     */
    reach: number;
    /**
     * Whether it is one of those of which each player chooses one.
     */
    weapon?: boolean | undefined;
};
/**
 * A status that a skill gives its user, from the tick that takes the cast.
 */
export type SkillStatus = {
    /**
     * The skill's name.
     */
    skill: string;
    /**
     * The status's name.
     */
    status: string;
    /**
     * How many ticks it holds in.
     */
    ticks: number;
};
/**
 * A team's place in a result, with its tile counts over the match.
 */
export type Standing = {
    /**
     * Its isolated tiles whose time ran out.
     */
    collapsed: number;
    /**
     * Its tiles that were cut off.
     */
    isolated: number;
    /**
     * Tiles that ceased to be its paint, collapsed ones included.
     */
    lost: number;
    /**
     * Tiles that became its paint.
     */
    painted: number;
    /**
     * One more than the number of teams that did better. In a match that nobody has won, first place is shared.
     */
    rank: number;
    /**
     * Its isolated tiles that were joined again.
     */
    restored: number;
    /**
     * Its last score.
     */
    score: number;
    /**
     * The team.
     */
    team: number;
};
/**
 * A kind of status.
 */
export type Status = {
    /**
     * Whether a shield keeps it off.
     */
    harmful: boolean;
    /**
     * Whether no item can be used.
     */
    locks_items: boolean;
    /**
     * The skills that cannot be used.
     */
    locks_skills: string[];
    /**
     * What `gear` calls it.
     */
    name: string;
    /**
     * Whether the player goes the opposite way to the one that it holds.
     */
    reverses: boolean;
    /**
     * Whether it ends and keeps off harmful statuses, and pushes.
     */
    shields: boolean;
    /**
     * What speed is multiplied by, in thousandths. With 0 the player can neither move nor turn.
     */
    speed_factor: number;
    /**
     * Whether walking paints nothing.
     */
    stops_painting?: boolean | undefined;
};
/**
 * Sets the stick that the player holds until the next `steer` or `move`. Without free movement, the nearest of the four directions counts.
 */
export type Steer = {
    /**
     * As in `move`.
     */
    seq?: number | undefined;
    /**
     * The tick that is to take it, up to a second ahead. The default, and one that has passed, is the next.
     */
    tick?: number | undefined;
    /**
     * From −1, left, to 1. It is rounded to thousandths.
     */
    x: number;
    /**
     * From −1, up, to 1.
     */
    y: number;
};
/**
 * What one player did in a round of trails.
 */
export type Tally = {
    /**
     * Whether no person was behind it.
     */
    bot: boolean;
    /**
     * Its own deaths.
     */
    deaths: number;
    /**
     * Rivals whose deaths it caused.
     */
    kills: number;
    /**
     * Its land at the end, which is 0 if it had left.
     */
    land: number;
    /**
     * The most that it had at once.
     */
    most_land: number;
    /**
     * What the player typed. Show it as text only.
     */
    name: string;
    /**
     * The player.
     */
    player: number;
    /**
     * The team that it was.
     */
    team: number;
};
/**
 * Something on the board besides paint and players. It stays until `gone` lists it, or its `area` is out of view.
 */
export type Thing = {
    /**
     * The smallest rectangle that holds all that it covers or threatens.
     */
    area: Rect;
    /**
     * What a runner's `x` gains each tick, or a lane's front from `starts_at` on.
     */
    dx: number;
    /**
     * The same for `y`.
     */
    dy: number;
    /**
     * The tick in which it bursts, strikes or ends. An item has 0.
     */
    ends_at: number;
    /**
     * Its number in the match.
     */
    id: number;
    /**
     * `mine`, `item`, `runner`, `disc` or `lane`.
     */
    kind: string;
    /**
     * The name of its item or its event.
     */
    name: string;
    /**
     * Whose it is, or 0.
     */
    player: number;
    /**
     * A disc's radius or a lane's width, in thousandths of a tile; or a mine's depth in a chain, from 1.
     */
    size: number;
    /**
     * The tick from which a mine warns, or in which a lane's sweep begins; otherwise the tick that made it.
     */
    starts_at: number;
    /**
     * That player's team, or 0.
     */
    team: number;
    /**
     * The indexes of the tiles that a mine would hit now.
     */
    tiles: number[];
    /**
     * In thousandths of a tile, with the centre of column n at 1000 n. A lane's is where its sweep begins.
     */
    x: number;
    /**
     * The same for rows.
     */
    y: number;
};
/**
 * How early or late an input that named its tick has come.
 */
export type Timing = {
    /**
     * The tick that it named, less the first that could have taken it. Below 0 it was late.
     */
    early: number;
    /**
     * The input's.
     */
    seq: number;
};
/**
 * The body of a `snapshot`, a `tick` or a `view`. Every part has all of its fields that are not lists.
 */
export type Update = {
    /**
     * Passing lines from the referee. Show them as text only.
     */
    announcements?: string[] | undefined;
    /**
     * With `bases_changed`, every team's bases.
     */
    bases?: Base[] | undefined;
    /**
     * Whether `bases` lists all that now stand. A snapshot without it has those of the `welcome`.
     */
    bases_changed?: boolean | undefined;
    /**
     * The skills that were used in this tick.
     */
    casts?: CastEvent[] | undefined;
    /**
     * On the `full` feed, the checksum of the board or of the view.
     */
    checksum?: number | undefined;
    /**
     * The skills that are not ready, of each player who comes into view; or that an item has made ready.
     */
    cooldowns?: Cooldown[] | undefined;
    /**
     * In a snapshot or a `view`: index, length and deadline of each run of isolated tiles.
     */
    deadlines?: Runs | undefined;
    /**
     * All that this client may see in a snapshot, and those that changed in a tick.
     */
    displays?: Display[] | undefined;
    /**
     * The `seq` of the last `edit` that a tick has taken: in a snapshot, and for a host in the tick that took it.
     */
    edit_seq?: number | undefined;
    /**
     * The teams that are out: all in a snapshot, and the new ones in a tick.
     */
    eliminated?: number[] | undefined;
    /**
     * One for each kind and team.
     */
    events?: Event[] | undefined;
    /**
     * Where the rules have any: that of each player who comes into view, or whose gear changed.
     */
    gear?: Gear[] | undefined;
    /**
     * The ids of the things that are no more.
     */
    gone?: number[] | undefined;
    /**
     * The ids of the displays that this client sees no more.
     */
    hidden?: string[] | undefined;
    /**
     * The ids of players who gave up their seats.
     */
    left?: number[] | undefined;
    /**
     * On the `full` feed. A snapshot has everyone under trails, and otherwise those who are off the board. A tick has those that changed.
     */
    lives?: Life[] | undefined;
    /**
     * What else happened in this tick.
     */
    moments?: Moment[] | undefined;
    /**
     * Whether another part follows.
     */
    more?: boolean | undefined;
    /**
     * Which part this is, from 0.
     */
    part?: number | undefined;
    /**
     * On every snapshot, and on a tick when it or `phase_ends_at` changes.
     */
    phase?: Phase | undefined;
    /**
     * With `phase`, the tick at which it ends. It is left out when the phase has no clock.
     */
    phase_ends_at?: number | undefined;
    /**
     * Everyone in a snapshot; in a tick, those whose tile, facing, speed or `seq` changed.
     */
    players?: Player[] | undefined;
    /**
     * Everyone in a snapshot; in a tick, those who joined, dropped or came back.
     */
    roster?: RosterEntry[] | undefined;
    /**
     * All teams in a snapshot, and those that changed in a tick.
     */
    scores?: Score[] | undefined;
    /**
     * In a host's snapshot, the `state` that goes with `edit_seq`.
     */
    state?: string | undefined;
    /**
     * With `edit_seq` in a tick, the last `seq` that is in the store. A crash cannot lose it or those before it.
     */
    stored_seq?: number | undefined;
    /**
     * Those that come into view or changed.
     */
    things?: Thing[] | undefined;
    /**
     * The tick whose end it shows.
     */
    tick: number;
    /**
     * Index, length and cell of each run. In a snapshot, a tile that is not listed is 0.
     */
    tiles?: Runs | undefined;
    /**
     * The checksum of that layer, when it is not 0.
     */
    trail_checksum?: number | undefined;
    /**
     * Like `tiles`, for a second layer: a trail is loose paint of its team, and 0 is none.
     */
    trails?: Runs | undefined;
    /**
     * In a snapshot or a `view`, the viewport in force: what was asked for, rounded out to whole chunks.
     */
    view?: Rect | undefined;
    /**
     * It is on every snapshot and tick while the clock has stopped because the match's host has gone.
     */
    waits_for_host?: boolean | undefined;
};
/**
 * A skill's pattern and reach from some level on.
 */
export type Upgrade = {
    /**
     * That level.
     */
    level: number;
    /**
     * As in `skills`.
     */
    pattern: number[];
    /**
     * As in `skills`.
     */
    reach: number;
    /**
     * Its name.
     */
    skill: string;
};
/**
 * Uses an item in the next tick.
 */
export type UseItem = {
    /**
     * As in `move`.
     */
    seq?: number | undefined;
    /**
     * Its place in the player's `items`, from 0.
     */
    slot: number;
    /**
     * The tick that is to take it, up to a second ahead. The default, and one that has passed, is the next.
     */
    tick?: number | undefined;
};
/**
 * How a party or a ranked queue stands. A party that is gathering gets it in answer to a `ping`.
 */
export type Waiting = {
    /**
     * How many it has in all.
     */
    party_size: number;
    /**
     * How many of the party have come.
     */
    present: number;
    /**
     * In a ranked queue, how many people wait for this preset over all nodes, this one included.
     */
    queued?: number | undefined;
    /**
     * In a ranked queue, how long this player has waited.
     */
    waited_seconds?: number | undefined;
};
/**
 * Follows a match. It names `match` or `code`.
 */
export type Watch = {
    /**
     * A private match's code.
     */
    code?: string | undefined;
    /**
     * How much to send.
     */
    feed?: Feed | undefined;
    /**
     * A token from the game's backend, where the server asks for one.
     */
    jwt?: string | undefined;
    /**
     * A match that is not private.
     */
    match?: string | undefined;
    /**
     * On the `scores` feed, the most messages a second. With 0 every tick is sent.
     */
    rate?: number | undefined;
    /**
     * The admin token, which opens any match with no code and no `jwt`.
     */
    token?: string | undefined;
    /**
     * On the `full` feed, the part of the board to be sent.
     */
    view?: Rect | undefined;
};
/**
 * The match that a connection has been admitted to.
 */
export type Welcome = {
    /**
     * Every team's bases, until a snapshot or a tick has `bases_changed`.
     */
    bases?: Base[] | undefined;
    /**
     * In a lobby that a player leads, how well the bots will play.
     */
    bot_level?: string | undefined;
    /**
     * A private match's code.
     */
    code?: string | undefined;
    /**
     * The statuses that skills give their own users.
     */
    doses?: SkillStatus[] | undefined;
    /**
     * Rises each time that the match is loaded from the store.
     */
    epoch: number;
    /**
     * The tick at which this epoch began. A client that saw a later one in an earlier epoch has been rewound.
     */
    epoch_tick: number;
    /**
     * In a rematch or a match with a roster, how many people it keeps seats for.
     */
    expected?: number | undefined;
    /**
     * A tile that a `tick` shows as isolated collapses this many ticks later.
     */
    grace_ticks: number;
    /**
     * The names of the events that strike the board, such as `meteors`.
     */
    hazards?: string[] | undefined;
    /**
     * Rows.
     */
    height: number;
    /**
     * The kinds of item.
     */
    items?: Item[] | undefined;
    /**
     * In a playback, the match's last tick.
     */
    last_tick?: number | undefined;
    /**
     * In a rematch's lobby, the player who led the match before. It leads whenever it is connected.
     */
    leader?: number | undefined;
    /**
     * From level 1, if the rules have levels.
     */
    levels?: Level[] | undefined;
    /**
     * The match's id.
     */
    match: string;
    /**
     * Whether another part follows.
     */
    more?: boolean | undefined;
    /**
     * Whether a `join` with `rematch` will be refused after this match.
     */
    no_rematch?: boolean | undefined;
    /**
     * Which part this is, from 0.
     */
    part?: number | undefined;
    /**
     * Whether this is the playback of a finished match.
     */
    playback?: boolean | undefined;
    /**
     * A player's own id.
     */
    player?: number | undefined;
    /**
     * Whether the match is ranked, so that leaving it counts as a loss.
     */
    ranked?: boolean | undefined;
    /**
     * The other rules in force.
     */
    rules: Rules;
    /**
     * The skills that players have.
     */
    skills?: Skill[] | undefined;
    /**
     * In a playback, the tick at which the lobby ended.
     */
    start_tick?: number | undefined;
    /**
     * The kinds of status.
     */
    statuses?: Status[] | undefined;
    /**
     * A player's own team.
     */
    team?: number | undefined;
    /**
     * Ticks a second.
     */
    tick_rate: number;
    /**
     * If the `tick` messages of several ticks arrive together, how many.
     */
    ticks_per_send?: number | undefined;
    /**
     * What a player sends in `resume`.
     */
    token?: string | undefined;
    /**
     * How they grow, each in order of level.
     */
    upgrades?: Upgrade[] | undefined;
    /**
     * Columns.
     */
    width: number;
};

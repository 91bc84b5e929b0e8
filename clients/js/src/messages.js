// Generated from the protocol's JSON Schema by generate-messages.js.

/**
 * One decision of a referee. Its `op` says which other keys it needs.
 * @typedef {object} Action
 * @property {Rect} [area] A goal's place.
 * @property {string} [data] Up to 2,048 bytes for the result.
 * @property {Display} [display] What to show.
 * @property {Edit} [edit] The edit.
 * @property {string} [id] The referee's own name for a display or a goal.
 * @property {ActionOp} op What is done.
 * @property {number} [player] The player's id.
 * @property {number} [points] A whole number, which may be negative. A team's points stop at 0.
 * @property {number[]} [ranks] The teams from first to last. Without it, the scores decide.
 * @property {number} [seconds] How long it lasts.
 * @property {string} [status] The name of one of the preset's statuses.
 * @property {number} [team] The team.
 * @property {string} [text] What to announce.
 * @property {Recipient} [to] Whom an announcement or a goal is for. The default is everyone.
 * @property {number} [x] A column.
 * @property {number} [y] A row.
 */

/**
 * What an action does. Each is the call of the same name in a script.
 * @typedef {"add_points" | "eliminate" | "finish" | "teleport" | "set_team" | "inflict" | "cure" | "knock_out" | "show" | "hide" | "announce" | "goal" | "edit"} ActionOp
 */

/**
 * A status that a player is under.
 * @typedef {object} ActiveStatus
 * @property {string} name Its name.
 * @property {number} since The first tick in which it holds.
 * @property {number} until The first tick in which it no longer does.
 */

/**
 * Who hears a `say`. Its sender never does.
 * @typedef {"all" | "team" | "host"} Audience
 */

/**
 * A rectangle that belongs to a team: a base, or paint on a starting board.
 * @typedef {object} Base
 * @property {number} [h] The height.
 * @property {number} team From 1 to 1024.
 * @property {number} [w] The width.
 * @property {number} x The left column.
 * @property {number} y The top row.
 */

/**
 * Where a player is within its tile, under free movement. All are in thousandths of a tile.
 * @typedef {object} Body
 * @property {number} dx What `x` gains each tick, until the player is listed again.
 * @property {number} dy The same for `y`.
 * @property {number} x Right of the tile's centre, from −500 to 500.
 * @property {number} y Below it.
 */

/**
 * Uses a skill in the next tick.
 * @typedef {object} Cast
 * @property {number} [seq] As in `move`.
 * @property {string} skill A name from the `welcome`.
 * @property {number} [tick] The tick that is to take it, up to a second ahead. The default, and one that has passed, is the next.
 * @property {number} [x] With `y`, the tile to aim at. The default is straight ahead, at full reach.
 * @property {number} [y] The target's row.
 */

/**
 * One use of a skill.
 * @typedef {object} CastEvent
 * @property {Dir} facing The way that its pattern was turned.
 * @property {number} [level] The player's level, which chose the pattern. It is left out at level 1.
 * @property {number} player Who used it.
 * @property {number} ready_at The first tick in which the player can use it again.
 * @property {string} skill Its name.
 * @property {number} x The column that it was aimed at, or where a dash began.
 * @property {number} y That tile's row.
 */

/**
 * Chooses the player's weapon: in the lobby, or later until it is first used.
 * @typedef {object} Choose
 * @property {string} weapon The name of a skill that has `weapon`.
 */

/**
 * A message from a client. The first on a connection is `join`, `watch`, `resume` or `host`.
 * @typedef {({ type: "join" } & Join) | ({ type: "watch" } & Watch) | ({ type: "resume" } & Resume) | ({ type: "host" } & Host) | ({ type: "move" } & Move) | ({ type: "cast" } & Cast) | { type: "start" } | { type: "leave" } | ({ type: "edit" } & EditBatch) | ({ type: "view" } & Rect) | { type: "pause" } | { type: "sync" } | { id?: number, type: "ping" } | ({ type: "playback" } & Playback) | ({ type: "say" } & Say) | ({ type: "finish" } & Finish) | ({ type: "steer" } & Steer) | ({ type: "choose" } & Choose) | ({ type: "use" } & UseItem) | { off?: boolean, type: "overview" } | { team: number, type: "team" } | { player: number, type: "remove" } | { level: string, type: "bots" } | ({ type: "command" } & ModeCommand)} ClientMessage
 */

/**
 * A skill that is not ready.
 * @typedef {object} Cooldown
 * @property {number} player Whose it is.
 * @property {number} ready_at The first tick in which it can be used.
 * @property {string} skill Its name.
 */

/**
 * What one player did over a match, in tiles. Players who share a deed each get all of it.
 * @typedef {object} Credit
 * @property {number} cut Other teams' tiles that it cut off.
 * @property {number} painted Tiles that it won for a team.
 * @property {number} player The player.
 * @property {number} restored Isolated tiles that it joined again.
 * @property {number} [team_damage] Its own team's tiles that it cut off.
 */

/**
 * The paint in one square of the overview that has been cut off.
 * @typedef {object} Cut
 * @property {number} collapses_at The tick in which that tile collapses.
 * @property {number} tiles How many were cut off.
 * @property {number} x The column of one of its tiles.
 * @property {number} y That tile's row.
 */

/**
 * A way to walk or face.
 * @typedef {"up" | "down" | "left" | "right" | "stop"} Dir
 */

/**
 * Something that a client can draw without knowing the mode. Even in MessagePack it is a map.
 * @typedef {object} Display
 * @property {Rect} [area] A zone's tiles.
 * @property {string} [command] The `name` of the `command` that a button sends.
 * @property {string} [icon] A marker's picture: a name such as `flag`, or an emoji.
 * @property {string} [id] The referee's own name for it. In an action, it stands beside the display and not in it.
 * @property {string} kind `zone`, `marker`, `meter`, `text` or `button`.
 * @property {number} [max] The value of a full meter.
 * @property {number} [player] In place of `x` and `y`, the player who carries a marker.
 * @property {number} [team] The team whose colour it has.
 * @property {string} [text] Its label. Show it as text only.
 * @property {Recipient} [to] Who sees it, unless everyone does.
 * @property {number} [value] How full a meter is. It is kept to three decimal places.
 * @property {number} [x] A marker's column.
 * @property {number} [y] A marker's row.
 */

/**
 * A change to a rectangle, a disc or a stroke. `remove_base`, and `erase` with a `team`, may leave all three out, and then cover the board.
 * @typedef {object} Edit
 * @property {number} [h] The height. The default is 1.
 * @property {Op} op What is done.
 * @property {number} [player] The player whom the result credits, from 1 to 65535. It need not have a seat.
 * @property {number} [r] In place of `w` and `h`, the radius of a round brush, from 0 to 256.
 * @property {number} [team] Whose paint or base. `destroy`, `block` and `clear` leave it out, or at 0.
 * @property {number} [w] The width. The default is 1.
 * @property {number} [x] The left column, or with `r` that of the centre.
 * @property {number} [x2] With `r` and `y2`, the column that the brush is drawn to.
 * @property {number} [y] The top row, or with `r` that of the centre.
 * @property {number} [y2] The row that the brush is drawn to.
 */

/**
 * Edits for the next tick of a realtime clock.
 * @typedef {object} EditBatch
 * @property {Action[]} [actions] What the tick begins with, in order.
 * @property {Edit[]} [edits] One bad edit or action refuses them all.
 * @property {boolean} [more] Whether another part follows. The parts are taken together, with the last one's `seq`.
 * @property {boolean} [resent] Marks a batch that was sent on an earlier connection, so that the match takes it only once.
 * @property {number} [seq] A rising number, which comes back as `edit_seq`. With 0 there is no acknowledgement.
 * @property {string} [state] The host's own state as of this batch, of up to 12 KiB. The next host is given it. Without it, the last one stays.
 */

/**
 * What surrounding unpainted floor does.
 * @typedef {"off" | "score" | "capture"} Enclosure
 */

/**
 * The result.
 * @typedef {object} End
 * @property {Credit[]} [credits] What each player did, of those who painted or cut anything.
 * @property {string} [data] What the host gave in `finish`.
 * @property {boolean} durable Whether the store had the result when this was sent.
 * @property {boolean} [more] Whether another part follows.
 * @property {number} [part] Which part this is, from 0.
 * @property {RatingChange[]} [ratings] If the match was rated, what that did to each player.
 * @property {string} reason `score`, `time`, `overtime`, `draw`, `elimination`, `decided` (by its script), `forfeit`, `stopped`, `abandoned` or `failed`.
 * @property {Tally[]} [records] Under trails, what everyone who played did, the largest first.
 * @property {Score[]} [scores] Every team's last score.
 * @property {Standing[]} [standings] The teams, best first.
 * @property {number} tick The last tick that ran.
 * @property {number} [winner] The one team that has rank 1, if the match was decided.
 */

/**
 * A refusal, over a WebSocket or as the body of an HTTP error.
 * @typedef {object} ErrorMessage
 * @property {string} code A fixed word for programs.
 * @property {string} message The cause, for people.
 * @property {number} [seq] The `seq` of the input that was refused.
 */

/**
 * How many of a team's tiles something happened to.
 * @typedef {object} Event
 * @property {EventKind} kind What happened.
 * @property {number} team Whose tiles.
 * @property {number} tiles How many.
 */

/**
 * What happened to some tiles.
 * @typedef {"isolated" | "restored" | "collapsed"} EventKind
 */

/**
 * How much of a match a watcher is sent.
 * @typedef {"full" | "scores"} Feed
 */

/**
 * Ends a hosted match, with the reason `stopped`. Edits that are waiting run in one last tick.
 * @typedef {object} Finish
 * @property {string} [data] Up to 2,048 bytes for the result, which the server never reads.
 * @property {boolean} [draw] Whether nobody has won. Every team then has rank 1.
 * @property {number[]} [ranks] The teams from first to last. Any that it leaves out follow by score.
 * @property {number} [winner] The team that has won. With 0 it is the one that leads alone.
 */

/**
 * All that a player has gained, and is under.
 * @typedef {object} Gear
 * @property {boolean} can_choose Whether it may still `choose` another.
 * @property {number} experience All that it has earned.
 * @property {string[]} items For each slot, the item's name or `""`.
 * @property {number} level From 1.
 * @property {number} player Whose it is.
 * @property {ActiveStatus[]} statuses One that runs out is not listed again.
 * @property {string} weapon The skill that it has chosen, or `""` if the rules have no weapons.
 */

/**
 * Follows a hosted match as its host.
 * @typedef {object} Host
 * @property {Feed} [feed] How much to send.
 * @property {string} token The match's `host_token`.
 * @property {Rect} [view] On the `full` feed, the part of the board to be sent.
 */

/**
 * A kind of item.
 * @typedef {object} Item
 * @property {string} description A line for players.
 * @property {boolean} instant Whether it acts as it is picked up, and takes no slot.
 * @property {string} name What `gear`, `things` and `moments` call it.
 */

/**
 * Takes a seat. It names one of `preset`, `match`, `code` and `rematch`.
 * @typedef {object} Join
 * @property {string} [code] Joins the private match that has this code.
 * @property {string} [jwt] A token from the game's backend, where the server asks for one.
 * @property {string} [key] Makes a retry harmless: a join with the same key returns to the same seat. It opens that seat, so it is a secret: 16 to 128 random characters, new for each match that the player asks for.
 * @property {string} [match] Joins this public match.
 * @property {string} [name] What others see.
 * @property {string} [party] With `preset`, a secret that friends share. They are seated together once `party_size` of them have come.
 * @property {number} [party_size] How many are in the party.
 * @property {string} [preset] Joins an open lobby of this preset, or makes one.
 * @property {boolean} [private] With `preset`, makes a private match. The `welcome` has its code.
 * @property {string} [rematch] A seat's token from a finished match. All who played it get one new match, with the same teams.
 * @property {number} [team] The team to play on. With 0 the server picks one.
 * @property {Rect} [view] The part of the board to be sent. The default is all of it.
 */

/**
 * One level.
 * @typedef {object} Level
 * @property {number} cooldown_factor What cooldowns are multiplied by, in thousandths.
 * @property {number} experience The experience that it needs.
 * @property {number} mines How many mines a player may have on the board.
 * @property {number} speed_factor What speeds are multiplied by, in thousandths.
 */

/**
 * Whether a player is on the board, and under trails how it has fared. One that has no entry is on the board.
 * @typedef {object} Life
 * @property {boolean} alive If it is not, its entry in `players` only says where it last was.
 * @property {number} back_at While it is dead, the first tick in which a `move` brings it back. One that is knocked out returns then by itself.
 * @property {string} cause While it is dead: `trail`, `head_on`, `wall` or `no_land` under trails, and `knocked_out` or `eliminated` by a referee.
 * @property {number} deaths Its own deaths.
 * @property {number} killer Who caused that, which may be the player itself, or 0.
 * @property {number} kills Rivals whose deaths it caused.
 * @property {number} player Whose it is.
 * @property {boolean} [waits] Whether it has just appeared with no clear way ahead, and stands still until its first `move`.
 * @property {number} x The column that it is in, for a viewport to go to.
 * @property {number} y The row.
 */

/**
 * A private lobby's leader has changed a setting, or a rematch's leader has come.
 * @typedef {object} Lobby
 * @property {string} bot_level `easy`, `normal` or `hard`.
 * @property {number} [leader] As in the `welcome`.
 */

/**
 * Where a player's team-mates and its team's cuts are. It follows an `overview`, unless there are none.
 * @typedef {object} Marks
 * @property {Cut[]} [cuts] The 32 largest.
 * @property {Mate[]} [mates] Up to 256 of the team's players, the client's own among them.
 * @property {number} tick The tick whose end it shows.
 */

/**
 * Where a player is.
 * @typedef {object} Mate
 * @property {number} id The player.
 * @property {number} x Its column.
 * @property {number} y Its row.
 */

/**
 * An action of the mode's own, for its script or its host.
 * @typedef {object} ModeCommand
 * @property {string} [data] Up to 1,024 bytes. Check it as you would any input.
 * @property {number} [from] Who sent it. The server fills this in for the host.
 * @property {string} name Up to 64 bytes.
 */

/**
 * Something that happened in this tick, for a flash or a sound.
 * @typedef {object} Moment
 * @property {number} by Who caused it, or 0.
 * @property {string} kind `hit`, `blocked`, `level`, `picked_up`, `used`, `stolen`, `burst` or `struck`.
 * @property {string} name The name of its item or its event.
 * @property {number} player Whom it happened to, or 0.
 * @property {number} size A burst's depth in a chain, or the radius of a disc that struck, as in `things`.
 * @property {number[]} tiles The indexes of the tiles that a burst hit.
 * @property {number} x The column of its tile.
 * @property {number} y The row.
 */

/**
 * Sets the direction that the player holds until the next `move`.
 * @typedef {object} Move
 * @property {Dir} dir The direction.
 * @property {number} [seq] The sender's number for this input, which shows in `players` once a tick has taken it.
 * @property {number} [tick] The tick that is to take it, up to a second ahead. The default, and one that has passed, is the next.
 */

/**
 * A line of text from the server's operator. Show it as text only.
 * @typedef {object} Notice
 * @property {string} text From 1 to 400 bytes.
 */

/**
 * What an edit does.
 * @typedef {"paint" | "erase" | "destroy" | "clear" | "fill" | "block" | "add_base" | "remove_base"} Op
 */

/**
 * A coarse map of who owns what, in squares of tiles.
 * @typedef {object} Overview
 * @property {number} columns Squares in a row.
 * @property {number[]} owners A flat list of pairs, row by row: a number of squares, and the team that has the most of each, or 0.
 * @property {number} square The side of a square, in tiles.
 * @property {number} tick The tick whose end it shows.
 */

/**
 * Where a match is in its life.
 * @typedef {"lobby" | "playing" | "overtime" | "finished"} Phase
 */

/**
 * Steers the playback of a finished match.
 * @typedef {object} Playback
 * @property {number} [speed] A multiple of real time, up to 32. With 0 it stands still.
 * @property {number} [tick] The tick to go to. A snapshot follows.
 */

/**
 * An avatar. Until it is listed again, its progress gains `speed` each tick.
 * @typedef {object} Player
 * @property {Body} [body] Under free movement, where it is within its tile. Its `speed` and `progress` are then 0.
 * @property {Dir} facing The way that it faces, and walks if its speed is not 0.
 * @property {number} id The player.
 * @property {number} progress How far it is towards the next tile, in thousandths.
 * @property {number} seq The last input taken.
 * @property {number} speed In thousandths of a tile a tick.
 * @property {number} team Its team.
 * @property {number} x The column of the tile that it last arrived on.
 * @property {number} y The row of that tile.
 */

/**
 * The answer to a `ping`.
 * @typedef {object} Pong
 * @property {number} id The ping's `id`.
 * @property {number} tick The last tick that ran.
 */

/**
 * What a ranked match did to one player's rating.
 * @typedef {object} RatingChange
 * @property {number} after Its rating after the match.
 * @property {number} before Its rating when the match was made.
 * @property {number} mu The estimate of its skill after the match.
 * @property {number} player The player.
 * @property {number} rank The rank that counted: its team's, or the last if it left.
 * @property {number} sigma How uncertain that estimate is.
 */

/**
 * One team or one player.
 * @typedef {object} Recipient
 * @property {number} [player] The player.
 * @property {number} [team] The team.
 */

/**
 * A rectangle of tiles.
 * @typedef {object} Rect
 * @property {number} [h] The height.
 * @property {number} [w] The width.
 * @property {number} x The left column.
 * @property {number} y The top row.
 */

/**
 * Where to send the first message again.
 * @typedef {object} Redirect
 * @property {string} [match] The match to name there, in place of any `preset`.
 * @property {string} url A WebSocket URL.
 */

/**
 * Returns to a seat.
 * @typedef {object} Resume
 * @property {string} [jwt] The server needs none for a resume. A library uses it to fetch the result, if the match has ended meanwhile.
 * @property {string} token From the seat's `welcome`.
 * @property {Rect} [view] The part of the board to be sent.
 */

/**
 * Who is in a seat.
 * @typedef {object} RosterEntry
 * @property {boolean} bot Whether no person is behind it.
 * @property {boolean} connected Whether a person is at the controls now.
 * @property {number} id The player.
 * @property {string} name What the player typed. Show it as text only.
 * @property {number} team Its team.
 */

/**
 * The rules of a match. A hosted match has 0 for all that concern avatars.
 * @typedef {object} Rules
 * @property {number} [dead_zone] Under free movement, a stick that is pushed less than this many thousandths is at rest.
 * @property {boolean} drop_in Whether players may join after the start.
 * @property {number} duration_ticks The length of play.
 * @property {Enclosure} enclosure What surrounding floor does.
 * @property {number} enemy_paint_speed On another team's paint.
 * @property {boolean} [free_movement] Whether players move in any direction.
 * @property {number} [hide_scores_ticks] How long before the end clients are asked to hide the scores, or 0 for never.
 * @property {number} [item_slots] How many items a player can carry.
 * @property {number} [lane_assist] A stick whose lesser axis is at most this many thousandths of its greater goes along a lane.
 * @property {number} obstacles_clear_ticks How long before the end all obstacles clear, or 0 for never.
 * @property {number} overtime_ticks The most that a tie for first may add.
 * @property {number} own_paint_speed On the player's own connected paint.
 * @property {number} players_per_team Seats on each team.
 * @property {string} [preset] The preset's name. A hosted match has none.
 * @property {string} [referee] `script` or `host`, if one adds rules of its own to a preset.
 * @property {boolean} [say_off] Whether `say` is refused.
 * @property {Scored} [score] What a score counts.
 * @property {Scoring} [scoring] Which paint scores.
 * @property {number} [settle] A player who stops within this many thousandths of a tile's centre settles on it.
 * @property {number} speed On unpainted floor, in thousandths of a tile a tick.
 * @property {boolean} [trails] Whether players leave trails and die. No team then has a base, and loose paint is ordinary land.
 * @property {boolean} walking_takes_enemy_paint Whether walking paints over another team.
 * @property {number} winning_score The score that wins at once, or 0 for none.
 */

/**
 * A flat list of triples: a tile's index, a length and a value. MessagePack packs it into bytes, as LEB128.
 * @typedef {number[]} Runs
 */

/**
 * What someone has said.
 * @typedef {object} Said
 * @property {string} data What the sender wrote. Check it as you would any input.
 * @property {number} from The player, or 0 for the host.
 */

/**
 * How many `said` messages were dropped because this client was not reading.
 * @typedef {object} SaidDropped
 * @property {number} count Since the last such notice.
 */

/**
 * A message for others in the match, which is passed on at once and never stored.
 * @typedef {object} Say
 * @property {string} data Up to 1,024 bytes from a player and 8,192 from a host, which the server never reads.
 * @property {number} [player] In place of `to`, the one player who hears it. The host is player 0.
 * @property {number} [team] With `to` as `team`, the team that a host speaks to. A player speaks to its own.
 * @property {Audience} [to] Who hears it.
 */

/**
 * A team's score.
 * @typedef {object} Score
 * @property {number} [delta] In a tick, the change since the score that this client last received.
 * @property {number} score Its enclosed tiles and those of its paint that score, or its points.
 * @property {number} team The team.
 */

/**
 * What a team's score counts.
 * @typedef {"tiles" | "points"} Scored
 */

/**
 * Which paint scores.
 * @typedef {"connected" | "painted"} Scoring
 */

/**
 * A message from the server.
 * @typedef {({ type: "welcome" } & Welcome) | ({ type: "snapshot" } & Update) | ({ type: "tick" } & Update) | ({ type: "view" } & Update) | ({ type: "end" } & End) | ({ type: "error" } & ErrorMessage) | ({ type: "pong" } & Pong) | ({ type: "redirect" } & Redirect) | ({ type: "said" } & Said) | ({ type: "said_dropped" } & SaidDropped) | ({ type: "warning" } & ErrorMessage) | ({ type: "overview" } & Overview) | ({ type: "marks" } & Marks) | ({ type: "timing" } & Timing) | ({ type: "waiting" } & Waiting) | ({ type: "lobby" } & Lobby) | ({ type: "command" } & ModeCommand) | ({ type: "notice" } & Notice)} ServerMessage
 */

/**
 * Something that a player can do besides walk.
 * @typedef {object} Skill
 * @property {number} cooldown_ticks The time from one use to the next.
 * @property {string} effect `hit`, `paint`, `destroy`, `mend`, `block`, `erase`, `dash`, `teleport` or `mine`.
 * @property {string} name What `cast` calls it.
 * @property {number[]} pattern A flat list of pairs: steps right and down from the target, for a player who faces up.
 * @property {number} reach How far the target may be, in steps along rows and columns. For a dash or a teleport, its length.
 * @property {boolean} [weapon] Whether it is one of those of which each player chooses one.
 */

/**
 * A status that a skill gives its user, from the tick that takes the cast.
 * @typedef {object} SkillStatus
 * @property {string} skill The skill's name.
 * @property {string} status The status's name.
 * @property {number} ticks How many ticks it holds in.
 */

/**
 * A team's place in a result, with its tile counts over the match.
 * @typedef {object} Standing
 * @property {number} collapsed Its isolated tiles whose time ran out.
 * @property {number} isolated Its tiles that were cut off.
 * @property {number} lost Tiles that ceased to be its paint, collapsed ones included.
 * @property {number} painted Tiles that became its paint.
 * @property {number} rank One more than the number of teams that did better. In a match that nobody has won, first place is shared.
 * @property {number} restored Its isolated tiles that were joined again.
 * @property {number} score Its last score.
 * @property {number} team The team.
 */

/**
 * A kind of status.
 * @typedef {object} Status
 * @property {boolean} harmful Whether a shield keeps it off.
 * @property {boolean} locks_items Whether no item can be used.
 * @property {string[]} locks_skills The skills that cannot be used.
 * @property {string} name What `gear` calls it.
 * @property {boolean} reverses Whether the player goes the opposite way to the one that it holds.
 * @property {boolean} shields Whether it ends and keeps off harmful statuses, and pushes.
 * @property {number} speed_factor What speed is multiplied by, in thousandths. With 0 the player can neither move nor turn.
 * @property {boolean} [stops_painting] Whether walking paints nothing.
 */

/**
 * Sets the stick that the player holds until the next `steer` or `move`. Without free movement, the nearest of the four directions counts.
 * @typedef {object} Steer
 * @property {number} [seq] As in `move`.
 * @property {number} [tick] The tick that is to take it, up to a second ahead. The default, and one that has passed, is the next.
 * @property {number} x From −1, left, to 1. It is rounded to thousandths.
 * @property {number} y From −1, up, to 1.
 */

/**
 * What one player did in a round of trails.
 * @typedef {object} Tally
 * @property {boolean} bot Whether no person was behind it.
 * @property {number} deaths Its own deaths.
 * @property {number} kills Rivals whose deaths it caused.
 * @property {number} land Its land at the end, which is 0 if it had left.
 * @property {number} most_land The most that it had at once.
 * @property {string} name What the player typed. Show it as text only.
 * @property {number} player The player.
 * @property {number} team The team that it was.
 */

/**
 * Something on the board besides paint and players. It stays until `gone` lists it, or its `area` is out of view.
 * @typedef {object} Thing
 * @property {Rect} area The smallest rectangle that holds all that it covers or threatens.
 * @property {number} dx What a runner's `x` gains each tick, or a lane's front from `starts_at` on.
 * @property {number} dy The same for `y`.
 * @property {number} ends_at The tick in which it bursts, strikes or ends. An item has 0.
 * @property {number} id Its number in the match.
 * @property {string} kind `mine`, `item`, `runner`, `disc` or `lane`.
 * @property {string} name The name of its item or its event.
 * @property {number} player Whose it is, or 0.
 * @property {number} size A disc's radius or a lane's width, in thousandths of a tile; or a mine's depth in a chain, from 1.
 * @property {number} starts_at The tick from which a mine warns, or in which a lane's sweep begins; otherwise the tick that made it.
 * @property {number} team That player's team, or 0.
 * @property {number[]} tiles The indexes of the tiles that a mine would hit now.
 * @property {number} x In thousandths of a tile, with the centre of column n at 1000 n. A lane's is where its sweep begins.
 * @property {number} y The same for rows.
 */

/**
 * How early or late an input that named its tick has come.
 * @typedef {object} Timing
 * @property {number} early The tick that it named, less the first that could have taken it. Below 0 it was late.
 * @property {number} seq The input's.
 */

/**
 * The body of a `snapshot`, a `tick` or a `view`. Every part has all of its fields that are not lists.
 * @typedef {object} Update
 * @property {string[]} [announcements] Passing lines from the referee. Show them as text only.
 * @property {Base[]} [bases] With `bases_changed`, every team's bases.
 * @property {boolean} [bases_changed] Whether `bases` lists all that now stand. A snapshot without it has those of the `welcome`.
 * @property {CastEvent[]} [casts] The skills that were used in this tick.
 * @property {number} [checksum] On the `full` feed, the checksum of the board or of the view.
 * @property {Cooldown[]} [cooldowns] The skills that are not ready, of each player who comes into view; or that an item has made ready.
 * @property {Runs} [deadlines] In a snapshot or a `view`: index, length and deadline of each run of isolated tiles.
 * @property {Display[]} [displays] All that this client may see in a snapshot, and those that changed in a tick.
 * @property {number} [edit_seq] The `seq` of the last `edit` that a tick has taken: in a snapshot, and for a host in the tick that took it.
 * @property {number[]} [eliminated] The teams that are out: all in a snapshot, and the new ones in a tick.
 * @property {Event[]} [events] One for each kind and team.
 * @property {Gear[]} [gear] Where the rules have any: that of each player who comes into view, or whose gear changed.
 * @property {number[]} [gone] The ids of the things that are no more.
 * @property {string[]} [hidden] The ids of the displays that this client sees no more.
 * @property {number[]} [left] The ids of players who gave up their seats.
 * @property {Life[]} [lives] On the `full` feed. A snapshot has everyone under trails, and otherwise those who are off the board. A tick has those that changed.
 * @property {Moment[]} [moments] What else happened in this tick.
 * @property {boolean} [more] Whether another part follows.
 * @property {number} [part] Which part this is, from 0.
 * @property {Phase} [phase] On every snapshot, and on a tick when it or `phase_ends_at` changes.
 * @property {number} [phase_ends_at] With `phase`, the tick at which it ends. It is left out when the phase has no clock.
 * @property {Player[]} [players] Everyone in a snapshot; in a tick, those whose tile, facing, speed or `seq` changed.
 * @property {RosterEntry[]} [roster] Everyone in a snapshot; in a tick, those who joined, dropped or came back.
 * @property {Score[]} [scores] All teams in a snapshot, and those that changed in a tick.
 * @property {string} [state] In a host's snapshot, the `state` that goes with `edit_seq`.
 * @property {number} [stored_seq] With `edit_seq` in a tick, the last `seq` that is in the store. A crash cannot lose it or those before it.
 * @property {Thing[]} [things] Those that come into view or changed.
 * @property {number} tick The tick whose end it shows.
 * @property {Runs} [tiles] Index, length and cell of each run. In a snapshot, a tile that is not listed is 0.
 * @property {number} [trail_checksum] The checksum of that layer, when it is not 0.
 * @property {Runs} [trails] Like `tiles`, for a second layer: a trail is loose paint of its team, and 0 is none.
 * @property {Rect} [view] In a snapshot or a `view`, the viewport in force: what was asked for, rounded out to whole chunks.
 * @property {boolean} [waits_for_host] It is on every snapshot and tick while the clock has stopped because the match's host has gone.
 */

/**
 * A skill's pattern and reach from some level on.
 * @typedef {object} Upgrade
 * @property {number} level That level.
 * @property {number[]} pattern As in `skills`.
 * @property {number} reach As in `skills`.
 * @property {string} skill Its name.
 */

/**
 * Uses an item in the next tick.
 * @typedef {object} UseItem
 * @property {number} [seq] As in `move`.
 * @property {number} slot Its place in the player's `items`, from 0.
 * @property {number} [tick] The tick that is to take it, up to a second ahead. The default, and one that has passed, is the next.
 */

/**
 * How a party or a ranked queue stands. A party that is gathering gets it in answer to a `ping`.
 * @typedef {object} Waiting
 * @property {number} party_size How many it has in all.
 * @property {number} present How many of the party have come.
 * @property {number} [queued] In a ranked queue, how many people wait for this preset over all nodes, this one included.
 * @property {number} [waited_seconds] In a ranked queue, how long this player has waited.
 */

/**
 * Follows a match. It names `match` or `code`.
 * @typedef {object} Watch
 * @property {string} [code] A private match's code.
 * @property {Feed} [feed] How much to send.
 * @property {string} [jwt] A token from the game's backend, where the server asks for one.
 * @property {string} [match] A match that is not private.
 * @property {number} [rate] On the `scores` feed, the most messages a second. With 0 every tick is sent.
 * @property {string} [token] The admin token, which opens any match with no code and no `jwt`.
 * @property {Rect} [view] On the `full` feed, the part of the board to be sent.
 */

/**
 * The match that a connection has been admitted to.
 * @typedef {object} Welcome
 * @property {Base[]} [bases] Every team's bases, until a snapshot or a tick has `bases_changed`.
 * @property {string} [bot_level] In a lobby that a player leads, how well the bots will play.
 * @property {string} [code] A private match's code.
 * @property {SkillStatus[]} [doses] The statuses that skills give their own users.
 * @property {number} epoch Rises each time that the match is loaded from the store.
 * @property {number} epoch_tick The tick at which this epoch began. A client that saw a later one in an earlier epoch has been rewound.
 * @property {number} [expected] In a rematch or a match with a roster, how many people it keeps seats for.
 * @property {number} grace_ticks A tile that a `tick` shows as isolated collapses this many ticks later.
 * @property {string[]} [hazards] The names of the events that strike the board, such as `meteors`.
 * @property {number} height Rows.
 * @property {Item[]} [items] The kinds of item.
 * @property {number} [last_tick] In a playback, the match's last tick.
 * @property {number} [leader] In a rematch's lobby, the player who led the match before. It leads whenever it is connected.
 * @property {Level[]} [levels] From level 1, if the rules have levels.
 * @property {string} match The match's id.
 * @property {boolean} [more] Whether another part follows.
 * @property {boolean} [no_rematch] Whether a `join` with `rematch` will be refused after this match.
 * @property {number} [part] Which part this is, from 0.
 * @property {boolean} [playback] Whether this is the playback of a finished match.
 * @property {number} [player] A player's own id.
 * @property {boolean} [ranked] Whether the match is ranked, so that leaving it counts as a loss.
 * @property {Rules} rules The other rules in force.
 * @property {Skill[]} [skills] The skills that players have.
 * @property {number} [start_tick] In a playback, the tick at which the lobby ended.
 * @property {Status[]} [statuses] The kinds of status.
 * @property {number} [team] A player's own team.
 * @property {number} tick_rate Ticks a second.
 * @property {number} [ticks_per_send] If the `tick` messages of several ticks arrive together, how many.
 * @property {string} [token] What a player sends in `resume`.
 * @property {Upgrade[]} [upgrades] How they grow, each in order of level.
 * @property {number} width Columns.
 */

export {};

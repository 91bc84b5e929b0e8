// Generated from the protocol's JSON Schema by generate-csharp.js.
using System;

namespace PaintWar
{
    /// <summary>Any message from the server. A field that its type does not have is 0, empty or null.</summary>
    [Serializable]
    public partial class Message
    {
        public string type;
        /// <summary>Every team's bases, until a snapshot or a tick has <c>bases_changed</c>.</summary>
        public Base[] bases;
        /// <summary>In a lobby that a player leads, how well the bots will play.</summary>
        public string bot_level;
        /// <summary>A private match's code.</summary>
        public string code;
        /// <summary>The statuses that skills give their own users.</summary>
        public SkillStatus[] doses;
        /// <summary>Rises each time that the match is loaded from the store.</summary>
        public long epoch;
        /// <summary>The tick at which this epoch began. A client that saw a later one in an earlier epoch has been rewound.</summary>
        public long epoch_tick;
        /// <summary>In a rematch or a match with a roster, how many people it keeps seats for.</summary>
        public int expected;
        /// <summary>A tile that a <c>tick</c> shows as isolated collapses this many ticks later.</summary>
        public int grace_ticks;
        /// <summary>The names of the events that strike the board, such as <c>meteors</c>.</summary>
        public string[] hazards;
        /// <summary>Rows.</summary>
        public int height;
        /// <summary>The kinds of item.</summary>
        public Item[] items;
        /// <summary>In a playback, the match's last tick.</summary>
        public long last_tick;
        /// <summary>In a rematch's lobby, the player who led the match before. It leads whenever it is connected.</summary>
        public int leader;
        /// <summary>From level 1, if the rules have levels.</summary>
        public Level[] levels;
        /// <summary>The match's id.</summary>
        public string match;
        /// <summary>Whether another part follows.</summary>
        public bool more;
        /// <summary>Whether a <c>join</c> with <c>rematch</c> will be refused after this match.</summary>
        public bool no_rematch;
        /// <summary>Which part this is, from 0.</summary>
        public int part;
        /// <summary>Whether this is the playback of a finished match.</summary>
        public bool playback;
        /// <summary>A player's own id.</summary>
        public int player;
        /// <summary>Whether the match is ranked, so that leaving it counts as a loss.</summary>
        public bool ranked;
        /// <summary>The other rules in force.</summary>
        public Rules rules;
        /// <summary>The skills that players have.</summary>
        public Skill[] skills;
        /// <summary>In a playback, the tick at which the lobby ended.</summary>
        public long start_tick;
        /// <summary>The kinds of status.</summary>
        public Status[] statuses;
        /// <summary>A player's own team.</summary>
        public int team;
        /// <summary>Ticks a second.</summary>
        public int tick_rate;
        /// <summary>If the <c>tick</c> messages of several ticks arrive together, how many.</summary>
        public int ticks_per_send;
        /// <summary>What a player sends in <c>resume</c>.</summary>
        public string token;
        /// <summary>How they grow, each in order of level.</summary>
        public Upgrade[] upgrades;
        /// <summary>Columns.</summary>
        public int width;
        /// <summary>Passing lines from the referee. Show them as text only.</summary>
        public string[] announcements;
        /// <summary>Whether <c>bases</c> lists all that now stand. A snapshot without it has those of the <c>welcome</c>.</summary>
        public bool bases_changed;
        /// <summary>The skills that were used in this tick.</summary>
        public Cast[] casts;
        /// <summary>On the <c>full</c> feed, the checksum of the board or of the view.</summary>
        public long checksum;
        /// <summary>The skills that are not ready, of each player who comes into view; or that an item has made ready.</summary>
        public Cast[] cooldowns;
        /// <summary>In a snapshot or a <c>view</c>: index, length and deadline of each run of isolated tiles.</summary>
        public long[] deadlines;
        /// <summary>All that this client may see in a snapshot, and those that changed in a tick.</summary>
        public MatchDisplay[] displays;
        /// <summary>The <c>seq</c> of the last <c>edit</c> that a tick has taken: in a snapshot, and for a host in the tick that took it.</summary>
        public long edit_seq;
        /// <summary>The teams that are out: all in a snapshot, and the new ones in a tick.</summary>
        public int[] eliminated;
        /// <summary>One for each kind and team.</summary>
        public TerritoryEvent[] events;
        /// <summary>Where the rules have any: that of each player who comes into view, or whose gear changed.</summary>
        public Gear[] gear;
        /// <summary>The ids of the things that are no more.</summary>
        public int[] gone;
        /// <summary>The ids of the displays that this client sees no more.</summary>
        public string[] hidden;
        /// <summary>The ids of players who gave up their seats.</summary>
        public int[] left;
        /// <summary>On the <c>full</c> feed. A snapshot has everyone under trails, and otherwise those who are off the board. A tick has those that changed.</summary>
        public Life[] lives;
        /// <summary>What else happened in this tick.</summary>
        public Moment[] moments;
        /// <summary>On every snapshot, and on a tick when it or <c>phase_ends_at</c> changes.</summary>
        public string phase;
        /// <summary>With <c>phase</c>, the tick at which it ends. It is left out when the phase has no clock.</summary>
        public long phase_ends_at;
        /// <summary>Everyone in a snapshot; in a tick, those whose tile, facing, speed or <c>seq</c> changed.</summary>
        public Player[] players;
        /// <summary>Everyone in a snapshot; in a tick, those who joined, dropped or came back.</summary>
        public RosterEntry[] roster;
        /// <summary>All teams in a snapshot, and those that changed in a tick.</summary>
        public Score[] scores;
        /// <summary>In a host's snapshot, the <c>state</c> that goes with <c>edit_seq</c>.</summary>
        public string state;
        /// <summary>With <c>edit_seq</c> in a tick, the last <c>seq</c> that is in the store. A crash cannot lose it or those before it.</summary>
        public long stored_seq;
        /// <summary>Those that come into view or changed.</summary>
        public Thing[] things;
        /// <summary>The tick whose end it shows.</summary>
        public long tick;
        /// <summary>Index, length and cell of each run. In a snapshot, a tile that is not listed is 0.</summary>
        public int[] tiles;
        /// <summary>The checksum of that layer, when it is not 0.</summary>
        public long trail_checksum;
        /// <summary>Like <c>tiles</c>, for a second layer: a trail is loose paint of its team, and 0 is none.</summary>
        public int[] trails;
        /// <summary>In a snapshot or a <c>view</c>, the viewport in force: what was asked for, rounded out to whole chunks.</summary>
        public Area view;
        /// <summary>It is on every snapshot and tick while the clock has stopped because the match's host has gone.</summary>
        public bool waits_for_host;
        /// <summary>What each player did, of those who painted or cut anything.</summary>
        public Credit[] credits;
        /// <summary>What the host gave in <c>finish</c>.</summary>
        public string data;
        /// <summary>Whether the store had the result when this was sent.</summary>
        public bool durable;
        /// <summary>If the match was rated, what that did to each player.</summary>
        public RatingChange[] ratings;
        /// <summary><c>score</c>, <c>time</c>, <c>overtime</c>, <c>draw</c>, <c>elimination</c>, <c>decided</c> (by its script), <c>forfeit</c>, <c>stopped</c>, <c>abandoned</c> or <c>failed</c>.</summary>
        public string reason;
        /// <summary>Under trails, what everyone who played did, the largest first.</summary>
        public Tally[] records;
        /// <summary>The teams, best first.</summary>
        public Standing[] standings;
        /// <summary>The one team that has rank 1, if the match was decided.</summary>
        public int winner;
        /// <summary>The cause, for people.</summary>
        public string message;
        /// <summary>The <c>seq</c> of the input that was refused.</summary>
        public long seq;
        /// <summary>The ping's <c>id</c>.</summary>
        public long id;
        /// <summary>A WebSocket URL.</summary>
        public string url;
        /// <summary>The player, or 0 for the host.</summary>
        public int from;
        /// <summary>Since the last such notice.</summary>
        public int count;
        /// <summary>Squares in a row.</summary>
        public int columns;
        /// <summary>A flat list of pairs, row by row: a number of squares, and the team that has the most of each, or 0.</summary>
        public int[] owners;
        /// <summary>The side of a square, in tiles.</summary>
        public int square;
        /// <summary>The 32 largest.</summary>
        public Cut[] cuts;
        /// <summary>Up to 256 of the team's players, the client's own among them.</summary>
        public Mate[] mates;
        /// <summary>The tick that it named, less the first that could have taken it. Below 0 it was late.</summary>
        public int early;
        /// <summary>How many it has in all.</summary>
        public int party_size;
        /// <summary>How many of the party have come.</summary>
        public int present;
        /// <summary>In a ranked queue, how many people wait for this preset over all nodes, this one included.</summary>
        public int queued;
        /// <summary>In a ranked queue, how long this player has waited.</summary>
        public int waited_seconds;
        /// <summary>Up to 64 bytes.</summary>
        public string name;
        /// <summary>From 1 to 400 bytes.</summary>
        public string text;

        void AppendLists(Message next)
        {
            Extend(ref bases, next.bases);
            Extend(ref doses, next.doses);
            Extend(ref hazards, next.hazards);
            Extend(ref items, next.items);
            Extend(ref levels, next.levels);
            Extend(ref skills, next.skills);
            Extend(ref statuses, next.statuses);
            Extend(ref upgrades, next.upgrades);
            Extend(ref announcements, next.announcements);
            Extend(ref casts, next.casts);
            Extend(ref cooldowns, next.cooldowns);
            Extend(ref deadlines, next.deadlines);
            Extend(ref displays, next.displays);
            Extend(ref eliminated, next.eliminated);
            Extend(ref events, next.events);
            Extend(ref gear, next.gear);
            Extend(ref gone, next.gone);
            Extend(ref hidden, next.hidden);
            Extend(ref left, next.left);
            Extend(ref lives, next.lives);
            Extend(ref moments, next.moments);
            Extend(ref players, next.players);
            Extend(ref roster, next.roster);
            Extend(ref scores, next.scores);
            Extend(ref things, next.things);
            Extend(ref tiles, next.tiles);
            Extend(ref trails, next.trails);
            Extend(ref credits, next.credits);
            Extend(ref ratings, next.ratings);
            Extend(ref records, next.records);
            Extend(ref standings, next.standings);
            Extend(ref owners, next.owners);
            Extend(ref cuts, next.cuts);
            Extend(ref mates, next.mates);
        }
    }

    /// <summary>A rectangle that belongs to a team: a base, or paint on a starting board.</summary>
    [Serializable]
    public partial class Base
    {
        /// <summary>The height.</summary>
        public int h = 1;
        /// <summary>From 1 to 1024.</summary>
        public int team;
        /// <summary>The width.</summary>
        public int w = 1;
        /// <summary>The left column.</summary>
        public int x;
        /// <summary>The top row.</summary>
        public int y;
    }

    /// <summary>A status that a skill gives its user, from the tick that takes the cast.</summary>
    [Serializable]
    public partial class SkillStatus
    {
        /// <summary>The skill's name.</summary>
        public string skill;
        /// <summary>The status's name.</summary>
        public string status;
        /// <summary>How many ticks it holds in.</summary>
        public int ticks;
    }

    /// <summary>A kind of item.</summary>
    [Serializable]
    public partial class Item
    {
        /// <summary>A line for players.</summary>
        public string description;
        /// <summary>Whether it acts as it is picked up, and takes no slot.</summary>
        public bool instant;
        /// <summary>What <c>gear</c>, <c>things</c> and <c>moments</c> call it.</summary>
        public string name;
    }

    /// <summary>One level.</summary>
    [Serializable]
    public partial class Level
    {
        /// <summary>What cooldowns are multiplied by, in thousandths.</summary>
        public int cooldown_factor;
        /// <summary>The experience that it needs.</summary>
        public int experience;
        /// <summary>How many mines a player may have on the board.</summary>
        public int mines;
        /// <summary>What speeds are multiplied by, in thousandths.</summary>
        public int speed_factor;
    }

    /// <summary>The rules of a match. A hosted match has 0 for all that concern avatars.</summary>
    [Serializable]
    public partial class Rules
    {
        /// <summary>Under free movement, a stick that is pushed less than this many thousandths is at rest.</summary>
        public int dead_zone;
        /// <summary>Whether players may join after the start.</summary>
        public bool drop_in;
        /// <summary>The length of play.</summary>
        public int duration_ticks;
        /// <summary>What surrounding floor does.</summary>
        public string enclosure;
        /// <summary>On another team's paint.</summary>
        public int enemy_paint_speed;
        /// <summary>Whether players move in any direction.</summary>
        public bool free_movement;
        /// <summary>How long before the end clients are asked to hide the scores, or 0 for never.</summary>
        public int hide_scores_ticks;
        /// <summary>How many items a player can carry.</summary>
        public int item_slots;
        /// <summary>A stick whose lesser axis is at most this many thousandths of its greater goes along a lane.</summary>
        public int lane_assist;
        /// <summary>How long before the end all obstacles clear, or 0 for never.</summary>
        public int obstacles_clear_ticks;
        /// <summary>The most that a tie for first may add.</summary>
        public int overtime_ticks;
        /// <summary>On the player's own connected paint.</summary>
        public int own_paint_speed;
        /// <summary>Seats on each team.</summary>
        public int players_per_team;
        /// <summary>The preset's name. A hosted match has none.</summary>
        public string preset;
        /// <summary><c>script</c> or <c>host</c>, if one adds rules of its own to a preset.</summary>
        public string referee;
        /// <summary>Whether <c>say</c> is refused.</summary>
        public bool say_off;
        /// <summary>What a score counts.</summary>
        public string score;
        /// <summary>Which paint scores.</summary>
        public string scoring;
        /// <summary>A player who stops within this many thousandths of a tile's centre settles on it.</summary>
        public int settle;
        /// <summary>On unpainted floor, in thousandths of a tile a tick.</summary>
        public int speed;
        /// <summary>Whether players leave trails and die. No team then has a base, and loose paint is ordinary land.</summary>
        public bool trails;
        /// <summary>Whether walking paints over another team.</summary>
        public bool walking_takes_enemy_paint;
        /// <summary>The score that wins at once, or 0 for none.</summary>
        public long winning_score;
    }

    /// <summary>Something that a player can do besides walk.</summary>
    [Serializable]
    public partial class Skill
    {
        /// <summary>The time from one use to the next.</summary>
        public int cooldown_ticks;
        /// <summary><c>hit</c>, <c>paint</c>, <c>destroy</c>, <c>mend</c>, <c>block</c>, <c>erase</c>, <c>dash</c>, <c>teleport</c> or <c>mine</c>.</summary>
        public string effect;
        /// <summary>What <c>cast</c> calls it.</summary>
        public string name;
        /// <summary>A flat list of pairs: steps right and down from the target, for a player who faces up.</summary>
        public int[] pattern;
        /// <summary>How far the target may be, in steps along rows and columns. For a dash or a teleport, its length.</summary>
        public int reach;
        /// <summary>Whether it is one of those of which each player chooses one.</summary>
        public bool weapon;
    }

    /// <summary>A kind of status.</summary>
    [Serializable]
    public partial class Status
    {
        /// <summary>Whether a shield keeps it off.</summary>
        public bool harmful;
        /// <summary>Whether no item can be used.</summary>
        public bool locks_items;
        /// <summary>The skills that cannot be used.</summary>
        public string[] locks_skills;
        /// <summary>What <c>gear</c> calls it.</summary>
        public string name;
        /// <summary>Whether the player goes the opposite way to the one that it holds.</summary>
        public bool reverses;
        /// <summary>Whether it ends and keeps off harmful statuses, and pushes.</summary>
        public bool shields;
        /// <summary>What speed is multiplied by, in thousandths. With 0 the player can neither move nor turn.</summary>
        public int speed_factor;
        /// <summary>Whether walking paints nothing.</summary>
        public bool stops_painting;
    }

    /// <summary>A skill's pattern and reach from some level on.</summary>
    [Serializable]
    public partial class Upgrade
    {
        /// <summary>That level.</summary>
        public int level;
        /// <summary>As in <c>skills</c>.</summary>
        public int[] pattern;
        /// <summary>As in <c>skills</c>.</summary>
        public int reach;
        /// <summary>Its name.</summary>
        public string skill;
    }

    /// <summary>One use of a skill.</summary>
    [Serializable]
    public partial class Cast
    {
        /// <summary>The way that its pattern was turned.</summary>
        public string facing;
        /// <summary>The player's level, which chose the pattern. It is left out at level 1.</summary>
        public int level;
        /// <summary>Who used it.</summary>
        public int player;
        /// <summary>The first tick in which the player can use it again.</summary>
        public long ready_at;
        /// <summary>Its name.</summary>
        public string skill;
        /// <summary>The column that it was aimed at, or where a dash began.</summary>
        public int x;
        /// <summary>That tile's row.</summary>
        public int y;
    }

    /// <summary>Something that a client can draw without knowing the mode. Even in MessagePack it is a map.</summary>
    [Serializable]
    public partial class MatchDisplay
    {
        /// <summary>A zone's tiles.</summary>
        public Area area;
        /// <summary>The <c>name</c> of the <c>command</c> that a button sends.</summary>
        public string command;
        /// <summary>A marker's picture: a name such as <c>flag</c>, or an emoji.</summary>
        public string icon;
        /// <summary>The referee's own name for it. In an action, it stands beside the display and not in it.</summary>
        public string id;
        /// <summary><c>zone</c>, <c>marker</c>, <c>meter</c>, <c>text</c> or <c>button</c>.</summary>
        public string kind;
        /// <summary>The value of a full meter.</summary>
        public double max;
        /// <summary>In place of <c>x</c> and <c>y</c>, the player who carries a marker.</summary>
        public int player;
        /// <summary>The team whose colour it has.</summary>
        public int team;
        /// <summary>Its label. Show it as text only.</summary>
        public string text;
        /// <summary>Who sees it, unless everyone does.</summary>
        public Recipient to;
        /// <summary>How full a meter is. It is kept to three decimal places.</summary>
        public double value;
        /// <summary>A marker's column.</summary>
        public int x;
        /// <summary>A marker's row.</summary>
        public int y;
    }

    /// <summary>A rectangle of tiles.</summary>
    [Serializable]
    public partial class Area
    {
        /// <summary>The height.</summary>
        public int h;
        /// <summary>The width.</summary>
        public int w;
        /// <summary>The left column.</summary>
        public int x;
        /// <summary>The top row.</summary>
        public int y;
    }

    /// <summary>One team or one player.</summary>
    [Serializable]
    public partial class Recipient
    {
        /// <summary>The player.</summary>
        public int player;
        /// <summary>The team.</summary>
        public int team;
    }

    /// <summary>How many of a team's tiles something happened to.</summary>
    [Serializable]
    public partial class TerritoryEvent
    {
        /// <summary>What happened.</summary>
        public string kind;
        /// <summary>Whose tiles.</summary>
        public int team;
        /// <summary>How many.</summary>
        public int tiles;
    }

    /// <summary>All that a player has gained, and is under.</summary>
    [Serializable]
    public partial class Gear
    {
        /// <summary>Whether it may still <c>choose</c> another.</summary>
        public bool can_choose;
        /// <summary>All that it has earned.</summary>
        public int experience;
        /// <summary>For each slot, the item's name or <c>""</c>.</summary>
        public string[] items;
        /// <summary>From 1.</summary>
        public int level;
        /// <summary>Whose it is.</summary>
        public int player;
        /// <summary>One that runs out is not listed again.</summary>
        public ActiveStatus[] statuses;
        /// <summary>The skill that it has chosen, or <c>""</c> if the rules have no weapons.</summary>
        public string weapon;
    }

    /// <summary>A status that a player is under.</summary>
    [Serializable]
    public partial class ActiveStatus
    {
        /// <summary>Its name.</summary>
        public string name;
        /// <summary>The first tick in which it holds.</summary>
        public long since;
        /// <summary>The first tick in which it no longer does.</summary>
        public long until;
    }

    /// <summary>Whether a player is on the board, and under trails how it has fared. One that has no entry is on the board.</summary>
    [Serializable]
    public partial class Life
    {
        /// <summary>If it is not, its entry in <c>players</c> only says where it last was.</summary>
        public bool alive;
        /// <summary>While it is dead, the first tick in which a <c>move</c> brings it back. One that is knocked out returns then by itself.</summary>
        public long back_at;
        /// <summary>While it is dead: <c>trail</c>, <c>head_on</c>, <c>wall</c> or <c>no_land</c> under trails, and <c>knocked_out</c> or <c>eliminated</c> by a referee.</summary>
        public string cause;
        /// <summary>Its own deaths.</summary>
        public int deaths;
        /// <summary>Who caused that, which may be the player itself, or 0.</summary>
        public int killer;
        /// <summary>Rivals whose deaths it caused.</summary>
        public int kills;
        /// <summary>Whose it is.</summary>
        public int player;
        /// <summary>Whether it has just appeared with no clear way ahead, and stands still until its first <c>move</c>.</summary>
        public bool waits;
        /// <summary>The column that it is in, for a viewport to go to.</summary>
        public int x;
        /// <summary>The row.</summary>
        public int y;
    }

    /// <summary>Something that happened in this tick, for a flash or a sound.</summary>
    [Serializable]
    public partial class Moment
    {
        /// <summary>Who caused it, or 0.</summary>
        public int by;
        /// <summary><c>hit</c>, <c>blocked</c>, <c>level</c>, <c>picked_up</c>, <c>used</c>, <c>stolen</c>, <c>burst</c> or <c>struck</c>.</summary>
        public string kind;
        /// <summary>The name of its item or its event.</summary>
        public string name;
        /// <summary>Whom it happened to, or 0.</summary>
        public int player;
        /// <summary>A burst's depth in a chain, or the radius of a disc that struck, as in <c>things</c>.</summary>
        public int size;
        /// <summary>The indexes of the tiles that a burst hit.</summary>
        public int[] tiles;
        /// <summary>The column of its tile.</summary>
        public int x;
        /// <summary>The row.</summary>
        public int y;
    }

    /// <summary>An avatar. Until it is listed again, its progress gains <c>speed</c> each tick.</summary>
    [Serializable]
    public partial class Player
    {
        /// <summary>Under free movement, where it is within its tile. Its <c>speed</c> and <c>progress</c> are then 0.</summary>
        public Body body;
        /// <summary>The way that it faces, and walks if its speed is not 0.</summary>
        public string facing;
        /// <summary>The player.</summary>
        public int id;
        /// <summary>How far it is towards the next tile, in thousandths.</summary>
        public int progress;
        /// <summary>The last input taken.</summary>
        public long seq;
        /// <summary>In thousandths of a tile a tick.</summary>
        public int speed;
        /// <summary>Its team.</summary>
        public int team;
        /// <summary>The column of the tile that it last arrived on.</summary>
        public int x;
        /// <summary>The row of that tile.</summary>
        public int y;
    }

    /// <summary>Where a player is within its tile, under free movement. All are in thousandths of a tile.</summary>
    [Serializable]
    public partial class Body
    {
        /// <summary>What <c>x</c> gains each tick, until the player is listed again.</summary>
        public int dx;
        /// <summary>The same for <c>y</c>.</summary>
        public int dy;
        /// <summary>Right of the tile's centre, from −500 to 500.</summary>
        public int x;
        /// <summary>Below it.</summary>
        public int y;
    }

    /// <summary>Who is in a seat.</summary>
    [Serializable]
    public partial class RosterEntry
    {
        /// <summary>Whether no person is behind it.</summary>
        public bool bot;
        /// <summary>Whether a person is at the controls now.</summary>
        public bool connected;
        /// <summary>The player.</summary>
        public int id;
        /// <summary>What the player typed. Show it as text only.</summary>
        public string name;
        /// <summary>Its team.</summary>
        public int team;
    }

    /// <summary>A team's score.</summary>
    [Serializable]
    public partial class Score
    {
        /// <summary>In a tick, the change since the score that this client last received.</summary>
        public int delta;
        /// <summary>Its enclosed tiles and those of its paint that score, or its points.</summary>
        public int score;
        /// <summary>The team.</summary>
        public int team;
    }

    /// <summary>Something on the board besides paint and players. It stays until <c>gone</c> lists it, or its <c>area</c> is out of view.</summary>
    [Serializable]
    public partial class Thing
    {
        /// <summary>The smallest rectangle that holds all that it covers or threatens.</summary>
        public Area area;
        /// <summary>What a runner's <c>x</c> gains each tick, or a lane's front from <c>starts_at</c> on.</summary>
        public int dx;
        /// <summary>The same for <c>y</c>.</summary>
        public int dy;
        /// <summary>The tick in which it bursts, strikes or ends. An item has 0.</summary>
        public long ends_at;
        /// <summary>Its number in the match.</summary>
        public int id;
        /// <summary><c>mine</c>, <c>item</c>, <c>runner</c>, <c>disc</c> or <c>lane</c>.</summary>
        public string kind;
        /// <summary>The name of its item or its event.</summary>
        public string name;
        /// <summary>Whose it is, or 0.</summary>
        public int player;
        /// <summary>A disc's radius or a lane's width, in thousandths of a tile; or a mine's depth in a chain, from 1.</summary>
        public int size;
        /// <summary>The tick from which a mine warns, or in which a lane's sweep begins; otherwise the tick that made it.</summary>
        public long starts_at;
        /// <summary>That player's team, or 0.</summary>
        public int team;
        /// <summary>The indexes of the tiles that a mine would hit now.</summary>
        public int[] tiles;
        /// <summary>In thousandths of a tile, with the centre of column n at 1000 n. A lane's is where its sweep begins.</summary>
        public int x;
        /// <summary>The same for rows.</summary>
        public int y;
    }

    /// <summary>What one player did over a match, in tiles. Players who share a deed each get all of it.</summary>
    [Serializable]
    public partial class Credit
    {
        /// <summary>Other teams' tiles that it cut off.</summary>
        public long cut;
        /// <summary>Tiles that it won for a team.</summary>
        public long painted;
        /// <summary>The player.</summary>
        public int player;
        /// <summary>Isolated tiles that it joined again.</summary>
        public long restored;
        /// <summary>Its own team's tiles that it cut off.</summary>
        public long team_damage;
    }

    /// <summary>What a ranked match did to one player's rating.</summary>
    [Serializable]
    public partial class RatingChange
    {
        /// <summary>Its rating after the match.</summary>
        public double after;
        /// <summary>Its rating when the match was made.</summary>
        public double before;
        /// <summary>The estimate of its skill after the match.</summary>
        public double mu;
        /// <summary>The player.</summary>
        public int player;
        /// <summary>The rank that counted: its team's, or the last if it left.</summary>
        public int rank;
        /// <summary>How uncertain that estimate is.</summary>
        public double sigma;
    }

    /// <summary>What one player did in a round of trails.</summary>
    [Serializable]
    public partial class Tally
    {
        /// <summary>Whether no person was behind it.</summary>
        public bool bot;
        /// <summary>Its own deaths.</summary>
        public int deaths;
        /// <summary>Rivals whose deaths it caused.</summary>
        public int kills;
        /// <summary>Its land at the end, which is 0 if it had left.</summary>
        public int land;
        /// <summary>The most that it had at once.</summary>
        public int most_land;
        /// <summary>What the player typed. Show it as text only.</summary>
        public string name;
        /// <summary>The player.</summary>
        public int player;
        /// <summary>The team that it was.</summary>
        public int team;
    }

    /// <summary>A team's place in a result, with its tile counts over the match.</summary>
    [Serializable]
    public partial class Standing
    {
        /// <summary>Its isolated tiles whose time ran out.</summary>
        public long collapsed;
        /// <summary>Its tiles that were cut off.</summary>
        public long isolated;
        /// <summary>Tiles that ceased to be its paint, collapsed ones included.</summary>
        public long lost;
        /// <summary>Tiles that became its paint.</summary>
        public long painted;
        /// <summary>One more than the number of teams that did better. In a match that nobody has won, first place is shared.</summary>
        public int rank;
        /// <summary>Its isolated tiles that were joined again.</summary>
        public long restored;
        /// <summary>Its last score.</summary>
        public int score;
        /// <summary>The team.</summary>
        public int team;
    }

    /// <summary>The paint in one square of the overview that has been cut off.</summary>
    [Serializable]
    public partial class Cut
    {
        /// <summary>The tick in which that tile collapses.</summary>
        public long collapses_at;
        /// <summary>How many were cut off.</summary>
        public int tiles;
        /// <summary>The column of one of its tiles.</summary>
        public int x;
        /// <summary>That tile's row.</summary>
        public int y;
    }

    /// <summary>Where a player is.</summary>
    [Serializable]
    public partial class Mate
    {
        /// <summary>The player.</summary>
        public int id;
        /// <summary>Its column.</summary>
        public int x;
        /// <summary>Its row.</summary>
        public int y;
    }
}

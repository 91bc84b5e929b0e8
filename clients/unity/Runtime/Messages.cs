// The wire types. Fields have their names on the wire, so that JsonUtility can fill them.
using System;

namespace PaintWar
{
    /// <summary>Any message from the server. A field that its type does not have is 0, empty or null.</summary>
    [Serializable]
    public class Message
    {
        public string type;
        public bool more;
        public int part;

        // welcome, and redirect with url
        public string match, token, code, url;
        public int width, height, tick_rate, grace_ticks, player, team;
        public long epoch, epoch_tick, start_tick, last_tick;
        public bool playback;
        public Rules rules;
        public Base[] bases;
        public Skill[] skills;

        // snapshot, tick and view, with bases
        public long tick, phase_ends_at, checksum, edit_seq, stored_seq;
        public bool bases_changed;
        public string phase;
        public Area view;
        public Score[] scores;
        public TerritoryEvent[] events;
        public RosterEntry[] roster;
        public int[] left, tiles;
        public long[] deadlines;
        public Player[] players;
        public Cast[] casts, cooldowns;

        // end
        public string reason;
        public int winner;
        public bool durable;
        public Standing[] standings;
        public Credit[] credits;

        // said, said_dropped, and end with data
        public string data;
        public int from, count;

        // error and warning with code, and pong
        public string message;
        public long seq, id;

        /// <summary>Adds the next part of a message that was split.</summary>
        internal void Append(Message next)
        {
            Extend(ref bases, next.bases);
            Extend(ref skills, next.skills);
            Extend(ref scores, next.scores);
            Extend(ref events, next.events);
            Extend(ref roster, next.roster);
            Extend(ref left, next.left);
            Extend(ref tiles, next.tiles);
            Extend(ref deadlines, next.deadlines);
            Extend(ref players, next.players);
            Extend(ref casts, next.casts);
            Extend(ref cooldowns, next.cooldowns);
            Extend(ref standings, next.standings);
            Extend(ref credits, next.credits);
            more = next.more;
        }

        /// <summary>It also leaves no list null.</summary>
        static void Extend<T>(ref T[] list, T[] rest)
        {
            list = list ?? Array.Empty<T>();
            if (rest == null || rest.Length == 0) return;
            Array.Resize(ref list, list.Length + rest.Length);
            rest.CopyTo(list, list.Length - rest.Length);
        }
    }

    [Serializable]
    public class Rules
    {
        public string preset, enclosure, scoring;
        public int players_per_team, duration_ticks, overtime_ticks, obstacles_clear_ticks;
        public int speed, own_paint_speed, enemy_paint_speed;
        public long winning_score;
        public bool drop_in, walking_takes_enemy_paint, say_off;
    }

    /// <summary>A rectangle of tiles.</summary>
    [Serializable]
    public class Area
    {
        public int x, y, w, h;

        public bool Contains(int column, int row) => column >= x && column < x + w && row >= y && row < y + h;
    }

    [Serializable]
    public class Base
    {
        public int team, x, y, w = 1, h = 1;
    }

    [Serializable]
    public class Skill
    {
        public string name, effect;
        public int reach, cooldown_ticks;
        public int[] pattern;
    }

    [Serializable]
    public class Score
    {
        public int team, score, delta;
    }

    [Serializable]
    public class TerritoryEvent
    {
        public string kind;
        public int team, tiles;
    }

    [Serializable]
    public class RosterEntry
    {
        public int id, team;
        public string name;
        public bool bot, connected;
    }

    [Serializable]
    public class Player
    {
        public int id, team, x, y, speed, progress;
        public long seq;
        public string facing;

        /// <summary>The tick in which it was last listed.</summary>
        [NonSerialized] public long listedAt;
    }

    /// <summary>One use of a skill. In <c>cooldowns</c> it has no place or facing.</summary>
    [Serializable]
    public class Cast
    {
        public int player, x, y;
        public string skill, facing;
        public long ready_at;
    }

    [Serializable]
    public class Standing
    {
        public int team, rank, score;
        public long painted, isolated, restored, collapsed, lost;
    }

    /// <summary>What the edits that named one player did over a match, in tiles.</summary>
    [Serializable]
    public class Credit
    {
        public int player;
        public long painted, cut, restored;
    }

    /// <summary>A connection's first message. Start from one of the static methods, and set any other field.</summary>
    [Serializable]
    public class FirstMessage
    {
        public string type, preset, match, code, name, token, jwt, feed;
        public bool @private;
        public int team, rate;
        public Area view;

        public static FirstMessage Join(string preset, string name) =>
            new FirstMessage { type = "join", preset = preset, name = name };

        public static FirstMessage JoinWithCode(string code, string name) =>
            new FirstMessage { type = "join", code = code, name = name };

        public static FirstMessage Watch(string match) => new FirstMessage { type = "watch", match = match };

        public static FirstMessage Resume(string token) => new FirstMessage { type = "resume", token = token };

        public static FirstMessage Host(string hostToken) => new FirstMessage { type = "host", token = hostToken };

        internal FirstMessage Copy() => (FirstMessage)MemberwiseClone();
    }

    /// <summary>
    /// A host's change to a rectangle, unless it comes from one of the static methods. <c>op</c> is paint, fill,
    /// add_base or remove_base (each with a team), erase (with or without), destroy, block or clear.
    /// </summary>
    [Serializable]
    public class Edit
    {
        public string op;
        public int team, x, y, w = 1, h = 1;
        /// <summary>Whom the result credits, or 0.</summary>
        public int player;

        int? radius;
        int x2, y2;
        bool coversBoard;

        /// <summary>A round brush, drawn from one tile to another or to the same one.</summary>
        public static Edit Stroke(string op, int team, int x, int y, int x2, int y2, int radius, int player = 0) =>
            new Edit { op = op, team = team, x = x, y = y, x2 = x2, y2 = y2, radius = radius, player = player };

        /// <summary>An erase or a remove_base of all that a team has.</summary>
        public static Edit WholeBoard(string op, int team) => new Edit { op = op, team = team, coversBoard = true };

        internal string ToJson() =>
            coversBoard ? Json.Object("op", op, "team", team, "player", player)
            : radius == null ? Json.Object("op", op, "team", team, "x", x, "y", y, "w", w, "h", h, "player", player)
            : Json.Object("op", op, "team", team, "x", x, "y", y, "x2", x2, "y2", y2, "r", radius, "player", player);
    }

    /// <summary>The starting board of a hosted match.</summary>
    [Serializable]
    public class Board
    {
        public int width, height, grace_ticks = 60;
        public string enclosure = "off", scoring;
        public Base[] bases, paint;
        public Area[] obstacles, walls;
    }

    [Serializable]
    public class HostedRules
    {
        /// <summary>Each may be 0, for no seats, no timer, no overtime or no winning score.</summary>
        public int players_per_team, duration_seconds, overtime_seconds, winning_score;
        public int tick_rate = 20;
    }

    [Serializable]
    public class CreatedMatch
    {
        public string id, host_token, code;
    }
}

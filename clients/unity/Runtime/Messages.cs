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

        // snapshot, tick and view
        public long tick, phase_ends_at, checksum;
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

        // error with code, and pong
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
        public string preset, enclosure;
        public int players_per_team, duration_ticks, overtime_ticks, obstacles_clear_ticks;
        public int speed, own_paint_speed, enemy_paint_speed;
        public long winning_score;
        public bool drop_in, walking_takes_enemy_paint;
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

    /// <summary>A host's change to some tiles. <c>op</c> is paint (with a team), erase, destroy or clear.</summary>
    [Serializable]
    public class Edit
    {
        public string op;
        public int team, x, y, w = 1, h = 1;
    }

    /// <summary>The starting board of a hosted match.</summary>
    [Serializable]
    public class Board
    {
        public int width, height, grace_ticks = 60;
        public string enclosure = "off";
        public Base[] bases, paint;
        public Area[] obstacles, walls;
    }

    [Serializable]
    public class CreatedMatch
    {
        public string id, host_token, code;
    }
}

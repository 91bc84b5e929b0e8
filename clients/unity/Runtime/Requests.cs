// What a client sends. Fields have their names on the wire.
using System;

namespace PaintWar
{
    /// <summary>A connection's first message. Start from one of the static methods, and set any other field.</summary>
    [Serializable]
    public class FirstMessage
    {
        public string type, preset, match, code, name, token, jwt, feed, party, rematch, key;
        public bool @private;
        public int team, rate, party_size;
        public Area view;

        public static FirstMessage Join(string preset, string name) =>
            new FirstMessage { type = "join", preset = preset, name = name };

        public static FirstMessage JoinWithCode(string code, string name) =>
            new FirstMessage { type = "join", code = code, name = name };

        /// <summary>Waits for <paramref name="size"/> friends in all who give this secret, to be seated with them.</summary>
        public static FirstMessage JoinAsParty(string preset, string name, string secret, int size) =>
            new FirstMessage { type = "join", preset = preset, name = name, party = secret, party_size = size };

        /// <summary>Plays again with those of a finished match, by a seat's token from it. A server with logins needs the JWT too.</summary>
        public static FirstMessage Rematch(string token, string jwt = null) =>
            new FirstMessage { type = "join", rematch = token, jwt = jwt };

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
        /// <summary>How many people must have come before the timer starts, or 0.</summary>
        public int min_players;
        /// <summary>tiles, which is the default, or points.</summary>
        public string score;
        /// <summary>The teams that have seats. The default is those that have a base.</summary>
        public int[] teams;
    }

    [Serializable]
    public class CreatedMatch
    {
        public string id, host_token, code;
    }
}

namespace PaintWar
{
    /// <summary>One of a host's actions, for <see cref="Client.SendEdits"/>. Each is the script call of the same name.</summary>
    public sealed class Ruling
    {
        internal readonly string Text;

        Ruling(params object[] pairs)
        {
            Text = Json.Object(pairs);
        }

        public static Ruling AddPoints(int team, int points) => new Ruling("op", "add_points", "team", team, "points", points);

        public static Ruling Eliminate(int team) => new Ruling("op", "eliminate", "team", team);

        /// <summary>Ends the match. Ranks lists the teams from first to last; without it the scores decide.</summary>
        public static Ruling Finish(int[] ranks = null, string data = null) => new Ruling("op", "finish", "ranks", ranks, "data", data);

        public static Ruling Teleport(int player, int x, int y) => new Ruling("op", "teleport", "player", player, "x", x, "y", y);

        public static Ruling SetTeam(int player, int team) => new Ruling("op", "set_team", "player", player, "team", team);

        public static Ruling Inflict(int player, string status, double seconds) =>
            new Ruling("op", "inflict", "player", player, "status", status, "seconds", seconds);

        public static Ruling Cure(int player, string status) => new Ruling("op", "cure", "player", player, "status", status);

        public static Ruling KnockOut(int player, double seconds) => new Ruling("op", "knock_out", "player", player, "seconds", seconds);

        /// <summary>Shows a display under its id. Only the fields that its kind has are sent.</summary>
        public static Ruling Show(MatchDisplay display)
        {
            bool isPlaced = display.kind == "marker" && display.player == 0;
            bool isMeter = display.kind == "meter";
            string shown = Json.Object("kind", display.kind, "text", display.text, "team", display.team, "to", display.to,
                "area", display.area, "player", display.player, "icon", display.icon, "command", display.command,
                "x", isPlaced ? display.x : (int?)null, "y", isPlaced ? display.y : (int?)null,
                "value", isMeter ? display.value : (double?)null, "max", isMeter ? display.max : (double?)null);
            return new Ruling("op", "show", "id", display.id, "display", new Json.Written(shown));
        }

        public static Ruling Hide(string id) => new Ruling("op", "hide", "id", id);

        public static Ruling Announce(string text, Recipient to = null) => new Ruling("op", "announce", "text", text, "to", to);

        /// <summary>Tells bots where it pays to be. With no area, the goal is taken back.</summary>
        public static Ruling Goal(string id, Area area = null, Recipient to = null) => new Ruling("op", "goal", "id", id, "area", area, "to", to);
    }
}

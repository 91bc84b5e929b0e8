using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;

namespace PaintWar
{
    public enum TileState { Neutral, Connected, Isolated, Loose, Enclosed, Destroyed, Wall, Obstacle }

    /// <summary>A cell is <c>team * 8 + state</c>.</summary>
    public static class Cell
    {
        public static int Team(int cell) => cell >> 3;

        public static TileState State(int cell) => (TileState)(cell & 7);

        /// <summary>What a run of tiles adds to a checksum.</summary>
        public static uint Checksum(int index, int length, int cell) =>
            unchecked((Mix((uint)(index + length)) - Mix((uint)index)) * (uint)cell);

        static uint Mix(uint n)
        {
            n = unchecked((n ^ (n >> 16)) * 0x85ebca6b);
            n = unchecked((n ^ (n >> 13)) * 0xc2b2ae35);
            return n ^ (n >> 16);
        }
    }

    /// <summary>What a client knows of a match, built from whole messages.</summary>
    public class Mirror
    {
        readonly Dictionary<int, int> scores = new Dictionary<int, int>();
        readonly Dictionary<int, RosterEntry> roster = new Dictionary<int, RosterEntry>();
        readonly Dictionary<int, Player> players = new Dictionary<int, Player>();
        readonly Dictionary<int, Dictionary<string, long>> readyAt = new Dictionary<int, Dictionary<string, long>>();
        readonly Dictionary<int, Gear> gear = new Dictionary<int, Gear>();
        readonly Dictionary<int, Thing> things = new Dictionary<int, Thing>();
        readonly Dictionary<int, Life> lives = new Dictionary<int, Life>();
        readonly Dictionary<string, MatchDisplay> displays = new Dictionary<string, MatchDisplay>();
        readonly HashSet<int> eliminated = new HashSet<int>();
        /// <summary>The cells of the trails in view, by the index of their tile.</summary>
        readonly Dictionary<int, int> trails = new Dictionary<int, int>();
        uint trailChecksum;
        ushort[] cells = new ushort[0];
        uint[] deadlines = new uint[0];

        /// <summary>The match, its rules and this client's seat. It is null until the client is admitted.</summary>
        public Message Welcome { get; internal set; }
        public long Tick { get; private set; }
        /// <summary>lobby, playing, overtime or finished.</summary>
        public string Phase { get; private set; } = "lobby";
        /// <summary>The tick at which the phase ends, or 0 if it has no clock.</summary>
        public long PhaseEndsAt { get; private set; }
        /// <summary>The rectangle whose tiles it holds. It is empty on the scores feed.</summary>
        public Area View { get; private set; } = new Area();
        /// <summary>The checksum of the tiles in view.</summary>
        public uint Checksum { get; private set; }
        /// <summary>The bases that stand.</summary>
        public IReadOnlyList<Base> Bases { get; private set; } = new Base[0];
        /// <summary>For a host, the seq of its last edits that a tick has taken.</summary>
        public long EditSeq { get; private set; }
        public IReadOnlyDictionary<int, int> Scores => scores;
        public IReadOnlyDictionary<int, RosterEntry> Roster => roster;
        /// <summary>In a lobby that a player starts, who that is. Otherwise 0.</summary>
        public int Leader => Phase != "lobby" || string.IsNullOrEmpty(Welcome?.bot_level) ? 0
            : roster.TryGetValue(Welcome.leader, out RosterEntry named) && named.connected ? named.id
            : roster.Values.Where(entry => entry.connected).Select(entry => entry.id).DefaultIfEmpty().Min();
        /// <summary>The players in view.</summary>
        public IReadOnlyDictionary<int, Player> Players => players;
        /// <summary>Their levels, weapons, items and statuses, where the rules have parts.</summary>
        public IReadOnlyDictionary<int, Gear> Gear => gear;
        /// <summary>The mines, items, runners and warnings in view.</summary>
        public IReadOnlyDictionary<int, Thing> Things => things;
        /// <summary>Whether each player is on the board, and under trails how it has fared. One with no entry is on it.</summary>
        public IReadOnlyDictionary<int, Life> Lives => lives;
        /// <summary>What a script or a host is showing this client, by id.</summary>
        public IReadOnlyDictionary<string, MatchDisplay> Displays => displays;
        /// <summary>The teams that a referee has put out.</summary>
        public IReadOnlyCollection<int> Eliminated => eliminated;
        /// <summary>Whether the clock has stopped because the match's host has gone.</summary>
        public bool WaitsForHost { get; private set; }
        /// <summary>For a host, the state that the match held at its last snapshot. It is empty or null if there was none.</summary>
        public string HostState { get; private set; }
        /// <summary>The last overview message, or null unless the client has asked for them.</summary>
        public Message Overview { get; internal set; }
        /// <summary>The marks message that came with it, with this team's mates and cuts, or null.</summary>
        public Message Marks { get; internal set; }
        /// <summary>This client's own player, in view or not, or null.</summary>
        public Player Me => Welcome != null && players.ContainsKey(Welcome.player) ? players[Welcome.player] : null;

        /// <summary>A tile's cell, or -1 if it is out of view.</summary>
        public int CellAt(int x, int y) => View.Contains(x, y) ? cells[Position(x, y)] : -1;

        /// <summary>The team whose trail is on a tile in view, or 0.</summary>
        public int TrailAt(int x, int y) => View.Contains(x, y) && trails.ContainsKey(y * Welcome.width + x) ? Cell.Team(trails[y * Welcome.width + x]) : 0;

        /// <summary>The tick in which a tile collapses, or 0 unless it is in view and isolated.</summary>
        public long DeadlineAt(int x, int y) => Cell.State(CellAt(x, y)) == TileState.Isolated ? deadlines[Position(x, y)] : 0;

        /// <summary>The first tick in which a player in view can use a skill.</summary>
        public long ReadyAt(int player, string skill) =>
            readyAt.ContainsKey(player) && readyAt[player].ContainsKey(skill) ? readyAt[player][skill] : 0;

        /// <summary>The statuses that hold for a player in view in some tick, from the last one on.</summary>
        public IEnumerable<Status> StatusesOf(int player, long tick) =>
            Welcome.statuses.Where(status => gear.ContainsKey(player) && gear[player].statuses.Any(it => it.name == status.name && tick < it.until));

        /// <summary>The skills that a player in view has, its weapon first, with their patterns and reach at its level.</summary>
        public IEnumerable<Skill> SkillsOf(int player)
        {
            Gear own = gear.ContainsKey(player) ? gear[player] : new Gear { level = 1 };
            return Welcome.skills.Where(it => !it.weapon || it.name == own.weapon).OrderBy(it => !it.weapon).Select(it => AtLevel(it, own.level));
        }

        internal Skill AtLevel(Skill skill, int level)
        {
            Upgrade grown = Welcome.upgrades.LastOrDefault(it => it.skill == skill.name && it.level <= level);
            return grown == null ? skill : new Skill
            {
                name = skill.name, effect = skill.effect, cooldown_ticks = skill.cooldown_ticks, weapon = skill.weapon,
                reach = grown.reach, pattern = grown.pattern,
            };
        }

        internal bool IsAlive(int player) => !lives.ContainsKey(player) || lives[player].alive;

        /// <summary>Where to draw a player, in tiles, at a time that may lie between ticks.</summary>
        public static void Locate(Player player, double tick, out float x, out float y)
        {
            float ahead = (float)Math.Max(0, Math.Min(1, (player.progress + player.speed * (tick - player.listedAt)) / 1000));
            x = player.x + (player.facing == "right" ? ahead : player.facing == "left" ? -ahead : 0);
            y = player.y + (player.facing == "down" ? ahead : player.facing == "up" ? -ahead : 0);
            if (player.body == null) return;
            x += (float)Math.Max(-1, Math.Min(1, (player.body.x + player.body.dx * (tick - player.listedAt)) / 1000));
            y += (float)Math.Max(-1, Math.Min(1, (player.body.y + player.body.dy * (tick - player.listedAt)) / 1000));
        }

        /// <summary>Takes a snapshot, tick, view or end. It throws InvalidDataException if that does not add up.</summary>
        internal void Apply(Message update, bool hasTiles)
        {
            if (update.type == "snapshot")
            {
                var board = hasTiles ? new Area { w = Welcome.width, h = Welcome.height } : new Area();
                View = new Area();
                MoveView(update.view != null && update.view.w > 0 ? update.view : board);
                scores.Clear();
                roster.Clear();
                things.Clear();
                lives.Clear();
                trails.Clear();
                trailChecksum = 0;
                Bases = Welcome.bases;
                EditSeq = 0;
                displays.Clear();
                eliminated.Clear();
                HostState = update.state;
            }
            if (update.type != "view") WaitsForHost = update.waits_for_host;
            eliminated.UnionWith(update.eliminated);
            foreach (string id in update.hidden) displays.Remove(id);
            foreach (MatchDisplay display in update.displays) displays[display.id] = display;
            if (update.bases_changed) Bases = update.bases;
            if (update.edit_seq != 0) EditSeq = update.edit_seq;
            if (update.type == "view") MoveView(update.view);
            Tick = update.tick;
            foreach (Score entry in update.scores)
            {
                int before;
                scores.TryGetValue(entry.team, out before);
                if (update.type == "tick" && before + entry.delta != entry.score) Fail($"team {entry.team}'s delta is wrong");
                scores[entry.team] = entry.score;
            }
            if (update.type == "end" || !string.IsNullOrEmpty(update.phase))
            {
                Phase = update.type == "end" ? "finished" : update.phase;
                PhaseEndsAt = update.phase_ends_at;
            }
            ApplyPlayers(update);
            foreach (Thing thing in update.things)
            {
                if (View.Overlaps(thing.area)) things[thing.id] = thing;
                else things.Remove(thing.id);
            }
            foreach (int id in update.gone) things.Remove(id);
            for (int at = 0; at < update.tiles.Length; at += 3)
            {
                int index = update.tiles[at];
                for (int n = 0; n < update.tiles[at + 1]; n++) Write(index + n, update.tiles[at + 2], Tick + Welcome.grace_ticks);
            }
            for (int at = 0; at < update.deadlines.Length; at += 3)
            {
                int index = (int)update.deadlines[at];
                for (int n = 0; n < update.deadlines[at + 1]; n++) deadlines[Position(index + n)] = (uint)update.deadlines[at + 2];
            }
            for (int at = 0; at < update.trails.Length; at += 3)
            {
                for (int n = 0; n < update.trails[at + 1]; n++) WriteTrail(update.trails[at] + n, update.trails[at + 2]);
            }
            if (update.type != "end" && update.trail_checksum != trailChecksum) Fail("the trails' checksum is wrong");
            if (update.type != "end" && update.checksum != Checksum) Fail($"the checksum is {Checksum}, not {update.checksum}");
        }

        void ApplyPlayers(Message update)
        {
            foreach (RosterEntry entry in update.roster) roster[entry.id] = entry;
            if (roster.TryGetValue(Welcome.player, out RosterEntry own)) Welcome.team = own.team;
            foreach (Player player in update.players)
            {
                player.listedAt = update.tick;
                if (View.Contains(player.x, player.y) || IsOwn(player)) players[player.id] = player;
                else Forget(player.id);
            }
            foreach (Gear entry in update.gear.Where(it => players.ContainsKey(it.player))) gear[entry.player] = entry;
            foreach (Cast cast in update.casts.Concat(update.cooldowns).Where(it => players.ContainsKey(it.player)))
            {
                if (!readyAt.ContainsKey(cast.player)) readyAt[cast.player] = new Dictionary<string, long>();
                readyAt[cast.player][cast.skill] = cast.ready_at;
            }
            foreach (Life life in update.lives) lives[life.player] = life;
            foreach (int id in update.left)
            {
                lives.Remove(id);
                roster.Remove(id);
                Forget(id);
            }
        }

        /// <summary>The server tells a client of its own player wherever that is.</summary>
        bool IsOwn(Player player) => player.id == Welcome.player && !Welcome.playback;

        void Forget(int player)
        {
            players.Remove(player);
            readyAt.Remove(player);
            gear.Remove(player);
        }

        /// <summary>Keeps what the old view and the new one share.</summary>
        void MoveView(Area to)
        {
            Area from = View;
            ushort[] oldCells = cells;
            uint[] oldDeadlines = deadlines;
            View = to;
            Checksum = 0;
            cells = new ushort[to.w * to.h];
            deadlines = new uint[to.w * to.h];
            for (int at = 0; at < from.w * from.h; at++)
            {
                int x = from.x + at % from.w, y = from.y + at / from.w;
                if (to.Contains(x, y)) Write(y * Welcome.width + x, oldCells[at], oldDeadlines[at]);
            }
            var gone = players.Values.Where(player => !to.Contains(player.x, player.y) || !from.Contains(player.x, player.y));
            foreach (Player player in gone.Where(it => !IsOwn(it) || from.w == 0).ToList()) Forget(player.id);
            foreach (Thing thing in things.Values.Where(it => !to.Overlaps(it.area)).ToList()) things.Remove(thing.id);
            foreach (int index in trails.Keys.Where(it => !to.Contains(it % Welcome.width, it / Welcome.width)).ToList()) WriteTrail(index, 0);
        }

        void WriteTrail(int index, int cell)
        {
            int old;
            trails.TryGetValue(index, out old);
            trailChecksum = unchecked(trailChecksum + Cell.Checksum(index, 1, cell - old));
            if (cell == 0) trails.Remove(index);
            else trails[index] = cell;
        }

        void Write(int index, int cell, long deadline)
        {
            int at = Position(index);
            Checksum = unchecked(Checksum + Cell.Checksum(index, 1, cell - cells[at]));
            cells[at] = (ushort)cell;
            deadlines[at] = (uint)deadline;
        }

        int Position(int index) => Position(index % Welcome.width, index / Welcome.width);

        int Position(int x, int y)
        {
            if (!View.Contains(x, y)) Fail($"the tile at {x},{y} is out of view");
            return (y - View.y) * View.w + x - View.x;
        }

        void Fail(string cause)
        {
            throw new InvalidDataException($"tick {Tick}: {cause}");
        }
    }
}

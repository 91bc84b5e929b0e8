using System;
using System.Linq;

namespace PaintWar
{
    /// <summary>Across and down. As a direction, 0,0 is none.</summary>
    struct Pair : IEquatable<Pair>
    {
        static readonly string[] Names = { "up", "down", "left", "right" };
        public static readonly Pair[] Ways = { new Pair(0, -1), new Pair(0, 1), new Pair(-1, 0), new Pair(1, 0) };
        public static readonly Pair Zero = new Pair(0, 0);

        public readonly int X, Y;

        public Pair(int x, int y)
        {
            X = x;
            Y = y;
        }

        public int Square => X * X + Y * Y;
        public bool IsZero => X == 0 && Y == 0;
        public Pair Nearest => Math.Abs(Y) > Math.Abs(X) ? new Pair(0, Math.Sign(Y)) : new Pair(Math.Sign(X), 0);
        public string Name => Names[Math.Max(Array.IndexOf(Ways, this), 0)];

        public int this[int axis] => axis == 0 ? X : Y;

        public static Pair Named(string dir) => Names.Contains(dir) ? Ways[Array.IndexOf(Names, dir)] : Zero;

        public static Pair operator +(Pair a, Pair b) => new Pair(a.X + b.X, a.Y + b.Y);

        public static Pair operator *(Pair a, int times) => new Pair(a.X * times, a.Y * times);

        public Pair Or(Pair other) => IsZero ? other : this;

        public Pair Within(int most) => new Pair(Math.Max(-most, Math.Min(most, X)), Math.Max(-most, Math.Min(most, Y)));

        public bool Equals(Pair other) => X == other.X && Y == other.Y;

        public override bool Equals(object other) => other is Pair && Equals((Pair)other);

        public override int GetHashCode() => X * 8191 + Y;
    }

    /// <summary>All that a player's movement depends on, besides the board.</summary>
    struct Avatar
    {
        public const int TileSize = 1000;

        public long Tick;
        public Pair Tile, Facing, Offset;
        public int Speed, Progress;
        /// <summary>Tapped is the last direction sent, until a step has been tried that way.</summary>
        public Pair Held, Tapped, Stick;
        /// <summary>By the position of a status, the tick at which it ends; and of a skill, the tick at which it is ready.</summary>
        public long[] Until, ReadyAt;

        /// <summary>In thousandths of a tile.</summary>
        public Pair Place => Offset + Tile * TileSize + Facing * Progress;

        public Position Position => new Position(Place.X / 1000.0, Place.Y / 1000.0, Facing.Name);

        /// <summary>A player in a tick, from how it was last listed.</summary>
        public static Avatar Listed(Player player, long tick)
        {
            int ticks = (int)Math.Max(0, Math.Min(tick - player.listedAt, 1000));
            Body body = player.body ?? new Body();
            return new Avatar
            {
                Tick = tick,
                Tile = new Pair(player.x, player.y),
                Facing = Pair.Named(player.facing).Or(Pair.Ways[0]),
                Speed = player.speed,
                Progress = Math.Min(player.progress + player.speed * ticks, TileSize),
                Offset = (new Pair(body.x, body.y) + new Pair(body.dx, body.dy) * ticks).Within(TileSize / 2),
            };
        }

        /// <summary>The client's own, if it is on the board and in view.</summary>
        public static Avatar? Of(Mirror mirror, long tick)
        {
            Player me = mirror.Me;
            // Out of view, the tiles that it would walk on are not known.
            if (me == null || mirror.CellAt(me.x, me.y) < 0) return null;
            if (mirror.Lives.TryGetValue(me.id, out Life life) && (!life.alive || life.waits)) return null;
            var active = mirror.Gear.ContainsKey(me.id) ? mirror.Gear[me.id].statuses : null;
            Avatar avatar = Listed(me, tick);
            avatar.Until = mirror.Welcome.statuses.Select(status => active?.FirstOrDefault(it => it.name == status.name)?.until ?? 0).ToArray();
            avatar.ReadyAt = mirror.Welcome.skills.Select(skill => mirror.ReadyAt(me.id, skill.name)).ToArray();
            return avatar;
        }
    }
}

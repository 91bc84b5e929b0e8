using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.Linq;

namespace PaintWar
{
    /// <summary>Where to draw something, in tiles.</summary>
    public struct Position
    {
        internal Position(double x, double y, string facing)
        {
            X = x;
            Y = y;
            Facing = facing;
        }

        public double X { get; }
        public double Y { get; }
        /// <summary>up, down, left or right.</summary>
        public string Facing { get; }

        internal double Length => Math.Sqrt(X * X + Y * Y);

        internal Position Plus(Position other, double times) => new Position(X + other.X * times, Y + other.Y * times, Facing);
    }

    /// <summary>
    /// One connection's prediction: its own avatar a little ahead of the server, and the others a little behind. A
    /// client with <see cref="Client.Predict"/> drives it.
    /// </summary>
    public sealed class Predictor
    {
        /// <summary>How far past the last word from the server it goes on, in seconds. Then the avatar waits.</summary>
        const int MaxLead = 3;
        /// <summary>An error falls to a third in this many seconds, and so is gone in about 100 ms.</summary>
        const double Easing = 0.035;
        /// <summary>A longer way than this, in tiles, is jumped and not eased or walked.</summary>
        const double MaxError = 3, MaxStep = 1.5;
        const int History = 16;

        readonly Mirror mirror;
        readonly Stopwatch time;
        readonly Clock clock;
        readonly int rate;
        /// <summary>Those that no tick is known to have taken, and when each was sent.</summary>
        readonly List<KeyValuePair<PlayerInput, double>> inputs = new List<KeyValuePair<PlayerInput, double>>();
        /// <summary>The avatar in each tick, from the last that the server has confirmed.</summary>
        readonly List<Avatar> path = new List<Avatar>();
        readonly List<Pair> paint = new List<Pair>();
        readonly Dictionary<int, List<Player>> history = new Dictionary<int, List<Player>>();
        Avatar? confirmed;
        /// <summary>What is left of the corrections so far.</summary>
        Position error;
        double errorAt;

        internal Predictor(Mirror mirror, Stopwatch time)
        {
            this.mirror = mirror;
            this.time = time;
            rate = mirror.Welcome.tick_rate;
            clock = new Clock(mirror.Tick, Now, rate);
        }

        /// <summary>How many ticks have shown the avatar somewhere other than it was predicted to be.</summary>
        public long Corrections { get; private set; }
        /// <summary>The time at which the client's own avatar is drawn, in ticks.</summary>
        public double Tick => clock.OwnTick(Now);
        /// <summary>The tiles that the avatar is predicted to have painted, or to have added to its trail. They are only for drawing.</summary>
        public IEnumerable<Position> Paint => paint.Select(tile => new Position(tile.X, tile.Y, null));

        double Now => time.Elapsed.TotalSeconds * rate;

        internal bool TakePing() => clock.TakePing(Now);

        /// <summary>Takes a message that the mirror has taken in.</summary>
        internal void Observe(Message message)
        {
            double now = Now;
            switch (message.type)
            {
                case "snapshot":
                case "tick":
                case "view":
                    clock.NoteTick(mirror.Tick, now);
                    foreach (int id in history.Keys.Except(mirror.Players.Keys).ToList()) history.Remove(id);
                    foreach (Player player in message.players.Where(it => mirror.Players.ContainsKey(it.id)))
                    {
                        if (!history.ContainsKey(player.id)) history[player.id] = new List<Player>();
                        history[player.id].Add(player);
                        if (history[player.id].Count > History) history[player.id].RemoveAt(0);
                    }
                    Confirm(mirror.Tick, now);
                    break;
                case "pong":
                    clock.NoteTrip(new TimeSpan(message.id).TotalSeconds * rate, message.tick + 1, now);
                    Confirm(message.tick, now);
                    break;
                case "timing":
                    foreach (var sent in inputs.Where(it => it.Key.seq == message.seq)) clock.NoteTrip(sent.Value, sent.Key.tick.Value - message.early, now);
                    // The server takes at once what is named for over a second ahead, and all that waited before it.
                    foreach (var sent in inputs.Where(it => message.early > rate)) sent.Key.tick = Math.Min(sent.Key.tick.Value, mirror.Tick + 1);
                    break;
                case "error":
                    inputs.RemoveAll(sent => sent.Key.seq == message.seq);
                    Plan(now);
                    break;
            }
        }

        /// <summary>Names the tick in which an input is shown.</summary>
        internal void Stamp(PlayerInput input)
        {
            if (confirmed == null) return;
            double now = Now;
            input.tick = Math.Max((long)clock.OwnTick(now) + 1, inputs.LastOrDefault().Key?.tick ?? 0);
            inputs.Add(new KeyValuePair<PlayerInput, double>(input, now));
            Plan(now);
        }

        internal Dictionary<int, Position> Positions()
        {
            double now = Now, others = Math.Max(clock.OthersTick(now, Math.Max(mirror.Welcome.ticks_per_send, 1)), 0);
            Plan(now);
            Position? own = OwnPlace(now);
            return history.Keys.Where(mirror.IsAlive).ToDictionary(id => id, id =>
                id == mirror.Welcome.player && own != null ? own.Value : Between(Past(id, (long)others), Past(id, (long)others + 1), others % 1));
        }

        static Position Between(Avatar from, Avatar to, double share)
        {
            Position step = to.Position.Plus(from.Position, -1);
            return to.Position.Plus(step, step.Length > MaxStep ? 0 : share - 1);
        }

        Avatar Past(int id, long tick) => Avatar.Listed(history[id].FindLast(it => it.listedAt <= tick) ?? history[id][0], tick);

        Position? OnPath(double now)
        {
            if (path.Count == 0) return null;
            double at = Math.Min(Math.Max(clock.OwnTick(now) - path[0].Tick, 0), path.Count - 1);
            return Between(path[(int)at], path[Math.Min((int)at + 1, path.Count - 1)], at % 1);
        }

        Position? OwnPlace(double now)
        {
            error = default(Position).Plus(error, Math.Min(Math.Exp((errorAt - now) / rate / Easing), 1));
            errorAt = now;
            Position? place = OnPath(now);
            if (place == null) return null;
            Position eased = place.Value.Plus(error, 1);
            return Motion.IsFloor(mirror.CellAt((int)Math.Round(eased.X), (int)Math.Round(eased.Y))) && error.Length <= MaxError ? eased : place;
        }

        /// <summary>Goes back to the server's state, and keeps the difference to be eased out.</summary>
        void Confirm(long tick, double now)
        {
            if (tick < confirmed?.Tick) return;
            var taken = inputs.Select(sent => sent.Key).TakeWhile(input => input.seq <= mirror.Me?.seq).ToList();
            inputs.RemoveRange(0, taken.Count);
            Position? shown = OwnPlace(now);
            Avatar? old = confirmed;
            bool isInPlay = (mirror.Phase == "playing" || mirror.Phase == "overtime") && !mirror.WaitsForHost;
            confirmed = isInPlay ? Avatar.Of(mirror, tick) : null;
            if (old != null && confirmed != null)
            {
                Avatar avatar = confirmed.Value;
                if (path.Any(expected => expected.Tick == tick && !expected.Place.Equals(avatar.Place))) Corrections++;
                // What the avatar holds and remembers is not sent, but follows from the inputs that this tick took.
                var motion = new Motion(mirror, old.Value);
                motion.RunTo(tick, taken);
                avatar.Held = motion.Current.Held;
                avatar.Tapped = motion.Current.Tapped;
                avatar.Stick = motion.Current.Stick;
                confirmed = avatar;
            }
            Plan(now);
            Position? place = OnPath(now);
            error = shown != null && place != null ? shown.Value.Plus(place.Value, -1) : default(Position);
        }

        /// <summary>Runs the inputs again from the confirmed state. One that is overdue is expected in the next tick.</summary>
        void Plan(double now)
        {
            path.Clear();
            paint.Clear();
            if (confirmed == null) return;
            var motion = new Motion(mirror, confirmed.Value);
            long first = motion.Current.Tick + 1, shown = (long)clock.OwnTick(now);
            path.Add(motion.Current);
            // It runs a little further than it shows, for the ticks that come before it is next run.
            for (long tick = first; tick <= Math.Min(shown + 1 + rate / 4, first + MaxLead * rate); tick++)
            {
                motion.Step(inputs.Select(sent => sent.Key).Where(input => Math.Max(input.tick.Value, first) == tick));
                path.Add(motion.Current);
                if (tick <= shown) paint.AddRange(motion.Painted);
                motion.Painted.Clear();
            }
        }
    }
}

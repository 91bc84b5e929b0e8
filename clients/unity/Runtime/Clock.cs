using System;
using System.Collections.Generic;
using System.Linq;

namespace PaintWar
{
    /// <summary>The server's clock as a client needs it: ahead for its own avatar, and behind for the others. Time is in ticks.</summary>
    sealed class Clock
    {
        const int Samples = 20;
        /// <summary>A clock runs at most this much faster or slower to catch up, unless it is further out than MaxDrift ticks.</summary>
        const double Slew = 0.1, MaxDrift = 4;
        /// <summary>In seconds. Neither is a whole number of ticks, so that pings come at every point of one.</summary>
        const double FirstPings = 0.263, LaterPings = 1.013;

        /// <summary>In seconds. A tick that comes this late suggests that the server has stood still.</summary>
        const double Late = 0.2;
        /// <summary>In seconds. While the clock is in doubt, pings are this far apart.</summary>
        const double DoubtPings = 0.113;

        readonly List<Trip> trips = new List<Trip>();
        readonly Offset ahead, heard;
        readonly double rate;
        double nextPing, lastPing;

        public Clock(long tick, double now, double rate)
        {
            heard = new Offset { Value = tick - now, Target = tick - now };
            ahead = new Offset { Value = tick - now + 1, Target = tick - now + 1 };
            this.rate = rate;
        }

        /// <summary>A message can be late but never early, so the quickest count, and are only slowly forgotten.</summary>
        public void NoteTick(long tick, double now) {
            if (tick - now < heard.Target - Late * rate) PingSoon();
            heard.Target = Math.Max(tick - now, heard.Target - 0.02);
        }

        /// <summary>
        /// A sample is half a tick too high on average. So four in five and a quarter of a tick leave a margin of about
        /// one tick, which grows with the jitter. Trips that a stall held up are left out.
        /// </summary>
        public void NoteTrip(double sentAt, long firstTick, double now)
        {
            var sample = new Trip { Offset = firstTick - sentAt, Length = now - sentAt };
            if (trips.Any(sample.DisagreesWith))
            {
                // The server has given up ticks after a stall, so all that was known of its clock is void.
                trips.Clear();
                heard.Value = heard.Target = firstTick - 1 - now;
                PingSoon();
            }
            trips.Add(sample);
            if (trips.Count > Samples) trips.RemoveAt(0);
            double quickest = Math.Max(trips.Min(trip => trip.Length), 0);
            double longestUsual = 2 * quickest + rate / 10;
            if (sample.Length > longestUsual) PingSoon();
            var offsets = trips.Where(trip => trip.Length <= longestUsual).Select(trip => trip.Offset).OrderBy(it => it).ToList();
            ahead.Target = offsets[offsets.Count * 4 / 5] + 0.25;
            if (trips.Count == 1) ahead.Value = ahead.Target;
        }

        public double OwnTick(double now) => ahead.Read(now);

        /// <summary>One send behind, to have two states to draw between, and 50 ms more for jitter.</summary>
        public double OthersTick(double now, double ticksPerSend) => heard.Read(now) - ticksPerSend - rate / 20;

        public bool TakePing(double now)
        {
            if (now < nextPing) return false;
            lastPing = now;
            nextPing = now + rate * (trips.Count < Samples / 2 ? FirstPings : LaterPings);
            return true;
        }

        void PingSoon() => nextPing = Math.Min(nextPing, lastPing + DoubtPings * rate);

        struct Trip
        {
            public double Offset, Length;

            /// <summary>
            /// Whether the server's clock has jumped between two samples. Each places that clock within its round trip
            /// and a tick, so two that do not overlap cannot both be true.
            /// </summary>
            public bool DisagreesWith(Trip other) => Offset - Length - 1 > other.Offset || other.Offset - other.Length - 1 > Offset;
        }

        /// <summary>What to add to the client's own time.</summary>
        sealed class Offset
        {
            public double Value, Target;
            double readAt;

            public double Read(double now)
            {
                double gap = Target - Value, most = Slew * Math.Max(now - readAt, 0);
                Value += Math.Abs(gap) > MaxDrift ? gap : Math.Max(-most, Math.Min(most, gap));
                readAt = now;
                return now + Value;
            }
        }
    }
}

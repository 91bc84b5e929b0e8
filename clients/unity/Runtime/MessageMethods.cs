// What the generated messages have besides their fields.
using System;

namespace PaintWar
{
    public partial class Message
    {
        /// <summary>Adds the next part of a message that was split.</summary>
        internal void Append(Message next)
        {
            AppendLists(next);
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

    public partial class Area
    {
        public bool Contains(int column, int row) => column >= x && column < x + w && row >= y && row < y + h;

        public bool Overlaps(Area other) => other.x < x + w && x < other.x + other.w && other.y < y + h && y < other.y + other.h;
    }

    public partial class Player
    {
        /// <summary>The tick in which it was last listed.</summary>
        [NonSerialized] public long listedAt;
    }
}

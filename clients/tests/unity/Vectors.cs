// Prints the path that it predicts for each line of its input: a number of ticks, a welcome, a snapshot and inputs.
using System;
using System.Collections.Generic;
using System.Linq;
using PaintWar;

static class Vectors
{
    public class Sent
    {
        public string type = null, dir = null, skill = null;
        public double x = double.NaN, y = double.NaN;
        public long tick = 0;
    }

    static Message Whole(string text)
    {
        Message message = Json.Read<Message>(text);
        message.Append(new Message());
        return message;
    }

    static void Main()
    {
        for (string line; (line = Console.ReadLine()) != null;)
        {
            string[] fields = line.Split('\t');
            var mirror = new Mirror { Welcome = Whole(fields[1]) };
            mirror.Apply(Whole(fields[2]), true);
            var inputs = Json.Read<Sent[]>(fields[3]).ToLookup(it => it.tick, it => new PlayerInput
            {
                type = it.type, dir = it.dir, skill = it.skill, x = double.IsNaN(it.x) ? (double?)null : it.x, y = it.y,
            });
            var motion = new Motion(mirror, Avatar.Of(mirror, mirror.Tick).Value);
            var path = new List<int>();
            for (int left = int.Parse(fields[0]); left > 0; left--)
            {
                motion.Step(inputs[motion.Current.Tick + 1]);
                path.AddRange(new[] { motion.Current.Place.X, motion.Current.Place.Y });
            }
            Console.WriteLine(string.Join(",", path));
        }
    }
}

// Chooses a weapon, steers and lays a mine for csharp.test.js, and prints what the mirror makes of it.
using System;
using System.Linq;
using System.Threading;
using PaintWar;

static class War
{
    static void Main(string[] arguments)
    {
        var client = new Client(arguments[0], new FirstMessage { type = "join", preset = "war", @private = true });
        Mirror mirror = client.Mirror;
        client.Snapshot += (snapshot, rewound) =>
        {
            client.Choose("lance");
            client.Start();
            client.Cast("mine");
            client.Steer(0.6, 0.8);
        };
        client.Ticked += tick =>
        {
            if (mirror.Me.body.dx > 0) client.Steer(0, 0);
            if (tick.things.Length > 0) Console.WriteLine($"{string.Join(" ", mirror.SkillsOf(1).Select(it => it.name))}: {mirror.Things[1].tiles.Length}");
            if (tick.gone.Length > 0) Console.WriteLine($"{mirror.StatusesOf(1, tick.tick + 1).Single().name}: {mirror.Things.Count}");
        };
        for (; !client.IsClosed; Thread.Sleep(5)) client.Poll();
    }
}

// Watches trails through a moving view for csharp.test.js, and prints what the mirror has found.
using System;
using System.Linq;
using System.Threading;
using PaintWar;

static class Trails
{
    static void Main(string[] arguments)
    {
        var client = new Client(arguments[0], new FirstMessage { type = "join", preset = "trails", view = new Area { w = 64, h = 64 } });
        Mirror mirror = client.Mirror;
        int trailTiles = 0;
        client.SetOverview(true);
        client.Desynced += Console.WriteLine;
        client.Ticked += tick =>
        {
            trailTiles += mirror.Players.Values.Count(player => mirror.TrailAt(player.x, player.y) == player.team);
            client.SetView(new Area { x = (int)tick.tick * 3 % 100, y = 20, w = 64, h = 64 });
        };
        for (; trailTiles < 200 || mirror.Overview == null; Thread.Sleep(5)) client.Poll();
        Console.WriteLine($"{mirror.Lives.Count} lives, {mirror.Overview.owners.Where((_, at) => at % 2 == 0).Sum()} squares");
        client.Leave();
    }
}

// A referee for csharp.test.js. It answers a player's command with displays and points, and ends the match.
using System;
using System.Linq;
using System.Threading;
using PaintWar;

static class Refereeing
{
    static void Main(string[] arguments)
    {
        CreatedMatch match = Hosting.CreateRefereedMatch(arguments[0].Replace("ws", "http"), arguments[1], "classic", "points").Result;
        var host = new Client(arguments[0], FirstMessage.Host(match.host_token));
        var player = new Client(arguments[0], new FirstMessage { type = "join", match = match.id });
        var meter = new MatchDisplay { id = "ink", kind = "meter", value = 0.5, max = 2, to = new Recipient { player = 1 } };
        var flag = new MatchDisplay { id = "flag", kind = "marker", icon = "flag", x = 0, y = 3 };
        host.Refused += refusal => Console.WriteLine(refusal.message);
        host.Commanded += (from, name, data) => host.SendEdits(
            new Edit[0], new[] { Ruling.Show(meter), Ruling.Show(flag), Ruling.AddPoints(2, 7), Ruling.Announce(data), Ruling.Eliminate(3) }, "state");
        bool hasAsked = false;
        player.Ticked += tick =>
        {
            if (!hasAsked && player.Mirror.Phase == "playing" && host.Mirror.Phase == "playing") hasAsked = player.Command("shout", "hello");
            if (tick.announcements.Length == 0) return;
            Mirror mirror = player.Mirror;
            Console.WriteLine($"{tick.announcements[0]} {mirror.Displays["ink"].max} {mirror.Displays["flag"].y} {mirror.Scores[2]} {mirror.Eliminated.Single()}");
            host.SendEdits(new Edit[0], new[] { Ruling.Finish(new[] { 4 }) });
        };
        player.Ended += end => Console.WriteLine($"winner {end.winner}");
        for (; !player.IsClosed; Thread.Sleep(2))
        {
            host.Poll();
            player.Poll();
        }
    }
}

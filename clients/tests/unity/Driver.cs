// Runs the C# client for csharp.test.js: it prints each event with the mirror's checksum, until the connection closes.
using System;
using System.Linq;
using System.Threading;
using PaintWar;

static class Driver
{
    static void Main(string[] arguments)
    {
        string url = arguments[0], role = arguments[1];
        FirstMessage first = role == "watch" ? FirstMessage.Watch(arguments[2]) : FirstMessage.Join("classic", "\"철수\" \\");
        if (role == "host")
        {
            var board = new Board { width = 70, height = 1, grace_ticks = 1, bases = new[] { new Base { team = 1 } } };
            first = FirstMessage.Host(Hosting.CreateMatch(url.Replace("ws", "http"), arguments[2], board).Result.host_token);
            first.view = new Area { w = 1, h = 1 };
        }
        var client = new Client(url, first);
        int gameThread = Thread.CurrentThread.ManagedThreadId;
        Action<string> report = what =>
        {
            if (Thread.CurrentThread.ManagedThreadId != gameThread) throw new InvalidOperationException("off the game's thread");
            Console.WriteLine($"{what}: {client.Mirror.Checksum}");
        };
        client.Snapshot += (snapshot, rewound) => report(role == "play" ? client.Mirror.Roster[client.Mirror.Me.id].name : "snapshot");
        client.Desynced += cause => report("desync " + cause);
        client.Refused += refusal => report("refused " + refusal.message);
        client.Ended += end => report("end " + end.standings[0].score);
        client.Ticked += tick => tick.events.Where(e => role != "play").ToList().ForEach(e => report($"{e.kind} {e.tiles}"));
        if (role == "host")
        {
            client.Snapshot += (snapshot, rewound) => client.SetView(new Area { x = 20, w = 50, h = 1 });
            client.ViewMoved += view => client.SendEdits(Enumerable.Range(0, 2000).Select(n => new Edit { op = "paint", team = 1, x = n % 70 }).ToList());
            client.Ticked += tick => { if (client.Mirror.Scores[1] == 70) client.SendEdits(new[] { new Edit { op = "erase", x = 9 } }); };
        }
        for (; !client.IsClosed; Thread.Sleep(5)) client.Poll();
    }
}

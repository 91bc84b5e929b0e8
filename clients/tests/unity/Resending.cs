// A host for csharp.test.js. It wipes and paints the board in turn, and prints each acknowledgement and what is said.
using System;
using System.Threading;
using PaintWar;

static class Resending
{
    static void Main(string[] arguments)
    {
        var host = new Client(arguments[0], FirstMessage.Host(arguments[1]));
        host.SendEdits(new[] { new Edit { op = "add_base", team = 2, x = 9 } });
        host.Said += (from, data) => host.SayTo(from, data + " to you");
        host.Snapshot += (snapshot, rewound) => { if (rewound) Console.WriteLine("rewound"); };
        host.Refused += refusal => Console.WriteLine(refusal.message);
        host.Ended += end => Console.WriteLine($"{end.data}: {end.credits[0].painted} tiles, {host.Mirror.Bases.Count} bases");
        host.Ticked += tick =>
        {
            if (tick.edit_seq != host.LastEditSeq) return;
            Console.WriteLine(tick.edit_seq);
            if (tick.edit_seq == 61) host.Finish(winner: 2, data: "done");
            else host.SendEdits(new[] { tick.edit_seq % 2 == 0 ? Edit.WholeBoard("erase", 1) : Edit.Stroke("paint", 1, -5, 0, 50, 0, 3, player: 7) });
        };
        for (; !host.IsClosed; Thread.Sleep(2)) host.Poll();
    }
}

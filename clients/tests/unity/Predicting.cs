// Walks with prediction for csharp.test.js, and prints who saw it move first and where each has it at rest.
using System;
using System.Threading;
using PaintWar;

static class Predicting
{
    static void Main(string[] arguments)
    {
        var client = new Client(arguments[0], FirstMessage.Join("classic", "Ada")) { Predict = true };
        int pongs = 0;
        client.Pong += trip => pongs++;
        Action<Func<bool>> until = holds =>
        {
            for (; !holds(); Thread.Sleep(2)) client.Poll();
        };
        until(() => pongs > 3 && client.Mirror.Phase == "playing");
        int start = client.Mirror.Me.y;
        client.Move("down");
        until(() => client.Positions()[1].Y > start + 0.5);
        Console.WriteLine($"drawn while the server has taken {client.Mirror.Me.seq}");
        long seq = client.Move("stop");
        until(() => client.Mirror.Me.seq == seq && client.Mirror.Me.speed == 0);
        until(() => Math.Abs(client.Positions()[1].Y - client.Mirror.Me.y) < 0.001);
        Console.WriteLine("at rest where the server has it");

        var refused = new Client("ws://a", FirstMessage.Watch("b"), url => throw new System.IO.IOException("mixed content"));
        refused.Closed += (code, cause) => Console.WriteLine(cause.message);
        refused.Poll();
    }
}

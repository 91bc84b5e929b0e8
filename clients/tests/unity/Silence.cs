// For csharp.test.js: a client with no patience, so that every poll is like one after a long stall of the game.
using System;
using System.Collections.Generic;
using PaintWar;

sealed class Silence : ITransport
{
    readonly Queue<string> inbox = new Queue<string>();

    public bool HasOpened => true;
    public int CloseCode => 0;
    public void Send(string text) => Console.WriteLine(text.Contains("ping") ? "ping" : "first");
    public string Receive() => inbox.Count > 0 ? inbox.Dequeue() : null;
    public void Dispose() { }

    static void Main()
    {
        var transport = new Silence();
        var client = new Client("ws://unused", FirstMessage.Watch("m"), url => transport) { Patience = TimeSpan.Zero };
        client.Reconnecting += code => Console.WriteLine($"lost {code}");
        transport.inbox.Enqueue("{\"type\":\"welcome\",\"match\":\"m\",\"width\":1,\"height\":1}");
        client.Poll();
        transport.inbox.Enqueue("{\"type\":\"pong\",\"id\":0}");
        client.Poll();
        client.Poll();
    }
}

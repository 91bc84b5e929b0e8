// For csharp.test.js: a cancel that crosses a redirect. It prints what the client sends.
using System;
using System.Collections.Generic;
using PaintWar;

sealed class Cancelling : ITransport
{
    readonly Queue<string> inbox = new Queue<string>();

    public bool HasOpened => true;
    public int CloseCode => 0;
    public void Send(string text) => Console.WriteLine(text.Contains("leave") ? "leave" : "join");
    public string Receive() => inbox.Count > 0 ? inbox.Dequeue() : null;
    public void Dispose() { }

    static void Main()
    {
        var door = new Cancelling();
        var first = new FirstMessage { type = "join", preset = "duel" };
        var client = new Client("ws://door", first, url => url.Contains("door") ? door : new Cancelling());
        client.Closed += (code, refusal) => Console.WriteLine($"closed {code}");
        door.inbox.Enqueue("{\"type\":\"waiting\",\"queued\":2}");
        client.Poll();
        client.Leave();
        door.inbox.Enqueue("{\"type\":\"redirect\",\"url\":\"ws://owner\",\"match\":\"m\"}");
        client.Poll();
        client.Poll();
    }
}

using System;
using System.Collections.Concurrent;
using System.Net.WebSockets;
using System.Text;
using System.Threading;
using System.Threading.Tasks;

namespace PaintWar
{
    /// <summary>One WebSocket, already connecting when it is made. Every member is called on the game's thread.</summary>
    public interface ITransport : IDisposable
    {
        /// <summary>Whether the handshake has ever finished.</summary>
        bool HasOpened { get; }

        /// <summary>0 until it closes; then the close code, or 1006 if there was none.</summary>
        int CloseCode { get; }

        /// <summary>Queues a text message. It is called only once the socket has opened.</summary>
        void Send(string text);

        /// <summary>The next text message, or null if none is waiting.</summary>
        string Receive();
    }

    /// <summary>The transport for every platform that has threads.</summary>
    public sealed class WebSocketTransport : ITransport
    {
        const int MaxMessageBytes = 16384;
        /// <summary>Past this it stops reading, so that a game that has stalled gets a snapshot and not a backlog.</summary>
        const int MaxWaiting = 256;

        readonly ClientWebSocket socket = new ClientWebSocket();
        readonly CancellationTokenSource disposed = new CancellationTokenSource();
        readonly ConcurrentQueue<string> received = new ConcurrentQueue<string>();
        readonly SemaphoreSlim room = new SemaphoreSlim(MaxWaiting);
        Task sending = Task.CompletedTask;
        volatile bool hasOpened;
        volatile int closeCode;

        public WebSocketTransport(string url)
        {
            Task.Run(() => Run(url));
        }

        public bool HasOpened => hasOpened;

        public int CloseCode => closeCode;

        public void Send(string text)
        {
            var bytes = new ArraySegment<byte>(Encoding.UTF8.GetBytes(text));
            Func<Task, Task> send = _ => socket.SendAsync(bytes, WebSocketMessageType.Text, true, CancellationToken.None);
            sending = sending.ContinueWith(send, TaskScheduler.Default).Unwrap();
        }

        public string Receive()
        {
            string text;
            if (received.TryDequeue(out text)) room.Release();
            return text;
        }

        /// <summary>A last message, such as leave, is given a moment to go out.</summary>
        public void Dispose() =>
            Task.WhenAny(sending, Task.Delay(1000)).ContinueWith(_ => disposed.Cancel(), TaskScheduler.Default);

        async Task Run(string url)
        {
            int code = 1006;
            try
            {
                await socket.ConnectAsync(new Uri(url), disposed.Token);
                hasOpened = true;
                var buffer = new byte[MaxMessageBytes + 1];
                for (int length = 0; length < buffer.Length;)
                {
                    var free = new ArraySegment<byte>(buffer, length, buffer.Length - length);
                    WebSocketReceiveResult result = await socket.ReceiveAsync(free, disposed.Token);
                    if (result.MessageType == WebSocketMessageType.Close)
                    {
                        code = (int?)result.CloseStatus ?? code;
                        break;
                    }
                    length += result.Count;
                    if (!result.EndOfMessage) continue;
                    await room.WaitAsync(disposed.Token);
                    received.Enqueue(Encoding.UTF8.GetString(buffer, 0, length));
                    length = 0;
                }
            }
            catch (Exception)
            {
                // Whatever broke the connection, the client hears of it as code 1006.
            }
            closeCode = code;
            socket.Dispose();
        }
    }
}

#if UNITY_WEBGL && !UNITY_EDITOR
using System.IO;
using System.Runtime.InteropServices;

namespace PaintWar
{
    /// <summary>The browser's own WebSocket, through PaintWar.jslib.</summary>
    public sealed class WebGLTransport : ITransport
    {
        [DllImport("__Internal")] static extern int PaintWarOpen(string url);
        [DllImport("__Internal")] static extern string PaintWarFailure();
        [DllImport("__Internal")] static extern int PaintWarHasOpened(int handle);
        [DllImport("__Internal")] static extern int PaintWarCloseCode(int handle);
        [DllImport("__Internal")] static extern void PaintWarSend(int handle, string text);
        [DllImport("__Internal")] static extern string PaintWarReceive(int handle);
        [DllImport("__Internal")] static extern void PaintWarDispose(int handle);

        readonly int handle;

        public WebGLTransport(string url)
        {
            handle = PaintWarOpen(url);
            if (handle == 0) throw new IOException(PaintWarFailure());
        }

        public bool HasOpened => PaintWarHasOpened(handle) != 0;

        public int CloseCode => PaintWarCloseCode(handle);

        public void Send(string text) => PaintWarSend(handle, text);

        public string Receive() => PaintWarReceive(handle);

        public void Dispose() => PaintWarDispose(handle);
    }
}
#endif

using System;
using System.IO;
using System.Net;
using System.Text;
using System.Threading.Tasks;

namespace PaintWar
{
    /// <summary>For a game server that has its own physics, and wants only the territory rules.</summary>
    public static class Hosting
    {
        /// <summary>
        /// Makes a hosted match with a realtime clock. Connect to it with <see cref="FirstMessage.Host"/>. The admin
        /// token belongs on a server, never in a build that players get.
        /// </summary>
        public static async Task<CreatedMatch> CreateMatch(string httpUrl, string adminToken, Board board, int tickRate = 20)
        {
            using (var web = new WebClient { Encoding = Encoding.UTF8 })
            {
                web.Headers[HttpRequestHeader.Authorization] = "Bearer " + adminToken;
                string body = Json.Object("board", board, "clock", "realtime", "tick_rate", tickRate);
                try
                {
                    string answer = await web.UploadStringTaskAsync(httpUrl.TrimEnd('/') + "/v1/matches", body).ConfigureAwait(false);
                    return Json.Read<CreatedMatch>(answer);
                }
                catch (WebException failure) when (failure.Response != null)
                {
                    throw new InvalidOperationException(new StreamReader(failure.Response.GetResponseStream()).ReadToEnd(), failure);
                }
            }
        }
    }
}

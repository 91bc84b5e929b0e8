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
        public static Task<CreatedMatch> CreateMatch(string httpUrl, string adminToken, Board board, int tickRate = 20) =>
            CreateMatch(httpUrl, adminToken, board, new HostedRules { tick_rate = tickRate });

        /// <summary>The same, with seats, a timer or a winning score.</summary>
        public static Task<CreatedMatch> CreateMatch(string httpUrl, string adminToken, Board board, HostedRules rules) =>
            Post(httpUrl, adminToken, Json.Object("board", board, "clock", "realtime", "tick_rate", rules.tick_rate,
                "players_per_team", rules.players_per_team, "duration_seconds", rules.duration_seconds,
                "overtime_seconds", rules.overtime_seconds, "winning_score", rules.winning_score,
                "min_players", rules.min_players > 0 ? rules.min_players : (int?)null, "score", rules.score, "teams", rules.teams));

        /// <summary>Makes a match of a preset, with its avatars and bots, that the caller referees. Score is tiles or points.</summary>
        public static Task<CreatedMatch> CreateRefereedMatch(string httpUrl, string adminToken, string preset, string score = null) =>
            Post(httpUrl, adminToken, Json.Object("preset", preset, "referee", true, "score", score));

        static async Task<CreatedMatch> Post(string httpUrl, string adminToken, string body)
        {
            using (var web = new WebClient { Encoding = Encoding.UTF8 })
            {
                web.Headers[HttpRequestHeader.Authorization] = "Bearer " + adminToken;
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

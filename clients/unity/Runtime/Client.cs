using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.IO;
using System.Linq;

namespace PaintWar
{
    /// <summary>
    /// A connection to one match, which outlives the sockets that carry it. Call <see cref="Poll"/> every frame:
    /// all events are raised from there, with whole messages that the mirror has already taken in.
    /// </summary>
    public sealed class Client : IDisposable
    {
        const int Broken = 1006, MaxRedirects = 4;

        readonly string url, jwt;
        readonly Func<string, ITransport> open;
        readonly Stopwatch clock = Stopwatch.StartNew();
        readonly Backlog backlog = new Backlog();
        readonly Random random = new Random();
        FirstMessage first, unsent;
        ITransport transport;
        Message partial, refusal;
        /// <summary>The last move or steer that was asked for.</summary>
        PlayerInput direction;
        bool isLeaving, isNewSocket;
        /// <summary>Whether it waits in a ranked queue, or is on its way from there to its match.</summary>
        bool isQueued;
        TimeSpan quietSince, retryAt, failingSince, askPartyAt;
        bool isAdmitted, isSynced, isPaused, wantsOverview, hasProbed, hasReachedANode;
        int failures, redirects;
        long seq, epoch;

        /// <param name="url">It may leave out /v1/ws.</param>
        /// <param name="first">What to ask for.</param>
        /// <param name="open">Makes a transport for a URL. The default suits the platform. An IOException from it closes the client.</param>
        public Client(string url, FirstMessage first, Func<string, ITransport> open = null)
        {
            this.url = url.EndsWith("/v1/ws", StringComparison.Ordinal) ? url : url.TrimEnd('/') + "/v1/ws";
            this.first = first.Copy();
            // With a key, a join can be sent again without taking a second seat.
            if (first.type == "join" && string.IsNullOrEmpty(first.key)) this.first.key = Guid.NewGuid().ToString("N");
            jwt = first.jwt;
#if UNITY_WEBGL && !UNITY_EDITOR
            this.open = open ?? (address => new WebGLTransport(address));
#else
            this.open = open ?? (address => new WebSocketTransport(address));
#endif
        }

        /// <summary>The server has admitted a connection: the first, or one that replaces another.</summary>
        public event Action<Message> Welcomed;
        /// <summary>All state has been replaced. The flag says that the match went back, as after a server's crash.</summary>
        public event Action<Message, bool> Snapshot;
        public event Action<Message> Ticked;
        public event Action<Message> ViewMoved;
        /// <summary>The mirror's overview, or the marks on it, have been renewed.</summary>
        public event Action OverviewRenewed;
        public event Action<Message> Ended;
        public event Action<Message> Refused;
        /// <summary>The server took a message that is probably not what was meant.</summary>
        public event Action<Message> Warned;
        /// <summary>Who has said something, where the host is 0, and what.</summary>
        public event Action<int, string> Said;
        /// <summary>For a host: a player has sent a command. It has the player, the name and the data.</summary>
        public event Action<int, string, string> Commanded;
        /// <summary>How many of a party have come, and how many it has. It is raised every second until the welcome.</summary>
        public event Action<int, int> Waiting;
        /// <summary>In a ranked queue: how many wait, and for how many seconds this player has. It is raised every second.</summary>
        public event Action<int, int> Queued;
        /// <summary>A line of text from the server's operator.</summary>
        public event Action<string> Noticed;
        /// <summary>The lobby's leader has changed a setting, which the mirror's welcome now has.</summary>
        public event Action LobbyChanged;
        /// <summary>This many said messages were dropped, because this client was not reading.</summary>
        public event Action<int> SaidDropped;
        /// <summary>The answer to a ping, with the round trip.</summary>
        public event Action<TimeSpan> Pong;
        /// <summary>The mirror disagreed with the server, and a snapshot has been asked for.</summary>
        public event Action<string> Desynced;
        /// <summary>The connection was lost with this close code, and another is being made.</summary>
        public event Action<int> Reconnecting;
        /// <summary>Nothing follows. It has the close code, 1000 after the end, and the refusal or null.</summary>
        public event Action<int, Message> Closed;

        public Mirror Mirror { get; } = new Mirror();
        /// <summary>The seq of the last SendEdits. A tick has taken them once the mirror's EditSeq has reached it.</summary>
        public long LastEditSeq => backlog.LastSeq;
        public bool IsClosed { get; private set; }
        /// <summary>How long to keep trying after a connection is lost.</summary>
        public TimeSpan ReconnectFor { get; set; } = TimeSpan.FromSeconds(60);
        /// <summary>How long a server may be silent, though pinged, before it counts as lost.</summary>
        public TimeSpan Patience { get; set; } = TimeSpan.FromSeconds(10);
        /// <summary>Whether to name each input's tick and keep the server's clock, for <see cref="Positions"/>.</summary>
        public bool Predict { get; set; }
        /// <summary>With Predict, this connection's prediction. It is null until the first snapshot.</summary>
        public Predictor Predictor { get; private set; }

        /// <summary>
        /// Where to draw everyone now, by id. Call it every frame. Without Predict, and in a playback, it gives them as
        /// of the last tick.
        /// </summary>
        public IReadOnlyDictionary<int, Position> Positions() =>
            Predictor?.Positions()
            ?? Mirror.Players.Keys.Where(Mirror.IsAlive).ToDictionary(id => id, id => Avatar.Listed(Mirror.Players[id], Mirror.Tick).Position);

        public void Poll()
        {
            if (transport == null && !IsClosed && clock.Elapsed >= retryAt) Open(url, first, 0);
            if (transport == null) return;
            if (unsent != null && isLeaving && isQueued)
            {
                // To take the seat only to leave it would be a rated loss.
                Lose(1000);
                return;
            }
            // Read first, so that every message from before the close is taken before it is acted on.
            ITransport polled = transport;
            int closeCode = polled.CloseCode;
            if (unsent != null && polled.HasOpened)
            {
                hasReachedANode = true;
                polled.Send(Json.Write(unsent));
                if (isLeaving) polled.Send(Json.Object("type", "leave"));
                unsent = null;
            }
            for (string text; transport == polled && (text = polled.Receive()) != null;) TakePart(Json.Read<Message>(text));
            if (transport != polled) return;
            if (isSynced && !isPaused && Predictor?.TakePing() == true) Ping();
            if (!isAdmitted && unsent == null && !string.IsNullOrEmpty(first.party) && clock.Elapsed >= askPartyAt)
            {
                askPartyAt = clock.Elapsed + TimeSpan.FromSeconds(1);
                polled.Send(Json.Object("type", "ping", "id", clock.Elapsed.Ticks));
            }
            if (closeCode != 0) Lose(closeCode);
            else if (2 * (clock.Elapsed - quietSince).Ticks >= Patience.Ticks) Probe();
        }

        /// <summary>A ping always gets its time to be answered, however long the game went without polling.</summary>
        void Probe()
        {
            if (hasProbed)
            {
                Lose(Broken);
                return;
            }
            Ping();
            hasProbed = true;
            quietSince = clock.Elapsed;
        }

        /// <summary>Holds up, down, left, right or stop until the next call. Returns the input's seq.</summary>
        public long Move(string dir) => SendInput(new PlayerInput { type = "move", dir = dir });

        /// <summary>Uses a skill on a tile, or straight ahead. Returns the input's seq.</summary>
        public long Cast(string skill, int? x = null, int? y = null) => SendInput(new PlayerInput { type = "cast", skill = skill, x = x, y = y });

        /// <summary>Holds a stick until the next call: x from -1, left, to 1, and y from -1, up, to 1. Returns the input's seq.</summary>
        public long Steer(double x, double y) => SendInput(new PlayerInput { type = "steer", x = Math.Round(x, 3), y = Math.Round(y, 3) });

        /// <summary>Uses the item in a slot, from 0. Returns the input's seq.</summary>
        public long Use(int slot) => SendInput(new PlayerInput { type = "use", slot = slot });

        /// <summary>Chooses a weapon. Returns whether that went out.</summary>
        public bool Choose(string weapon) => Send("type", "choose", "weapon", weapon);

        /// <summary>
        /// For a host: adds edits to the next tick. They wait between sockets, and are sent again if the match loses
        /// them. Returns false, and takes nothing, once closed or when 1,024 messages are waiting for the server's store.
        /// </summary>
        /// <param name="edits">Changes to the board.</param>
        /// <param name="actions">A referee's decisions.</param>
        /// <param name="state">What the next host should know. With null, the last state stays.</param>
        public bool SendEdits(IList<Edit> edits, IList<Ruling> actions = null, string state = null)
        {
            if (IsClosed || !backlog.Add(edits, actions ?? new Ruling[0], state)) return false;
            backlog.Send(transport);
            return true;
        }

        /// <summary>Asks the mode's script or host for an action of its own, as a button does. Returns whether that went out.</summary>
        public bool Command(string name, string data = null) => Send("type", "command", "name", name, "data", data);

        /// <summary>Passes a string to all, team or host. A host names the team. Returns whether it went out.</summary>
        public bool Say(string data, string to = "all", int? team = null) => Send("type", "say", "data", data, "to", to, "team", team);

        /// <summary>Passes a string to one player. Returns whether it went out.</summary>
        public bool SayTo(int player, string data) => Send("type", "say", "data", data, "player", player);

        /// <summary>
        /// For a host: ends the match, once it has all the edits so far. By default the leader wins; ranks lists the
        /// teams from first to last. Between sockets it waits. Returns false if the client has closed.
        /// </summary>
        public bool Finish(int? winner = null, bool draw = false, string data = null, int[] ranks = null)
        {
            backlog.Finish(Json.Object("type", "finish", "winner", winner, "draw", draw, "data", data, "ranks", ranks));
            backlog.Send(transport);
            return !IsClosed;
        }

        public void SetView(Area view)
        {
            first.view = view;
            Send("type", "view", "x", view.x, "y", view.y, "w", view.w, "h", view.h);
        }

        /// <summary>Asks for a coarse map of the whole board every second, or stops them.</summary>
        public void SetOverview(bool wanted)
        {
            wantsOverview = wanted;
            Send("type", "overview", "off", !wanted);
        }

        /// <summary>Stops ticks, or starts them again from a snapshot. It suits OnApplicationPause.</summary>
        public void SetPaused(bool paused)
        {
            isPaused = paused;
            Send("type", paused ? "pause" : "sync");
        }

        /// <summary>Steers the playback of a finished match.</summary>
        public void Playback(double? speed = null, long? tick = null) => Send("type", "playback", "speed", speed, "tick", tick);

        /// <summary>For the lobby's leader: starts a private match or a rematch.</summary>
        public void Start() => Send("type", "start");

        /// <summary>In the lobby, moves to a team that has a free seat. Returns whether that went out.</summary>
        public bool ChangeTeam(int team) => Send("type", "team", "team", team);

        /// <summary>For a private lobby's leader: frees a person's seat. Returns whether that went out.</summary>
        public bool Remove(int player) => Send("type", "remove", "player", player);

        /// <summary>For a private lobby's leader: easy, normal or hard. Returns whether that went out.</summary>
        public bool SetBots(string level) => Send("type", "bots", "level", level);

        public bool Ping() => Send("type", "ping", "id", clock.Elapsed.Ticks);

        /// <summary>
        /// Gives up the seat, and closes. If the connection is down, it first goes back to do that: keep calling
        /// <see cref="Poll"/> until <see cref="IsClosed"/>.
        /// </summary>
        public void Leave()
        {
            bool mayHaveSeat = hasReachedANode && (first.type == "join" || first.type == "resume");
            if (Send("type", "leave") || !mayHaveSeat)
            {
                Dispose();
                return;
            }
            isLeaving = true;
            if (unsent == null) transport?.Send(Json.Object("type", "leave"));
        }

        /// <summary>Closes, and leaves the seat held for a resume.</summary>
        public void Dispose()
        {
            IsClosed = true;
            Drop();
        }

        bool Send(params object[] pairs)
        {
            if (isAdmitted) transport.Send(Json.Object(pairs));
            return isAdmitted;
        }

        long SendInput(PlayerInput input)
        {
            input.seq = ++seq;
            if (input.type == "move" || input.type == "steer") direction = input;
            if (isAdmitted) Write(input);
            return seq;
        }

        void Write(PlayerInput input)
        {
            input.tick = null;
            Predictor?.Stamp(input);
            transport.Send(Json.Write(input));
        }

        void Open(string address, FirstMessage message, int hops)
        {
            Drop();
            try
            {
                transport = open(address);
            }
            catch (IOException cause)
            {
                Dispose();
                Closed?.Invoke(Broken, new Message { type = "error", code = "cannot_open", message = $"cannot open {address}: {cause.Message}" });
                return;
            }
            unsent = message;
            redirects = hops;
            quietSince = clock.Elapsed;
        }

        void Drop()
        {
            transport?.Dispose();
            transport = null;
            partial = refusal = null;
            isAdmitted = isSynced = hasProbed = false;
            backlog.OnSocketLost();
        }

        void Lose(int code)
        {
            Message cause = refusal;
            bool wasAdmitted = isAdmitted;
            bool mayRetry = cause?.code == "lobby_gone" ? first.preset != null : code != 1000 && code < 4500 && hasReachedANode;
            if (failures == 0) failingSince = clock.Elapsed;
            if (!isLeaving && cause?.code == "wrong_phase" && first.type == "resume" && Mirror.Welcome != null)
            {
                // A player whose match ended while it was away fetches the result as a watcher.
                first = new FirstMessage { type = "watch", match = Mirror.Welcome.match, code = Mirror.Welcome.code, jwt = jwt, view = first.view };
            }
            else if (!mayRetry || clock.Elapsed - failingSince >= ReconnectFor)
            {
                Dispose();
                Closed?.Invoke(code, cause);
                return;
            }
            // The next try goes to the first address, since a node that it was redirected to may be the one that has gone.
            Drop();
            double backoff = Math.Min(0.1 * Math.Pow(2, failures++), 1) * (1 + random.NextDouble()) / 2;
            retryAt = clock.Elapsed + TimeSpan.FromSeconds(backoff);
            if (wasAdmitted) Reconnecting?.Invoke(code);
        }

        void TakePart(Message part)
        {
            quietSince = clock.Elapsed;
            hasProbed = false;
            Message whole = part.part > 0 && partial != null ? partial : part;
            whole.Append(whole == part ? new Message { more = part.more } : part);
            partial = whole.more ? whole : null;
            if (!whole.more && (!isLeaving || whole.type == "redirect")) Take(whole);
        }

        void Take(Message message)
        {
            refusal = message.type == "error" ? message : null;
            if (isSynced && !isPaused && (message.type == "pong" || message.type == "timing" || refusal != null)) Predictor?.Observe(message);
            switch (message.type)
            {
                case "redirect":
                    Follow(message);
                    break;
                case "welcome":
                    TakeWelcome(message);
                    break;
                case "snapshot":
                    TakeSnapshot(message);
                    break;
                case "tick":
                    if (message.edit_seq != 0) backlog.OnAcknowledged(message.edit_seq, message.stored_seq);
                    backlog.Send(transport);
                    if (isSynced && Apply(message)) Ticked?.Invoke(message);
                    break;
                case "view":
                    if (isSynced && Apply(message)) ViewMoved?.Invoke(message);
                    break;
                case "overview":
                case "marks":
                    Mirror.Marks = message.type == "marks" ? message : null;
                    if (Mirror.Marks == null) Mirror.Overview = message;
                    OverviewRenewed?.Invoke();
                    break;
                case "end":
                    Apply(message);
                    Ended?.Invoke(message);
                    Lose(1000);
                    break;
                case "error":
                    if (message.seq == direction?.seq) direction = null;
                    backlog.OnRefused(message.seq);
                    backlog.Send(transport);
                    Refused?.Invoke(message);
                    break;
                case "warning":
                    Warned?.Invoke(message);
                    break;
                case "notice":
                    Noticed?.Invoke(message.text);
                    break;
                case "waiting":
                    // A wait in a queue may outlast the time for reconnecting many times over.
                    failures = 0;
                    isQueued = message.queued > 0;
                    if (isQueued) Queued?.Invoke(message.queued, message.waited_seconds);
                    else Waiting?.Invoke(message.present, message.party_size);
                    break;
                case "lobby":
                    Mirror.Welcome.bot_level = message.bot_level;
                    Mirror.Welcome.leader = message.leader;
                    LobbyChanged?.Invoke();
                    break;
                case "said":
                    Said?.Invoke(message.from, message.data);
                    break;
                case "command":
                    Commanded?.Invoke(message.from, message.name, message.data ?? "");
                    break;
                case "said_dropped":
                    SaidDropped?.Invoke(message.count);
                    break;
                case "pong":
                    Pong?.Invoke(clock.Elapsed - new TimeSpan(message.id));
                    break;
            }
        }

        void Follow(Message redirect)
        {
            FirstMessage next = first.Copy();
            if (!string.IsNullOrEmpty(redirect.match))
            {
                next.preset = null;
                next.match = redirect.match;
            }
            if (redirects < MaxRedirects) Open(redirect.url, next, redirects + 1);
            else Lose(Broken);
        }

        void TakeWelcome(Message welcome)
        {
            Message before = Mirror.Welcome;
            Mirror.Welcome = welcome;
            Predictor = null;
            isAdmitted = isNewSocket = true;
            isQueued = false;
            failures = 0;
            if (!string.IsNullOrEmpty(welcome.token)) first = new FirstMessage { type = "resume", token = welcome.token, view = first.view };
            // A watcher that comes back to a finished match wants its end, or the place where it was.
            if (welcome.playback && before != null)
            {
                Playback(tick: before.playback ? Mirror.Tick : welcome.last_tick);
                welcome.player = before.player;
                welcome.team = before.team;
            }
            if (wantsOverview) SetOverview(true);
            Welcomed?.Invoke(welcome);
        }

        void TakeSnapshot(Message snapshot)
        {
            bool rewound = epoch != Mirror.Welcome.epoch && !Mirror.Welcome.playback && Mirror.Welcome.epoch_tick < Mirror.Tick;
            epoch = Mirror.Welcome.epoch;
            if (!Apply(snapshot)) return;
            // A direction that the match never took, or lost in a crash, is still the one that the player holds.
            if (isNewSocket && direction?.seq > Mirror.Me?.seq) Write(direction);
            isNewSocket = false;
            seq = Math.Max(seq, Mirror.Me?.seq ?? 0);
            backlog.OnSnapshot(snapshot.edit_seq);
            backlog.Send(transport);
            if (isPaused) SetPaused(true);
            Snapshot?.Invoke(snapshot, rewound);
        }

        bool Apply(Message update)
        {
            try
            {
                Mirror.Apply(update, first.feed != "scores");
                if (Predict && !Mirror.Welcome.playback) Predictor = Predictor ?? new Predictor(Mirror, clock);
                Predictor?.Observe(update);
                isSynced = true;
            }
            catch (InvalidDataException fault)
            {
                isSynced = false;
                Send("type", "sync");
                Desynced?.Invoke(fault.Message);
            }
            return isSynced;
        }
    }
}

using System;
using System.Collections.Generic;
using System.Linq;

namespace PaintWar
{
    /// <summary>A realtime host's batches of edits, kept until the store has them so that a crash loses none.</summary>
    sealed class Backlog
    {
        /// <summary>Even the longest edits then come to half of the server's default max_frame_bytes.</summary>
        const int PartEdits = 256;
        /// <summary>The same for actions, which go in messages of their own.</summary>
        const int PartActions = 32;
        /// <summary>The most messages that are kept. All of them at once are within a host's default allowance.</summary>
        const int MaxParts = 1024;

        sealed class Batch
        {
            public long Seq, AcknowledgedBy;
            public string[] Edits, Actions;
            public string State;
            public bool WasSent;
        }

        readonly List<Batch> batches = new List<Batch>();
        /// <summary>The last batch that has been sent on this socket, or that the match had when it opened.</summary>
        long sentSeq;
        /// <summary>The acknowledgement that must come before more is sent, while lost ticks are being made again.</summary>
        long awaited;
        bool hasOpened, isOpen;
        /// <summary>The host's result, which goes out behind every batch.</summary>
        string finish;
        bool isFinishSent;

        public long LastSeq { get; private set; }

        static int CountParts(Batch batch) =>
            Math.Max((batch.Edits.Length + PartEdits - 1) / PartEdits + (batch.Actions.Length + PartActions - 1) / PartActions, 1);

        public bool Add(IEnumerable<Edit> edits, IEnumerable<Ruling> actions, string state)
        {
            var batch = new Batch
            {
                Edits = edits.Select(edit => edit.ToJson()).ToArray(),
                Actions = actions.Select(action => action.Text).ToArray(),
                State = state,
            };
            if (batches.Sum(CountParts) + CountParts(batch) > MaxParts) return false;
            batch.Seq = ++LastSeq;
            batches.Add(batch);
            return true;
        }

        public void Finish(string message)
        {
            finish = message;
            isFinishSent = false;
        }

        public void OnSocketLost()
        {
            isFinishSent = false;
            isOpen = false;
            awaited = 0;
        }

        public void OnSnapshot(long held)
        {
            if (!hasOpened)
            {
                // These were numbered before it was known where the match stood.
                batches.ForEach(batch => batch.Seq += held);
                LastSeq += held;
            }
            if (!isOpen) sentSeq = held;
            LastSeq = Math.Max(LastSeq, held);
            hasOpened = isOpen = true;
            OnAcknowledged(held, 0);
        }

        public void OnAcknowledged(long seq, long stored)
        {
            batches.RemoveAll(batch => batch.Seq <= stored);
            foreach (Batch batch in batches.Where(it => it.Seq <= seq && it.AcknowledgedBy == 0)) batch.AcknowledgedBy = seq;
            if (awaited <= seq) awaited = 0;
        }

        public void OnRefused(long seq)
        {
            batches.RemoveAll(batch => batch.Seq == seq);
            if (awaited == seq) awaited = 0;
        }

        static List<Json.Written> Chunks(IEnumerable<string> entries, int size)
        {
            string[] all = entries.ToArray();
            var chunks = new List<Json.Written>();
            for (int start = 0; start < all.Length; start += size)
            {
                chunks.Add(new Json.Written("[" + string.Join(",", all, start, Math.Min(size, all.Length - start)) + "]"));
            }
            return chunks;
        }

        void SendAsOne(List<Batch> group, ITransport transport)
        {
            var edits = Chunks(group.SelectMany(batch => batch.Edits), PartEdits);
            var actions = Chunks(group.SelectMany(batch => batch.Actions), PartActions);
            string state = group.LastOrDefault(batch => batch.State != null)?.State;
            int parts = Math.Max(edits.Count + actions.Count, 1);
            for (int part = 0; part < parts; part++)
            {
                bool more = part + 1 < parts;
                transport.Send(Json.Object("type", "edit", "seq", sentSeq, "more", more, "resent", group[0].WasSent,
                    "edits", edits.ElementAtOrDefault(part), "actions", actions.ElementAtOrDefault(part - edits.Count), "state", more ? null : state));
            }
        }

        /// <summary>Sends what can go now. A tick's edits are a set, so those of two lost ticks must not meet in one.</summary>
        public void Send(ITransport transport)
        {
            for (int next; isOpen && awaited == 0 && (next = batches.FindIndex(batch => batch.Seq > sentSeq)) >= 0;)
            {
                Batch head = batches[next];
                var group = batches.Skip(next).TakeWhile(it => it == head || head.AcknowledgedBy != 0 && it.AcknowledgedBy == head.AcknowledgedBy).ToList();
                sentSeq = group.Last().Seq;
                if (head.AcknowledgedBy != 0) awaited = sentSeq;
                SendAsOne(group, transport);
                group.ForEach(batch => batch.WasSent = true);
            }
            if (finish != null && !isFinishSent && isOpen && awaited == 0)
            {
                transport.Send(finish);
                isFinishSent = true;
            }
        }
    }
}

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
        /// <summary>The most messages that are kept. All of them at once are within a host's default allowance.</summary>
        const int MaxParts = 1024;

        sealed class Batch
        {
            public long Seq, AcknowledgedBy;
            public string[] Edits;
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

        static int CountParts(int edits) => Math.Max((edits + PartEdits - 1) / PartEdits, 1);

        public bool Add(IList<Edit> edits)
        {
            if (batches.Sum(batch => CountParts(batch.Edits.Length)) + CountParts(edits.Count) > MaxParts) return false;
            batches.Add(new Batch { Seq = ++LastSeq, Edits = edits.Select(edit => edit.ToJson()).ToArray() });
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

        /// <summary>Sends what can go now. A tick's edits are a set, so those of two lost ticks must not meet in one.</summary>
        public void Send(ITransport transport)
        {
            for (int next; isOpen && awaited == 0 && (next = batches.FindIndex(batch => batch.Seq > sentSeq)) >= 0;)
            {
                Batch head = batches[next];
                var group = batches.Skip(next).TakeWhile(it => it == head || head.AcknowledgedBy != 0 && it.AcknowledgedBy == head.AcknowledgedBy).ToList();
                string[] edits = group.SelectMany(batch => batch.Edits).ToArray();
                sentSeq = group.Last().Seq;
                if (head.AcknowledgedBy != 0) awaited = sentSeq;
                for (int part = 0; part < CountParts(edits.Length); part++)
                {
                    int start = part * PartEdits, count = Math.Min(PartEdits, edits.Length - start);
                    var list = new Json.Written("[" + string.Join(",", edits, start, count) + "]");
                    transport.Send(Json.Object("type", "edit", "seq", sentSeq, "more", start + count < edits.Length, "resent", head.WasSent, "edits", list));
                }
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

/** @import { Edit, ClientMessage } from "./messages.js" */

/** Edits to a message. Even the longest then come to half of the server's default `max_frame_bytes`. */
const PART_EDITS = 256;
/** The most messages that are kept. All of them at once are within a host's default allowance. */
const MAX_PARTS = 1024;

/** @param {Edit[]} edits */
const countParts = (edits) => Math.max(Math.ceil(edits.length / PART_EDITS), 1);

/**
 * The messages that carry a batch.
 * @param {Extract<ClientMessage, { type: "edit" }>} batch
 * @returns {ClientMessage[]}
 */
export function split(batch) {
  return Array.from({ length: countParts(batch.edits) }, (_, part) => ({
    ...batch,
    edits: batch.edits.slice(part * PART_EDITS, (part + 1) * PART_EDITS),
    more: (part + 1) * PART_EDITS < batch.edits.length || batch.more,
  }));
}

/** A realtime host's batches of edits, kept until the store has them so that a crash loses none. */
export class Backlog {
  /** @type {{ seq: number, edits: Edit[], wasSent: boolean, acknowledgedBy?: number }[]} */
  #batches = [];
  #lastSeq = 0;
  /** The last batch that has been sent on this socket, or that the match had when it opened. */
  #sentSeq = 0;
  /** The acknowledgement that must come before more is sent, while lost ticks are being made again, or 0. */
  #awaited = 0;
  #hasOpened = false;
  #isOpen = false;
  /** @type {ClientMessage | undefined} The host's result, which goes out behind every batch. */
  #finish;
  #isFinishSent = false;

  /** @param {ClientMessage} message */
  finish(message) {
    this.#finish = message;
    this.#isFinishSent = false;
  }

  /** @param {Edit[]} edits */
  add(edits) {
    if (!this.#hasOpened) throw new Error("edits cannot be numbered before the first snapshot");
    if (this.#batches.reduce((parts, batch) => parts + countParts(batch.edits), countParts(edits)) > MAX_PARTS) {
      throw new RangeError(`over ${MAX_PARTS} messages of edits would be waiting for the server's store`);
    }
    // The caller may use its objects again.
    this.#batches.push({ seq: ++this.#lastSeq, edits: edits.map((edit) => ({ ...edit })), wasSent: false });
    return this.#lastSeq;
  }

  onSocketLost() {
    [this.#isOpen, this.#awaited] = [false, 0];
    this.#isFinishSent = false;
  }

  /** @param {number} held */
  onSnapshot(held) {
    if (!this.#isOpen) [this.#sentSeq, this.#lastSeq] = [held, Math.max(this.#lastSeq, held)];
    this.#hasOpened = this.#isOpen = true;
    this.onAcknowledged(held, 0);
  }

  /**
   * @param {number} seq
   * @param {number} stored
   */
  onAcknowledged(seq, stored) {
    this.#batches = this.#batches.filter((batch) => batch.seq > stored);
    for (const batch of this.#batches) if (batch.seq <= seq) batch.acknowledgedBy ??= seq;
    if (this.#awaited <= seq) this.#awaited = 0;
  }

  /** @param {number} seq */
  onRefused(seq) {
    this.#batches = this.#batches.filter((batch) => batch.seq !== seq);
    if (this.#awaited === seq) this.#awaited = 0;
  }

  /** The messages that can go now. A tick's edits are a set, so those of two lost ticks must not meet in one. */
  takeMessages() {
    const [messages, unsent] = [/** @type {ClientMessage[]} */ ([]), this.#batches.filter(({ seq }) => seq > this.#sentSeq)];
    while (this.#isOpen && !this.#awaited && unsent.length > 0) {
      const { acknowledgedBy, wasSent } = unsent[0];
      const group = unsent.splice(0, acknowledgedBy ? unsent.filter((batch) => batch.acknowledgedBy === acknowledgedBy).length : 1);
      for (const batch of group) [this.#sentSeq, batch.wasSent] = [batch.seq, true];
      if (acknowledgedBy) this.#awaited = this.#sentSeq;
      const edits = group.flatMap((batch) => batch.edits);
      messages.push(...split({ type: "edit", seq: this.#sentSeq, resent: wasSent || undefined, edits }));
    }
    if (this.#finish && !this.#isFinishSent && this.#isOpen && !this.#awaited) {
      messages.push(this.#finish);
      this.#isFinishSent = true;
    }
    return messages;
  }
}

/** @import { Action, Edit, ClientMessage } from "./messages.js" */

/** @typedef {{ edits?: Edit[], actions?: Action[], state?: string }} Content */

/** Edits to a message. Even the longest then come to half of the server's default `max_frame_bytes`. */
const PART_EDITS = 256;
/** The same for actions, which go in messages of their own. */
const PART_ACTIONS = 32;
/** The most messages that are kept. All of them at once are within a host's default allowance. */
const MAX_PARTS = 1024;

/** @param {Content} content */
function countParts({ edits = [], actions = [] }) {
  return Math.max(Math.ceil(edits.length / PART_EDITS) + Math.ceil(actions.length / PART_ACTIONS), 1);
}

/**
 * The messages that carry a batch.
 * @param {Extract<ClientMessage, { type: "edit" }>} batch
 * @returns {ClientMessage[]}
 */
export function split({ edits = [], actions = [], state, more, ...numbering }) {
  /** @type {Content[]} */
  const parts = [];
  for (let at = 0; at < edits.length; at += PART_EDITS) parts.push({ edits: edits.slice(at, at + PART_EDITS) });
  for (let at = 0; at < actions.length; at += PART_ACTIONS) parts.push({ actions: actions.slice(at, at + PART_ACTIONS) });
  const last = parts.pop();
  return [...parts.map((part) => ({ ...numbering, ...part, more: true })), { ...numbering, ...last, state, more }];
}

/** A realtime host's batches of edits, kept until the store has them so that a crash loses none. */
export class Backlog {
  /** @type {{ seq: number, edits: Edit[], actions: Action[], state?: string, wasSent: boolean, acknowledgedBy?: number }[]} */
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

  /** @param {Content} content */
  add(content) {
    if (!this.#hasOpened) throw new Error("edits cannot be numbered before the first snapshot");
    if (this.#batches.reduce((parts, batch) => parts + countParts(batch), countParts(content)) > MAX_PARTS) {
      throw new RangeError(`over ${MAX_PARTS} messages of edits would be waiting for the server's store`);
    }
    // The caller may use its objects again.
    const { edits = [], actions = [], state } = structuredClone(content);
    this.#batches.push({ seq: ++this.#lastSeq, edits, actions, state, wasSent: false });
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
      const actions = group.flatMap((batch) => batch.actions);
      const state = group.filter((batch) => batch.state !== undefined).at(-1)?.state;
      messages.push(...split({ type: "edit", seq: this.#sentSeq, resent: wasSent || undefined, edits, actions, state }));
    }
    if (this.#finish && !this.#isFinishSent && this.#isOpen && !this.#awaited) {
      messages.push(this.#finish);
      this.#isFinishSent = true;
    }
    return messages;
  }
}

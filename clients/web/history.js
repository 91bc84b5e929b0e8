// The entries of "Your matches": the seats that this browser remembers, and the results that the server has.
/** @import { Entry } from "./menu.js" */
/** @import { StoredResult } from "./outcome.js" */
import { noteOf, outcomeOfStored, rivalsOf } from "./outcome.js";
import { seats } from "./seats.js";

/** A match that has not been seen to end is offered as a way back for this long. */
const RETURN_MS = 15 * 60_000;
const DATE = new Intl.DateTimeFormat(undefined, { month: "short", day: "numeric", hour: "numeric", minute: "2-digit" });

/**
 * @param {{ target: string, preset?: string, note?: string, rivals?: string[], joinedAt?: number }} match
 * @param {boolean} mayBeOn
 * @returns {Entry}
 */
function entryOf({ target, preset = "hosted match", note, rivals = [], joinedAt }, mayBeOn) {
  const facts = [mayBeOn ? "you stepped out" : note, rivals.length > 0 && `against ${rivals.join(", ")}`, joinedAt && DATE.format(joinedAt)];
  /** @type {Entry["choices"]} */
  let choices = [["Result", { screen: "result", target }], ["Replay", { screen: "replay", target }]];
  if (note === "never began") choices = choices.slice(0, 1);
  if (mayBeOn) choices = [["Return", { screen: "join", target }]];
  return { target, preset, note: facts.filter(Boolean).join(" · "), choices };
}

/** @param {StoredResult[]} results */
export function ownMatches(results) {
  const listed = [];
  for (const seat of seats()) {
    const result = results.find(({ id }) => id === seat.id);
    const note = result ? noteOf(outcomeOfStored(result), seat.player) : seat.note;
    const mayBeOn = !note && Boolean(seat.token) && Date.now() - (seat.seenAt ?? 0) < RETURN_MS;
    listed.push({ at: seat.joinedAt ?? 0, entry: entryOf({ ...seat, note }, mayBeOn) });
  }
  const known = new Set(seats().map(({ id }) => id));
  for (const result of results.filter(({ id }) => !known.has(id))) {
    const at = 1000 * (result.started_at ?? result.finished_at);
    const everyone = new Map(result.players.map((player) => [player.id, player]));
    const rivals = rivalsOf(everyone, everyone.get(result.you ?? 0)?.team);
    const note = noteOf(outcomeOfStored(result), result.you);
    listed.push({ at, entry: entryOf({ target: result.id, preset: result.preset, note, rivals, joinedAt: at }, false) });
  }
  return listed.sort((a, b) => b.at - a.at).map(({ entry }) => entry);
}

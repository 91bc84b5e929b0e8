// One match, live or finished: its board, its seats and its script's state.
/** @import { Screen } from "./parts.js" */
import { button, make } from "../web/dom.js";
import { badgeOf } from "../web/teams.js";
import { call, get } from "./api.js";
import { Table, announceButton, ask, askToBan, keepFresh, link, section, timeOf } from "./parts.js";
import { viewer } from "./viewer.js";

/**
 * @typedef {object} Participant
 * @property {number} id
 * @property {number} team
 * @property {string} name
 * @property {boolean} [bot]
 * @property {boolean} [left]
 * @property {string} [left_because]
 * @property {string} [subject]
 * @property {string} [address]
 * @property {number} [round_trip_ms]
 * @property {{ painted: number, team_damage?: number }} [figures]
 */

const MAX_SEATS = 200;

/**
 * @param {string} path
 * @param {Participant} player
 * @param {boolean} isLive
 */
function rowOfSeat(path, { id, team, name, bot, left, left_because, subject, address, round_trip_ms, figures }, isLive) {
  const actions = [];
  if (isLive && !bot && !left) {
    const question = { title: `Remove ${name}?`, sentence: "The seat is freed, and they cannot come back to this match.", verb: "Remove" };
    actions.push(button("Remove", "quiet", () => ask(question, () => call("DELETE", `${path}/players/${id}`))));
  }
  if (subject) actions.push(button("Ban", "danger", () => askToBan({ subject })));
  if (address) actions.push(button("Ban address", "danger", () => askToBan({ address })));
  let state = bot ? "bot" : "seated";
  if (left) state = left_because ?? "left";
  const who = subject ? link(subject, "players", { subject }) : "";
  const roundTrip = round_trip_ms === undefined ? "" : `${round_trip_ms} ms`;
  return { key: `${id}`, cells: [badgeOf(team), name, state, who, address ?? "", roundTrip, `${figures?.team_damage ?? 0}`, actions] };
}

/** @type {Screen} */
export function oneMatch(query, signal) {
  const id = query.get("id") ?? "";
  const path = `matches/${encodeURIComponent(id)}`;
  const question = { title: "End this match?", sentence: "It ends now for everyone, with the scores as they stand.", verb: "End" };
  const controls = make("div", "row", announceButton(`${path}/notices`, "everyone in this match"), button("End", "danger", () => ask(question, () => call("DELETE", path))));
  const facts = make("p", "dim");
  const seats = new Table(["Team", "Name", "State", "Subject", "Address", "Round trip", "Team damage", ""], "Nobody has a seat.");
  const state = make("pre", "");
  const stateSection = Object.assign(section("State", state), { hidden: true });
  keepFresh(async () => {
    const info = await get(path);
    const isLive = !info.reason;
    const ending = `finished ${timeOf(info.finished_at)} (${info.reason})`;
    facts.textContent = [info.preset ?? "hosted", info.origin, isLive ? info.phase : ending, `tick ${info.tick}`, info.code && `code ${info.code}`].filter(Boolean).join(" · ");
    controls.hidden = !isLive;
    /** @type {Participant[]} */
    const players = info.players ?? [];
    players.sort((a, b) => Number(Boolean(a.bot)) - Number(Boolean(b.bot)));
    seats.show(players.slice(0, MAX_SEATS).map((player) => rowOfSeat(path, player, isLive)));
    state.textContent = info.script_error ?? info.script_state ?? info.state ?? "";
    stateSection.hidden = !state.textContent;
  }, signal);
  return [make("div", "row", make("h1", "", `Match ${id}`), controls), facts, section("Seats", seats.element), make("div", "columns", viewer(id, signal), stateSection)];
}

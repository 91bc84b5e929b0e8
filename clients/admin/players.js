// One subject's seat, ratings and history, and the bans in force.
/** @import { Participant } from "./match.js" */
/** @import { Screen } from "./parts.js" */
import { button, make } from "../web/dom.js";
import { call, get } from "./api.js";
import { MATCH_HEADS, rowOfMatch } from "./matches.js";
import { Table, ask, askToBan, attempt, keepFresh, link, pager, searchForm, section, timeOf } from "./parts.js";

/** @typedef {{ id: string, subject?: string, address?: string, until: number, reason?: string }} Ban */
/** @typedef {{ id: string, preset?: string, finished_at: number, reason: string, players: Participant[], standings?: { team: number, rank: number }[], ratings?: { player: number, before: number, after: number }[] }} Result */

const BAN_HEADS = ["Who", "Until", "Reason", ""];
const HISTORY = 20;

/** @param {Ban} ban */
function rowOfBan({ id, subject, address = "", until, reason = "" }) {
  const question = { title: `Lift the ban on ${subject ?? address}?`, sentence: "They can play again at once.", verb: "Lift" };
  const lift = button("Lift", "quiet", () => ask(question, () => call("DELETE", `bans/${encodeURIComponent(id)}`)));
  return { key: id, cells: [subject ? link(subject, "players", { subject }) : address, timeOf(until), reason, lift] };
}

/**
 * @param {Result} result
 * @param {string} subject
 */
function rowOfResult({ id, preset = "hosted", finished_at, reason, players, standings = [], ratings = [] }, subject) {
  const own = players.findLast((player) => player.subject === subject);
  const rank = standings.find(({ team }) => team === own?.team)?.rank;
  const change = ratings.find(({ player }) => player === own?.id);
  const rating = change ? `${change.before.toFixed(1)} → ${change.after.toFixed(1)}` : "";
  const cells = [timeOf(finished_at), preset, own?.name ?? "", `${rank ?? ""}`, own?.left ? (own.left_because ?? "left") : reason, rating, `${own?.figures?.team_damage ?? 0}`];
  return { key: id, cells: [...cells, link("Replay", "matches", { id })] };
}

/** @type {Screen} */
function allBans(query, signal) {
  const bans = new Table(BAN_HEADS, "Nobody is banned.");
  const [pages, setNext] = pager("players", query);
  keepFresh(async () => {
    const page = await get("bans", { after: query.get("after") ?? "" });
    bans.show(page.bans.map(rowOfBan));
    setNext(page.next);
  }, signal);
  return [make("p", "dim", "To find someone by name, search the live matches."), section("Bans", bans.element, pages)];
}

/** @type {Screen} */
function oneSubject(query, signal) {
  const subject = query.get("subject") ?? "";
  const seats = new Table(MATCH_HEADS, "Not in a match.");
  const bans = new Table(BAN_HEADS, "Not banned.");
  const ratings = new Table(["Mode", "Rating", "Matches"], "No rated match this season.");
  const history = new Table(["Finished", "Mode", "Name", "Rank", "Ending", "Rating", "Team damage", ""], "No stored result.");
  const damage = make("p", "dim");
  const [pages, setNext] = pager("players", query);
  keepFresh(async () => {
    const [live, banned] = await Promise.all([get("matches", { subject }), get("bans", { subject })]);
    seats.show(live.matches.map(rowOfMatch));
    bans.show(banned.bans.map(rowOfBan));
  }, signal);
  attempt(async () => {
    /** @type {{ results: Result[], next: string }} */
    const { results, next } = await get("results", { subject, order: "newest", limit: `${HISTORY}`, after: query.get("after") ?? "" });
    history.show(results.map((result) => rowOfResult(result, subject)));
    setNext(results.length === HISTORY ? next : "");
    const own = results.flatMap(({ players }) => players.filter((player) => player.subject === subject));
    const tiles = own.reduce((sum, { figures }) => sum + (figures?.team_damage ?? 0), 0);
    damage.textContent = results.length ? `Tiles of their own team that they cut off in these matches: ${tiles}.` : "";
    const rows = [];
    for (const { name, ranked } of (await get("presets")).presets) {
      const rating = ranked && (await get(`ratings/${name}/${encodeURIComponent(subject)}`));
      if (rating && rating.matches) rows.push({ key: name, cells: [name, rating.rating.toFixed(1), `${rating.matches}`] });
    }
    ratings.show(rows);
  });
  return [
    make("div", "columns", section("Bans", bans.element, make("p", "", button("Ban", "danger", () => askToBan({ subject })))), section("Ratings", ratings.element)),
    section("Live seat", seats.element),
    section("History", history.element, damage, pages),
  ];
}

/** @type {Screen} */
export function players(query, signal) {
  const rest = query.get("subject") ? oneSubject(query, signal) : allBans(query, signal);
  return [make("h1", "", "Players"), searchForm("players", { subject: "Subject" }, query), ...rest];
}

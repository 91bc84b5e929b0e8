// The card at the end of a match, and the ways on from it.
/** @import { Outcome } from "./outcome.js" */
/** @import { Route } from "./routes.js" */
/** @import { Seat } from "./seats.js" */
import { colourOf, symbolOf } from "./art.js";
import { byId, make } from "./dom.js";
import { fetchJson } from "./identity.js";
import { teamAtEnd } from "./outcome.js";
import { MENU, go, naming } from "./routes.js";
import { badgeOf, inColour } from "./teams.js";

const MAX_ROWS = 10;
const NEXT_ROUND_SECONDS = 10;
const REMATCH_LOOK_MS = 2000;
const REMATCH_LOOKS = 150;
/** @type {Record<string, string>} */
const REASONS = {
  score: "The winning score was reached.",
  time: "Time ran out.",
  overtime: "Decided in overtime.",
  draw: "Overtime ran out with a tie.",
  elimination: "The last team left wins.",
  decided: "The mode's own rules decided it.",
  forfeit: "It was won by forfeit.",
  stopped: "The match was stopped.",
  abandoned: "Everyone had left.",
  failed: "The server could not go on with the match.",
};

/** Stops the timers of the card that is being shown. */
let shown = new AbortController();

export function hideResult() {
  shown.abort();
  byId("result").hidden = true;
}

/**
 * @param {number} seconds
 * @param {AbortSignal} signal
 */
function countDownToNextRound(seconds, signal) {
  if (signal.aborted) return;
  if (seconds === 0) return byId("again").click();
  byId("again").textContent = document.hidden ? "Next round" : `Next round in ${seconds}`;
  if (!document.hidden) setTimeout(() => countDownToNextRound(seconds - 1, signal), 1000);
}

/**
 * @param {Seat} seat
 * @returns {Promise<{ route: Route, phase: string, people: number } | undefined>}
 */
export async function findRematch({ id, token }) {
  const rematch = await fetchJson(`v1/matches/${id}/rematch`, token).catch(() => undefined);
  return rematch?.id && { ...rematch, route: { screen: "watch", target: rematch.code ?? rematch.id } };
}

/**
 * @param {Seat} seat
 * @param {AbortSignal} signal
 */
async function followRematch(seat, signal) {
  for (let looks = 0; looks < REMATCH_LOOKS; looks++) {
    const rematch = document.hidden ? undefined : await findRematch(seat);
    if (signal.aborted) return;
    if (rematch && rematch.phase !== "lobby") {
      byId("result-friends").textContent = "The rematch has begun.";
      return void Object.assign(byId("rematch"), { textContent: "Watch the rematch", onclick: () => go(rematch.route) });
    }
    const waiting = rematch?.people === 1 ? "1 player is" : `${rematch?.people} players are`;
    byId("result-friends").textContent = rematch?.people ? `${waiting} waiting for a rematch.` : "";
    await new Promise((resolve) => setTimeout(resolve, REMATCH_LOOK_MS));
  }
}

/**
 * @param {Outcome} outcome
 * @param {number} team
 */
function nameOfTeam({ roster }, team) {
  const members = [...roster.values()].filter((entry) => entry.team === team);
  const named = members.length === 1 ? members : members.filter(({ bot }) => !bot);
  return named.length > 0 && named.length <= 4 ? named.map(({ name }) => name).join(", ") : `Team ${symbolOf(team)}`;
}

/**
 * @param {Outcome} outcome
 * @param {number} [ownTeam]
 * @param {number} [ownPlayer]
 */
function fillTable(outcome, ownTeam, ownPlayer) {
  const { standings = [], records = [] } = outcome.end;
  const byPlayer = records.map(({ team, name, player, land, most_land, kills, deaths }) => {
    const rank = 1 + records.findIndex((other) => other.land === land);
    return { team, rank, name, isOwn: player === ownPlayer, numbers: [land, most_land, kills, deaths] };
  });
  const byTeam = standings.map(({ team, rank, score, painted, isolated, restored }) => {
    return { team, rank, name: nameOfTeam(outcome, team), isOwn: team === ownTeam, numbers: [score, painted, isolated, restored] };
  });
  const heads = records.length ? ["Player", "Land", "Most", "Kills", "Deaths"] : ["Team", "Score", "Painted", "Cut off", "Saved"];
  const rows = (records.length ? byPlayer : byTeam).filter(({ isOwn }, at) => isOwn || at < MAX_ROWS);
  byId("result-heads").replaceChildren(...["", ...heads].map((head) => make("th", "", head)));
  byId("result-rows").replaceChildren(
    ...rows.map(({ team, rank, name, isOwn, numbers }) => {
      const cells = [make("td", "rank", `${rank}.`), make("td", "who", badgeOf(team), ` ${name}`), ...numbers.map((number) => make("td", "", `${number}`))];
      return inColour(make("tr", isOwn ? "mine" : "", ...cells), team);
    }),
  );
}

/**
 * One's own place and figures, as labels and values.
 * @param {Outcome} outcome
 * @param {number} player
 */
function ownFigures(outcome, player) {
  const { standings = [], credits = [], records = [], ratings = [] } = outcome.end;
  const standing = standings.find(({ team }) => team === teamAtEnd(outcome, player));
  const { painted = 0, cut = 0, restored = 0 } = credits.find((credit) => credit.player === player) ?? {};
  const record = records.find((it) => it.player === player);
  const figures = [["Your place", standing ? `${standing.rank} of ${standings.length}` : "You left"]];
  if (record) figures.push(["Most land", `${record.most_land}`], ["Kills", `${record.kills}`], ["Deaths", `${record.deaths}`]);
  else figures.push(["Painted", `${painted}`], ["Cut", `${cut}`], ["Saved", `${restored}`]);
  const rating = ratings.find((change) => change.player === player);
  if (rating) {
    const change = rating.after - rating.before;
    figures.push(["Rating", `${rating.after.toFixed(1)} (${change < 0 ? "−" : "+"}${Math.abs(change).toFixed(1)})`]);
  }
  return figures;
}

/**
 * @param {Outcome} outcome
 * @param {{ target: string, seat?: Seat, player?: number, wasLive: boolean }} visit
 */
export function showResult(outcome, { target, seat, player = seat?.player, wasLive }) {
  hideResult();
  shown = new AbortController();
  const { end, roster, preset = "", hasBegun, dropsIn } = outcome;
  const ownTeam = teamAtEnd(outcome, player);
  const winner = hasBegun ? end.winner : undefined;
  let title = hasBegun ? "No winner" : "The match never began";
  if (winner) title = winner === ownTeam ? "You win!" : `Victory for ${nameOfTeam(outcome, winner)}`;
  byId("result-title").textContent = title;
  byId("result-title").style.setProperty("--team", winner ? colourOf(winner) : "inherit");
  byId("result-note").textContent = hasBegun ? (REASONS[end.reason] ?? "") : "Its lobby closed, and nobody started it.";
  const figures = player && hasBegun ? ownFigures(outcome, player) : [];
  byId("result-own").replaceChildren(...figures.map(([label, value]) => make("li", "", make("b", "", value), label)));
  byId("result-friends").textContent = "";
  byId("result-table").hidden = !hasBegun;
  fillTable(outcome, ownTeam, player);

  const isPrivate = Boolean(naming(target).code);
  const hasOthers = [...roster.values()].some(({ id, bot }) => !bot && id !== player);
  const hasRematch = Boolean(seat?.token) && outcome.allowsRematch && hasBegun && (isPrivate || (hasOthers && !dropsIn));
  Object.assign(byId("rematch"), { hidden: !hasRematch, textContent: "Play again together", onclick: () => go({ screen: "rematch", target }) });
  let again = player ? "Play again" : "Play";
  if (hasRematch) again = "New match";
  if (isPrivate) again = "New private match";
  Object.assign(byId("again"), {
    hidden: !preset || (hasRematch && isPrivate),
    className: hasRematch ? "quiet" : "",
    textContent: again,
    onclick: () => go({ screen: "play", target: preset, isPrivate }),
  });
  Object.assign(byId("rewatch"), { hidden: !outcome.hasReplay, onclick: () => go({ screen: "replay", target }, location.hash.startsWith("#replay")) });
  byId("back").onclick = () => go(MENU);
  byId("result").hidden = false;
  // Not a button: a key that was meant for the game would press it.
  byId("result-title").focus();
  if (seat && hasRematch && hasOthers) followRematch(seat, shown.signal);
  // In a mode that people drop in and out of, one round leads to the next.
  if (dropsIn && !isPrivate && wasLive && seat && end.reason === "time") countDownToNextRound(NEXT_ROUND_SECONDS, shown.signal);
}

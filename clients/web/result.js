// The card at the end of a match, and the ways on from it.
/** @import { End, Mirror } from "../js/src/index.js" */
/** @import { Seat } from "./saved.js" */
import { colourOf } from "./art.js";
import { byId, make } from "./dom.js";
import { MENU, go, naming } from "./routes.js";
import { badgeOf, inColour, nameOf } from "./teams.js";

const MAX_ROWS = 10;
const NEXT_ROUND_SECONDS = 10;
/** @type {Record<string, string>} */
const REASONS = {
  score: "The winning score was reached.",
  time: "Time ran out.",
  overtime: "Decided in overtime.",
  draw: "Overtime ran out with a tie.",
  elimination: "The last team left wins.",
  decided: "The mode's own rules decided it.",
  stopped: "The match was stopped.",
  abandoned: "Everyone had left.",
  failed: "The server could not go on with the match.",
};

/** @type {ReturnType<typeof setTimeout> | undefined} */
let countdown;

export function hideResult() {
  clearTimeout(countdown);
  byId("result").hidden = true;
}

/** @param {number} seconds */
function countDownToNextRound(seconds) {
  byId("again").textContent = document.hidden ? "Next round" : `Next round in ${seconds}`;
  if (!document.hidden) countdown = setTimeout(() => (seconds > 1 ? countDownToNextRound(seconds - 1) : byId("again").click()), 1000);
}

/**
 * @param {Mirror} mirror
 * @param {End} end
 * @param {Seat} [seat]
 */
function fillTable(mirror, { standings = [], records = [] }, seat) {
  const byPlayer = records.map(({ team, name, player, land, most_land, kills, deaths }) => {
    const rank = 1 + records.findIndex((other) => other.land === land);
    return { team, rank, name, isOwn: player === seat?.player, numbers: [land, most_land, kills, deaths] };
  });
  const byTeam = standings.map(({ team, rank, score, painted, isolated, restored }) => {
    const people = [...mirror.roster.values()].filter((entry) => entry.team === team && !entry.bot).map(({ name }) => name);
    const name = people.length && people.length <= 4 ? people.join(", ") : nameOf(mirror, team);
    return { team, rank, name, isOwn: team === seat?.team, numbers: [score, painted, isolated, restored] };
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
 * @param {Mirror} mirror
 * @param {End} end
 * @param {{ target: string, seat?: Seat, wasLive: boolean }} visit
 */
export function showResult(mirror, end, { target, seat, wasLive }) {
  const [{ winner, reason, standings = [] }, { preset = "", drop_in }] = [end, mirror.welcome.rules];
  const hasBegun = !preset || standings.some(({ painted }) => painted > 0) || end.reason !== "abandoned";
  const title = winner ? `${nameOf(mirror, winner)} wins` : hasBegun ? "No winner" : "The match never began";
  byId("result-title").textContent = winner && winner === seat?.team ? "You win!" : title;
  byId("result-title").style.setProperty("--team", winner ? colourOf(winner) : "inherit");
  byId("result-note").textContent = !hasBegun && reason === "abandoned" ? "Its lobby closed, because nobody started it in time." : (REASONS[reason] ?? "");
  byId("result-table").hidden = byId("rewatch").hidden = !hasBegun;
  fillTable(mirror, end, seat);

  const isPrivate = Boolean(naming(target).code);
  const others = [...mirror.roster.values()].some(({ id, bot }) => !bot && id !== seat?.player);
  const hasRematch = Boolean(seat?.token) && !mirror.welcome.no_rematch && hasBegun && (isPrivate || (others && !drop_in));
  Object.assign(byId("rematch"), { hidden: !hasRematch, onclick: () => go({ screen: "rematch", target }) });
  Object.assign(byId("again"), {
    hidden: !preset || (hasRematch && isPrivate),
    className: hasRematch ? "quiet" : "",
    textContent: isPrivate ? "New private match" : hasRematch ? "New match" : seat ? "Play again" : "Play",
    onclick: () => go({ screen: "play", target: preset, isPrivate }),
  });
  byId("rewatch").onclick = () => go({ screen: "replay", target }, location.hash.startsWith("#replay"));
  byId("back").onclick = () => go(MENU);
  byId("result").hidden = false;
  // Not a button: a key that was meant for the game would press it.
  byId("result-title").focus();
  // In a mode that people drop in and out of, one round leads to the next.
  if (drop_in && !isPrivate && wasLive && seat && reason === "time") countDownToNextRound(NEXT_ROUND_SECONDS);
}

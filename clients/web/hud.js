// Everything around the board: clock, scoreboard, chart, lobby and result.
/** @import { Client, End, Update } from "../js/src/index.js" */
import { State } from "../js/src/index.js";
import { colourOf } from "./art.js";
import { byId, fitted, inputById, make } from "./dom.js";

const NEAR_TILES = 40;
const MAX_ROWS = 10;
/** @type {Record<string, string>} */
const REASONS = {
  score: "The winning score was reached.",
  time: "Time ran out.",
  overtime: "Decided in overtime.",
  draw: "Overtime ran out with a tie.",
  stopped: "The match was stopped.",
  abandoned: "Everyone had left.",
  failed: "The server could not go on with the match.",
};

/** @type {ReturnType<typeof setTimeout> | undefined} */
let toastTimer;

/**
 * @param {string} text
 * @param {number} [milliseconds]
 */
export function toast(text, milliseconds = 1800) {
  byId("toast").textContent = text;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => (byId("toast").textContent = ""), milliseconds);
}

/**
 * @template {HTMLElement} Kind
 * @param {Kind} element
 * @param {number} team
 */
function inColour(element, team) {
  element.style.setProperty("--team", colourOf(team));
  return element;
}

export class Hud {
  /** @type {{ tick: number, scores: Map<number, number> }[]} About one entry a second. */
  #history = [];
  #drawnAt = 0;
  #cutNearAt = -Infinity;

  /** @param {Client} client */
  constructor(client) {
    const { player, code, skills } = client.mirror.welcome;
    this.mirror = client.mirror;
    const isTouch = matchMedia("(pointer: coarse)").matches;
    const [toPlay, toWatch] = isTouch
      ? ["Drag anywhere to steer", "Drag to pan, pinch to zoom"]
      : [`Arrows, WASD or a gamepad to move${skills ? " · number keys or J K L, U I O for the buttons" : ""}`, "Drag to pan, scroll to zoom"];
    byId("hint").textContent = player ? toPlay : toWatch;
    const link = `${location.origin}${location.pathname}#join=${code}`;
    byId("invite").hidden = byId("copy").hidden = !code;
    byId("invite-code").textContent = code?.replace(/^.{5}/, "$&-") ?? "";
    inputById("invite-link").value = link;
    byId("copy").onclick = () => {
      inputById("invite-link").select();
      navigator.clipboard?.writeText(link).then(() => toast("Link copied"));
    };
    byId("start").onclick = () => client.send({ type: "start" });
  }

  /** @param {Update} tick */
  announce({ events = [], tiles = [], lives = [], moments = [], things = [], phase }) {
    const { me, roster, welcome } = this.mirror;
    // A large team is cut somewhere all the time, so only what happens near the player is news.
    const isNear = (/** @type {number} */ index) => me && Math.hypot((index % welcome.width) - me.x, index / welcome.width - me.y) < NEAR_TILES;
    const cutOff = 8 * (welcome.team ?? 0) + State.isolated;
    if (tiles.some((index, at) => at % 3 === 0 && tiles[at + 2] === cutOff && isNear(index))) this.#cutNearAt = this.mirror.tick;
    const concerns = (/** @type {string} */ kind) =>
      welcome.rules.players_per_team === 1 || this.#cutNearAt + (kind === "collapsed" ? welcome.grace_ticks : 0) === this.mirror.tick;
    const own = (/** @type {string} */ kind) =>
      concerns(kind) && events.find((event) => event.kind === kind && event.team === welcome.team && event.tiles >= 5)?.tiles;
    const victim = lives.find(({ killer, player }) => killer === welcome.player && player !== killer);
    if (victim) toast(`You ended ${roster.get(victim.player)?.name}`);
    if (lives.some(({ player, alive, deaths, kills }) => player === welcome.player && alive && deaths + kills === 0)) {
      toast("Loop out and back to your land. Let nobody touch your tail!", 5000);
    }
    if (own("isolated")) toast(`${own("isolated")} tiles cut off. Join them up again!`);
    if (own("restored")) toast(`${own("restored")} tiles saved`);
    if (own("collapsed")) toast(`${own("collapsed")} tiles lost`);
    const [found, warning] = [moments.find(({ kind, player }) => kind === "picked_up" && player === this.mirror.welcome.player), things.find(({ kind }) => kind === "disc" || kind === "lane")];
    if (found) toast(`${found.name}: ${this.mirror.welcome.items?.find(({ name }) => name === found.name)?.description}`, 2500);
    if (warning) toast(`Look out: ${warning.name}! Leave the stripes`, 2500);
    if (phase === "playing" && !welcome.rules.trails) toast("Go!", 800);
    if (phase === "overtime") toast("Overtime: the first to lead wins");
  }

  /** @param {number} tick It may lie between two. */
  draw(tick) {
    const { mirror } = this;
    if (performance.now() - this.#drawnAt < 100) return;
    this.#drawnAt = performance.now();
    const { tick_rate, rules, playback } = mirror.welcome;
    this.#history = this.#history.filter((entry) => entry.tick <= mirror.tick).slice(-900);
    if (mirror.phase !== "lobby" && mirror.tick >= (this.#history.at(-1)?.tick ?? -Infinity) + tick_rate / 2) {
      this.#history.push({ tick: mirror.tick, scores: new Map(mirror.scores) });
    }
    const seconds = Math.max(Math.ceil((mirror.phaseEndsAt ? mirror.phaseEndsAt - tick : 0) / tick_rate), 0);
    const clock = `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
    byId("clock").textContent = rules.preset ? clock : String(mirror.tick);
    byId("clock").classList.toggle("urgent", mirror.phase === "overtime" || (mirror.phase === "playing" && seconds > 0 && seconds <= 10));
    const goal = rules.winning_score ? `first to ${rules.winning_score}` : "most tiles wins";
    byId("phase").textContent = mirror.phase === "playing" && rules.preset ? goal : mirror.phase;
    const hidesScores = !playback && mirror.phase === "playing" && mirror.phaseEndsAt - tick < (rules.hide_scores_ticks ?? -Infinity);
    byId("standings").classList.toggle("secret", hidesScores);
    if (!hidesScores) this.#drawScores();
    this.#drawLobby(seconds);
  }

  /** @param {number} team */
  #nameOf(team) {
    const members = [...this.mirror.roster.values()].filter((entry) => entry.team === team);
    if (members.length !== 1) return `Team ${team}`;
    return members[0].connected || members[0].bot ? members[0].name : `${members[0].name} (away)`;
  }

  #drawScores() {
    const { scores, welcome } = this.mirror;
    const ranked = [...scores].sort((a, b) => b[1] - a[1]);
    const shown = ranked.filter(([team], rank) => rank < MAX_ROWS || team === welcome.team);
    const [top, before] = [Math.max(welcome.rules.winning_score, ranked[0]?.[1] ?? 1), this.#history.at(-3)];
    const rows = shown.map(([team, score]) => {
      const delta = score - (before?.scores.get(team) ?? score);
      const bar = make("span", "bar");
      bar.style.setProperty("--share", `${(100 * score) / top}%`);
      const change = make("span", delta < 0 ? "delta down" : "delta", delta ? `${delta > 0 ? "+" : "−"}${Math.abs(delta)}` : "");
      const place = 1 + ranked.findIndex((other) => other[1] === score);
      const parts = [make("span", "badge", `#${place}`), make("span", "who", this.#nameOf(team)), change, make("b", "score", `${score}`)];
      return inColour(make("li", team === welcome.team ? "mine" : "", ...parts, bar), team);
    });
    byId("scoreboard").replaceChildren(...rows);

    const chart = /** @type {HTMLCanvasElement} */ (byId("chart"));
    const [context, first] = [fitted(chart), this.#history[0]?.tick ?? 0];
    const span = Math.max(this.mirror.tick - first, 10 * welcome.tick_rate);
    const highest = Math.max(1, ...this.#history.flatMap((entry) => shown.map(([team]) => entry.scores.get(team) ?? 0)));
    for (const [team] of shown) {
      context.beginPath();
      for (const { tick, scores } of this.#history) {
        const share = (scores.get(team) ?? 0) / highest;
        context.lineTo(6 + ((tick - first) / span) * (chart.clientWidth - 12), 3 + (1 - share) * (chart.clientHeight - 6));
      }
      Object.assign(context, { strokeStyle: colourOf(team), lineWidth: 2, lineJoin: "round" }).stroke();
    }
  }

  /** @param {number} seconds */
  #drawLobby(seconds) {
    const { phase, phaseEndsAt, roster, welcome } = this.mirror;
    byId("lobby").hidden = phase !== "lobby" || Boolean(welcome.playback);
    if (phase !== "lobby") return;
    const mayStart = !phaseEndsAt && welcome.player === Math.min(...roster.keys());
    byId("start").hidden = !mayStart;
    const waiting = mayStart ? "Invite your friends" : "Waiting to start";
    byId("lobby-title").textContent = phaseEndsAt ? `Starting in ${Math.max(seconds, 1)}` : waiting;
    const names = [...roster.values()].slice(0, 12).map(({ name }) => name);
    byId("lobby-note").textContent = names.length ? `Here: ${names.join(", ")}` : "Nobody is here yet.";
  }

  /** @param {End} end */
  showResult({ winner, reason, standings = [], records = [] }) {
    const title = winner ? `${this.#nameOf(winner)} wins` : "No winner";
    byId("result-title").textContent = winner && winner === this.mirror.welcome.team ? "You win!" : title;
    byId("result-title").style.setProperty("--team", winner ? colourOf(winner) : "inherit");
    byId("result-note").textContent = REASONS[reason] ?? "";
    const { team: ownTeam, player: ownId } = this.mirror.welcome;
    const byPlayer = records.map(({ team, name, player, land, most_land, kills, deaths }) => {
      const rank = 1 + records.findIndex((other) => other.land === land);
      return { team, rank, name, isOwn: player === ownId, numbers: [land, most_land, kills, deaths] };
    });
    const byTeam = standings.map(({ team, rank, score, painted, isolated, restored }) => {
      return { team, rank, name: this.#nameOf(team), isOwn: team === ownTeam, numbers: [score, painted, isolated, restored] };
    });
    const heads = records.length ? ["Player", "Land", "Most", "Kills", "Deaths"] : ["Team", "Score", "Painted", "Cut off", "Saved"];
    const rows = (records.length ? byPlayer : byTeam).filter(({ isOwn }, at) => isOwn || at < (records.length ? MAX_ROWS : 16));
    byId("result-heads").replaceChildren(...["", ...heads].map((head) => make("th", "", head)));
    byId("result-rows").replaceChildren(
      ...rows.map(({ team, rank, name, isOwn, numbers }) => {
        const cells = [make("td", "", make("span", "badge", `#${rank}`)), make("td", "who", name), ...numbers.map((number) => make("td", "", `${number}`))];
        return inColour(make("tr", isOwn ? "mine" : "", ...cells), team);
      }),
    );
    byId("result").hidden = false;
  }
}

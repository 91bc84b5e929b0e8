// The clock, the scoreboard and the chart.
/** @import { Mirror } from "../js/src/index.js" */
import { colourOf } from "./art.js";
import { byId, fitted, make } from "./dom.js";
import { badgeOf, inColour, nameOf } from "./teams.js";

const MAX_ROWS = 8;

export class Hud {
  /** @type {{ tick: number, scores: Map<number, number> }[]} About one entry a second. */
  #history = [];
  #drawnAt = 0;

  /**
   * @param {Mirror} mirror
   * @param {number} [formerTeam] In a replay, the team that this browser played on.
   */
  constructor(mirror, formerTeam) {
    const { token, skills, rules } = mirror.welcome;
    this.mirror = mirror;
    this.formerTeam = formerTeam;
    const [toPlay, toWatch] = matchMedia("(pointer: coarse)").matches
      ? ["Drag to steer · two fingers to look around", "Drag to pan, pinch to zoom"]
      : [`Arrows or WASD to move${skills ? " · number keys for the buttons" : ""} · drag and scroll to look around`, "Drag or arrows to pan, scroll to zoom"];
    // A hosted match has no avatars. Its players play it in its own client.
    byId("hint").textContent = token && rules.preset ? toPlay : toWatch;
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
    byId("clock").textContent = mirror.phaseEndsAt ? clock : rules.preset ? "–:––" : String(mirror.tick);
    byId("clock").classList.toggle("urgent", mirror.phase === "overtime" || (mirror.phase === "playing" && seconds > 0 && seconds <= 10));
    let goal = rules.referee && !rules.score ? "playing" : `most ${rules.score ?? "tiles"} wins`;
    if (rules.winning_score) goal = `first to ${rules.winning_score}`;
    byId("no-host").hidden = !mirror.waitsForHost;
    byId("phase").textContent = playback ? "replay" : mirror.phase === "playing" && rules.preset ? goal : mirror.phase;
    byId("phase").classList.toggle("replay", Boolean(playback));
    const hidesScores = !playback && mirror.phase === "playing" && mirror.phaseEndsAt - tick < (rules.hide_scores_ticks ?? -Infinity);
    byId("standings").classList.toggle("secret", hidesScores);
    if (!hidesScores) this.#drawScores();
  }

  #drawScores() {
    const { scores, welcome, eliminated } = this.mirror;
    const ownTeam = welcome.team ?? this.formerTeam;
    const ranked = [...scores].sort((a, b) => Number(eliminated.has(a[0])) - Number(eliminated.has(b[0])) || b[1] - a[1]);
    const shown = ranked.filter(([team], rank) => rank < MAX_ROWS || team === ownTeam);
    const [top, before] = [Math.max(welcome.rules.winning_score, ranked[0]?.[1] ?? 1), this.#history.at(-3)];
    const rows = shown.map(([team, score]) => {
      const delta = score - (before?.scores.get(team) ?? score);
      const bar = make("span", "bar");
      bar.style.setProperty("--share", `${(100 * score) / top}%`);
      const change = make("span", delta < 0 ? "delta down" : "delta", delta ? `${delta > 0 ? "+" : "−"}${Math.abs(delta)}` : "");
      const place = 1 + ranked.findIndex((other) => other[1] === score);
      const parts = [make("span", "rank", eliminated.has(team) ? "out" : `${place}.`), badgeOf(team), make("span", "who", nameOf(this.mirror, team)), change, make("b", "score", `${score}`)];
      return inColour(make("li", team === ownTeam ? "mine" : "", ...parts, bar), team);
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
}

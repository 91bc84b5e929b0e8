// The card that says why a player is off the board. Under trails it offers another life.
/** @import { Client } from "../js/src/index.js" */
import { byId } from "./dom.js";

/**
 * Returns a function to call every frame.
 * @param {Client} client
 */
export function bindDeathCard(client) {
  const [{ mirror }, card, again] = [client, byId("death"), /** @type {HTMLButtonElement} */ (byId("respawn"))];
  let lastLand = 0;
  again.onclick = () => client.move("stop");
  return () => {
    const life = mirror.lives.get(mirror.welcome.player ?? 0);
    card.hidden = !life?.cause || life.alive || mirror.phase === "finished";
    if (life?.alive) lastLand = mirror.scores.get(mirror.welcome.team ?? 0) ?? 0;
    if (!life || card.hidden) return;
    again.hidden = !mirror.welcome.rules.trails || life.cause === "eliminated";
    card.classList.toggle("brief", again.hidden);
    if (again.hidden) {
      const isForGood = life.cause === "eliminated";
      const wait = Math.max(Math.ceil((life.back_at - mirror.tick) / mirror.welcome.tick_rate), 1);
      byId("death-title").textContent = isForGood ? "Your team is out" : "Knocked out";
      byId("death-note").textContent = isForGood ? "You can watch the rest." : `Back at your base in ${wait}`;
      return;
    }
    const killer = mirror.roster.get(life.killer)?.name ?? "Someone";
    /** @type {Record<string, string>} */
    const causes = {
      trail: life.killer === life.player ? "You crossed your own tail" : `${killer} cut your tail`,
      head_on: `You met ${killer} head on`,
      wall: "You hit a wall",
      no_land: `${killer} took the last of your land`,
    };
    byId("death-title").textContent = causes[life.cause] ?? "You are out";
    byId("death-note").textContent = `${lastLand ? `Land lost: ${lastLand} · ` : ""}Kills: ${life.kills} · Deaths: ${life.deaths}`;
    const [seconds, wasWaiting] = [Math.ceil((life.back_at - mirror.tick) / mirror.welcome.tick_rate), again.disabled];
    Object.assign(again, { disabled: seconds > 0, textContent: seconds > 0 ? `Play again in ${seconds}` : "Play again" });
    if (wasWaiting && !again.disabled) again.focus();
  };
}

// Under trails, the card that says who ended a life, and offers another.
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
    card.hidden = !life?.cause || mirror.phase === "finished";
    if (life?.alive) lastLand = mirror.scores.get(mirror.welcome.team ?? 0) ?? 0;
    if (!life || card.hidden) return;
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

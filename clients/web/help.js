// What each skill does, in words that are made from the match's own rules.
/** @import { Mirror, Skill } from "../js/src/index.js" */
import { skillIcon } from "./art.js";
import { byId, dialogById, make } from "./dom.js";

/** @type {Record<string, string>} */
const EFFECTS = {
  hit: "Wipes a rival's paint, breaks crates and paints bare floor",
  paint: "Paints over anything, a rival's paint too",
  destroy: "Digs a hole that nobody can paint or cross",
  mend: "Fills holes in again",
  block: "Puts up crates that stop everyone",
  erase: "Wipes a rival's paint",
  dash: "Rushes ahead, painting as you go",
  teleport: "Jumps ahead, over anything",
  mine: "Lays a mine, which bursts soon and sets off those near it",
};

/**
 * @param {Skill} skill
 * @param {number} tickRate
 */
export function describe({ effect, reach, pattern, cooldown_ticks }, tickRate) {
  const tiles = reach === 1 ? "1 tile" : `${reach} tiles`;
  const where = pattern.length ? (reach ? `, ${tiles} ahead` : ", where you stand") : reach ? `, up to ${tiles}` : "";
  return `${EFFECTS[effect] ?? effect}${where}. Ready again in ${Number((cooldown_ticks / tickRate).toFixed(1))}\u00a0s.`;
}

/** @param {Mirror} mirror */
export function showHelp(mirror) {
  const { rules, player = 0, tick_rate } = mirror.welcome;
  const joined = "Only paint that is joined to your base scores. Cut a rival's off, and join your own up again before it falls.";
  const goal = rules.trails ? "Loop out and back to your land to take all inside. Touch a tail to end its owner." : rules.scoring === "painted" ? "" : joined;
  byId("help-goal").textContent = `${goal} ${rules.winning_score ? `The first to ${rules.winning_score} wins.` : "The most tiles win."}`;
  const rowOf = (/** @type {Skill} */ skill) => make("li", "", skillIcon(skill), make("span", "", make("b", "", `${skill.name}: `), describe(skill, tick_rate)));
  byId("help-skills").replaceChildren(...mirror.skillsOf(player).map(rowOf));
  byId("help-aim").hidden = !byId("help-skills").hasChildNodes();
  dialogById("help").showModal();
}

// How to play, in words that are made from the match's own rules.
/** @import { Mirror, Skill, Status, Welcome } from "../js/src/index.js" */
import { glyphIcon, skillIcon } from "./art.js";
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
  teleport: "Jumps ahead, over crates and holes but not walls",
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

/** @param {Welcome} welcome */
function goalOf({ rules, grace_ticks, tick_rate }) {
  const sentences = [];
  if (rules.trails) sentences.push("Loop out and back to your land to take all inside. Touch a tail to end its owner.");
  else if (rules.preset) sentences.push(rules.walking_takes_enemy_paint ? "Walk to paint, over a rival's paint too." : "Walk to paint bare floor.");
  if (!rules.trails && rules.scoring !== "painted") {
    sentences.push(`Paint that is cut off from your base falls in ${Number((grace_ticks / tick_rate).toFixed(1))}\u00a0s, unless you join it up again.`);
  }
  if (rules.enclosure === "score") sentences.push("Bare land that you surround scores for you.");
  if (rules.enclosure === "capture") sentences.push("Surround land, and it becomes yours.");
  const unit = rules.score ?? "tiles";
  if (rules.winning_score) sentences.push(`The first to ${rules.winning_score} ${unit} wins.`);
  else if (!rules.referee) sentences.push(`The most ${unit} win.`);
  return sentences.join(" ");
}

/** @param {Status} status */
function effectsOf({ speed_factor, reverses, locks_skills, locks_items, stops_painting }) {
  const effects = [];
  if (speed_factor < 1000) effects.push(speed_factor === 0 ? "you cannot move" : "you move slowly");
  if (reverses) effects.push("your controls are reversed");
  if (locks_skills.length) effects.push(`you cannot use ${locks_skills.length > 2 ? "skills" : locks_skills.join(" or ")}`);
  if (locks_items) effects.push("you cannot use items");
  if (stops_painting) effects.push("you cannot paint");
  return effects.join(", ") || "it wears off soon";
}

/**
 * @param {string} name
 * @param {string} text
 * @param {Node | string} [icon]
 */
const rowOf = (name, text, icon = "") => make("li", "", icon, make("span", "", make("b", "", `${name}: `), text));

/** @param {Welcome} welcome */
function otherRules({ levels = [], items = [], hazards = [], statuses = [], rules }) {
  const rows = [];
  if (levels.length > 1) rows.push(rowOf("Levels", `Painting earns experience. Each level, up to ${levels.length}, makes you stronger.`));
  if (items.length) rows.push(rowOf("Items", `Break crates to find them, and walk over one to take it.${rules.item_slots ? " Some wait in a slot until you use them." : ""}`));
  for (const { name, description } of items) rows.push(rowOf(name, description, glyphIcon(name)));
  if (hazards.length) rows.push(rowOf("Events", `Stripes mark where these are about to strike, so leave them: ${hazards.join(", ")}.`));
  for (const status of statuses.filter(({ harmful }) => harmful)) rows.push(rowOf(status.name, `${effectsOf(status)}.`));
  return rows;
}

/** @param {Mirror} mirror */
export function showHelp(mirror) {
  const { player = 0, tick_rate } = mirror.welcome;
  byId("help-mode").textContent = "";
  byId("help-goal").textContent = goalOf(mirror.welcome);
  byId("help-skills").replaceChildren(...mirror.skillsOf(player).map((skill) => rowOf(skill.name, describe(skill, tick_rate), skillIcon(skill))));
  byId("help-aim").hidden = !byId("help-skills").hasChildNodes();
  byId("help-rules").replaceChildren(...otherRules(mirror.welcome));
  if (!dialogById("help").open) dialogById("help").showModal();
}

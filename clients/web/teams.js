// How a team is named and marked. Each has a symbol, so that colour is never the only difference.
/** @import { Mirror } from "../js/src/index.js" */
import { colourOf, symbolOf } from "./art.js";
import { make } from "./dom.js";

/**
 * @template {HTMLElement} Kind
 * @param {Kind} element
 * @param {number} team
 */
export function inColour(element, team) {
  element.style.setProperty("--team", colourOf(team));
  return element;
}

/** @param {number} team */
export const badgeOf = (team) => inColour(make("span", "badge", symbolOf(team)), team);

/**
 * @param {Mirror} mirror
 * @param {number} team
 */
export function nameOf({ roster, welcome }, team) {
  const member = welcome.rules.players_per_team === 1 && [...roster.values()].find((entry) => entry.team === team);
  if (!member) return `Team ${symbolOf(team)}`;
  return member.connected || member.bot ? member.name : `${member.name} (away)`;
}

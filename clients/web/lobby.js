// The card that shows who is on which team before the start, and the leader's controls.
/** @import { Client, RosterEntry } from "../js/src/index.js" */
import { symbolOf } from "./art.js";
import { button, byId, inputById, make } from "./dom.js";
import { toast } from "./notices.js";
import { linkTo } from "./routes.js";
import { badgeOf, inColour } from "./teams.js";

/** Empty teams are listed up to this many rows. */
const MAX_TEAMS = 6;
const MAX_NAMES = 12;

for (const [copy, field] of [["copy", "invite-link"], ["party-copy", "party-link"]]) {
  byId(copy).onclick = () => {
    inputById(field).select();
    // Without HTTPS there is no clipboard, and the selected text is copied by hand.
    navigator.clipboard?.writeText(inputById(field).value).then(() => (byId(copy).textContent = "Copied"), () => toast("Copy the selected link"));
  };
}

export class Lobby {
  #shown = "";

  /** @param {Client} client */
  constructor(client) {
    const { code } = client.mirror.welcome;
    this.client = client;
    byId("invite").hidden = !code;
    byId("copy").textContent = byId("party-copy").textContent = "Copy link";
    byId("invite-code").textContent = code?.replace(/^.{5}/, "$&-") ?? "";
    inputById("invite-link").value = code ? linkTo({ screen: "join", target: code }) : "";
    byId("start").onclick = () => client.send({ type: "start" });
    byId("bot-level").onchange = () => client.send({ type: "bots", level: inputById("bot-level").value });
  }

  /** @param {number} tick */
  draw(tick) {
    const { phase, phaseEndsAt, roster, welcome, leader, scores } = this.client.mirror;
    byId("lobby").hidden = phase !== "lobby" || Boolean(welcome.playback);
    if (byId("lobby").hidden) return;
    const leads = leader !== undefined && leader === welcome.player;
    const waiting = leads ? "Invite your friends" : `Waiting ${leader ? `for ${roster.get(leader)?.name} ` : ""}to start`;
    const title = phaseEndsAt ? `Starting in ${Math.max(Math.ceil((phaseEndsAt - tick) / welcome.tick_rate), 1)}` : waiting;
    if (byId("lobby-title").textContent !== title) byId("lobby-title").textContent = title;
    const shown = JSON.stringify([[...roster.values()], leads, welcome.bot_level]);
    if (shown === this.#shown) return;
    this.#shown = shown;
    byId("start").hidden = !leads;
    byId("bots").hidden = !welcome.code || !welcome.bot_level;
    Object.assign(inputById("bot-level"), { value: welcome.bot_level, disabled: !leads });
    const expected = welcome.expected ? `${roster.size} of ${welcome.expected} are here. ` : "";
    byId("lobby-note").textContent = roster.size ? expected : "Nobody is here yet.";
    /** @type {Map<number, RosterEntry[]>} */
    const members = new Map();
    for (const entry of roster.values()) members.set(entry.team, [...(members.get(entry.team) ?? []), entry]);
    let spare = Math.max(MAX_TEAMS - members.size, 1);
    const teams = [...scores.keys()].filter((team) => members.has(team) || spare-- > 0);
    const hadFocus = byId("lobby-teams").contains(document.activeElement);
    byId("lobby-teams").replaceChildren(...teams.map((team) => this.#rowOf(team, members.get(team) ?? [], leads && Boolean(welcome.code))));
    if (hadFocus) byId("lobby-title").focus();
  }

  /**
   * @param {number} team
   * @param {RosterEntry[]} members
   * @param {boolean} mayRemove
   */
  #rowOf(team, members, mayRemove) {
    const [{ client }, { welcome }] = [this, this.client.mirror];
    const names = members.filter(({ id }, at) => at < MAX_NAMES || id === welcome.player).map(({ id, name, connected }) => {
      const label = make("span", "who", `${name}${id === welcome.player ? " (you)" : connected ? "" : " (away)"}`);
      const remove = Object.assign(button("✕", "quiet small", () => client.send({ type: "remove", player: id })), { ariaLabel: `Remove ${name}` });
      return make("span", "member", label, mayRemove && id !== welcome.player ? remove : "");
    });
    const move = Object.assign(button("Join", "quiet small", () => client.send({ type: "team", team })), { ariaLabel: `Join team ${symbolOf(team)}` });
    move.hidden = !welcome.token || team === welcome.team || members.length >= welcome.rules.players_per_team;
    const list = make("span", "members", ...(names.length ? names : [make("small", "", "Free")]));
    const row = inColour(make("li", team === welcome.team ? "mine" : "", badgeOf(team), list, move), team);
    row.dataset.team = String(team);
    return row;
  }
}

// What a player can do besides move, and the panel for it: skills, item slots, level and the choice of weapon.
/** @import { Client, Skill } from "../js/src/index.js" */
import { colourOf, glyphIcon, reachIcon, skillIcon } from "./art.js";
import { byId, make } from "./dom.js";
import { describe } from "./help.js";
import { keep, recall } from "./saved.js";

export class Actions {
  /** @type {{ element: HTMLButtonElement, skill?: Skill, act: () => void }[]} Skills first, then item slots. */
  #entries = [];
  #shown = "";
  /** @type {string | undefined} The skill that was last pointed at or used. */
  aimed;

  /** @param {Client} client */
  constructor(client) {
    this.client = client;
    const { skills = [], team = 1, player } = client.mirror.welcome;
    const weapons = skills.filter(({ weapon }) => weapon && player).map((skill) => {
      const element = make("button", "quiet", reachIcon(skill, colourOf(team)), skill.name);
      element.title = describe(skill, client.mirror.welcome.tick_rate);
      element.dataset.weapon = skill.name;
      element.onclick = () => {
        keep("weapon", skill.name);
        client.choose(skill.name);
      };
      return element;
    });
    byId("weapon-list").replaceChildren(...weapons);
    byId("skills").replaceChildren();
    if (this.#gear?.can_choose) weapons.find(({ dataset }) => dataset.weapon === recall("weapon"))?.click();
    byId("change-weapon").onclick = () => byId("weapons").classList.toggle("open");
    byId("weapons").classList.remove("open");
    byId("weapon-list").onclick = () => byId("weapons").classList.remove("open");
  }

  get #gear() {
    return this.client.mirror.gear.get(this.client.mirror.welcome.player ?? 0);
  }

  /** @param {number} position */
  perform(position) {
    this.#entries[position]?.act();
    this.aimed = this.#entries[position]?.skill?.name ?? this.aimed;
  }

  /** @param {number} tick It may lie between two. */
  draw(tick) {
    const [{ mirror }, gear] = [this.client, this.#gear];
    const { player = 0, levels = [] } = mirror.welcome;
    byId("gear").style.setProperty("--team", colourOf(mirror.welcome.team ?? 1));
    const shown = [player, gear?.weapon, gear?.level, gear?.items].join();
    if (player && shown !== this.#shown) this.#rebuild(player);
    this.#shown = shown;
    const statuses = mirror.statusesOf(player, tick + 1);
    const [level, next] = [levels[(gear?.level ?? 0) - 1], levels[gear?.level ?? 0]];
    const laid = [...mirror.things.values()].filter((thing) => thing.kind === "mine" && thing.player === player).length;
    for (const { element, skill } of this.#entries) {
      const whole = ((skill?.cooldown_ticks ?? 1) * (level?.cooldown_factor ?? 1000)) / 1000;
      const left = skill ? Math.min(Math.max(mirror.readyAt(player, skill.name) - tick, 0) / whole, 1) : 0;
      const mines = skill?.effect === "mine" && level ? Math.max(level.mines - laid, 0) : undefined;
      const isLocked = statuses.some((status) => (skill ? status.locks_skills.includes(skill.name) : status.locks_items));
      element.style.setProperty("--ready", `${100 - left * 100}%`);
      element.classList.toggle("cooling", left > 0 || isLocked || mines === 0 || element.disabled);
      element.dataset.count = String(mines ?? "");
    }
    byId("level").hidden = !level;
    if (level && gear) {
      byId("level").textContent = `Level ${gear.level}`;
      const share = next ? (gear.experience - level.experience) / (next.experience - level.experience) : 1;
      byId("level").style.setProperty("--share", `${100 * share}%`);
    }
    const canChoose = Boolean(gear?.can_choose) && mirror.phase !== "finished";
    byId("weapons").hidden = !canChoose || !(mirror.phase === "lobby" || byId("weapons").classList.contains("open"));
    byId("change-weapon").hidden = !canChoose || mirror.phase === "lobby";
  }

  /** @param {number} player */
  #rebuild(player) {
    const [{ client }, gear] = [this, this.#gear];
    const skills = client.mirror.skillsOf(player).map((skill) => ({ skill, name: skill.name, icon: skillIcon(skill), act: () => void client.cast(skill.name) }));
    const slots = (gear?.items ?? []).map((name, slot) => ({ skill: undefined, name, icon: glyphIcon(name), act: () => void (name && client.use(slot)) }));
    this.#entries = [...skills, ...slots].map(({ skill, name, icon, act }, position) => {
      const element = make("button", skill ? "" : "slot", icon, `${position + 1} ${name}`);
      const { items = [], tick_rate } = client.mirror.welcome;
      element.title = skill ? describe(skill, tick_rate) : (items.find((item) => item.name === name)?.description ?? "");
      Object.assign(element, { disabled: !name, tabIndex: -1, onpointerenter: () => (this.aimed = skill?.name) });
      // A finger aims while it is down. A second finger gets no `click`, so that is not used.
      element.onpointerup = act;
      element.onpointerdown = (event) => event.preventDefault();
      return { element, skill, act };
    });
    byId("skills").replaceChildren(...this.#entries.map(({ element }) => element));
    for (const button of byId("weapon-list").querySelectorAll("button")) button.ariaPressed = String(button.dataset.weapon === gear?.weapon);
  }
}

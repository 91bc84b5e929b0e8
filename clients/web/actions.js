// What a player can do besides move, and the panel for it: skills, item slots, level and the choice of weapon.
/** @import { Client, Skill } from "../js/src/index.js" */
import { colourOf, glyphIcon, reachIcon, skillIcon } from "./art.js";
import { byId, make } from "./dom.js";
import { describe } from "./help.js";
import { keep, recall } from "./storage.js";

/** The built-in skills have the same key in every mode. A weapon is on 1. */
const USUAL_KEYS = new Map(Object.entries({ cross: 1, dash: 2, mine: 2, swipe: 3, teleport: 3, bomb: 4, mend: 5, quake: 6 }));

/**
 * Gives each action its usual key, and the others the lowest that are free. Returns them in order of key.
 * @template {{ skill?: Skill }} Action
 * @param {Action[]} actions
 */
function withKeys(actions) {
  /** @type {Map<number, Action>} */
  const byKey = new Map();
  const others = [];
  for (const action of actions) {
    const key = action.skill?.weapon ? 1 : USUAL_KEYS.get(action.skill?.name ?? "");
    if (key && !byKey.has(key)) byKey.set(key, action);
    else others.push(action);
  }
  let free = 1;
  for (const action of others) {
    while (byKey.has(free)) free++;
    byKey.set(free, action);
  }
  return [...byKey].map(([key, action]) => ({ ...action, key })).sort((a, b) => a.key - b.key);
}

/**
 * A finger aims while it is down, and calls the action off by sliding away. A second finger gets no `click`.
 * @param {HTMLElement} element
 * @param {() => void} act
 */
function onRelease(element, act) {
  let isHeld = false;
  element.onpointerdown = (event) => {
    event.preventDefault();
    isHeld = event.button === 0;
  };
  element.onpointerleave = () => (isHeld = false);
  element.onpointerup = ({ x, y }) => {
    if (isHeld && element.contains(document.elementFromPoint(x, y))) act();
    isHeld = false;
  };
  element.oncontextmenu = (event) => event.preventDefault();
}

export class Actions {
  /** @type {{ key: number, element: HTMLButtonElement, skill?: Skill, act: () => void }[]} Skills and item slots. */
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

  /** @param {number} key From 1. */
  perform(key) {
    const entry = this.#entries.find((it) => it.key === key);
    entry?.act();
    this.aimed = entry?.skill?.name ?? this.aimed;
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
    this.#entries = withKeys([...skills, ...slots]).map(({ key, skill, name, icon, act }) => {
      const element = make("button", skill ? "" : "slot", icon, `${key} ${name}`);
      const { items = [], tick_rate } = client.mirror.welcome;
      element.title = skill ? describe(skill, tick_rate) : (items.find((item) => item.name === name)?.description ?? "");
      Object.assign(element, { disabled: !name, tabIndex: -1, onpointerenter: () => (this.aimed = skill?.name) });
      onRelease(element, act);
      return { key, element, skill, act };
    });
    byId("skills").replaceChildren(...this.#entries.map(({ element }) => element));
    for (const button of byId("weapon-list").querySelectorAll("button")) button.ariaPressed = String(button.dataset.weapon === gear?.weapon);
  }
}

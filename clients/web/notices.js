// What the player is told as it happens: news that concerns them, and the first time, how the game works.
/** @import { Mirror, Update } from "../js/src/index.js" */
import { State } from "../js/src/index.js";
import { byId } from "./dom.js";
import { keep, recall } from "./storage.js";

const NEAR_TILES = 40;
const LESSON_MS = 8000;
/** When a player is told about cutting, if no rival has come near before. */
const ATTACK_SECONDS = 25;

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

export class Notices {
  #cutNearAt = -Infinity;
  #taughtAt = -Infinity;
  #ticksPlayed = 0;

  /** @param {Mirror} mirror */
  constructor(mirror) {
    this.mirror = mirror;
    toast("");
    byId("lesson").hidden = byId("announcement").hidden = true;
  }

  /** @param {string} text From the server's operator. It stays until it is tapped, so that no other news hides it. */
  announce(text) {
    const line = byId("announcement");
    Object.assign(line, { textContent: `${text} ✕`, hidden: false, onclick: () => (line.hidden = true) });
  }

  /**
   * Returns whether it was new.
   * @param {string} name
   * @param {string} text
   */
  #teach(name, text) {
    if (recall(`taught.${name}`)) return false;
    keep(`taught.${name}`, "yes");
    Object.assign(byId("lesson"), { textContent: text, hidden: false });
    this.#taughtAt = performance.now();
    return true;
  }

  /** @param {Update} tick */
  take(tick) {
    const { me, welcome, phase } = this.mirror;
    if (performance.now() - this.#taughtAt > LESSON_MS) byId("lesson").hidden = true;
    if (tick.phase === "overtime") toast("Overtime: the first to lead wins");
    if (tick.announcements) toast(tick.announcements.slice(-2).join(" · "), 2500);
    if (!me || phase === "lobby" || phase === "finished") return;
    if (tick.phase === "playing" && !welcome.rules.trails && !tick.announcements) toast("Go!", 800);
    this.#teachInTurn();
    this.#tellOfCuts(tick);
    const found =  tick.moments?.find(({ kind, player }) => kind === "picked_up" && player === me.id);
    if (found) toast(`${found.name}: ${welcome.items?.find(({ name }) => name === found.name)?.description}`, 2500);
    const warning = tick.things?.find(({ kind, x, y }) => kind === "lane" || (kind === "disc" && Math.hypot(x / 1000 - me.x, y / 1000 - me.y) < NEAR_TILES));
    if (warning) toast(`Look out: ${warning.name}! Leave the stripes`, 2500);
  }

  /** @param {number} index */
  #isNear(index) {
    const { me, welcome } = this.mirror;
    return me && Math.hypot((index % welcome.width) - me.x, index / welcome.width - me.y) < NEAR_TILES;
  }

  #teachInTurn() {
    const { me, players, welcome } = this.mirror;
    this.#ticksPlayed++;
    if (!me || !byId("lesson").hidden) return;
    // A mode with rules of its own explains itself in its displays.
    if (welcome.rules.referee || !welcome.rules.preset) return;
    if (welcome.rules.trails) return void this.#teach("trails", "Loop out and back to your land to take all inside. Let nobody touch your tail!");
    if (welcome.rules.scoring === "painted") return void this.#teach("painted", "Walk to paint the floor. The most tiles win.");
    if (this.#teach("goal", "Walk to paint the floor. Only paint that is joined to your base scores.")) return;
    const isRivalNear = [...players.values()].some(({ team, x, y }) => team !== me.team && Math.hypot(x - me.x, y - me.y) < 10);
    if (isRivalNear || this.#ticksPlayed > ATTACK_SECONDS * welcome.tick_rate) {
      this.#teach("cut", "Cut a rival's paint where it is thin: all beyond the cut falls. The ? button explains your skills.");
    }
  }

  /** @param {Update} tick */
  #tellOfCuts({ events = [], tiles = [], tick }) {
    const { team = 0, grace_ticks, tick_rate, rules } = this.mirror.welcome;
    // A large team is cut somewhere all the time, so only what happens near the player is news.
    const cutOff = 8 * team + State.isolated;
    if (tiles.some((index, at) => at % 3 === 0 && tiles[at + 2] === cutOff && this.#isNear(index))) this.#cutNearAt = tick;
    const isNews = { isolated: this.#cutNearAt === tick, restored: tick <= this.#cutNearAt + grace_ticks, collapsed: tick === this.#cutNearAt + grace_ticks };
    const own = (/** @type {keyof typeof isNews} */ kind) =>
      (rules.players_per_team === 1 || isNews[kind]) && events.find((event) => event.kind === kind && event.team === team && event.tiles >= 5)?.tiles;
    if (own("isolated")) {
      toast(`${own("isolated")} tiles cut off. Join them up again!`);
      this.#teach("repair", `The striped paint has lost its way to your base. Paint across the gap within ${Math.round(grace_ticks / tick_rate)} s, or it falls.`);
    }
    if (own("restored")) toast(`${own("restored")} tiles saved`);
    if (own("collapsed")) toast(`${own("collapsed")} tiles lost`);
  }
}

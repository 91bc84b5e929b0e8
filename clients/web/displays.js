// What a script or a host shows: zones and markers on the board, and text, meters and buttons in a panel.
/** @import { Client, Display, Mirror } from "../js/src/index.js" */
import { colourOf, glyphSprite, hasGlyph } from "./art.js";
import { byId, make } from "./dom.js";
import { badgeOf } from "./teams.js";
import { circle, edge } from "./things.js";

/** The colour of a display that has no team. */
const NEUTRAL = "#f3f5ff";
/** A marker is never drawn smaller than this radius. */
const LEAST_MARKER_PIXELS = 10;
/** The keys of the first buttons. */
export const BUTTON_KEYS = ["KeyE", "KeyR", "KeyT"];

/** @typedef {Map<number, { x: number, y: number }>} Places */
/** @typedef {(text: string, x: number, y: number, pixels: number) => void} Label */

/** @param {Display} display */
export const tintOf = ({ team }) => (team ? colourOf(team) : NEUTRAL);

/**
 * The middle of a zone or a marker, in tiles. A marker whose carrier is out of view has none.
 * @param {Display} display
 * @param {Places} players
 */
export function middleOf({ kind, area, player, x = 0, y = 0 }, players) {
  if (kind === "zone" && area) return { x: area.x + (area.w ?? 1) / 2, y: area.y + (area.h ?? 1) / 2 };
  if (kind !== "marker") return undefined;
  const tile = player ? players.get(player) : { x, y };
  return tile && { x: tile.x + 0.5, y: tile.y + 0.5 };
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Mirror} mirror
 * @param {number} scale Pixels a tile.
 * @param {Label} label
 */
export function drawZones(context, mirror, scale, label) {
  for (const display of mirror.displays.values()) {
    if (display.kind !== "zone" || !display.area) continue;
    const { x, y, w = 1, h = 1 } = display.area;
    const path = new Path2D();
    path.rect(x, y, w, h);
    // A tint over most of the board would only dull it.
    if (w * h < (mirror.welcome.width * mirror.welcome.height) / 4) {
      context.fillStyle = `${tintOf(display)}26`;
      context.fill(path);
    }
    edge(context, path, tintOf(display), 2.5 / scale);
    if (display.text) label(display.text, x + w / 2, y, 13);
  }
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Mirror} mirror
 * @param {Places} avatars
 * @param {number} scale
 * @param {Label} label
 */
export function drawMarkers(context, mirror, avatars, scale, label) {
  const radius = Math.max(0.7, LEAST_MARKER_PIXELS / scale);
  for (const display of mirror.displays.values()) {
    const middle = display.kind === "marker" && middleOf(display, avatars);
    if (!middle) continue;
    // One that is carried rides beside its player.
    const x = middle.x + (display.player ? 0.6 + radius : 0);
    const { y } = middle;
    edge(context, circle(x, y, radius), "#fff", 1.5 / scale);
    context.fillStyle = tintOf(display);
    context.fill(circle(x, y, radius));
    const { icon = "", text } = display;
    if (hasGlyph(icon) || /^[a-z]/i.test(icon)) context.drawImage(glyphSprite(hasGlyph(icon) ? icon : icon[0]), x - 0.85 * radius, y - 0.85 * radius, 1.7 * radius, 1.7 * radius);
    else if (icon) label([...icon][0], x, y, 1.2 * radius * scale);
    if (text && !display.player) label(text, x, y + radius + 10 / scale, 12);
  }
}

export class DisplayPanel {
  /** @type {Map<string, HTMLElement>} A row keeps its element, so that a change takes no press from a button. */
  #rows = new Map();
  /** @type {WeakMap<HTMLElement, Display>} */
  #shown = new WeakMap();

  /** @param {Client} client */
  constructor(client) {
    this.client = client;
    byId("displays").replaceChildren();
    byId("mode-buttons").replaceChildren();
  }

  draw() {
    const { displays } = this.client.mirror;
    for (const [id, row] of this.#rows) {
      if (displays.get(id)?.kind === row.dataset.kind) continue;
      row.remove();
      this.#rows.delete(id);
    }
    for (const [id, display] of displays) {
      if (!["text", "meter", "button"].includes(display.kind)) continue;
      const row = this.#rows.get(id) ?? this.#addRow(id, display.kind);
      if (this.#shown.get(row) !== display) this.#fill(row, display);
      this.#shown.set(row, display);
    }
  }

  /**
   * @param {string} id
   * @param {string} kind
   */
  #addRow(id, kind) {
    const row = kind === "button" ? make("button", "") : make("li", "");
    row.dataset.kind = kind;
    byId(kind === "button" ? "mode-buttons" : "displays").append(row);
    this.#rows.set(id, row);
    return row;
  }

  /**
   * @param {HTMLElement} row
   * @param {Display} display
   */
  #fill(row, display) {
    const { kind, text = "", team, value = 0, max = 1, command = "" } = display;
    row.style.setProperty("--team", team ? colourOf(team) : "var(--accent)");
    row.replaceChildren(team ? badgeOf(team) : "", make("span", "", text || command));
    if (kind === "meter") {
      Object.assign(row, { role: "meter", ariaLabel: text, ariaValueNow: String(value), ariaValueMax: String(max) });
      row.style.setProperty("--share", `${Math.min(Math.max((100 * value) / max, 0), 100)}%`);
      row.append(make("span", "bar"));
    }
    if (kind === "button") {
      row.hidden = !this.client.mirror.welcome.token;
      // A second finger gets no `click`. A click with no pointer comes from a key.
      row.onpointerdown = (event) => event.button === 0 && this.client.command(command);
      row.onclick = (event) => event.detail === 0 && this.client.command(command);
    }
  }
}

// Words on the board. Where two would overprint, only the more important is drawn.

/** A lower number wins. */
export const RANKS = { timer: 0, own: 1, news: 2, other: 3 };
const MAX_PIXELS = 200;
const MAX_LABELS = 150;

/** @typedef {{ text: string, x: number, y: number, pixels: number, rank: number, colour?: string, alpha?: number }} Label */

/** @param {number} pixels */
export const fontOf = (pixels) => `800 ${Math.round(pixels)}px ui-rounded, system-ui, sans-serif`;

export class Labels {
  /** @type {Label[]} In tiles. */
  #waiting = [];
  /** @type {{ x: number, y: number, w: number, h: number }[]} The middle and size on the screen of each that was last drawn. */
  drawn = [];

  /** @param {Label} label */
  add(label) {
    this.#waiting.push(label);
  }

  /**
   * @param {CanvasRenderingContext2D} context It draws in pixels of the screen.
   * @param {{ origin: { x: number, y: number }, scale: number }} camera
   */
  draw(context, { origin, scale }) {
    this.drawn = [];
    Object.assign(context, { strokeStyle: "#11131d", textAlign: "center", textBaseline: "middle", lineWidth: 4, lineJoin: "round" });
    for (const { text, pixels, colour = "#fff", alpha = 1, ...tile } of this.#waiting.sort((a, b) => a.rank - b.rank)) {
      const x = origin.x + tile.x * scale;
      const y = origin.y + tile.y * scale;
      const isOnScreen = x > 0 && y > 0 && x < context.canvas.clientWidth && y < context.canvas.clientHeight;
      if (!isOnScreen || this.drawn.length === MAX_LABELS) continue;
      Object.assign(context, { font: fontOf(pixels), fillStyle: colour, globalAlpha: alpha });
      const w = Math.min(context.measureText(text).width, MAX_PIXELS);
      if (this.drawn.some((other) => 2 * Math.abs(other.x - x) < other.w + w && 2 * Math.abs(other.y - y) < other.h + pixels)) continue;
      this.drawn.push({ x, y, w, h: pixels });
      context.strokeText(text, x, y, MAX_PIXELS);
      context.fillText(text, x, y, MAX_PIXELS);
    }
    context.globalAlpha = 1;
    this.#waiting = [];
  }
}

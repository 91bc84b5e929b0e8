// The panel of raw messages, and the round trip on its button.
/** @import { Client } from "../js/src/index.js" */
import { byId } from "./dom.js";

const MAX_LINES = 40;

/** @param {Client} client */
export function bindMessagePanel(client) {
  const [panel, toggle, pause] = [byId("debug"), byId("debug-toggle"), byId("debug-pause")];
  /** @type {string[]} */
  let lines = [];
  const show = () => panel.hidden || pause.ariaPressed === "true" || (byId("debug-lines").textContent = lines.join("\n"));
  client.on("frame", ({ text, sent }) => {
    const safe = text.slice(0, 600).replace(/"(token|jwt|rematch|party)":"[^"]*"?/g, '"$1":"…"');
    lines = [`${sent ? "→" : "←"} ${safe}`, ...lines.slice(0, MAX_LINES - 1)];
    show();
  });
  toggle.onclick = () => {
    panel.hidden = !panel.hidden;
    show();
  };
  pause.onclick = () => {
    const isPaused = pause.ariaPressed !== "true";
    Object.assign(pause, { ariaPressed: String(isPaused), textContent: isPaused ? "Go on" : "Pause" });
    show();
  };
  client.on("pong", ({ roundTripMs }) => (toggle.textContent = `${Math.round(roundTripMs)} ms`));
}

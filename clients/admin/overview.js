// The last minutes of the whole cluster, each node, and what the admin has done.
/** @import { Screen } from "./parts.js" */
import { button, fitted, make } from "../web/dom.js";
import { call, get } from "./api.js";
import { Table, announceButton, ask, keepFresh, link, section, timeOf } from "./parts.js";

/** @typedef {{ at: number, players: number, matches: number, lateness_ms: number, refusals: number }} Sample */
/** @typedef {{ name: string, url?: string, version: string, state: string, connections: number, max_matches: number, samples: Sample[] }} NodeInfo */
/** @typedef {{ at: number, action: string, from: string, match?: string, subject?: string, detail?: string }} Action */

const SAMPLES = 60;
const SHOWN_ACTIONS = 20;
const MEASURES = /** @type {const} */ ([
  ["players", "Players"],
  ["matches", "Matches"],
  ["lateness_ms", "Latest tick, ms late"],
  ["refusals", "Refusals in 5 s"],
]);

/** @param {number} bytes */
const megabytes = (bytes) => `${(bytes / 1e6).toFixed(1)} MB`;

/**
 * One measure over all nodes, oldest first: the worst lateness, and the sum of anything else.
 * @param {NodeInfo[]} nodes
 * @param {keyof Sample} measure
 */
function seriesOf(nodes, measure) {
  const series = [];
  for (let back = Math.max(0, ...nodes.map(({ samples }) => samples.length)); back > 0; back--) {
    const values = nodes.map(({ samples }) => samples.at(-back)?.[measure] ?? 0);
    series.push(measure === "lateness_ms" ? Math.max(...values) : values.reduce((sum, value) => sum + value));
  }
  return series;
}

/**
 * @param {HTMLCanvasElement} canvas
 * @param {number[]} series
 */
function drawChart(canvas, series) {
  const context = fitted(canvas);
  const highest = Math.max(1, ...series);
  const width = canvas.clientWidth / SAMPLES;
  context.fillStyle = "#2fb4ff";
  for (const [position, value] of series.entries()) {
    const height = 1 + (value / highest) * (canvas.clientHeight - 1);
    context.fillRect(canvas.clientWidth - (series.length - position) * width, canvas.clientHeight - height, 0.8 * width, height);
  }
}

/** @param {NodeInfo} node */
function rowOfNode({ name, url, version, state, connections, max_matches, samples }) {
  const { players = 0, matches = 0, lateness_ms = 0 } = samples.at(-1) ?? {};
  const sentence = url ? "It hands its matches to the other nodes, and exits." : "It is the only node. It stores its matches and exits, and this console stops working.";
  const drain = button("Drain", "danger", () => ask({ title: `Drain ${url ?? name}?`, sentence, verb: "Drain" }, () => call("POST", `nodes/${encodeURIComponent(name)}/drain`)));
  const load = [`${players}`, `${matches} of ${max_matches}`, `${connections}`, `${lateness_ms.toFixed(1)} ms`];
  return { key: name, cells: [url ?? name, version, make("span", state === "ready" ? "" : "bad", state), ...load, state === "ready" ? drain : ""] };
}

/** @param {Action} action */
function rowOfAction(action) {
  const { at, from, match, subject, detail = "" } = action;
  const links = [match ? link(match, "matches", { id: match }) : "", subject ? link(subject, "players", { subject }) : ""];
  return { key: JSON.stringify(action), cells: [timeOf(at), action.action, ...links, detail, from] };
}

/** @type {Screen} */
export function overview(_, signal) {
  const charts = MEASURES.map(([measure, title]) => ({ measure, title, figure: make("b", ""), peak: make("p", "dim"), canvas: make("canvas", "") }));
  const nodeTable = new Table(["Node", "Version", "State", "Players", "Matches", "Connections", "Late by", ""], "No node has reported yet.");
  const actionTable = new Table(["When", "What", "Match", "Subject", "Detail", "From"], "Nothing yet.");
  const storeLine = make("p", "dim");
  keepFresh(async () => {
    const [{ nodes, store }, { actions }] = await Promise.all([get("nodes"), get("actions")]);
    const heard = nodes.filter((/** @type {NodeInfo} */ { state }) => state !== "silent");
    for (const { measure, figure, peak, canvas } of charts) {
      const series = seriesOf(heard, measure);
      figure.textContent = Math.round(series.at(-1) ?? 0).toLocaleString();
      peak.textContent = `At most ${Math.round(Math.max(0, ...series)).toLocaleString()} in 5 min`;
      drawChart(canvas, series);
    }
    nodeTable.show(nodes.map(rowOfNode));
    actionTable.show(actions.slice(0, SHOWN_ACTIONS).map(rowOfAction));
    const limit = store.limit_bytes ? ` of ${megabytes(store.limit_bytes)}` : "";
    storeLine.textContent = `The store holds ${megabytes(store.bytes)}${limit}, and grows by ${megabytes(store.growth_bytes_per_hour)} an hour.`;
  }, signal);
  return [
    make("div", "row", make("h1", "", "Overview"), announceButton("notices", "everyone in every match")),
    make("div", "charts", ...charts.map(({ title, figure, canvas, peak }) => section(title, figure, canvas, peak))),
    section("Nodes", nodeTable.element, storeLine),
    section("What the admin has done", actionTable.element),
  ];
}

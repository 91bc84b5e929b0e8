// Players for k6: k6 run -e URL=ws://127.0.0.1:7878 -e PLAYERS=100 -e SECONDS=30 bench/k6.js
import { Counter, Trend } from "k6/metrics";
import ws from "k6/ws";

const { URL = "ws://127.0.0.1:7878", PRESET = "classic", PLAYERS = "100", SECONDS = "30", P99_MS = "100", JWT } = __ENV;
const INPUT_INTERVAL_MS = 200;
const latency = new Trend("input_latency", true);
const acknowledged = new Counter("inputs_acknowledged");
const wrongDeltas = new Counter("wrong_deltas");

export const options = {
  scenarios: { players: { executor: "per-vu-iterations", vus: Number(PLAYERS), maxDuration: `${Number(SECONDS) + 30}s` } },
  thresholds: { input_latency: [`p(99)<${P99_MS}`], inputs_acknowledged: ["count>0"], wrong_deltas: ["count==0"] },
};

/**
 * Stays in one match until it ends or the time is up, and returns a redirect if it was given one.
 * @param {{ url: string, match?: string }} target
 * @param {number} until
 */
function play({ url, match }, until) {
  /** @type {{ url: string, match?: string } | undefined} */
  let redirect;
  let [me, phase, seq] = [0, "lobby", 0];
  const [scores, sentAt] = [new Map(), new Map()];
  const answer = ws.connect(url, (socket) => {
    const send = (/** @type {object} */ message) => socket.send(JSON.stringify(message));
    socket.on("open", () => send({ type: "join", preset: match ? undefined : PRESET, match, name: "k6", jwt: JWT }));
    socket.on("message", (/** @type {string} */ text) => {
      const message = JSON.parse(text);
      if (message.type === "redirect") redirect = message;
      if (message.type === "welcome") me = message.player;
      phase = message.phase ?? phase;
      for (const { team, score, delta } of message.scores ?? []) {
        if (message.type === "tick" && scores.get(team) + delta !== score) wrongDeltas.add(1);
        scores.set(team, score);
      }
      const taken = message.players?.find((/** @type {{ id: number }} */ { id }) => id === me)?.seq ?? 0;
      for (const [input, at] of [...sentAt].filter(([input]) => input <= taken)) {
        latency.add(Date.now() - at);
        acknowledged.add(1);
        sentAt.delete(input);
      }
    });
    socket.setInterval(() => {
      if (Date.now() >= until) return send({ type: "leave" });
      if (phase !== "playing") return;
      sentAt.set(++seq, Date.now());
      send({ type: "move", dir: ["up", "down", "left", "right"][Math.floor(Math.random() * 4)], seq });
    }, INPUT_INTERVAL_MS);
  });
  if (!me && !redirect) throw new Error(`not admitted: ${answer.error || answer.status}`);
  return redirect;
}

export default function () {
  const until = Date.now() + Number(SECONDS) * 1000;
  for (let redirect; Date.now() < until; ) redirect = play(redirect ?? { url: `${URL}/v1/ws` }, until);
}

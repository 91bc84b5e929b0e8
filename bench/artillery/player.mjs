// One player, for play.yml.

const INPUT_INTERVAL_MS = 200;
const DIRECTIONS = ["up", "down", "left", "right"];

/**
 * @typedef {{ on(event: string, listener: (data: any) => void): void, send(text: string): void, close(): void, url: string }} Socket
 * @typedef {{ emit(kind: string, name: string, value: number): void }} Events
 * @typedef {{ team: number, score: number, delta?: number }} Score
 */

/**
 * Plays until the end, and gives the match's id and the scores that its deltas added up to; or else a redirect.
 * @param {Socket} socket
 * @param {object} join
 * @param {Events} events
 * @returns {Promise<{ id: string, scores: Map<number, number>, last: any }>}
 */
function follow(socket, join, events) {
  let [id, me, phase, seq] = ["", 0, "lobby", 0];
  const [scores, sentAt] = [new Map(), new Map()];
  const inputs = setInterval(() => {
    if (phase !== "playing" && phase !== "overtime") return;
    sentAt.set(++seq, performance.now());
    socket.send(JSON.stringify({ type: "move", dir: DIRECTIONS[Math.floor(4 * Math.random())], seq }));
  }, INPUT_INTERVAL_MS);
  const outcome = new Promise((resolve, reject) => {
    socket.on("error", reject);
    socket.on("close", (code) => reject(new Error(`closed with ${code}`)));
    socket.on("message", (text) => {
      const message = JSON.parse(text);
      if (message.type === "welcome") [id, me] = [message.match, message.player];
      if (message.type === "error" && !me) reject(new Error(message.code));
      if (message.type === "end" || message.type === "redirect") return resolve({ id, scores, last: message });
      phase = message.phase ?? phase;
      for (const { team, score, delta = 0 } of message.scores ?? []) {
        scores.set(team, message.type === "tick" ? (scores.get(team) ?? 0) + delta : score);
      }
      const taken = message.players?.find((/** @type {{ id: number }} */ player) => player.id === me)?.seq ?? 0;
      for (const [input, at] of [...sentAt].filter(([input]) => input <= taken)) {
        events.emit("histogram", "paintwar.latency_ms", performance.now() - at);
        sentAt.delete(input);
      }
    });
    socket.send(JSON.stringify(join));
  });
  return outcome.finally(() => clearInterval(inputs));
}

/**
 * @param {{ ws: Socket, vars: Record<string, string> }} context
 * @param {Events} events
 */
async function playAndCheck(context, events) {
  const join = { type: "join", name: "Artillery", jwt: process.env.JWT };
  let played = await follow(context.ws, { ...join, preset: context.vars.preset }, events);
  while (played.last.type === "redirect") {
    const { url, match } = played.last;
    context.ws.close();
    context.ws = Reflect.construct(context.ws.constructor, [url]);
    await new Promise((resolve, reject) => (context.ws.on("open", resolve), context.ws.on("error", reject)));
    played = await follow(context.ws, { ...join, preset: match ? undefined : context.vars.preset, match }, events);
  }
  const resultUrl = context.ws.url.replace(/^ws/, "http").replace(/ws$/, `matches/${played.id}`);
  const stored = await (await fetch(resultUrl, { headers: join.jwt ? { authorization: `Bearer ${join.jwt}` } : {} })).json();
  const agree = (/** @type {Score[]} */ listed) => listed.every(({ team, score }) => (played.scores.get(team) ?? 0) === score);
  if (!agree(played.last.scores)) throw new Error("the deltas do not add up to the result");
  if (stored.phase !== "finished" || stored.winner !== played.last.winner || !agree(stored.scores)) throw new Error("the stored result differs");
  events.emit("counter", "paintwar.results", 1);
}

/**
 * The engine ignores an error that is given to `done`, so a failure is counted here, and shows as a missing result.
 * @type {(context: Parameters<typeof playAndCheck>[0], events: Events, done: () => void) => void}
 */
export const play = (context, events, done) =>
  void playAndCheck(context, events)
    .catch((error) => events.emit("counter", `errors.${error.message}`, 1))
    .then(() => done());

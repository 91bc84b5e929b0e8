// Players for server.js, with the inputs of `paintwar load`. Usage: node clients.js PORT CLIENTS SECONDS
import { Client } from "@colyseus/sdk";

const [port, count, seconds] = process.argv.slice(2).map(Number);
const rooms = [];
for (let n = 0; n < count; n++) rooms.push(await new Client(`ws://127.0.0.1:${port}`).joinOrCreate("match"));
console.log("connected");

let [inputs, patches] = [0, 0];
for (const room of rooms) {
  let [seq, due] = [0, performance.now() + 200 * Math.random()];
  const send = () => {
    const dir = Math.random() < 0.1 ? undefined : ["up", "down", "left", "right"][Math.floor(4 * Math.random())];
    room.send("input", { dir, seq: ++seq });
    inputs++;
    due += 150 + 100 * Math.random();
    setTimeout(send, Math.max(due - performance.now(), 0));
  };
  setTimeout(send, Math.max(due - performance.now(), 0));
  room.onStateChange(() => patches++);
}
setTimeout(() => {
  console.log(JSON.stringify({ inputs: inputs / seconds, patches: patches / seconds }));
  process.exit();
}, seconds * 1000);

// The results that the webhook has not taken.
/** @import { Screen } from "./parts.js" */
import { button, make } from "../web/dom.js";
import { call, get } from "./api.js";
import { Table, ask, attempt, keepFresh, link, note, section } from "./parts.js";

const SHOWN = 200;

/** @param {{ id: string, attempts: number, cause?: string }} delivery */
function rowOfDelivery({ id, attempts, cause = "" }) {
  const sendAgain = async () => {
    await call("POST", `matches/${id}/deliver`);
    note("It will be sent again.");
  };
  return { key: id, cells: [link(id, "matches", { id }), `${attempts}`, make("span", "wraps", cause), button("Send again", "quiet", () => attempt(sendAgain))] };
}

/** @type {Screen} */
export function deliveries(_, signal) {
  const stopped = Object.assign(make("p", "bad", "The webhook answered 410, so nothing is being sent. Send all again to start."), { hidden: true });
  const lists = [
    { name: "waiting", title: "Waiting", whenEmpty: "No result is waiting for the webhook." },
    { name: "set_aside", title: "Set aside", whenEmpty: "No result has been set aside." },
  ].map((list) => ({ ...list, table: new Table(["Match", "Tries", "Last failure", ""], list.whenEmpty), more: make("p", "dim") }));
  keepFresh(async () => {
    for (const { name, table, more } of lists) {
      const page = await get(`deliveries/${name}`, { limit: `${SHOWN}` });
      table.show(page.deliveries.map(rowOfDelivery));
      more.textContent = page.next ? `These are the first ${SHOWN}.` : "";
      stopped.hidden = !page.stopped;
    }
  }, signal);
  const question = { title: "Send all again?", sentence: "Every result in both lists is posted to the webhook.", verb: "Send" };
  return [
    make("div", "row", make("h1", "", "Deliveries"), button("Send all again", "quiet", () => ask(question, () => call("POST", "deliveries")))),
    stopped,
    ...lists.map(({ title, table, more }) => section(title, table.element, more)),
  ];
}

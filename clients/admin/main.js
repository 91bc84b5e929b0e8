// Asks for the token, and then shows the screen that the address names.
/** @import { Screen } from "./parts.js" */
import { byId, inputById } from "../web/dom.js";
import { ApiError, get, keepToken, signOut, token } from "./api.js";
import { deliveries } from "./deliveries.js";
import { matches } from "./matches.js";
import { modes } from "./modes.js";
import { overview } from "./overview.js";
import { players } from "./players.js";

/** @type {Map<string, Screen>} */
const SCREENS = new Map(Object.entries({ overview, matches, players, modes, deliveries }));
let leaving = new AbortController();

function show() {
  byId("sign-in").hidden = Boolean(token());
  byId("console").hidden = !token();
  if (!token()) return inputById("token").focus();
  const [asked, query] = location.hash.slice(1).split("?");
  const name = SCREENS.has(asked) ? asked : "overview";
  for (const tab of document.querySelectorAll("a")) tab.ariaCurrent = tab.hash === `#${name}` ? "page" : null;
  leaving.abort();
  leaving = new AbortController();
  const screen = SCREENS.get(name) ?? overview;
  byId("screen").replaceChildren(...screen(new URLSearchParams(query), leaving.signal));
}

byId("sign-in").onsubmit = async (event) => {
  event.preventDefault();
  keepToken(inputById("token").value.trim());
  inputById("token").value = "";
  try {
    await get("nodes");
    show();
  } catch (error) {
    keepToken("");
    const isWrong = error instanceof ApiError && error.status === 401;
    byId("sign-in-note").textContent = isWrong ? "That is not the admin token." : String(error);
  }
};
byId("sign-out").onclick = signOut;
addEventListener("hashchange", show);
show();

// Moves between the menu and a match. A link is #join=… or #watch=… with a code or an id, and optionally &jwt=….
/** @import { FirstMessage } from "../js/src/client.js" */
import { byId, inputById } from "./dom.js";
import { Match } from "./match.js";
import { naming, refreshLists, remember, setUpMenu } from "./menu.js";

const TOKEN = "paintwar.token";
/** @type {Match | undefined} */
let match;
/** @type {string | undefined} */
let jwt;

/** @param {string} fragment */
const showLink = (fragment) => history.replaceState(null, "", location.pathname + fragment);

/** @param {unknown} error */
const complain = (error) => (byId("menu-notice").textContent = `The server cannot be reached: ${error}`);

/** @param {string} [notice] */
function showMenu(notice = "") {
  match?.stop(true);
  match = undefined;
  sessionStorage.removeItem(TOKEN);
  showLink("");
  [byId("menu").hidden, byId("match").hidden] = [false, true];
  byId("menu-notice").textContent = notice;
  refreshLists(enter).catch(complain);
}

/**
 * @param {FirstMessage} first
 * @param {number} [startAt] The tick at which a replay begins.
 */
function enter(first, startAt) {
  match?.stop(true);
  [byId("menu").hidden, byId("match").hidden] = [true, false];
  const identity = first.type === "join" ? { name: inputById("name").value, jwt } : { jwt };
  match = new Match(
    { ...first, ...identity },
    {
      startAt,
      onWelcome({ token, code, match: id }) {
        // With the token kept, reloading the page returns to the seat.
        if (token) sessionStorage.setItem(TOKEN, token);
        showLink(token ? "" : `#watch=${code ?? id}`);
      },
      onEnd({ code, match: id, rules: { preset }, team }, { standings = [] }) {
        const [target, own] = [code ?? id, standings.find((standing) => standing.team === team)];
        sessionStorage.removeItem(TOKEN);
        if (own) remember({ target, preset: preset ?? "", note: `#${own.rank} with ${own.score} points` });
        byId("again").hidden = !preset;
        byId("again").textContent = own ? "Play again" : "Play";
        byId("again").onclick = () => enter({ type: "join", preset, private: Boolean(code) });
        byId("rewatch").onclick = () => enter({ type: "watch", ...naming(target) });
      },
      onFailure({ code, message }) {
        if (code === "view_required") enter({ ...first, view: { x: 0, y: 0, w: 64, h: 64 } }, startAt);
        else showMenu(`Sorry: ${message}.`);
      },
      onSeekAfterEnd: (tick) => enter(first, tick),
    },
  );
}

function followLink() {
  const [link, token] = [new URLSearchParams(location.hash.slice(1)), sessionStorage.getItem(TOKEN)];
  const [toJoin, toWatch] = [link.get("join"), link.get("watch")];
  jwt = link.get("jwt") ?? jwt;
  if (toJoin) enter({ type: "join", ...naming(toJoin) });
  else if (toWatch) enter({ type: "watch", ...naming(toWatch) });
  else if (token && !match) enter({ type: "resume", token });
  else showMenu();
}

byId("leave").onclick = byId("back").onclick = () => showMenu();
addEventListener("hashchange", followLink);
setInterval(() => match || document.hidden || refreshLists(enter).catch(complain), 3000);
setUpMenu(enter).catch(complain);
followLink();

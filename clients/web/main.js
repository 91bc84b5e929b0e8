// Moves between the menu and a match. A link is #join=… or #watch=… with a code or an id, and optionally &jwt=….
/** @import { FirstMessage } from "../js/src/client.js" */
import { byId, inputById } from "./dom.js";
import { toast } from "./hud.js";
import { Match } from "./match.js";
import { naming, offerInvitation, refreshMenu, remember, setUpMenu } from "./menu.js";
import { setUpSound } from "./sound.js";

/** With the token and the match kept under this key, reloading the page returns to the seat, or to the result. */
const SEAT = "paintwar.seat";
const NEXT_ROUND_SECONDS = 10;
/** @type {Match | undefined} */
let match;
/** @type {string | undefined} */
let jwt;

/** @param {string} fragment */
const showLink = (fragment) => history.replaceState(null, "", location.pathname + fragment);

/** @returns {{ token: string, target: string } | null} */
const keptSeat = () => JSON.parse(sessionStorage.getItem(SEAT) ?? "null");

/** @param {number} seconds */
function countDownToNextRound(seconds) {
  const ended = match;
  byId("again").textContent = `Next round in ${seconds}`;
  setTimeout(() => match === ended && !document.hidden && (seconds > 1 ? countDownToNextRound(seconds - 1) : byId("again").click()), 1000);
}

/** @param {string} [notice] */
function showMenu(notice = "") {
  match?.stop(true);
  match = undefined;
  sessionStorage.removeItem(SEAT);
  showLink("");
  [byId("menu").hidden, byId("match").hidden] = [false, true];
  byId("menu-notice").textContent = notice;
  offerInvitation(undefined);
  refreshMenu(enter);
}

/**
 * @param {FirstMessage} first
 * @param {object} [options]
 * @param {number} [options.startAt] The tick at which a replay begins.
 * @param {string} [options.notice]
 */
function enter(first, { startAt, notice } = {}) {
  match?.stop(true);
  [byId("menu").hidden, byId("match").hidden] = [true, false];
  const identity = first.type === "join" ? { name: inputById("name").value, jwt } : { jwt };
  match = new Match(
    { ...first, ...identity },
    {
      startAt,
      onWelcome({ token, code, match: id }) {
        if (token) sessionStorage.setItem(SEAT, JSON.stringify({ token, target: code ?? id }));
        if (notice) toast(notice, 4000);
        showLink(token ? "" : `#watch=${code ?? id}`);
      },
      onEnd({ code, match: id, rules: { preset, drop_in }, team, playback }, { standings = [], reason }) {
        const [target, own] = [code ?? id, standings.find((standing) => standing.team === team)];
        if (own) remember({ target, preset: preset ?? "", note: `#${own.rank} with ${own.score} points` });
        byId("again").hidden = !preset;
        byId("again").textContent = code ? "New private match" : own ? "Play again" : "Play";
        byId("again").onclick = () => enter({ type: "join", preset, private: Boolean(code) });
        // In a mode that people drop in and out of, one round leads to the next.
        if (drop_in && !code && !playback && own && reason === "time") countDownToNextRound(NEXT_ROUND_SECONDS);
        byId("rewatch").onclick = () => enter({ type: "watch", ...naming(target) });
      },
      onFailure({ code, message }) {
        const invitedTo = first.type === "join" && (first.code ?? first.match);
        const seat = first.type === "resume" && keptSeat();
        if (code === "view_required") {
          enter({ ...first, view: { x: 0, y: 0, w: 64, h: 64 } }, { startAt, notice });
        } else if (invitedTo && (code === "wrong_phase" || code === "match_full")) {
          enter({ type: "watch", ...naming(invitedTo) }, { notice: "There is no seat to take, so you are watching" });
        } else if (seat && code === "wrong_phase") {
          enter({ type: "watch", ...naming(seat.target) }, { startAt: Infinity });
        } else {
          showMenu(`Sorry: ${message}.`);
        }
      },
      onSeekAfterEnd: (tick) => enter(first, { startAt: tick }),
    },
  );
}

/** @param {string} target */
function followInvitation(target) {
  const accept = () => enter({ type: "join", ...naming(target) });
  if (jwt || inputById("name").value) return accept();
  const link = location.hash;
  showMenu();
  showLink(link);
  offerInvitation(accept);
}

function followLink() {
  const [link, seat] = [new URLSearchParams(location.hash.slice(1)), keptSeat()];
  const [toJoin, toWatch] = [link.get("join"), link.get("watch")];
  jwt = link.get("jwt") ?? jwt;
  if (toJoin) followInvitation(toJoin);
  else if (toWatch) enter({ type: "watch", ...naming(toWatch) });
  else if (seat && !match) enter({ type: "resume", token: seat.token });
  else showMenu();
}

byId("leave").onclick = byId("back").onclick = () => showMenu();
addEventListener("hashchange", followLink);
setInterval(() => match || document.hidden || refreshMenu(enter), 3000);
setUpMenu(enter);
setUpSound();
followLink();

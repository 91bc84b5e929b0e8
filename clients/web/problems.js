// A sentence for everything that can go wrong. No code or message of the server's is shown as it is.

import { signIn } from "./identity.js";

const BUSY = "The server is full just now.";
const CROWDED = "Too many matches have been started from your network. It clears within a minute or two.";
const RESTARTING = "The server is restarting.";
const UNWELL = "The server is having trouble just now.";
const LOST = "The connection to the server was lost.";

/** @type {Record<string, string>} */
const SENTENCES = {
  ...{ too_many_matches: BUSY, too_many_tiles: BUSY, too_many_connections: BUSY, lobby_gone: "That lobby filled up a moment before you." },
  ...{ too_many_from_address: CROWDED, over_share: CROWDED, too_many_attempts: CROWDED },
  ...{ stopping: RESTARTING, moving: RESTARTING, store_unavailable: UNWELL, node_unreachable: UNWELL, stalled: UNWELL },
  ...{ silent: LOST, too_slow: "Your connection was too slow to keep up.", too_fast: "That was too much at once.", request_timeout: LOST },
  keys_unavailable: "The server cannot check sign-ins just now.",
  not_found: "There is no such match or mode. The link may be mistyped, or the match may be too old.",
  not_invited: "This match is only for the players that it was made for.",
  unauthorized: "This link does not let you in. A private match needs its code.",
  bad_name: "That name cannot be used. Try a shorter or plainer one.",
  bad_origin: "The server does not take players from this site.",
  bad_request: "The server did not understand this link. Ask for it again.",
  replaced: "You are playing this match in another tab or on another device.",
  removed: "You were removed from this match.",
  banned: "You are banned from this server for now.",
  match_full: "There is no free seat there.",
  wrong_phase: "It is too late for that: the match has moved on.",
  not_allowed: "You cannot do that here.",
  party_incomplete: "Not all of your party came in time.",
  damaged: "This match's records are damaged, so it cannot be shown.",
  no_host: "The game's host is away.",
  cannot_open: "The browser would not connect to the server.",
  out_of_reach: "That is out of reach.",
};

/** @param {{ code?: string, message?: string }} refusal */
export function sentenceFor({ code, message = "" }) {
  if (code === "unauthorized" && /jwt/i.test(message)) {
    if (!signIn()) return "This server needs you to be signed in. Open the game from the link that it gave you.";
    const cause = /expired/.test(message) ? "Your sign-in has expired." : "The server does not accept your sign-in.";
    return `${cause} Open the game again from where you signed in.`;
  }
  if (code === "not_found" && /replay/.test(message)) return "This match's replay is no longer kept.";
  return code ? (SENTENCES[code] ?? "The server refused that.") : "The server cannot be reached. Check your connection.";
}

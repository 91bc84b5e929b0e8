// Who is playing: someone who came with a JWT in a link, or else a guest that the server has made for this browser.
import { keep, recall } from "./storage.js";

/** A tab keeps the sign-in that it was opened with. A new tab takes the browser's latest. */
export const signIn = () => recall("jwt", "sessionStorage") ?? recall("jwt") ?? "";

/** @param {string} token With "", nobody is signed in. */
export function keepSignIn(token) {
  keep("jwt", token, "sessionStorage");
  keep("jwt", token);
}

export const jwt = () => signIn() || recall("guest") || undefined;

/**
 * What the sign-in says of itself. Only the server can tell whether that is true.
 * @returns {{ sub?: unknown, name?: unknown, exp?: number }}
 */
export function claims() {
  try {
    const binary = atob(signIn().split(".")[1].replaceAll("-", "+").replaceAll("_", "/"));
    return JSON.parse(new TextDecoder().decode(Uint8Array.from(binary, (symbol) => symbol.charCodeAt(0)))) ?? {};
  } catch {
    return {};
  }
}

/**
 * A key of the browser's storage, made the present person's own, so that two who share a browser share no seat.
 * @param {string} key
 */
export const ownKey = (key) => (signIn() ? `${key}.${claims().sub ?? signIn().slice(-16)}` : key);

/** A server that makes no guests either needs a sign-in, and says so to the join, or lets anyone play. */
export async function becomeGuest() {
  if (jwt()) return;
  try {
    const answer = await fetch("v1/guests", { method: "POST", signal: AbortSignal.timeout(2500) });
    if (answer.ok) keep("guest", (await answer.json()).jwt);
  } catch {
    // The connection that follows tells the player that the server cannot be reached.
  }
}

/** For a guest that the server no longer knows, as after a change of its data. Returns whether there was one. */
export function forgetGuest() {
  const wasGuest = !signIn() && Boolean(recall("guest"));
  if (wasGuest) keep("guest", "");
  return wasGuest;
}

/**
 * Reads from the API. It gives nothing where the server refuses this reader, and throws if it cannot be reached.
 * @param {string} path
 * @returns {Promise<any>}
 */
export async function fetchJson(path, token = jwt()) {
  const answer = await fetch(path, { headers: token ? { authorization: `Bearer ${token}` } : {}, signal: AbortSignal.timeout(2500) });
  if (answer.status === 401 && token === recall("guest") && /guest/.test(await answer.text())) forgetGuest();
  if ([401, 403, 404].includes(answer.status)) return undefined;
  if (!answer.ok) throw new Error(String(answer.status));
  return answer.json();
}

// The address of each screen. It is all in the fragment, so the page works under any path.

/**
 * @typedef {object} Route
 * @property {"menu" | "play" | "join" | "watch" | "replay" | "result" | "rematch"} screen
 * @property {string} target For `play` a preset, and otherwise a match's id or its code.
 * @property {boolean} [isPrivate]
 * @property {string} [party]
 * @property {number} [size]
 */

const SCREENS = /** @type {const} */ (["play", "join", "watch", "replay", "result", "rematch"]);
/** @type {Route} */
export const MENU = { screen: "menu", target: "" };

/**
 * A match's id has 16 characters, and anything else is taken for a code.
 * @param {string} target
 */
export const naming = (target) => (/^[0-9a-z]{16}$/.test(target) ? { match: target } : { code: target });

/**
 * A code in the form that the server gives it, so that one match has one name here.
 * @param {string} typed
 */
export const tidy = (typed) =>
  naming(typed).match ?? typed.normalize("NFKC").toUpperCase().replace(/[^0-9A-Z]/g, "").replaceAll("O", "0").replace(/[IL]/g, "1");

/**
 * @param {string} fragment
 * @returns {Route & { jwt: string | null }}
 */
export function parse(fragment) {
  const fields = new URLSearchParams(fragment.replace(/^#/, ""));
  const [screen, jwt] = [SCREENS.find((name) => fields.get(name)), fields.get("jwt")];
  if (!screen) return { ...MENU, jwt };
  const [target, party] = [String(fields.get(screen)), fields.get("party") ?? undefined];
  if (screen !== "play") return { screen, target: tidy(target) || "0", jwt };
  return { screen, target, isPrivate: fields.has("private"), party, size: Number(fields.get("size")) || undefined, jwt };
}

/** @param {Route} route */
export function linkTo({ screen, target, isPrivate, party, size }) {
  const fields = new URLSearchParams({ [screen]: target, ...(isPrivate && { private: "1" }), ...(party && { party, size: String(size) }) });
  return `${location.origin}${location.pathname}${screen === "menu" ? "" : `#${fields}`}`;
}

/**
 * Changes the address, and leaves the screen as it is.
 * @param {Route} route
 */
export const rename = (route) => history.replaceState(null, "", linkTo(route));

/**
 * @param {Route} route
 * @param {boolean} [replaces] Whether Back is to pass over the screen that is being left.
 */
export function go(route, replaces = false) {
  history[replaces ? "replaceState" : "pushState"](null, "", linkTo(route));
  dispatchEvent(new PopStateEvent("popstate"));
}

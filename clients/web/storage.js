// What the browser remembers. Where it allows no storage, the page still works until it is reloaded.

/** @type {Map<string, string>} */
const fallback = new Map();

/**
 * @param {string} key
 * @param {"localStorage" | "sessionStorage"} [where]
 */
export function recall(key, where = "localStorage") {
  try {
    return window[where].getItem(`paintwar.${key}`) ?? fallback.get(key);
  } catch {
    return fallback.get(key);
  }
}

/**
 * @param {string} key
 * @param {string} text
 * @param {"localStorage" | "sessionStorage"} [where]
 */
export function keep(key, text, where = "localStorage") {
  try {
    window[where].setItem(`paintwar.${key}`, text);
  } catch {
    fallback.set(key, text);
  }
}

// The admin API, and the token that opens it. The token goes only into headers and first messages.

const KEY = "paintwar.admin";

export const token = () => sessionStorage.getItem(KEY) ?? "";

/** @param {string} text */
export const keepToken = (text) => sessionStorage.setItem(KEY, text);

export function signOut() {
  sessionStorage.removeItem(KEY);
  // A new page holds nothing of what this one was shown.
  location.reload();
}

export class ApiError extends Error {
  /**
   * @param {number} status
   * @param {string} message
   */
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

/**
 * @param {string} method
 * @param {string} path From `/v1/` on.
 * @param {object} [body]
 * @returns {Promise<any>}
 */
export async function call(method, path, body) {
  const headers = { authorization: `Bearer ${token()}` };
  const answer = await fetch(`v1/${path}`, { method, headers, body: JSON.stringify(body), cache: "no-store" });
  const text = await answer.text();
  const parsed = answer.headers.get("content-type")?.includes("json") ? JSON.parse(text) : undefined;
  if (!answer.ok) throw new ApiError(answer.status, parsed?.message ?? `The server answered ${answer.status}.`);
  return parsed;
}

/**
 * @param {string} path
 * @param {Record<string, string>} [query] Empty values are left out.
 */
export function get(path, query = {}) {
  const given = Object.entries(query).filter(([, value]) => value);
  return call("GET", `${path}?${new URLSearchParams(given)}`);
}

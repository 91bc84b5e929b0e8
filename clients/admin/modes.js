// The presets, and an editor for one and its script.
/** @import { Screen } from "./parts.js" */
import { button, make } from "../web/dom.js";
import { ApiError, call, get } from "./api.js";
import { Table, addressOf, ask, attempt, keepFresh, link, section, timeOf } from "./parts.js";

/** @typedef {{ at: number, preset: string, match: string, message: string }} ScriptError */

/**
 * @param {string | null} preset With none, those of all presets.
 * @param {AbortSignal} signal
 */
function scriptErrors(preset, signal) {
  const table = new Table(["When", "Mode", "Match", "Error"], "No script has failed since the nodes started.");
  keepFresh(async () => {
    /** @type {{ script_errors?: ScriptError[] }[]} */
    const nodes = (await get("nodes")).nodes;
    const errors = nodes.flatMap((node) => node.script_errors ?? []).filter((error) => !preset || error.preset === preset);
    errors.sort((a, b) => b.at - a.at);
    table.show(errors.map(({ at, preset, match, message }) => ({ key: match, cells: [timeOf(at), preset, link(match, "matches", { id: match }), make("span", "wraps", message)] })));
  }, signal);
  return section("Recent script errors", table.element);
}

/** @param {string} title */
function editor(title) {
  const text = Object.assign(make("textarea", ""), { spellcheck: false, ariaLabel: title });
  const problem = Object.assign(make("pre", "bad"), { role: "alert" });
  return { text, problem, element: section(title, text, problem) };
}

/**
 * Shows a refusal under its text, and selects the line that it names.
 * @param {ReturnType<typeof editor>} editor
 * @param {string} message
 */
function pointAt({ text, problem }, message) {
  problem.textContent = message;
  text.ariaInvalid = "true";
  text.focus();
  const number = Number(/(?:\.luau:|line )(\d+)/.exec(message)?.[1]);
  const lines = text.value.split("\n");
  if (!(number <= lines.length)) return;
  const start = lines.slice(0, number - 1).reduce((sum, line) => sum + line.length + 1, 0);
  text.setSelectionRange(start, start + lines[number - 1].length);
  text.scrollTop = ((number - 4) / lines.length) * text.scrollHeight;
}

/** @type {Screen} */
function oneMode(query, signal) {
  const known = query.get("name");
  const name = Object.assign(make("input", ""), { value: known ?? "", placeholder: "Name", ariaLabel: "Name" });
  const [toml, script] = [editor("Preset (TOML)"), editor("Script (Luau)")];
  const resolved = make("pre", "");
  const verdict = Object.assign(make("p", ""), { role: "status" });
  /** @type {string | undefined} */
  let map;
  const path = () => `presets/${encodeURIComponent(name.value.trim() || "unnamed")}`;
  const source = () => ({ toml: toml.text.value, script: script.text.value || undefined, map });

  const check = async () => {
    verdict.textContent = "";
    for (const { text, problem } of [toml, script]) [text.ariaInvalid, problem.textContent] = [null, ""];
    try {
      await call("POST", `${path()}/check`, source());
      verdict.textContent = "It is valid.";
      return true;
    } catch (error) {
      if (!(error instanceof ApiError) || error.status !== 400) throw error;
      pointAt(error.message.includes(".luau:") ? script : toml, error.message);
      return false;
    }
  };
  const publish = async () => {
    if (!(await check())) return;
    const sentence = "New matches use it at once, on every node, in place of any mode of that name. Running matches keep their rules.";
    ask({ title: `Publish ${name.value || "unnamed"}?`, sentence, verb: "Publish" }, async () => {
      await call("PUT", path(), source());
      location.hash = addressOf("modes", {});
    });
  };
  const remove = button("Delete", "danger", () =>
    ask({ title: `Delete ${known}?`, sentence: "Its text is lost. A built-in mode of that name comes back.", verb: "Delete" }, async () => {
      await call("DELETE", `presets/${encodeURIComponent(known ?? "")}`);
      location.hash = addressOf("modes", {});
    }),
  );
  remove.hidden = true;
  if (known) {
    attempt(async () => {
      const detail = await get(`${path()}/detail`);
      toml.text.value = detail.source.toml;
      script.text.value = detail.source.script ?? "";
      map = detail.source.map;
      resolved.textContent = detail.resolved;
      remove.hidden = !detail.uploaded;
    });
  } else {
    toml.text.value = 'extends = "classic"\ndescription = ""\n';
  }
  return [
    make("h1", "", known ? `Mode ${known}` : "New mode"),
    make("div", "row", name, button("Check", "quiet", () => attempt(check)), button("Publish", "", () => attempt(publish)), remove, verdict),
    make("div", "columns", toml.element, script.element),
    ...(known ? [scriptErrors(known, signal), section("With all that it inherits", resolved)] : []),
  ];
}

/** @type {Screen} */
export function modes(query, signal) {
  if (query.has("name")) return oneMode(query, signal);
  const table = new Table(["Mode", "Board", "Seats", "Kind", "Description"], "There is no mode.");
  keepFresh(async () => {
    const rows = [];
    for (const { name, width, height, teams, players_per_team, ranked, scripted, backend_only, description } of (await get("presets")).presets) {
      const kind = [scripted && "scripted", ranked && "ranked", backend_only && "backend only"].filter(Boolean).join(", ");
      rows.push({ key: name, cells: [link(name, "modes", { name }), `${width}×${height}`, `${teams}×${players_per_team}`, kind, make("span", "wraps", description)] });
    }
    table.show(rows);
  }, signal);
  return [make("div", "row", make("h1", "", "Modes"), link("New mode", "modes", { name: "" })), make("section", "", table.element), scriptErrors(null, signal)];
}

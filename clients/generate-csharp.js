// Writes unity/Runtime/Messages.cs, the server's messages as classes that JsonUtility can fill, from the protocol's
// JSON Schema. JsonUtility has no unions, so one class has the fields of every message.
import { readFileSync, writeFileSync } from "node:fs";

/** @typedef {Record<string, any>} Schema */

/** @type {Record<string, Schema>} */
const definitions = JSON.parse(readFileSync(new URL("../docs/api/schema.json", import.meta.url), "utf8")).$defs;
/** @type {Record<string, string>} Unity has a Rect, an Event and a Display of its own. Types of one name share a class. */
const NAMES = { Rect: "Area", Event: "TerritoryEvent", Display: "MatchDisplay", CastEvent: "Cast", Cooldown: "Cast" };
/** The unsigned 32-bit fields that can pass 2³¹: ticks of the clock, and checksums. */
const LONG = /^(tick|.*_tick|.*_at|since|until|deadlines|.*checksum|winning_score)$/;

/** @type {Map<string, { description: string, fields: Map<string, { type: string, description: string }> }>} */
const classes = new Map([["Message", { description: "Any message from the server. A field that its type does not have is 0, empty or null.", fields: new Map() }]]);

/**
 * @param {Schema} schema
 * @param {string} field
 * @returns {string}
 */
function typeOf(schema, field) {
  if (schema.anyOf) return typeOf(schema.anyOf[0], field);
  if (schema.items) return `${typeOf(schema.items, field)}[]`;
  const named = schema.$ref?.split("/").pop();
  if (named) return definitions[named].properties ? addClass(NAMES[named] ?? named, definitions[named]) : typeOf(definitions[named], field);
  const type = [schema.type ?? "string"].flat()[0];
  if (type === "integer") return schema.format === "uint64" || LONG.test(field) ? "long" : "int";
  return { boolean: "bool", number: "double" }[String(type)] ?? "string";
}

/**
 * @param {string} name
 * @param {Schema} schema
 */
function addClass(name, { description, properties = {} }) {
  const entry = classes.get(name) ?? { description, fields: new Map() };
  classes.set(name, entry);
  for (const [field, property] of Object.entries(properties)) {
    const [type, known] = [typeOf(property, field), entry.fields.get(field)];
    if (known && known.type !== type) throw new TypeError(`${name}.${field} is both ${known.type} and ${type}`);
    if (!known) entry.fields.set(field, { type, description: property.description });
  }
  return name;
}

for (const message of definitions.ServerMessage.oneOf) {
  addClass("Message", message);
  if (message.$ref) addClass("Message", definitions[message.$ref.split("/").pop()]);
}

const summary = (text = "", indent = "") => {
  const plain = text.replaceAll("\n", " ").replaceAll("&", "&amp;").replaceAll("<", "&lt;").replace(/`(.*?)`/g, "<c>$1</c>");
  return plain ? [`${indent}/// <summary>${plain}</summary>`] : [];
};
const lines = ["// Generated from the protocol's JSON Schema by generate-csharp.js.", "using System;", "", "namespace PaintWar", "{"];
for (const [name, { description, fields }] of classes) {
  lines.push(...summary(description, "    "), "    [Serializable]", `    public partial class ${name}`, "    {");
  for (const [field, { type, description }] of fields) {
    const start = name === "Base" && /^[wh]$/.test(field) ? " = 1" : "";
    lines.push(...summary(description, "        "), `        public ${type} ${field}${start};`);
  }
  if (name === "Message") {
    const lists = [...fields].filter(([, { type }]) => type.endsWith("[]"));
    lines.push("", "        void AppendLists(Message next)", "        {", ...lists.map(([list]) => `            Extend(ref ${list}, next.${list});`), "        }");
  }
  lines.push("    }", "");
}
writeFileSync(new URL("unity/Runtime/Messages.cs", import.meta.url), `${lines.join("\n")}}\n`);

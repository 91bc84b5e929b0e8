// Writes js/src/messages.js, the messages' JSDoc types, from the protocol's JSON Schema.
import { readFileSync, writeFileSync } from "node:fs";

/** @typedef {Record<string, any>} Schema */

/** @type {Record<string, Schema>} */
const definitions = JSON.parse(readFileSync(new URL("../docs/api/schema.json", import.meta.url), "utf8")).$defs;

/**
 * @param {Schema} schema
 * @returns {string}
 */
function typeOf(schema) {
  const choices = schema.oneOf ?? schema.anyOf;
  if (choices) return choices.filter((/** @type {Schema} */ choice) => choice.type !== "null").map(typeOf).join(" | ");
  if ("const" in schema) return JSON.stringify(schema.const);
  const named = schema.$ref?.split("/").pop();
  if (schema.properties) {
    const fields = Object.entries(schema.properties).map(([name, field]) => `${name}${schema.required?.includes(name) ? "" : "?"}: ${typeOf(field)}`);
    return named ? `({ ${fields.join(", ")} } & ${named})` : `{ ${fields.join(", ")} }`;
  }
  if (schema.items) return `${typeOf(schema.items)}[]`;
  return named ?? [schema.type].flat()[0].replace("integer", "number");
}

const oneLine = (text = "") => text.replaceAll("\n", " ");
const lines = ["// Generated from the protocol's JSON Schema by generate-messages.js."];
for (const [name, schema] of Object.entries(definitions)) {
  lines.push("", "/**", ` * ${oneLine(schema.description)}`, ` * @typedef {${schema.properties ? "object" : typeOf(schema)}} ${name}`);
  for (const [field, property] of Object.entries(schema.properties ?? {})) {
    const label = schema.required?.includes(field) ? field : `[${field}]`;
    lines.push(` * @property {${typeOf(property)}} ${label} ${oneLine(property.description)}`);
  }
  lines.push(" */");
}
writeFileSync(new URL("js/src/messages.js", import.meta.url), `${lines.join("\n")}\n\nexport {};\n`);

// It is run from the repository's root, so that it covers the benchmarks too.
import js from "@eslint/js";
import globals from "globals";

const emscripten = ["mergeInto", "LibraryManager", "paintWar", "UTF8ToString", "lengthBytesUTF8", "stringToUTF8", "_malloc"];

export default [
  { ignores: ["**/node_modules"] },
  js.configs.recommended,
  { languageOptions: { globals: globals.browser } },
  { files: ["clients/*.js", "clients/tests/**", "clients/examples/*/host.js", "bench/*/*.{js,mjs}"], languageOptions: { globals: globals.node } },
  { files: ["bench/relay.js"], languageOptions: { globals: { Bun: "readonly" } } },
  { files: ["bench/k6.js"], languageOptions: { globals: { __ENV: "readonly" } } },
  {
    files: ["**/*.jslib"],
    languageOptions: { sourceType: "script", globals: Object.fromEntries(emscripten.map((name) => [name, "readonly"])) },
  },
];

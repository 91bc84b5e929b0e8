export * from "./messages.js";
export { Mirror } from "./mirror.js";
export { forecast } from "./predictor.js";
export { Client, ClosedError } from "./client.js";
export { State, runChecksum, stateOf, teamOf } from "./tiles.js";

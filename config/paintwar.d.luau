-- The types of all that a Paint War script can use, for an editor that runs luau-lsp. docs/scripts.md describes each.

export type Area = { x: number, y: number, w: number, h: number }
-- An area that is passed to the game. `w` and `h` default to 1.
export type Place = { read x: number, read y: number, read w: number?, read h: number? }
export type Recipient = { team: number?, player: number? }
export type TileState = "neutral" | "connected" | "isolated" | "loose" | "enclosed" | "destroyed" | "wall" | "obstacle"

export type Edit = {
  op: string,
  team: number?,
  player: number?,
  x: number?,
  y: number?,
  w: number?,
  h: number?,
  x2: number?,
  y2: number?,
  r: number?,
}

export type Display = {
  kind: "zone" | "marker" | "meter" | "text" | "button",
  text: string?,
  team: number?,
  to: Recipient?,
  area: Place?,
  x: number?,
  y: number?,
  player: number?,
  icon: string?,
  value: number?,
  max: number?,
  command: string?,
}

export type Player = {
  id: number,
  team: number,
  name: string,
  bot: boolean,
  x: number,
  y: number,
  alive: boolean,
  data: any,
  teleport: (self: Player, x: number, y: number) -> (),
  set_team: (self: Player, team: number) -> (),
  inflict: (self: Player, status: string, seconds: number) -> (),
  cure: (self: Player, status: string) -> (),
  knock_out: (self: Player, seconds: number) -> (),
}

export type Hooks = {
  start: (() -> ())?,
  joined: ((player: Player) -> ())?,
  left: ((player: Player) -> ())?,
  command: ((player: Player, name: string, data: string) -> ())?,
  cast: ((player: Player, skill: string) -> ())?,
  painted: ((player: Player, tiles: number) -> ())?,
  hit: ((player: Player, by: Player, skill: string) -> ())?,
  touched: ((player: Player, other: Player) -> ())?,
  cut: ((team: number, tiles: number) -> ())?,
  tick: (() -> ())?,
}

declare game: {
  tick: number,
  tick_rate: number,
  width: number,
  height: number,
  teams: () -> { number },
  players: (team: number?) -> { Player },
  player: (id: number?) -> Player?,
  tile: (x: number, y: number) -> (number, TileState),
  count: (area: Place, team: number) -> number,
  score: (team: number) -> number,
  bases: (team: number) -> { Area },
  zones: (name: string?) -> { Area },
  random: (low: number, high: number) -> number,
  edit: (edit: Edit) -> (),
  add_points: (team: number, points: number) -> (),
  eliminate: (team: number) -> (),
  finish: (result: { ranks: { number }?, data: string? }?) -> (),
  after: (seconds: number, hook: string, data: any?) -> (),
  show: (id: string, display: Display) -> (),
  hide: (id: string) -> (),
  announce: (text: string, to: Recipient?) -> (),
  goal: (id: string, area: Place?, to: Recipient?) -> (),
}

declare state: any
declare settings: any

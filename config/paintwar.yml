# The globals of a script, for the linter selene. paintwar.d.luau has their types.
base: luau
globals:
  game:
    any: true
  state:
    any: true
  settings:
    any: true

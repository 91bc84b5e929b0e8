use paintwar_game::{Attachments, Command, Direction, Game, Phase, Preset};

use crate::{
    Memory, Script,
    acting::{CALLS, METHODS},
    names::{HOOKS, PLAYER_FIELDS},
};

/// Two bases at the ends of a row of nine tiles.
const MAP: &str = "1.......2\n.........\n";
const PRESET: &str = "
    match = { score = 'points', winning_score = 0 }
    movement.tiles_per_second = 20
    statuses.dry.stops_painting = true
    script.settings = { prize = 3 }
";

struct Run {
    game: Game,
    script: Script,
    preset: Preset,
    printed: Vec<String>,
    /// Whether the VM is thrown away after every tick, as a kill would.
    reloads: bool,
}

impl Run {
    /// `hooks` adds to a table named `rules`, from line 2 on.
    fn new(hooks: &str) -> Self {
        Self::on_map(MAP, hooks)
    }

    fn on_map(map: &str, hooks: &str) -> Self {
        let text = format!("local rules = {{}}\n{hooks}\nreturn rules");
        let attachments = Attachments { script: Some(&text), map: Some(map), ..Attachments::default() };
        let preset = Preset::uploaded("mode", PRESET, attachments, &[]).unwrap();
        let mut game = preset.new_game(7, Default::default()).unwrap();
        for team in [1, 2] {
            game.apply(&Command::Join { name: format!("P{team}"), team: Some(team), bot: false }).unwrap();
        }
        game.apply(&Command::Start).unwrap();
        let script = Script::new(preset.script().unwrap().clone(), None);
        Self { game, script, preset, printed: Vec::new(), reloads: false }
    }

    fn walk(&mut self, player: u32, direction: Direction) {
        self.game.apply(&Command::Move { player, direction: Some(direction), seq: None }).unwrap();
    }

    fn ticks(&mut self, count: u32) -> Result<&mut Self, String> {
        for _ in 0..count {
            self.game.step();
            self.script.run(&mut self.game, |_| {}).map_err(|failure| failure.to_string())?;
            self.printed.extend(self.script.take_printed());
            let memory = self.script.save().map_err(|failure| failure.to_string())?.to_bytes();
            if self.reloads {
                let memory = Memory::from_bytes(&memory).unwrap();
                self.script = Script::resume(self.preset.script().unwrap().clone(), memory, None);
            }
        }
        Ok(self)
    }
}

#[test]
fn hooks_are_called_in_the_documented_order() {
    let mut run = Run::new(
        "function rules.start() print('start') game.after(0.05, 'ring', { n = 4 }) end
        function rules.joined(player) print('joined', player.id) end
        function rules.command(player, name, data) print('command', player.id, name, data) end
        function rules.painted(player, tiles) print('painted', player.id, tiles) end
        function rules.ring(data) print('ring', data.n) end
        function rules.tick() print('tick') end",
    );
    run.ticks(1).unwrap();
    run.walk(1, Direction::Right);
    run.script.take_command(2, "buy", "boots");
    let expected = ["start", "joined 1", "joined 2", "tick", "command 2 buy boots", "painted 1 1", "ring 4", "tick"];
    assert_eq!(run.ticks(1).unwrap().printed, expected);
}

#[test]
fn state_data_timers_and_chance_are_the_same_after_a_reload_at_every_tick() {
    let hooks = "
        function rules.start() state.rolls = {} game.after(0.2, 'roll', 1) end
        function rules.roll(turn)
            table.insert(state.rolls, game.random(1, 1000) + math.random(9))
            game.add_points(1, settings.prize)
            game.after(0.2, 'roll', turn + 1)
            print(turn, table.concat(state.rolls, ' '), game.player(2).data.age)
        end
        function rules.tick() for _, player in game.players() do player.data.age = (player.data.age or 0) + 1 end end";
    let (mut steady, mut reloaded) = (Run::new(hooks), Run { reloads: true, ..Run::new(hooks) });
    assert_eq!(steady.ticks(21).unwrap().printed, reloaded.ticks(21).unwrap().printed);
    assert_eq!((reloaded.game.score(1), reloaded.game.checksum()), (15, steady.game.checksum()));
}

#[test]
fn a_table_that_is_kept_in_several_places_is_still_one_table_after_a_reload() {
    let hooks = "
        function rules.start()
            state.flags = { { taken = { n = 0 } }, { taken = { n = 0 } } }
            state.best = state.flags[2]
            game.player(1).data.flag = state.flags[1]
            game.player(1).data.rival = game.player(2).data
        end
        function rules.tick()
            state.best.taken.n += 10
            game.player(1).data.flag.taken.n += 1
            game.player(1).data.rival.seen = game.tick
            print(state.flags[1].taken.n, state.flags[2].taken.n, game.player(2).data.seen == game.tick)
        end";
    let mut run = Run { reloads: true, ..Run::new(hooks) };
    assert_eq!(run.ticks(3).unwrap().printed, ["1 10 true", "2 20 true", "3 30 true"]);
}

#[test]
fn a_constant_that_is_kept_twice_is_no_difference_after_a_reload() {
    let hooks = "local HILL = { x = 1, y = 1 } function rules.tick() state[game.tick] = HILL end";
    let (mut steady, mut reloaded) = (Run::new(hooks), Run { reloads: true, ..Run::new(hooks) });
    let steady = steady.ticks(3).unwrap().script.save().unwrap();
    assert_eq!(steady.difference(reloaded.ticks(3).unwrap().script.save().unwrap()), None);
}

#[test]
fn a_leaver_s_own_displays_and_goals_go_with_it() {
    let mut run = Run::new(
        "function rules.joined(player)
            game.show(`ink {player.id}`, { kind = 'text', to = { player = player } })
            game.show(`mark {player.id}`, { kind = 'marker', player = player })
            game.goal(`home {player.id}`, { x = 0, y = 0 }, { player = player })
        end",
    );
    run.ticks(1).unwrap().game.apply(&Command::Leave { player: 1 }).unwrap();
    let rulings = run.ticks(1).unwrap().game.rulings();
    assert_eq!(rulings.displays.keys().chain(rulings.goals.keys()).collect::<Vec<_>>(), ["ink 2", "mark 2", "home 2"]);
}

#[test]
fn announcements_past_the_limit_are_left_out_and_the_match_goes_on() {
    for (bytes, expected) in [(5, 36), (400, 11)] {
        let hook = format!("function rules.tick() for _ = 1, 100 do game.announce(string.rep('x', {bytes})) end end");
        let mut run = Run::new(&hook);
        assert_eq!(run.ticks(2).unwrap().game.outcome().rulings.announcements.len(), expected);
        assert!(run.printed[0].contains("left out"));
    }
}

#[test]
fn a_teleport_with_no_floor_near_leaves_the_player_where_it_is() {
    let hooks = "function rules.start() game.player(1):teleport(10, 0) game.player(2):teleport(12, 0) end";
    let mut run = Run::on_map("1.2####################\n", hooks);
    let tiles: Vec<_> = run.ticks(2).unwrap().game.players().iter().map(|player| player.tile()).collect();
    assert_eq!(tiles, [(2, 0), (2, 0)]);
}

#[test]
fn an_empty_list_of_ranks_lets_the_scores_decide() {
    let mut run = Run::new("function rules.start() game.add_points(2, 1) game.finish({ ranks = {} }) end");
    let game = &run.ticks(1).unwrap().game;
    assert_eq!((game.phase(), game.standings()[0].team), (Phase::Finished, 2));
}

#[test]
fn rivals_who_pass_through_each_other_touch_once() {
    let mut run = Run::new("function rules.touched(player, other) print(player.id, other.id) end");
    run.walk(1, Direction::Right);
    run.walk(2, Direction::Left);
    assert_eq!(run.ticks(12).unwrap().printed, ["1 2"]);
}

#[test]
fn what_changes_a_player_lands_in_the_next_tick() {
    let mut run = Run::new(
        "function rules.start() game.player(1):teleport(4, 1) game.player(2):knock_out(0.1) end
        function rules.tick() print(game.player(1).x, game.player(2).alive) end",
    );
    assert_eq!(run.ticks(4).unwrap().printed, ["0 true", "4 false", "4 false", "4 true"]);
}

#[test]
fn a_status_can_stop_a_walker_painting() {
    let mut run = Run::new("function rules.start() game.player(1):inflict('dry', 9) end");
    run.ticks(2).unwrap().walk(1, Direction::Right);
    run.ticks(4).unwrap();
    assert_eq!((run.game.player(1).unwrap().x, run.game.territory().score(1)), (4, 1));
}

#[test]
fn the_last_team_left_wins_whatever_its_points() {
    let mut run = Run::new("function rules.start() game.add_points(1, 50) game.eliminate(1) end");
    let game = &run.ticks(1).unwrap().game;
    let order: Vec<_> = game.standings().iter().map(|standing| (standing.team, standing.rank)).collect();
    assert_eq!((game.phase(), order), (Phase::Finished, vec![(2, 1), (1, 2)]));
}

#[test]
fn a_fault_names_its_cause_and_no_script_escapes_its_limits() {
    for (body, cause) in [
        ("game.add_point(1, 1)", "script.luau:2: `game` has no `add_point`; did you mean `add_points`?"),
        ("game.add_points(9, 1)", "team 9"),
        ("game.player(1).teleport(1, 1)", "call it with a colon"),
        ("game.player(1):inflict('wet', 1)", "wet"),
        ("game.after(1, 'strat')", "did you mean `start`?"),
        ("game.show('a', { kind = 'text', text = string.rep('x', 500) })", "400"),
        ("for n = 1, 300 do game.show(`{n}`, { kind = 'text' }) end", "256"),
        ("settings.prize = 1", "readonly"),
        ("require('os')", "nil"),
        ("while true do end", "budget"),
        ("while true do pcall(function() while true do end end) end", "budget"),
        ("local function f() return f() + 1 end f()", "stack overflow"),
        ("string.find(string.rep('a', 9999), 'a-a-a-a-b')", "budget"),
        ("table.sort(table.create(500000, 1))", "budget"),
        ("table.move({}, 1, 2^31 - 2, 1)", "budget"),
        ("local text = 'x' while true do text ..= text end", "memory"),
        ("state.big = string.rep('x', 70000)", "65536 bytes"),
        ("game.add_points(game.player(1), 1)", "use its `team`"),
        ("game.finish({ winner = 1 })", "`ranks`"),
        ("state.hook = print", "function"),
        ("state.loop = state", "state"),
        ("game.player(1).data = nil", "cannot be nil"),
        ("state.list = table.create(500000, 1)", "`state.list` takes what the script stores past"),
        ("state.tank = setmetatable({}, {})", "`state.tank` has a metatable"),
        ("game.announce('secret', { player = state.spy })", "`to` names no"),
        ("game.announce('secret', { team = 0 })", "`to` names no"),
        ("game.show('role', { kind = 'text', to = { player = state.spy } })", "`to` names no"),
        ("game.goal('hill', { x = state.x, y = state.y })", "`x`"),
        ("game.count({ x = 0, y = 0, width = 5, height = 2 }, 1)", "`w` and `h`"),
    ] {
        let failure = Run::new(&format!("function rules.start() {body} end")).ticks(1).err().unwrap_or_default();
        assert!(failure.contains(cause), "{body}: {failure}");
    }
}

#[test]
fn printing_is_bounded() {
    let mut run = Run::new("function rules.tick() for _ = 1, 100 do print(string.rep('x', 5000)) end end");
    let printed = &run.ticks(10).unwrap().printed;
    assert_eq!((printed.len(), printed[0].len()), (21, 1000));
}

/// The names in a table of the type definitions, each with the names of its arguments.
fn declared(start: &str) -> Vec<(String, Vec<String>)> {
    let definitions = std::fs::read_to_string("../../config/paintwar.d.luau").unwrap();
    let mut entries = Vec::new();
    for line in definitions.lines().skip_while(|line| !line.starts_with(start)).skip(1).take_while(|line| *line != "}")
    {
        let (name, kind) = line.trim().split_once(':').unwrap();
        let arguments = kind.split_once(") ->").map_or("", |(arguments, _)| arguments);
        // The keys of a table that is an argument are not arguments.
        let arguments = arguments.split('{').next().unwrap().split(',').filter_map(|argument| argument.split_once(':'));
        entries.push((name.into(), arguments.map(|(name, _)| name.trim_matches([' ', '(']).into()).collect()));
    }
    entries
}

#[test]
fn the_type_definitions_match_the_real_api() {
    let names = |start: &str| declared(start).into_iter().map(|(name, _)| name).collect::<Vec<_>>();
    assert_eq!(names("export type Hooks"), HOOKS);
    assert_eq!(names("export type Player"), [&PLAYER_FIELDS[..], &METHODS.map(|(name, _)| name)].concat());

    let mut run = Run::new(
        "function rules.start()
            local names = {}
            for name in pairs(game) do table.insert(names, name) end
            table.sort(names)
            print(table.concat(names, ' '))
        end",
    );
    let mut of_game = names("declare game");
    of_game.sort();
    assert_eq!(run.ticks(1).unwrap().printed, [of_game.join(" ")]);

    for (start, calls) in [("declare game", &CALLS[..]), ("export type Player", &METHODS)] {
        for (name, keys) in calls {
            let (_, mut arguments) = declared(start).into_iter().find(|(declared, _)| declared == name).unwrap();
            arguments.retain(|argument| argument != "self");
            assert_eq!(arguments, *keys, "{name}");
        }
    }
}

//! Tries a preset's script in short matches, as it will run and then as it would run if the server kept restarting.

use paintwar_bots::Bots;
use paintwar_game::{Command, DisplayKind, Game, Phase, Preset, ScriptSource};
use paintwar_match::Runner;
use paintwar_script::{Memory, Script};
use paintwar_server::CPU_CLOCK;

/// The longest that a trial match runs, in seconds of play, and in ticks times players.
const MAX_SECONDS: u32 = 180;
const MAX_WORK: u32 = 60_000;
/// The most lines of a script's own that are shown.
const MAX_PRINTED: usize = 40;

const USUAL_CAUSES: &str = "Keep each value that changes in `state` or in a player's `data`, and not in a local or a \
    global. Do not rely on the order in which a loop visits a table that is no list, and do not compare a stored table \
    with a constant by `==`";

#[derive(Clone, Copy, PartialEq)]
enum Cast {
    /// Bots have every seat that they would have, and one on each team at least.
    Bots,
    /// One person is on each team. They stand still and press every button, and the last of them leaves.
    People,
}

struct Trial {
    runner: Runner,
    bots: Bots,
    cast: Cast,
}

impl Trial {
    fn new(preset: &Preset, seed: u64, cast: Cast) -> Result<Self, String> {
        let mut runner = Runner::of_preset(preset, seed, CPU_CLOCK).map_err(|error| error.to_string())?;
        match cast {
            Cast::Bots => runner.seat_bots(preset.bots_per_team.max(1)),
            Cast::People => {
                for team in runner.game().open_teams() {
                    let join = Command::Join { name: format!("Player {team}"), team: Some(team), bot: false };
                    runner.apply(&join).map_err(|refusal| refusal.to_string())?;
                }
            }
        }
        runner.apply(&Command::Start).map_err(|refusal| refusal.to_string())?;
        Ok(Self { runner, bots: Bots::new(preset.bot_level), cast })
    }

    /// Runs a tick, and returns what the script would store after it.
    fn tick(&mut self, leaves_at: u32) -> Result<Option<Memory>, String> {
        let game = self.runner.game();
        if self.cast == Cast::People && game.tick() % game.rules().tick_rate == 1 {
            let presses = presses(game);
            let script = self.runner.script().expect("the preset has a script");
            for (player, command) in presses {
                script.take_command(player, &command, "");
            }
        }
        if self.cast == Cast::People
            && self.runner.game().tick() == leaves_at
            && let [_, .., last] = self.runner.game().players()
        {
            self.runner.apply(&Command::Leave { player: last.id }).map_err(|refusal| refusal.to_string())?;
        }
        self.runner.tick(Some(&mut self.bots)).map_err(|refusal| format!("a bot was refused: {refusal}"))?;
        self.runner.recorder().take();
        let memory = self.runner.save_script();
        match self.runner.script_failure() {
            Some(failure) => Err(format!("{failure} (in tick {} of a trial match)", self.runner.game().tick())),
            None => Ok(memory),
        }
    }
}

/// Each player with each button that it can see.
fn presses(game: &Game) -> Vec<(u32, String)> {
    let mut presses = Vec::new();
    for display in game.rulings().displays.values() {
        let DisplayKind::Button { command } = &display.kind else { continue };
        for player in game.players().iter().filter(|player| display.to.includes(player.id, player.team)) {
            presses.push((player.id, command.clone()));
        }
    }
    presses
}

/// Returns warnings, or the first error with its file and line.
pub fn try_out(preset: &Preset, seed: u64) -> Result<Vec<String>, String> {
    let Some(source) = preset.script() else { return Ok(Vec::new()) };
    let mut warnings = Script::check(preset, CPU_CLOCK).map_err(|failure| failure.to_string())?;
    if let Some((line, name)) = hook_with_colon(&source.text) {
        return Err(format!(
            "{}:{line}: write `{name}` with a dot, since a colon would shift its arguments",
            source.name
        ));
    }
    let mut lines_left = MAX_PRINTED;
    for cast in [Cast::Bots, Cast::People] {
        let (mut plain, mut reloaded) = (Trial::new(preset, seed, cast)?, Trial::new(preset, seed, cast)?);
        let (rules, players) = (preset.rules(), plain.runner.game().players().len() as u32);
        let ticks =
            (MAX_SECONDS * rules.tick_rate).min(MAX_WORK / players).min(rules.duration_ticks + rules.overtime_ticks);
        while plain.runner.game().tick() < ticks && plain.runner.game().phase() != Phase::Finished {
            let outcome = plain.tick(ticks / 2);
            for line in plain.runner.script().expect("the preset has a script").take_printed().iter().take(lines_left) {
                eprintln!("{}: {}", source.name, line.escape_debug());
                lines_left -= 1;
            }
            let memory = outcome?;
            let other = reloaded.tick(ticks / 2).map_err(|fault| lost_state(source, &format!("it fails: {fault}")))?;
            let of_memory = memory.zip(other.as_ref()).and_then(|(memory, other)| memory.difference(other));
            if let Some(what) = of_memory.or(difference(plain.runner.game(), reloaded.runner.game())) {
                return Err(lost_state(source, &format!("{what} differs after tick {}", plain.runner.game().tick())));
            }
            if let (Some(memory), Some(script)) = (other, reloaded.runner.script()) {
                let stored = Memory::from_bytes(&memory.to_bytes()).map_err(|error| error.to_string())?;
                *script = Script::resume(source.clone(), stored, CPU_CLOCK);
            }
        }
    }
    if let Some((line, name)) = changed_local(&source.text) {
        let file = &source.name;
        warnings.push(format!(
            "{file}:{line}: a hook seems to change `{name}`, which a restart would reset; keep it in `state`"
        ));
    }
    Ok(warnings)
}

/// The line and the name of a hook with arguments that is written as `function rules:hook(…)`.
fn hook_with_colon(text: &str) -> Option<(usize, &str)> {
    let table = text.lines().rev().find_map(|line| line.strip_prefix("return "))?.trim();
    for (number, line) in (1..).zip(text.lines()) {
        if let Some((name, arguments)) = line.strip_prefix("function ").and_then(|rest| rest.split_once('('))
            && name.split_once(':').is_some_and(|(owner, _)| owner == table)
            && !arguments.starts_with(')')
            && !text.contains(&format!("  {name}("))
        {
            return Some((number, name));
        }
    }
    None
}

fn difference(game: &Game, other: &Game) -> Option<String> {
    let (rulings, others) = (game.rulings(), other.rulings());
    let sorted_lines = |game: &Game| {
        let mut lines = game.outcome().rulings.announcements.clone();
        lines.sort();
        lines
    };
    let checks = [
        (rulings.points == others.points, "the score"),
        (rulings.displays == others.displays, "a display"),
        (rulings.goals == others.goals, "a goal"),
        (sorted_lines(game) == sorted_lines(other), "an announcement"),
        (game.checksum() == other.checksum() && game.standings() == other.standings(), "the match"),
    ];
    checks.iter().find(|(is_same, _)| !is_same).map(|(_, what)| (*what).into())
}

fn lost_state(source: &ScriptSource, symptom: &str) -> String {
    let (place, advice) = match changed_local(&source.text) {
        Some((line, name)) => (
            format!("{}:{line}", source.name),
            format!("A value that changes, such as `{name}`, must be kept in `state` or in a player's `data`"),
        ),
        None => (source.name.clone(), USUAL_CAUSES.into()),
    };
    format!("{place}: the script would not survive a restart. When it is reloaded at every tick, {symptom}. {advice}")
}

/// The first line on which a function seems to change a variable of the top level, and that variable. It goes by
/// indentation, so it is a hint and no proof.
fn changed_local(text: &str) -> Option<(usize, &str)> {
    let name_at =
        |text: &'_ str| text.find(|symbol: char| !symbol.is_alphanumeric() && symbol != '_').unwrap_or(text.len());
    let (mut outer, mut is_in_function) = (std::collections::BTreeSet::new(), false);
    for (number, line) in (1..).zip(text.lines()) {
        let code = line.trim_start();
        if code.len() == line.len() && !code.is_empty() {
            is_in_function = code.contains("function") || code.starts_with("return");
        }
        if let Some(declared) = code.strip_prefix("local ") {
            let name = &declared[..name_at(declared)];
            // An inner local hides the outer one, and an alias of `state` is kept.
            if code.len() == line.len() && !declared.ends_with("= state") {
                outer.insert(name);
            } else {
                outer.remove(name);
            }
            continue;
        }
        let target = code.strip_prefix("table.insert(").unwrap_or(code);
        let (name, rest) = target.split_at(name_at(target));
        let is_assignment = rest.split_whitespace().take(4).any(|word| ["=", "+=", "-=", "*=", "..="].contains(&word));
        let is_change = target.len() < code.len() || is_assignment && !code.ends_with(',') && !rest.starts_with('(');
        if is_in_function && code.len() < line.len() && is_change && outer.contains(name) {
            return Some((number, name));
        }
    }
    None
}

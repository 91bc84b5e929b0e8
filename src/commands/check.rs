mod fairness;
mod placing;
mod script;

use std::{
    collections::BTreeSet,
    io::Write,
    path::{Path, PathBuf},
};

use paintwar_game::{Direction, Map, MapLayers, Preset, PresetFile, Scored};
use paintwar_server::ConfigBuilder;
use paintwar_territory::{Cell, Engine, Team, Territory};
use serde_json::json;

use crate::{
    failure::{Failure, Outcome, in_file},
    files::{self, beside, print_json, read_text},
    picture::Picture,
    presets,
    scenario::Scenario,
};

const PICTURE_PIXELS: u32 = 1024;

/// Validate a server config, a preset and its script, a map or a scenario, and draw its board
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  paintwar check classic --png classic.png\n  paintwar check level.tmj --wall-layer Walls"
)]
pub struct Arguments {
    /// A file, whose kind is told from its content, or the name of a built-in preset
    file: PathBuf,
    /// Draw the starting board to this file
    #[arg(long, value_name = "FILE")]
    png: Option<PathBuf>,
    /// The seed of a generated map
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// For a map: the preset, by name or path, whose rules and number of teams it is checked with
    #[arg(long, default_value = "classic")]
    preset: String,
    /// For a Tiled map: a layer or group whose tiles or shapes are walls; may be repeated
    #[arg(long, value_name = "NAME")]
    wall_layer: Vec<String>,
    /// For a Tiled map: a layer or group whose tiles are obstacles; may be repeated
    #[arg(long, value_name = "NAME")]
    obstacle_layer: Vec<String>,
    /// For a Tiled map: a property that makes a wall of any tile or object that has it; may be repeated
    #[arg(long, value_name = "NAME")]
    wall_property: Vec<String>,
    /// Try places for the bases in short tournaments, and write the map with the fairest as text [default: to standard output]
    #[arg(long, value_name = "FILE", num_args = 0..=1, default_missing_value = "-", conflicts_with = "json")]
    place_bases: Option<PathBuf>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(arguments: Arguments, out: &mut impl Write) -> Outcome {
    let path = &arguments.file;
    if let Some(name) = path.to_str().filter(|name| presets::is_built_in(name) && !path.is_file()) {
        return check_preset(&arguments, &presets::one(name)?, out);
    }
    let text = read_text(path)?;
    let is = |kind: &str| path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(kind));
    if is("luau") || is("lua") {
        return Err(in_file(path)(
            "a script is checked through its preset: give the TOML file that names it in `script.file`",
        ));
    }
    if is("toml") && !is_preset(&text) {
        return check_config(&arguments, &text, out);
    }
    if is("toml") {
        return check_preset(&arguments, &presets::from_file(path)?, out);
    }
    let is_map = ["\"tilewidth\"", "\"layers\"", "\"jsonVersion\"", "\"LDtk"].iter().any(|mark| text.contains(mark));
    if (is("json") || text.trim_start().starts_with('{')) && !is_map {
        let Scenario { territory, ticks } = Scenario::parse(path, &text, Engine::Reference)?;
        return show(&arguments, &format!("scenario: {} ticks", ticks.len()), &territory, Vec::new(), out);
    }
    let walls = Some(arguments.wall_layer.clone()).filter(|names| !names.is_empty());
    let layers = MapLayers {
        walls,
        obstacles: arguments.obstacle_layer.clone(),
        wall_properties: arguments.wall_property.clone(),
    };
    let (map, warnings) = Map::read(&text, &layers, &beside(path)).map_err(in_file(path))?;
    let kind = if map.bases().is_empty() { "map: bases placed for it" } else { "map: its own bases" };
    let preset = presets::one(&arguments.preset)?.with_map(map).map_err(in_file(path))?;
    show_preset(&arguments, kind, (&preset, "FILE.toml (a preset with this map in `map.file`)"), warnings, out)
}

/// It goes by the keys and tables that the file has. One that has only tables of unknown names is a mistyped preset.
fn is_preset(text: &str) -> bool {
    let keys = || {
        text.lines()
            .filter_map(|line| line.trim_start_matches([' ', '\t', '[']).split([' ', '\t', '=', '.', ']']).next())
    };
    let has_tables = text.lines().any(|line| line.trim_start().starts_with('['));
    keys().any(PresetFile::has_key) || has_tables && !keys().any(ConfigBuilder::has_key)
}

fn place_bases(arguments: &Arguments, preset: &Preset, path: &Path, out: &mut impl Write) -> Outcome {
    let (map, shares) = placing::fairest(preset, arguments.seed).map_err(in_file(&arguments.file))?;
    let percents: Vec<_> = shares.iter().map(|share| format!("{:.0}%", 100.0 * share)).collect();
    eprintln!("with these bases, equal bots won {} by seat", percents.join(", "));
    if !map.zones().is_empty() {
        eprintln!("warning: a text map has no zones, so list them in the preset's `map.zones`");
    }
    if path == Path::new("-") {
        return Ok(write!(out, "{}", map.to_text())?);
    }
    files::write(path, map.to_text().as_bytes())?;
    Ok(writeln!(out, "{} has the map with its bases: name it in the preset's `map.file`", path.display())?)
}

fn check_config(arguments: &Arguments, text: &str, out: &mut impl Write) -> Outcome {
    if arguments.png.is_some() || arguments.place_bases.is_some() {
        return Err(Failure::Input("a server config has no board".into()));
    }
    let mut builder = ConfigBuilder::default();
    let hint =
        |error| Failure::Input(format!("{error} (it is read as a server config, having none of a preset's keys)"));
    builder.file(&arguments.file, text).map_err(hint)?;
    // As the server would see it: a secret that the file needs may come from a variable.
    builder.environment(super::serve::variables())?;
    let config = builder.settings().map_err(in_file(&arguments.file))?;
    let presets = presets::all(config.presets_dir.as_deref())?;
    let names: Vec<_> = presets.iter().map(Preset::name).collect();
    if arguments.json {
        return print_json(out, &json!({"presets": names, "warnings": []}));
    }
    Ok(writeln!(out, "{} is a valid server config, with presets {}", arguments.file.display(), names.join(", "))?)
}

fn check_preset(arguments: &Arguments, preset: &Preset, out: &mut impl Write) -> Outcome {
    let rules = preset.rules();
    let skills: Vec<_> = rules.skills.iter().map(|skill| skill.name.as_str()).collect();
    let (seats, seconds) = (rules.players_per_team, rules.duration_ticks / rules.tick_rate);
    let mut kind = format!("preset: {seats} to a team, {seconds} s, skills [{}]", skills.join(", "));
    let mut warnings = preset.warnings().to_vec();
    warnings.extend(script::try_out(preset, arguments.seed).map_err(Failure::Input)?);
    if let Some(source) = preset.script() {
        kind += &format!(", and the script {} has passed its trial matches", source.name);
    } else if rules.scored == Scored::Points {
        warnings.push("it is scored by points and has no script, so only a referee can give any".into());
    }
    show_preset(arguments, &kind, (preset, &arguments.file.to_string_lossy()), warnings, out)
}

fn show_preset(
    arguments: &Arguments,
    kind: &str,
    (preset, called): (&Preset, &str),
    mut warnings: Vec<String>,
    out: &mut impl Write,
) -> Outcome {
    if let Some(path) = &arguments.place_bases {
        return place_bases(arguments, preset, path, out);
    }
    let game = preset.new_game(arguments.seed, Engine::Reference).map_err(in_file(&arguments.file))?;
    let (goal, floor) =
        (preset.rules().winning_score, game.territory().cells().iter().filter(|&&cell| cell != Cell::WALL).count());
    if goal as usize > floor && preset.rules().scored == Scored::Tiles {
        warnings.push(format!("{goal} points win, but the map has only {floor} tiles that can score"));
    }
    if let Some((first, parted)) = walled_off(game.territory()) {
        warnings.push(format!("walls part team {parted}'s base from team {first}'s, so they can never meet"));
    }
    if let Some(wins) = preset.may_be_unfair().then(|| fairness::uneven_wins(preset)).flatten() {
        warnings.push(format!(
            "the bases are not fair: in a short trial, equal bots won {wins:?} percent by seat. Find fairer ones with \
             --place-bases, and measure with: paintwar tournament --matches 400 --preset {called}"
        ));
    }
    show(arguments, kind, game.territory(), warnings, out)
}

/// The team of the first base, and one that cannot be walked to from there even by breaking obstacles.
fn walled_off(territory: &Territory) -> Option<(Team, Team)> {
    let index = |(x, y): (u32, u32)| (y * territory.width() + x) as usize;
    let bases = || territory.bases().iter().map(|base| (base.team, (base.rect.x, base.rect.y)));
    let (first, start) = bases().next()?;
    let (mut is_reached, mut frontier) = (vec![false; territory.cells().len()], vec![start]);
    is_reached[index(start)] = true;
    while let Some(place) = frontier.pop() {
        for next in Direction::ALL.map(|direction| direction.from(place, 1)) {
            if territory.cell(next.0, next.1).is_some_and(|cell| cell != Cell::WALL) && !is_reached[index(next)] {
                is_reached[index(next)] = true;
                frontier.push(next);
            }
        }
    }
    let reached: BTreeSet<Team> =
        bases().filter(|&(_, place)| is_reached[index(place)]).map(|(team, _)| team).collect();
    bases().find(|(team, _)| !reached.contains(team)).map(|(parted, _)| (first, parted))
}

fn show(
    arguments: &Arguments,
    kind: &str,
    territory: &Territory,
    warnings: Vec<String>,
    out: &mut impl Write,
) -> Outcome {
    let count = |kind: Cell| territory.cells().iter().filter(|&&cell| cell == kind).count();
    let (width, height, teams) = (territory.width(), territory.height(), territory.teams().len());
    let (walls, obstacles) = (count(Cell::WALL), count(Cell::OBSTACLE));
    if arguments.json {
        let bases: Vec<_> = territory
            .bases()
            .iter()
            .map(|it| json!({"team": it.team, "x": it.rect.x, "y": it.rect.y, "w": it.rect.w, "h": it.rect.h}))
            .collect();
        let read = json!({"width": width, "height": height, "teams": teams, "walls": walls, "obstacles": obstacles, "bases": bases, "warnings": warnings});
        print_json(out, &read)?;
    } else {
        warnings.iter().for_each(|warning| eprintln!("warning: {warning}"));
        writeln!(out, "{} is a valid {kind}", arguments.file.display())?;
        writeln!(out, "{width}×{height}, {teams} teams, {walls} walls, {obstacles} obstacles")?;
    }
    let draw = |path: &Path| files::write(path, &Picture::of(territory, &[], PICTURE_PIXELS).png());
    arguments.png.as_deref().map_or(Ok(()), draw)
}

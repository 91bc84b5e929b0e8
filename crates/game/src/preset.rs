mod bot_level;
mod file;
mod schema;
mod script;
mod skills;

use std::{cell::RefCell, collections::BTreeMap, sync::Arc};

pub use bot_level::BotLevel;
pub use file::PresetFile;
use paintwar_maps::{Map, MapFiles, Placement, Recipe, no_files};
use paintwar_territory::{Board, Enclosure, Engine, MAX_TEAM, Scoring, Team, Tick};
use schema::MapTable;
pub use script::ScriptSource;

use crate::{
    Error, Game, Referee, Rules, Scored,
    error::{invalid, within},
    parts::Parts,
    settings::check_name,
};

/// A description is a line for menus, and is served to anyone.
const MAX_DESCRIPTION_BYTES: usize = 1000;

/// What a preset's TOML refers to.
#[derive(Clone, Copy)]
pub struct Attachments<'a> {
    /// The text of its map file.
    pub map: Option<&'a str>,
    /// The text of its script.
    pub script: Option<&'a str>,
    /// The files that a Tiled map names.
    pub map_files: MapFiles<'a>,
    /// Its [`Preset::placement`] from the last time that it was made, which saves choosing bases again.
    pub placement: Option<&'a Placement>,
}

impl Default for Attachments<'_> {
    fn default() -> Self {
        Self { map: None, script: None, map_files: &no_files, placement: None }
    }
}

#[derive(Clone, Debug)]
enum MapSource {
    Generated(Recipe),
    Fixed(Arc<Map>),
}

/// A game mode: rules, a map or a way to make one, and how its seats are filled.
#[derive(Clone, Debug)]
pub struct Preset {
    /// A line for menus.
    pub description: String,
    /// How long a public lobby waits after its first player.
    pub lobby_ticks: Tick,
    /// How well the bots play.
    pub bot_level: BotLevel,
    /// Bots fill each team up to this many players. With 0 there are none, not even for a player who has dropped.
    pub bots_per_team: u32,
    /// The messages of this many ticks go to a client together.
    pub ticks_per_send: u32,
    /// Whether players may pass messages to each other.
    pub say: bool,
    /// Whether players enter it through a queue, and are rated.
    pub is_ranked: bool,
    /// Whether only the game's backend may make a match of it.
    pub is_backend_only: bool,
    rules: Rules,
    parts: Parts,
    script: Option<Arc<ScriptSource>>,
    scoring: Scoring,
    grace_ticks: Tick,
    enclosure: Enclosure,
    map: MapSource,
    /// Where a part places the players, the number of teams. None of them then has a base.
    baseless_teams: Option<u32>,
    source: Arc<Source>,
    warnings: Vec<String>,
    has_placed_bases: bool,
    placement: Option<Placement>,
}

/// What a preset was made from, for those that extend it.
#[derive(Debug)]
struct Source {
    file: PresetFile,
    map_text: Option<String>,
    /// The tilesets and templates that its map needed, by path.
    map_files: BTreeMap<String, String>,
}

impl Preset {
    /// A preset that extends no other and names no map file.
    pub fn parse(name: &str, text: &str) -> Result<Self, Error> {
        let file = PresetFile::parse(text)?;
        if file.extends().is_some() {
            return invalid("`extends` needs the other preset: use `PresetFile::inherit`");
        }
        Self::new(name, &file, Attachments::default())
    }

    /// A preset from a file that has inherited all that it extends.
    pub fn new(name: &str, file: &PresetFile, attachments: Attachments) -> Result<Self, Error> {
        if check_name(name).is_err() {
            return invalid(format!("{name:?} cannot name a preset: use 1 to 32 letters, digits, `_` or `-`"));
        }
        let (mut document, tables) = file.tables()?;
        let (mut rules, parts) = document.rules_and_parts(name, &tables)?;
        let mut baseless_teams = None;
        if parts.home_size().is_some() {
            baseless_teams = Some(within("map.teams", document.map.teams, 1, MAX_TEAM.into())?);
        }

        // A preset that extends this one needs the same files, and may not be allowed to read them.
        let map_files = RefCell::new(BTreeMap::new());
        let read_and_keep = |path: &str| {
            let text = (attachments.map_files)(path)?;
            map_files.borrow_mut().insert(path.into(), text.clone());
            Ok(text)
        };
        let for_map = Attachments { map_files: &read_and_keep, ..attachments };
        let ReadMap { map, mut warnings, placement } = read_map(&document.map, for_map, baseless_teams.is_none())?;
        parts.for_each(|part| part.adapt_rules(&mut rules, &mut warnings));
        if document.description.len() > MAX_DESCRIPTION_BYTES {
            let last = (0..=MAX_DESCRIPTION_BYTES).rfind(|&end| document.description.is_char_boundary(end));
            document.description.truncate(last.unwrap_or(0));
            warnings.push(format!("`description` is cut to its first {MAX_DESCRIPTION_BYTES} bytes"));
        }
        let (size, mut zones) = match &map {
            MapSource::Generated(recipe) => ((recipe.width, recipe.height), Vec::new()),
            MapSource::Fixed(map) => ((map.width(), map.height()), map.zones().to_vec()),
        };
        // A zone of the preset takes the place of the map's zones of that name.
        zones.retain(|zone| !document.map.zones.contains_key(&zone.name));
        zones.extend(script::listed_zones(&document.map.zones, size)?);
        let script = ScriptSource::new(&document.script, attachments.script, zones)?.map(Arc::new);
        let source =
            Source { file: file.clone(), map_text: attachments.map.map(Into::into), map_files: map_files.take() };
        let preset = Self {
            baseless_teams,
            script,
            source: Arc::new(source),
            warnings,
            has_placed_bases: placement.is_some(),
            placement,
            lobby_ticks: document.units().ticks("match.lobby_seconds", document.flow.lobby_seconds)?,
            grace_ticks: document.units().ticks("territory.grace_seconds", document.territory.grace_seconds)?,
            enclosure: document.territory.enclosure,
            scoring: document.territory.scoring,
            ticks_per_send: document.flow.ticks_per_send,
            say: document.flow.say,
            is_ranked: document.ranked.enabled,
            is_backend_only: document.flow.backend_only,
            bot_level: document.bots.level,
            bots_per_team: document.bots.per_team.unwrap_or(u32::MAX).min(rules.players_per_team),
            map,
            description: document.description,
            rules,
            parts,
        };
        if preset.is_ranked && preset.teams() < 2 {
            return invalid("`ranked.enabled` needs two teams or more");
        }
        preset.check_playable()?;
        Ok(preset)
    }

    /// A preset from someone who may not read files. It can extend one of `known`, and its attachments come as text.
    pub fn uploaded(name: &str, text: &str, attachments: Attachments, known: &[Arc<Self>]) -> Result<Self, Error> {
        let mut file = PresetFile::parse(text)?;
        if file.map_file().is_some() {
            return invalid("`map.file` cannot be used here: send the map's text as `map`");
        }
        if attachments.map.is_some() {
            file.inherit(&PresetFile::parse("map.file = 'map'")?);
        }
        if attachments.script.is_some() {
            file.inherit(&PresetFile::parse("script.file = 'script.luau'")?);
        } else if let Some(path) = file.script_file() {
            return invalid(format!("`script.file` names {path}: send its text as `script`"));
        }
        let mut script = attachments.script;
        let mut map = attachments.map;
        let mut map_files = &BTreeMap::new();
        if let Some(wanted) = file.extends() {
            let Some(parent) = known.iter().find(|preset| preset.name() == wanted) else {
                let names: Vec<_> = known.iter().map(|preset| preset.name()).collect();
                return invalid(format!("`extends` is {wanted:?}, but must be one of {}", names.join(", ")));
            };
            file.inherit(&parent.source.file);
            script = script.or(parent.script().map(|source| source.text.as_str()));
            if map.is_none() {
                map = parent.source.map_text.as_deref();
                map_files = &parent.source.map_files;
            }
        }
        let map_files = |path: &str| map_files.get(path).cloned().ok_or("embed it in the map".into());
        Self::new(name, &file, Attachments { map, script, map_files: &map_files, ..attachments })
    }

    fn check_playable(&self) -> Result<(), Error> {
        self.new_game(0, Engine::Reference)?;
        if let Some(side) = self.parts.home_size()
            && !self.map(0).has_room_for(side)
        {
            return invalid(format!("the map has no {side}×{side} of open floor, which `trails.home_size` needs"));
        }
        Ok(())
    }

    /// The optional rules, as its matches begin with them.
    pub fn parts(&self) -> &Parts {
        &self.parts
    }

    /// Its script, if it has one.
    pub fn script(&self) -> Option<&Arc<ScriptSource>> {
        self.script.as_ref()
    }

    /// The same preset, for a match that an outside program referees.
    pub fn with_host_as_referee(&self) -> Result<Self, Error> {
        if self.script.is_some() {
            return invalid(format!("the preset {:?} has a script, and a match has only one referee", self.name()));
        }
        Ok(Self { rules: Rules { referee: Referee::Host, ..self.rules.clone() }, ..self.clone() })
    }

    /// The same preset, for a ranked match: no bot plays, and nobody joins late.
    pub fn for_ranked_match(&self) -> Self {
        Self { bots_per_team: 0, rules: Rules { drop_in: false, ..self.rules.clone() }, ..self.clone() }
    }

    /// Its TOML, with all that it inherits filled in.
    pub fn to_toml(&self) -> String {
        self.source.file.to_toml()
    }

    /// The same preset, scored in another way.
    pub fn scored_by(&self, scored: Scored) -> Self {
        Self { rules: Rules { scored, ..self.rules.clone() }, ..self.clone() }
    }

    /// The bases that were chosen for its map, if that had none.
    pub fn placement(&self) -> Option<&Placement> {
        self.placement.as_ref()
    }

    /// The same preset on another map. One without bases gets as many as this preset has teams.
    pub fn with_map(&self, mut map: Map) -> Result<Self, Error> {
        let (own, has_placed_bases) = (self.map(0), map.bases().is_empty() && self.baseless_teams.is_none());
        match self.baseless_teams {
            Some(_) => map = map.without_bases(),
            None => map.place_bases(own.teams() as u32, own.bases().first().map_or(1, |base| base.rect.w))?,
        }
        let preset =
            Self { map: MapSource::Fixed(Arc::new(map)), has_placed_bases, warnings: Vec::new(), ..self.clone() };
        preset.check_playable()?;
        Ok(preset)
    }

    /// What in its map file may not have been read as it was meant.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// Whether its teams' starts were chosen here, and are not all alike by their design.
    pub fn may_be_unfair(&self) -> bool {
        let is_uneven = matches!(&self.map, MapSource::Generated(recipe) if !recipe.is_even());
        (self.has_placed_bases || is_uneven) && self.teams() > 1
    }

    /// What players ask for it by.
    pub fn name(&self) -> &str {
        self.rules.mode.preset().unwrap_or_default()
    }

    /// The rules of its matches.
    pub fn rules(&self) -> &Rules {
        &self.rules
    }

    /// The width and height of its maps.
    pub fn size(&self) -> (u32, u32) {
        match &self.map {
            MapSource::Generated(recipe) => (recipe.width, recipe.height),
            MapSource::Fixed(map) => (map.width(), map.height()),
        }
    }

    /// The number of teams.
    pub fn teams(&self) -> u32 {
        self.baseless_teams.unwrap_or_else(|| match &self.map {
            MapSource::Generated(recipe) => recipe.teams,
            MapSource::Fixed(map) => map.teams() as u32,
        })
    }

    /// Whether its matches have a team of this number.
    pub fn has_team(&self, team: Team) -> bool {
        match &self.map {
            MapSource::Fixed(map) if self.baseless_teams.is_none() => map.bases().iter().any(|base| base.team == team),
            MapSource::Generated(_) | MapSource::Fixed(_) => (1..=self.teams()).contains(&team.into()),
        }
    }

    /// The map of the match with this seed.
    pub fn map(&self, seed: u64) -> Arc<Map> {
        match &self.map {
            MapSource::Generated(recipe) if self.baseless_teams.is_some() => {
                Arc::new(recipe.generate(seed).without_bases())
            }
            MapSource::Generated(recipe) => Arc::new(recipe.generate(seed)),
            MapSource::Fixed(map) => map.clone(),
        }
    }

    /// A match in its lobby, all of which follows from the seed.
    pub fn new_game(&self, seed: u64, engine: Engine) -> Result<Game, Error> {
        self.new_game_with_secret(seed, !seed, engine)
    }

    /// The same, but `secret` decides what the obstacles hide, so that knowing the map's seed gives nothing away.
    pub fn new_game_with_secret(&self, seed: u64, secret: u64, engine: Engine) -> Result<Game, Error> {
        let mut game = Game::new(self.rules.clone(), self.parts.clone(), &self.board(seed)?, seed, engine)?;
        game.parts.for_each_mut(|part| part.begin(secret, &game.core));
        Ok(game)
    }

    /// The starting board of the match with this seed.
    pub fn board(&self, seed: u64) -> Result<Board, Error> {
        let mut board = self.map(seed).board()?;
        for team in 1..=self.baseless_teams.unwrap_or(0) {
            board.add_team(team as Team)?;
        }
        board.set_grace_ticks(self.grace_ticks)?;
        board.set_enclosure(self.enclosure);
        board.set_scoring(self.scoring);
        Ok(board)
    }
}

struct ReadMap {
    map: MapSource,
    warnings: Vec<String>,
    /// The bases that had to be chosen for it.
    placement: Option<Placement>,
}

fn read_map(table: &MapTable, attachments: Attachments, has_bases: bool) -> Result<ReadMap, Error> {
    let Some(path) = table.file.as_deref().filter(|path| !path.is_empty()) else {
        let mut recipe = table.recipe();
        if !has_bases {
            recipe = Recipe { teams: 1, base_size: 1, bases_per_team: 1, ..recipe };
        }
        return Ok(ReadMap { map: MapSource::Generated(recipe.checked()?), warnings: Vec::new(), placement: None });
    };
    let Some(text) = attachments.map else { return invalid(format!("the map file {path} was not supplied")) };
    let (mut map, warnings) =
        Map::read(text, &table.layers(), attachments.map_files).map_err(|error| error.at(path))?;
    let mut placement = None;
    if !has_bases {
        map = map.without_bases();
    } else if map.bases().is_empty() {
        let placed = map.place_bases_again(table.teams, table.base_size, attachments.placement);
        placement = Some(placed.map_err(|error| error.at(path))?);
    }
    Ok(ReadMap { map: MapSource::Fixed(Arc::new(map)), warnings, placement })
}

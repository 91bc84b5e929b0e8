mod schema;
mod skills;

use std::{cell::RefCell, collections::BTreeMap, fmt, str::FromStr, sync::Arc};

use paintwar_territory::{Enclosure, Engine, MAX_TEAM, Scoring, Team, Tick};
use schema::{Document, MapTable};
use serde::{Deserialize, Serialize};
use toml::{Table, Value};

use crate::{Effect, Error, Game, Map, MapFiles, Placement, Rules, invalid, map::Recipe, within};

/// A description is a line for menus, and is served to anyone.
const MAX_DESCRIPTION_BYTES: usize = 1000;

/// How well a bot plays.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum BotLevel {
    /// It expands.
    Easy,
    /// It repairs, finishes, denies, cuts and expands, in that order.
    #[default]
    Normal,
    /// It also weighs gain against travel, guards its necks and aims at real cuts.
    Hard,
}

impl fmt::Display for BotLevel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(["easy", "normal", "hard"][*self as usize])
    }
}

impl FromStr for BotLevel {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let known =
            [Self::Easy, Self::Normal, Self::Hard].into_iter().find(|l| l.to_string().eq_ignore_ascii_case(name));
        known.map_or_else(|| invalid(format!("{name:?} is not a bot level: use easy, normal or hard")), Ok)
    }
}

/// One preset's TOML, which may name another preset to extend and a map file to read. The caller supplies both.
#[derive(Clone, Debug)]
pub struct PresetFile {
    table: Table,
    extends: Option<String>,
    map_file: Option<String>,
}

impl PresetFile {
    /// Reads the text. An unknown key or a value of the wrong type is refused with its line.
    pub fn parse(text: &str) -> Result<Self, Error> {
        let describe = |error: toml::de::Error| Error::Invalid(error.to_string().trim_end().into());
        let document: Document = toml::from_str(text).map_err(describe)?;
        let table = toml::from_str(text).map_err(describe)?;
        Ok(Self { table, extends: document.extends, map_file: document.map.file })
    }

    /// The name of the preset that this one changes.
    pub fn extends(&self) -> Option<&str> {
        self.extends.as_deref()
    }

    /// The map file that this file itself names.
    pub fn map_file(&self) -> Option<&str> {
        self.map_file.as_deref().filter(|path| !path.is_empty())
    }

    /// Fills in, key by key, whatever this file leaves out.
    pub fn inherit(&mut self, parent: &Self) {
        fn fill(child: &mut Table, parent: &Table) {
            for (key, inherited) in parent {
                if let (Value::Table(child), Value::Table(parent)) =
                    (child.entry(key).or_insert_with(|| inherited.clone()), inherited)
                {
                    fill(child, parent);
                }
            }
        }
        fill(&mut self.table, &parent.table);
    }
}

#[derive(Clone, Debug)]
enum MapSource {
    Generated(Recipe),
    Fixed(Arc<Map>),
}

/// A game mode: rules, a map or a way to make one, and how its seats are filled.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Preset {
    /// A line for menus.
    pub description: String,
    /// How long a public lobby waits after its first player.
    pub lobby_ticks: Tick,
    /// How well the bots play.
    pub bot_level: BotLevel,
    /// Bots fill each team up to this many players. With 0 there are none, not even for a player who has dropped.
    pub bots_per_team: u32,
    /// Whether players may pass messages to each other.
    pub say: bool,
    rules: Rules,
    scoring: Scoring,
    grace_ticks: Tick,
    enclosure: Enclosure,
    map: MapSource,
    /// Under trails, the number of teams, none of which has a base.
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
        Self::new(name, &file, None)
    }

    /// A preset from a file that has inherited all that it extends, with the text of its map file if it has one.
    pub fn new(name: &str, file: &PresetFile, map_text: Option<&str>) -> Result<Self, Error> {
        Self::with_files(name, file, map_text, &|_| Err("it was not supplied".into()))
    }

    /// The same with the files that a Tiled map names.
    pub fn with_files(name: &str, file: &PresetFile, map_text: Option<&str>, files: MapFiles) -> Result<Self, Error> {
        Self::build(name, file, map_text, files, None)
    }

    fn build(
        name: &str,
        file: &PresetFile,
        map_text: Option<&str>,
        files: MapFiles,
        earlier: Option<&Placement>,
    ) -> Result<Self, Error> {
        let is_plain = |symbol: char| symbol.is_ascii_alphanumeric() || matches!(symbol, '_' | '-');
        if !(1..=32).contains(&name.len()) || !name.chars().all(is_plain) {
            return invalid(format!("{name:?} cannot name a preset: use 1 to 32 letters, digits, `_` or `-`"));
        }
        let mut document: Document = file.table.clone().try_into().or_else(|error| invalid(error.to_string()))?;
        let mut rules = document.rules(name)?;
        let baseless_teams =
            rules.parts.trails.map(|_| within("map.teams", document.map.teams, 1, MAX_TEAM.into())).transpose()?;
        if baseless_teams.is_some() && document.territory.scoring != Scoring::Painted {
            return invalid("with `[trails]` nobody has a base, so `territory.scoring` must be \"painted\"");
        }
        let map_files = RefCell::new(BTreeMap::new());
        let noting =
            |path: &str| files(path).inspect(|text| drop(map_files.borrow_mut().insert(path.into(), text.clone())));
        let (map, mut warnings, placement) =
            map_source(&document.map, (map_text, &noting), baseless_teams.is_none(), earlier)?;
        for skill in &mut rules.skills {
            if skill.effect == Effect::Teleport && baseless_teams.is_some() {
                skill.effect = Effect::Dash;
                warnings.push(format!("skills.{}: a jump would leave a gap in a trail, so it is a dash", skill.name));
            }
        }
        if document.description.len() > MAX_DESCRIPTION_BYTES {
            let last = (0..=MAX_DESCRIPTION_BYTES).rfind(|&end| document.description.is_char_boundary(end));
            document.description.truncate(last.unwrap_or(0));
            warnings.push(format!("`description` is cut to its first {MAX_DESCRIPTION_BYTES} bytes"));
        }
        let preset = Self {
            baseless_teams,
            source: Arc::new(Source {
                file: file.clone(),
                map_text: map_text.map(Into::into),
                map_files: map_files.take(),
            }),
            warnings,
            has_placed_bases: placement.is_some(),
            placement,
            lobby_ticks: document.ticks("match.lobby_seconds", document.flow.lobby_seconds)?,
            grace_ticks: document.ticks("territory.grace_seconds", document.territory.grace_seconds)?,
            enclosure: document.territory.enclosure,
            scoring: document.territory.scoring,
            say: document.flow.say,
            bot_level: document.bots.level,
            bots_per_team: document.bots.per_team.unwrap_or(u32::MAX).min(rules.players_per_team),
            map,
            description: document.description,
            rules,
        };
        preset.check_playable()?;
        Ok(preset)
    }

    /// A preset from someone who may not read files: it can extend one of `known`, and its map comes as text.
    /// `earlier` is its [`Preset::placement`] from the last time that it was made.
    pub fn without_files(
        name: &str,
        text: &str,
        map_text: Option<&str>,
        known: &[Arc<Self>],
        earlier: Option<&Placement>,
    ) -> Result<Self, Error> {
        let mut file = PresetFile::parse(text)?;
        if file.map_file().is_some() {
            return invalid("`map.file` cannot be used here: send the map's text as `map`");
        }
        if map_text.is_some() {
            file.inherit(&PresetFile::parse("map.file = 'map'")?);
        }
        let parent = file.extends().map(|wanted| {
            let names = || known.iter().map(|it| it.name()).collect::<Vec<_>>().join(", ");
            let unknown = || Error::Invalid(format!("`extends` is {wanted:?}, but must be one of {}", names()));
            known.iter().find(|it| it.name() == wanted).map(|it| &it.source).ok_or_else(unknown)
        });
        let parent = parent.transpose()?;
        parent.inspect(|it| file.inherit(&it.file));
        let inherited = parent.filter(|_| map_text.is_none());
        let files =
            |path: &str| inherited.and_then(|it| it.map_files.get(path).cloned()).ok_or("embed it in the map".into());
        Self::build(name, &file, map_text.or_else(|| parent?.map_text.as_deref()), &files, earlier)
    }

    fn check_playable(&self) -> Result<(), Error> {
        self.new_game(0, Engine::Reference)?;
        if let Some(trails) = &self.rules.parts.trails
            && !self.map(0).has_room_for(trails.home_size)
        {
            let side = trails.home_size;
            return invalid(format!("the map has no {side}×{side} of open floor, which `trails.home_size` needs"));
        }
        Ok(())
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
        self.rules.preset.as_deref().unwrap_or_default()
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
        let mut board = self.map(seed).board()?;
        (1..=self.baseless_teams.unwrap_or(0)).try_for_each(|team| board.add_team(team as Team))?;
        board.set_grace_ticks(self.grace_ticks)?;
        board.set_enclosure(self.enclosure);
        board.set_scoring(self.scoring);
        let mut game = Game::new(self.rules.clone(), &board, seed, engine)?;
        game.hide_items(secret);
        Ok(game)
    }
}

/// It also gives the reader's warnings, and the bases that it has placed.
fn map_source(
    table: &MapTable,
    (map_text, files): (Option<&str>, MapFiles),
    has_bases: bool,
    earlier: Option<&Placement>,
) -> Result<(MapSource, Vec<String>, Option<Placement>), Error> {
    let Some(path) = table.file.as_deref().filter(|path| !path.is_empty()) else {
        let recipe = if has_bases {
            table.recipe()
        } else {
            Recipe { teams: 1, base_size: 1, bases_per_team: 1, ..table.recipe() }
        };
        return Ok((MapSource::Generated(recipe.checked()?), Vec::new(), None));
    };
    let Some(text) = map_text else { return invalid(format!("the map file {path} was not supplied")) };
    let (mut map, warnings) = Map::read(text, &table.layers(), files).map_err(|error| error.at(path))?;
    if !has_bases {
        return Ok((MapSource::Fixed(Arc::new(map.without_bases())), warnings, None));
    }
    let mut placement = None;
    if map.bases().is_empty() {
        placement = Some(map.place_bases_again(table.teams, table.base_size, earlier).map_err(|error| error.at(path))?);
    }
    Ok((MapSource::Fixed(Arc::new(map)), warnings, placement))
}

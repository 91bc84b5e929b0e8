//! A scenario file: a board and the edits of each tick.

use std::path::Path;

use paintwar_game::{Map, MapLayers};
use paintwar_protocol as wire;
use paintwar_territory::{Batch, Cell, Edit, Engine, Op, Territory};
use serde::Deserialize;
use serde_json::Value;

use crate::{
    failure::{Outcome, in_file},
    files::{beside, read_text},
};

pub struct Scenario {
    pub territory: Territory,
    /// All of them have been checked, so no tick can fail.
    pub ticks: Vec<Vec<Edit>>,
}

/// The keys that a file has besides those of a board.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Extras {
    map: Option<String>,
    ticks: Vec<Vec<wire::Edit>>,
}

impl Scenario {
    pub fn parse(path: &Path, text: &str, engine: Engine) -> Outcome<Self> {
        let mut board: serde_json::Map<String, Value> =
            serde_json::from_str(text).map_err(|error| in_file(path)(format!("not a JSON scenario: {error}")))?;
        let extras = ["map", "ticks"].iter().filter_map(|key| board.remove_entry(*key)).collect();
        let Extras { map, ticks } = wire::read_strictly(Value::Object(extras)).map_err(in_file(path))?;
        let read_map = |name: String| {
            let path = path.with_file_name("").join(name);
            Map::read(&read_text(&path)?, &MapLayers::default(), &beside(&path))
                .map(|(map, _)| map)
                .map_err(in_file(&path))
        };
        let map = map.map(read_map).transpose()?;
        for (key, side) in map.iter().flat_map(|map| [("width", map.width()), ("height", map.height())]) {
            if board.insert(key.into(), side.into()).is_some_and(|given| given.as_f64() != Some(side.into())) {
                return Err(in_file(path)(format!("`{key}` is not the map's, which is {side}: leave it out")));
            }
        }
        let mut board: wire::Board = wire::read_strictly(Value::Object(board)).map_err(in_file(path))?;
        if let Some(map) = map {
            board.obstacles.extend(map.rects_of(Cell::OBSTACLE).map(wire::Rect::from));
            board.walls.extend(map.rects_of(Cell::WALL).map(wire::Rect::from));
            board.bases.extend(map.bases().iter().map(|&base| wire::Base::from(base)));
        }
        let board = board.build().map_err(in_file(path))?;
        let territory = Territory::new(&board, engine).map_err(in_file(path))?;
        let at = |position: usize| move |cause: String| in_file(path)(format!("ticks[{position}]: {cause}"));
        let convert = |(position, edits): (usize, &Vec<_>)| wire::Edit::convert(edits).map_err(at(position));
        let ticks: Vec<_> = ticks.iter().enumerate().map(convert).collect::<Outcome<_>>()?;
        // Whether these are taken depends on the board as it then is, so only a trial run can tell.
        let needs_trial = |edit: &Edit| matches!(edit.op, Op::AddBase(_) | Op::RemoveBase(_) | Op::EraseTeam(_));
        let trial = ticks.iter().flatten().any(needs_trial).then(|| Territory::new(&board, Engine::default()));
        let mut trial = trial.transpose().map_err(in_file(path))?;
        for (position, edits) in ticks.iter().enumerate() {
            let checked = match &mut trial {
                Some(trial) => trial.step(edits).map(drop),
                None => territory.add_to_batch(Batch::default(), edits).map(drop),
            };
            checked.map_err(|error| at(position)(error.to_string()))?;
        }
        Ok(Self { territory, ticks })
    }
}

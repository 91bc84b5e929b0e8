//! Go's area scoring: enclosure on a board without bases, where every stone counts as connected and alive.

mod cells;
mod diagram;
mod json;
mod play;
mod printed;
mod sgf;
mod text;

use json::json_rows;
pub use sgf::{Record, charset_of};
use text::{fault, typed_rows};

use paintwar_territory::{Cell, MAX_SIDE, State, plain_lines, with_enclosed};

/// What is on a point, or whom it counts for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Colour {
    /// Black.
    Black = 1,
    /// White.
    White = 2,
}

/// A Go position.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Position {
    width: usize,
    points: Vec<Option<Colour>>,
    record: Option<Record>,
}

/// Why text is not a Go position.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}, column {column}: {problem}")]
pub struct ParseError {
    line: usize,
    column: usize,
    problem: String,
}

impl Position {
    /// Reads a board as people type it.
    ///
    /// A stone is `X`, `B` or `1` for Black and `O`, `W` or `2` for White, in either case; an empty point is `.`,
    /// `+`, `-`, `_` or `0`. Points may be parted by spaces, commas or bars. Coordinate labels, blank lines and lines
    /// that start with `#` are passed over. A JSON array of rows, each a string or an array, is read too, and so are
    /// SGF, a diagram of Sensei's Library, and what GNU Go and KataGo print, with any title or Markdown fence.
    pub fn parse(text: &str) -> Result<Self, ParseError> {
        Self::parse_game(text, None)
    }

    /// The same, with a choice of one game of an SGF collection, from 1.
    pub fn parse_game(text: &str, game: Option<usize>) -> Result<Self, ParseError> {
        let text = printed::inside_fence(&plain_lines(text));
        if let Some(record) = sgf::read(&text, game) {
            return record;
        }
        sgf::refuse_other_records(&text)?;
        if game.is_some_and(|game| game != 1) {
            return fault(1, 1, "this is one board, and no collection of games".into());
        }
        if text.lines().any(|line| line.trim_start().starts_with("$$")) {
            return diagram::read(&text);
        }
        cells::refuse_spreadsheet_errors(&text)?;
        Self::of_typed(&text).or_else(|error| match printed::with_commas_as_star_points(&text) {
            Some(text) => Self::of_typed(&text).map_err(|_| error),
            None => Err(error),
        })
    }

    fn of_typed(text: &str) -> Result<Self, ParseError> {
        let (board, titles) = printed::split(text);
        let rows = if board.trim_start().starts_with('[') {
            json_rows(&board)?
        } else {
            typed_rows(&cells::as_symbols(&board)?)?
        };
        printed::check_titles(&titles, rows.first().map_or(0, |row| row.points.len()))?;
        Self::of_rows(rows)
    }

    fn of_rows(rows: Vec<text::Row>) -> Result<Self, ParseError> {
        let Some(first) = rows.first() else { return fault(1, 1, "there is no board".into()) };
        let width = first.points.len();
        if width.max(rows.len()) > MAX_SIDE as usize {
            return fault(first.line, 1, format!("a board's side is at most {MAX_SIDE}"));
        }
        if let Some(row) = rows.iter().find(|row| row.points.len() != width) {
            let column = row.columns.get(width).copied().unwrap_or_else(|| row.columns.last().map_or(1, |c| c + 1));
            let problem = format!("this row has {} points, but line {} has {width}", row.points.len(), first.line);
            return fault(row.line, column, problem);
        }
        Ok(Self { width, points: rows.into_iter().flat_map(|row| row.points).collect(), record: None })
    }

    /// What the game record that it comes from says about scoring it.
    pub fn record(&self) -> Option<&Record> {
        self.record.as_ref()
    }

    /// The number of columns.
    pub fn width(&self) -> usize {
        self.width
    }

    /// The stone on each point, row by row from the top.
    pub fn stones(&self) -> &[Option<Colour>] {
        &self.points
    }

    /// Whom each point counts for: its stone's colour, or the one colour that borders its empty region.
    pub fn ownership(&self) -> Vec<Option<Colour>> {
        let stone = |colour: Colour| Cell::new(colour as u16, State::Connected);
        let cells: Vec<Cell> = self.points.iter().map(|point| point.map_or(Cell::NEUTRAL, stone)).collect();
        let cells = with_enclosed(cells, self.width);
        cells.iter().map(|cell| [None, Some(Colour::Black), Some(Colour::White)][usize::from(cell.team())]).collect()
    }
}

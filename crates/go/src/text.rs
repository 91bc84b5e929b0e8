//! Go boards as people type them.

use super::{Colour, ParseError};

/// The points of one row, with the line that it is on and the column of each.
pub struct Row {
    pub points: Vec<Option<Colour>>,
    pub line: usize,
    pub columns: Vec<usize>,
}

impl Row {
    pub fn new(line: usize) -> Self {
        Self { points: Vec::new(), line, columns: Vec::new() }
    }

    pub fn push(&mut self, symbol: char, line: usize, column: usize) -> Result<(), ParseError> {
        let Some(point) = point_of(symbol) else {
            return fault(line, column, format!("{symbol:?} is not a point: use X, B or 1, O, W or 2, and . or 0"));
        };
        self.points.push(point);
        self.line = line;
        self.columns.push(column);
        Ok(())
    }
}

fn point_of(symbol: char) -> Option<Option<Colour>> {
    match symbol.to_ascii_uppercase() {
        'X' | 'B' | '1' | '●' => Some(Some(Colour::Black)),
        'O' | 'W' | '2' | '○' => Some(Some(Colour::White)),
        '.' | '+' | '-' | '_' | '0' | '·' => Some(None),
        _ => None,
    }
}

pub fn is_point(symbol: char) -> bool {
    point_of(symbol).is_some()
}

pub fn is_column_labels(content: &str) -> bool {
    count_column_labels(&symbols(content)).is_some()
}

pub fn is_separator(symbol: char) -> bool {
    symbol.is_whitespace() || matches!(symbol, ',' | ';' | '|' | '"' | '\u{2500}'..='\u{257f}')
}

fn symbols(content: &str) -> String {
    content.chars().filter(|&symbol| !is_separator(symbol)).collect()
}

type Line<'a> = (usize, &'a str);

pub fn typed_rows(text: &str) -> Result<Vec<Row>, ParseError> {
    let lines = (1..).zip(text.lines()).filter(|(_, content)| !symbols(content).is_empty());
    let (comments, lines): (Vec<Line>, Vec<Line>) =
        lines.partition(|(_, content)| content.trim_start().starts_with('#'));
    let mut lines = without_frame(&lines);

    // Plain 0, 1 and 2 are stones, unless something else shows that the board has labels.
    let may_have_labels = lines.iter().any(|(_, content)| !symbols(content).trim_matches(['0', '1', '2']).is_empty());
    let mut columns = None;
    for end in [lines.len().saturating_sub(1), 0] {
        if let Some(count) = lines
            .get(end)
            .filter(|_| may_have_labels && lines.len() > 1)
            .and_then(|line| count_column_labels(&symbols(line.1)))
        {
            columns = Some((count, lines.remove(end).0));
        }
    }
    let (left, right) = if may_have_labels { find_row_labels(&lines) } else { (None, None) };
    let read = |&(line, content): &Line| {
        let indent = content.len() - content.trim_start_matches(is_separator).len();
        let start = indent + left.map_or(0, |label| label(content).len());
        let end = content.trim_end_matches(is_separator).len() - right.map_or(0, |label| label(content).len());
        let mut row = Row::new(line);
        for (column, (offset, symbol)) in (1..).zip(content.char_indices()) {
            let ends_label = left.is_some() && offset == start && matches!(symbol, ':' | ')');
            if (start..end).contains(&offset) && !is_separator(symbol) && !ends_label {
                row.push(symbol, line, column)?;
            }
        }
        check_cells(content, &row)?;
        if row.points.is_empty() { fault(line, 1, "this row has no points".into()) } else { Ok(row) }
    };
    let mut rows = lines.iter().map(read).collect::<Result<Vec<_>, _>>()?;

    // In `1. X . O` and `1 - X . O` the mark after the label is no point. The column labels or the spacing show that.
    let is_marked = |(_, content): &Line| {
        left.and_then(|label| content.split_once(label(content))).is_some_and(|(_, rest)| rest.starts_with(". "))
    };
    let is_one_over =
        |row: &Row| row.points[0].is_none() && columns.is_some_and(|(count, _)| row.points.len() == count + 1);
    if left.is_some() && (rows.iter().all(is_one_over) || columns.is_none() && lines.iter().all(is_marked)) {
        for row in rows.iter_mut().filter(|row| row.points.len() > 1) {
            row.points.remove(0);
            row.columns.remove(0);
        }
    }
    let width = rows.first().map_or(0, |row| row.points.len());
    if let Some((count, line)) = columns.filter(|&(count, _)| count != width) {
        return fault(line, 1, format!("there are {count} column labels, but the first row has {width} points"));
    }
    // A spreadsheet may leave its empty points blank, and then nothing says where the board ends.
    if rows.iter().all(|row| row.points.iter().all(Option::is_some))
        && let Some(&(line, _)) = lines.iter().find(|(_, content)| has_blank_cell(content))
    {
        return fault(line, 1, "this row has a blank cell: write . or 0 for an empty point".into());
    }
    let is_like_a_row =
        |symbols: String| symbols.len() == width && symbols.trim_matches(['#', '.', 'O', 'o', '+']).is_empty();
    match comments.iter().find(|(_, content)| is_like_a_row(symbols(content))) {
        Some(&(line, _)) => fault(line, 1, "# starts a comment, but this looks like a row: use X for Black".into()),
        None => Ok(rows),
    }
}

/// Where points are parted, a cell of two would add a column and a blank one would drop one.
fn check_cells(content: &str, row: &Row) -> Result<(), ParseError> {
    let symbols: Vec<char> = content.chars().collect();
    let gap = |pair: &[usize]| &symbols[pair[0]..pair[1] - 1];
    let marks = |pair: &[usize]| gap(pair).iter().filter(|it| matches!(it, ',' | ';' | '|' | '\t')).count();
    let (has_marks, has_gaps) =
        (row.columns.windows(2).any(|it| marks(it) > 0), row.columns.windows(2).any(|it| !gap(it).is_empty()));
    for pair in row.columns.windows(2) {
        let is_number = pair.iter().all(|column| symbols[column - 1].is_ascii_digit());
        if gap(pair).is_empty() && (has_marks || has_gaps && is_number) {
            return fault(row.line, pair[0], "this cell has more than one point".into());
        }
        if marks(pair) > 1 {
            return fault(row.line, 1, "this row has a blank cell: write . or 0 for an empty point".into());
        }
    }
    Ok(())
}

fn has_blank_cell(content: &str) -> bool {
    content.trim().trim_matches('|').split([',', ';', '|', '\t']).any(|cell| symbols(cell).is_empty())
}

/// Drops the lines of a frame or a table. A line of dashes stays where the board draws its empty points so.
fn without_frame<'a>(lines: &[Line<'a>]) -> Vec<Line<'a>> {
    let is_dashes = |content: &str| {
        let symbols = symbols(content);
        symbols.len() > 2 && symbols.trim_matches(['-', '+', '=']).is_empty() && symbols.contains(['-', '='])
    };
    let others: Vec<&str> = lines.iter().map(|line| line.1).filter(|content| !is_dashes(content)).collect();
    let has_other_empties = others.iter().any(|content| content.contains(['.', '·', '_', '0']));
    let has_bars = others.iter().any(|content| content.contains('|'));
    let widest = others.iter().map(|content| symbols(content).chars().count()).max().unwrap_or(0);
    let is_frame = |at: usize, content: &str| {
        let underlines_labels = at == 1 && count_column_labels(&symbols(lines[0].1)).is_some();
        // A rule also runs through the gaps between the points.
        let is_rule = !content.contains('|') || content.contains('=') || symbols(content).len() + 1 >= 2 * widest;
        has_other_empties || has_bars && (is_rule || underlines_labels)
    };
    let kept = lines.iter().enumerate().filter(|&(at, line)| !(is_dashes(line.1) && is_frame(at, line.1)));
    kept.map(|(_, &line)| line).collect()
}

/// Picks a row's label out of its line.
type Label = fn(&str) -> &str;

/// The labels at the start and at the end of every row: numbers that count up or down, or letters from A.
fn find_row_labels(lines: &[Line]) -> (Option<Label>, Option<Label>) {
    let counts = |label: Label| {
        let numbers: Option<Vec<i64>> = lines.iter().map(|(_, content)| label(content).parse().ok()).collect();
        let steps_by = |numbers: &[i64], step| numbers.windows(2).all(|pair| pair[1] - pair[0] == step);
        numbers.is_some_and(|numbers| steps_by(&numbers, 1) || steps_by(&numbers, -1)).then_some(label)
    };
    let first_symbol: Label = |content| content.trim_start_matches(is_separator).get(..1).unwrap_or_default();
    let initials = lines.iter().map(|(_, content)| first_symbol(content)).collect::<String>().to_uppercase();
    let is_lettered = initials.len() == lines.len() && ALPHABETS.iter().any(|letters| letters.starts_with(&initials));
    let left = counts(leading_digits).or(is_lettered.then_some(first_symbol));
    // Alone, a few digits at the ends of rows are more likely to be stones.
    let repeats_left = lines.iter().all(|(_, content)| trailing_digits(content) == leading_digits(content));
    (left, counts(trailing_digits).filter(|_| if left.is_some() { repeats_left } else { lines.len() > 3 }))
}

fn leading_digits(content: &str) -> &str {
    let content = content.trim_start_matches(is_separator);
    &content[..content.len() - content.trim_start_matches(|symbol: char| symbol.is_ascii_digit()).len()]
}

fn trailing_digits(content: &str) -> &str {
    let content = content.trim_end_matches(is_separator);
    &content[content.trim_end_matches(|symbol: char| symbol.is_ascii_digit()).len()..]
}

/// Go boards leave out the I.
const ALPHABETS: [&str; 2] = ["ABCDEFGHJKLMNOPQRSTUVWXYZ", "ABCDEFGHIJKLMNOPQRSTUVWXYZ"];

/// How many columns some symbols label, if they are letters from A, or numbers from 0 or 1 in full or by last digit.
fn count_column_labels(symbols: &str) -> Option<usize> {
    let by_last_digit = |first: usize| {
        symbols.len() > 1
            && (first..).zip(symbols.bytes()).all(|(n, digit)| usize::from(digit) == usize::from(b'0') + n % 10)
    };
    let in_full = |first: usize| {
        let (mut rest, mut count) = (symbols, 0);
        while !rest.is_empty() {
            rest = rest.strip_prefix(&(first + count).to_string())?;
            count += 1;
        }
        (count > 1).then_some(count)
    };
    let is_one_each = ALPHABETS.iter().any(|letters| letters.starts_with(&symbols.to_uppercase()))
        || by_last_digit(0)
        || by_last_digit(1);
    is_one_each.then_some(symbols.len()).or_else(|| in_full(0)).or_else(|| in_full(1))
}

pub fn fault<T>(line: usize, column: usize, problem: String) -> Result<T, ParseError> {
    Err(ParseError { line, column, problem })
}

//! What programs and people put around a board. Whatever is taken out leaves its place, so that faults keep theirs.

use super::{
    ParseError,
    text::{fault, is_column_labels, is_point, is_separator},
};

/// The first fenced block of a Markdown text, or else all of it.
pub fn inside_fence(text: &str) -> String {
    let is_fence = |line: &str| ["```", "~~~"].iter().any(|fence| line.trim_start().starts_with(fence));
    let Some(opening) = text.lines().position(is_fence) else { return text.into() };
    let inside = text.lines().skip(opening + 1).take_while(|line| !is_fence(line));
    std::iter::repeat_n("", opening + 1).chain(inside).collect::<Vec<_>>().join("\n")
}

/// Whether it has a word that is not made of stones.
fn is_prose(line: &str) -> bool {
    let is_word =
        |word: &str| word.chars().filter(|&it| !is_point(it)).count() >= 2 && !["null", "None"].contains(&word);
    !is_column_labels(line) && line.split(|it: char| !it.is_alphabetic()).any(is_word)
}

/// The board, and the lines of prose above and below it, with their numbers.
pub fn split(text: &str) -> (String, Vec<(usize, String)>) {
    let is_katago = text.contains("MoveNum:") || has_numbered_moves(text);
    let mut lines: Vec<String> = text.lines().map(|line| without_marks(line, is_katago)).collect();
    let is_board =
        |line: &String| !is_prose(line) && !matches!(line.trim(), "" | "=") && !line.trim_start().starts_with('#');
    let (Some(first), Some(last)) = (lines.iter().position(is_board), lines.iter().rposition(is_board)) else {
        return (text.into(), Vec::new());
    };
    let is_around = |at: usize, line: &str| (at < first || at > last) && (is_prose(line) || line.trim() == "=");
    let around = lines.iter_mut().enumerate().filter(|(at, line)| is_around(*at, line));
    let titles = around.map(|(at, line)| (at + 1, std::mem::take(line))).collect();
    (lines.join("\n"), titles)
}

/// Whether its points are parted by spaces, but for a 1, a 2 or a 3 right after a stone, each of them once at most.
fn has_numbered_moves(text: &str) -> bool {
    let count = |number: u8| text.matches(&format!("X{number}")).count() + text.matches(&format!("O{number}")).count();
    text.contains(". ") && !text.contains("..") && (1..=3).all(|number| count(number) <= 1)
}

/// Where some rows have no comma, commas cannot be what parts the points.
pub fn with_commas_as_star_points(text: &str) -> Option<String> {
    let is_plain_row = |line: &str| {
        line.contains(['.', 'X', 'O']) && !line.contains(',') && !is_prose(line) && !is_column_labels(line)
    };
    (text.contains(',') && text.lines().any(is_plain_row)).then(|| text.replace(',', "."))
}

/// GNU Go counts captures beside the rows and brackets the last move. KataGo numbers the last three.
fn without_marks(line: &str, is_katago: bool) -> String {
    let end = ["WHITE (O) has", "BLACK (X) has"].iter().find_map(|note| line.find(note)).unwrap_or(line.len());
    let mut line = line[..end].replace("(X)", " X ").replace("(O)", " O ");
    for stone in ["X", "O"].into_iter().filter(|_| is_katago) {
        (1..=3).for_each(|number| line = line.replace(&format!("{stone}{number}"), &format!("{stone} ")));
    }
    line
}

/// A first or last row with a bad cell must not be dropped as a title.
pub fn check_titles(titles: &[(usize, String)], width: usize) -> Result<(), ParseError> {
    for (line, content) in titles.iter().filter(|(_, content)| !content.trim_start().starts_with("# ")) {
        let words: Vec<_> = content.split(is_separator).filter(|word| !word.is_empty()).collect();
        let is_good = |word: &&str| word.chars().all(is_point);
        let cells = content.split([',', ';', '\t']).count();
        let (symbols, good) =
            (words.concat().chars().count(), words.concat().chars().filter(|&it| is_point(it)).count());
        let has_cells = cells == width && cells > 1 && words.iter().any(is_good)
            || words.len() == width
                && (content.contains([',', ';', '\t', '|'])
                    || 2 * words.iter().copied().filter(is_good).count() > width);
        if let Some(bad) =
            words.iter().find(|word| !is_good(word)).filter(|_| has_cells || symbols == width && 2 * good >= width)
        {
            let column = content[..content.find(bad).unwrap_or(0)].chars().count() + 1;
            return fault(
                *line,
                column,
                format!("{:?} is not a point; if this line is a title, start it with #", format!("{bad:.20}")),
            );
        }
    }
    Ok(())
}

//! The names that a script can use, and help with those that it gets wrong.

/// In the order in which they are called.
pub const HOOKS: [&str; 10] =
    ["start", "joined", "left", "command", "cast", "painted", "hit", "touched", "cut", "tick"];
pub const PLAYER_FIELDS: [&str; 8] = ["id", "team", "name", "bot", "x", "y", "alive", "data"];

/// The known name that a wrong one was most likely meant to be, if any is near.
pub fn nearest<'a>(wrong: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    // `onTick`, `on_tick` and `addPoints` are other engines' habits.
    let plain = |name: &str| name.chars().take(64).filter(|&symbol| symbol != '_').collect::<String>().to_lowercase();
    let wrong = plain(wrong);
    let distance = |name: &str| {
        let (name, without_on) = (plain(name), wrong.strip_prefix("on").unwrap_or(&wrong));
        strsim::osa_distance(&wrong, &name).min(strsim::osa_distance(without_on, &name))
    };
    let best = known.into_iter().min_by_key(|name| distance(name))?;
    if distance(best) <= best.len().div_ceil(3).min(3) { Some(best) } else { None }
}

/// The end of a message about a wrong name: the nearest one, or else all of them.
pub fn suggestion<'a>(wrong: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let known: Vec<&str> = known.into_iter().collect();
    match nearest(wrong, known.iter().copied()) {
        Some(name) => format!("; did you mean `{name}`?"),
        None if known.is_empty() => String::new(),
        None => format!("; there are: {}", known.join(", ")),
    }
}

/// Each word of a script with its line and the text before it on that line. Words in comments are left out.
pub fn words(text: &str) -> Vec<(usize, &str, &str)> {
    let is_letter = |symbol: char| symbol.is_ascii_alphanumeric() || symbol == '_';
    let (mut words, mut is_in_block_comment) = (Vec::new(), false);
    for (number, line) in (1..).zip(text.lines()) {
        if is_in_block_comment {
            is_in_block_comment = !line.contains("]]");
            continue;
        }
        let (code, comment) = line.split_once("--").unwrap_or((line, ""));
        is_in_block_comment = comment.starts_with("[[") && !comment.contains("]]");
        let mut start = 0;
        for piece in code.split_inclusive(|symbol| !is_letter(symbol)) {
            let word = piece.trim_end_matches(|symbol| !is_letter(symbol));
            if !word.is_empty() {
                words.push((number, &code[..start], word));
            }
            start += piece.len();
        }
    }
    words
}

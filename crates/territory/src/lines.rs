//! One form for the text that the readers of maps and boards take.

/// Text with `\n` for every kind of line end, and without the marks that editors put at its start and its end.
pub fn plain_lines(text: &str) -> String {
    text.trim_start_matches('\u{feff}').trim_end_matches('\u{1a}').replace("\r\n", "\n").replace('\r', "\n")
}

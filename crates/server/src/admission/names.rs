//! What others may be shown as a player's name.

use paintwar_match::{Code, Refusal};

/// Spaces, the blank Braille pattern, and what Unicode calls ignorable by default.
fn shows_nothing(symbol: char) -> bool {
    symbol.is_whitespace()
        || matches!(
            u32::from(symbol),
            0xad | 0x34f | 0x61c | 0x115f..=0x1160 | 0x17b4..=0x17b5 | 0x180b..=0x180f | 0x200b..=0x200f
                | 0x202a..=0x202e | 0x2060..=0x206f | 0x2800 | 0x3164 | 0xfe00..=0xfe0f | 0xfeff | 0xffa0
                | 0xfff0..=0xfff8 | 0x1bca0..=0x1bca3 | 0x1d173..=0x1d17a | 0xe0000..=0xe0fff
        )
}

/// The overrides would turn the text around a name backwards too.
fn is_control(symbol: char) -> bool {
    symbol.is_control() || matches!(symbol, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// A name from a login service, which its owner cannot change here. One that holds an email address is not used.
pub fn fit_name(claimed: &str, max_chars: u32) -> Option<String> {
    let is_email =
        |word: &str| word.rsplit_once('@').is_some_and(|(user, host)| !user.is_empty() && host.contains('.'));
    let name: String = claimed.trim().chars().filter(|&it| !is_control(it)).take(max_chars as usize).collect();
    Some(name).filter(|name| !name.chars().all(shows_nothing) && !claimed.split_whitespace().any(is_email))
}

pub fn check_name(name: Option<String>, max_chars: u32) -> Result<String, Refusal> {
    let name = name.as_deref().map(str::trim).filter(|name| !name.chars().all(shows_nothing)).unwrap_or("Guest");
    if name.chars().count() > max_chars as usize && name != "Guest" {
        Err(Code::BadName.because(format!("a name has at most {max_chars} characters")))
    } else if name.chars().any(is_control) {
        Err(Code::BadName.because("a name cannot hold control characters"))
    } else {
        Ok(name.into())
    }
}

#[test]
fn a_name_that_shows_nothing_is_none_and_a_claimed_one_is_made_to_fit() {
    assert_eq!(check_name(Some("\u{200b} \u{3164}".into()), 8).unwrap(), "Guest");
    let fitted =
        ["Ada Augusta King", "A\nda", "ada@a.example", "Ada <ada@a.example>", "@ada.k"].map(|it| fit_name(it, 8));
    assert_eq!(fitted.each_ref().map(Option::as_deref), [Some("Ada Augu"), Some("Ada"), None, None, Some("@ada.k")]);
}

//! The pages that may connect.

use tracing::warn;

/// Each as a browser would write it, with `*` for any run of characters. With none, all pages may.
pub struct Origins(Vec<String>);

impl Origins {
    pub fn new(entries: &[String]) -> Self {
        for entry in entries.iter().filter(|entry| !can_match(entry)) {
            warn!(entry, "no page has this origin: write SCHEME://HOST[:PORT] in ASCII, with xn-- for other letters");
        }
        Self(entries.iter().map(|entry| as_browsers_write_it(entry)).collect())
    }

    pub fn allows(&self, origin: &[u8]) -> bool {
        let is_listed = |origin: &str| {
            // `:*` stands for the usual port too, which a browser leaves out.
            let fits = |entry: &String| {
                matches(entry, origin) || entry.strip_suffix(":*").is_some_and(|it| matches(it, origin))
            };
            self.0.iter().any(fits)
        };
        self.0.is_empty() || str::from_utf8(origin).is_ok_and(|origin| is_listed(&as_browsers_write_it(origin)))
    }
}

fn as_browsers_write_it(origin: &str) -> String {
    let origin = origin.trim().to_ascii_lowercase();
    let usual_port =
        [("https://", ":443"), ("http://", ":80")].into_iter().find(|(scheme, _)| origin.starts_with(scheme));
    usual_port.and_then(|(_, port)| origin.strip_suffix(port)).unwrap_or(&origin).into()
}

fn can_match(entry: &str) -> bool {
    let Some((scheme, host)) = entry.trim().split_once("://") else { return entry.trim() == "*" };
    let port = host.rsplit_once(':').map(|(_, port)| port).filter(|port| !port.ends_with(']'));
    !matches!(scheme, "ws" | "wss" | "")
        && host.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"*.-_:[]".contains(&byte))
        && port.is_none_or(|port| port == "*" || port.parse::<u16>().is_ok())
}

fn matches(pattern: &str, text: &str) -> bool {
    let Some((first, rest)) = pattern.split_once('*') else { return pattern == text };
    let (middle, last) = rest.rsplit_once('*').unwrap_or(("", rest));
    let between = text.strip_prefix(first).and_then(|text| text.strip_suffix(last));
    between.and_then(|text| middle.split('*').try_fold(text, |text, part| Some(text.split_once(part)?.1))).is_some()
}

#[test]
fn entries_match_as_people_mean_them() {
    let allows =
        |entry: &str, origin: &str| can_match(entry) && Origins::new(&[entry.into()]).allows(origin.as_bytes());
    assert!(allows("https://Game.example:443", "https://game.example") && allows("http://[::1]:80", "http://[::1]"));
    assert!(allows("https://*.itch.example", "https://a.b.itch.example") && allows("*", "null"));
    assert!(allows("http://localhost:*", "http://localhost:5173") && allows("http://localhost:*", "http://localhost"));
    for origin in
        ["https://itch.example", "https://evilitch.example", "https://a.itch.example.org", "http://a.itch.example"]
    {
        assert!(!allows("https://*.itch.example", origin), "{origin}");
    }
    assert!(!allows("http://localhost:*", "http://localhost.example") && !allows("https://a:80", "https://a"));
    assert!(
        !["https://bücher.example", "wss://game.example", "https://a:b", "https://me@a"].into_iter().any(can_match)
    );
}

//! Finds values that were written for a shell or a template to fill in. Nothing here expands them, so such a secret
//! would be a text that anyone can guess, and such a path a folder named `~`.

/// Whether a text has a variable in it, such as `${NAME}` or `{{ name }}`, or is nothing but one, such as `$NAME`.
pub fn is_in_text(text: &str) -> bool {
    let text = text.trim();
    let encloses = |open: &str, close: &str| {
        text.split(open).skip(1).any(|rest| rest.split_once(close).is_some_and(|(inside, _)| is_expression(inside)))
    };
    let is_wrapped = |mark: char| text.strip_prefix(mark).and_then(|rest| rest.strip_suffix(mark));
    encloses("${", "}")
        || encloses("$(", ")")
        || encloses("{{", "}}")
        || is_wrapped('`').is_some_and(is_expression)
        || is_wrapped('%').is_some_and(is_variable)
        || text.strip_prefix("$env:").or(text.strip_prefix('$')).is_some_and(is_variable)
}

/// The same for a path or a URL, any one of whose parts may be a variable. A path may also begin with `~`.
pub fn is_in_path(path: &str) -> bool {
    path.starts_with('~') || is_in_text(path) || path.split(['/', '\\', ':', '@']).any(is_in_text)
}

/// A name in one case, like `GAME_TOKEN`. A random password that begins with `$` has both cases, or other symbols.
fn is_variable(name: &str) -> bool {
    name.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_')
        && name.chars().all(|symbol| symbol.is_ascii_alphanumeric() || symbol == '_')
        && (name == name.to_ascii_uppercase() || name == name.to_ascii_lowercase())
}

/// A name, a name with a default, or a short command.
fn is_expression(inside: &str) -> bool {
    inside.trim_start_matches(['{', ' ', '.']).starts_with(|first: char| first.is_ascii_alphabetic() || first == '_')
        && inside.chars().all(|symbol| symbol.is_ascii_alphanumeric() || " _-:?./|~".contains(symbol))
}

#[test]
fn variables_are_found_and_random_passwords_are_not() {
    let texts =
        ["${GAME_TOKEN}", "a-${T:-x}", "$GAME_TOKEN", "$(cat /run/token)", "`pwgen`", "%TOKEN%", "{{ .Values.t }}"];
    for text in texts {
        assert!(is_in_text(text), "{text}");
    }
    for password in ["$2b$12$R9hcIPz0gi", "$kV3pQz8LmW2xY7rT", "p${#9a}x$(!)", "100%sure%", "~tilde~first~here"] {
        assert!(!is_in_text(password), "{password}");
    }
    for path in ["~/x", "~", "$HOME/x", "%APPDATA%\\x", "/srv/${NAME}", "redis://:$PASSWORD@host"] {
        assert!(is_in_path(path), "{path}");
    }
    for path in ["data", "backup~", "C:\\PROGRA~1\\x", "\\\\host\\c$\\x", "redis://:p%40ss%23@host"] {
        assert!(!is_in_path(path), "{path}");
    }
}

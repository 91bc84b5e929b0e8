//! Which objects are bases, and whose.

use std::collections::{BTreeMap, BTreeSet};

use paintwar_territory::{MAX_BASES, MAX_TEAM, Team};

use super::{
    library::Object,
    shapes::{Span, cover_base},
};
use crate::{Error, error::invalid};

/// `RedBase_2` is red, base and 2.
fn words(name: &str) -> Vec<String> {
    let (mut parted, mut before) = (String::new(), ' ');
    for symbol in name.chars().take(200) {
        let begins =
            symbol.is_uppercase() && before.is_lowercase() || symbol.is_ascii_digit() != before.is_ascii_digit();
        parted.extend(begins.then_some(' '));
        parted.extend(if symbol.is_alphanumeric() { symbol } else { ' ' }.to_lowercase());
        before = symbol;
    }
    parted.split_whitespace().map(Into::into).collect()
}

fn says_base(name: &str) -> bool {
    words(name).iter().any(|word| word == "base" || word == "bases")
}

/// The words that tell one base from another, and its number.
fn label_and_number(name: &str) -> (String, Option<String>) {
    let (numbers, rest): (Vec<_>, Vec<_>) =
        words(name).into_iter().partition(|word| word.starts_with(|it: char| it.is_ascii_digit()));
    let label = rest.into_iter().filter(|word| !["base", "team", "player", "p", "home"].contains(&word.as_str()));
    (label.collect::<Vec<_>>().join(" "), numbers.into_iter().next_back())
}

/// `Lamp base` of the class `Scenery` is none.
pub fn is_base(object: &Object) -> bool {
    if super::is_zone(object) {
        return false;
    }
    let is_only_base = says_base(object.name()) && label_and_number(object.name()).0.is_empty();
    says_base(object.class()) || is_only_base || says_base(object.name()) && object.class().is_empty()
}

/// What a base says of its team: a number, or else words that its team's other bases share.
fn team_of(object: &Object) -> Result<(String, Option<Team>, bool), Error> {
    let stated = object
        .property("team")
        .map(|value| value.as_str().map_or_else(|| value.to_string(), |text| text.trim().into()));
    let (label, number) = match &stated {
        Some(text) if text.parse::<f64>().is_ok() => (String::new(), Some(text.clone())),
        Some(text) => label_and_number(text),
        None => label_and_number(&format!(
            "{} {}",
            if says_base(object.class()) { object.class() } else { "" },
            object.name()
        )),
    };
    let source = if stated.is_some() { "its `team`" } else { "the number in its name is its team, and" };
    let team = |text: String| {
        text.parse().ok().filter(|n: &f64| n.fract() == 0.0 && (1.0..=MAX_TEAM.into()).contains(n)).map(|n| n as Team)
    };
    let fault = || object.blame(Error(format!("{source} must be a whole number from 1 to {MAX_TEAM}")));
    Ok((label, number.map(|text| team(text).ok_or_else(fault)).transpose()?, stated.is_some()))
}

/// A base that names no team takes the lowest one that no other base has.
pub fn find(objects: &[Object], tile: (f64, f64), warnings: &mut Vec<String>) -> Result<Vec<(Team, Span)>, Error> {
    check_files(objects, warnings)?;
    let mut bases: Vec<_> =
        objects.iter().filter(|it| is_base(it)).map(|it| Ok((it, team_of(it)?))).collect::<Result<_, Error>>()?;
    // With `Red Base 1` and `Blue Base 1`, the numbers only count each side's bases.
    let mut labels = BTreeMap::new();
    let mut numbered = bases
        .iter()
        .filter_map(|(_, (label, team, is_stated))| team.filter(|_| !is_stated && !label.is_empty()).zip(Some(label)));
    if numbered.any(|(team, label)| *labels.entry(team).or_insert(label) != label) {
        bases
            .iter_mut()
            .for_each(|(_, (label, team, is_stated))| *team = team.filter(|_| *is_stated || label.is_empty()));
    }
    let named: BTreeSet<Team> = bases.iter().filter_map(|(_, (_, team, _))| *team).collect();
    let (mut spare, mut by_label, mut found) =
        ((1..=MAX_TEAM).filter(|team| !named.contains(team)), BTreeMap::new(), Vec::new());
    for (object, (label, team, is_stated)) in bases {
        // Copies of one template or tile all have one name, such as `Castle`, which does not make them one team.
        let is_shared = !label.is_empty()
            && (is_stated
                || says_base(object.name())
                || says_base(object.class()) && !object.class().eq_ignore_ascii_case("base"));
        let Some(team) = team.or(by_label.get(&label).copied().filter(|_| is_shared)).or_else(|| spare.next()) else {
            return invalid(format!("the map has bases for more than {MAX_TEAM} teams"));
        };
        by_label.insert(label, team);
        let mut rows = cover_base(object, tile)?;
        rows.dedup_by(|next, kept| {
            let is_below = [next.0[0], next.1[0], next.0[1]] == [kept.0[0], kept.1[0], kept.1[1]];
            kept.1[1] += i64::from(is_below);
            is_below
        });
        found.extend(rows.into_iter().map(|span| (team, span)));
        if found.len() > MAX_BASES {
            return Err(paintwar_territory::Error::BaseCount.into());
        }
    }
    Ok(found)
}

/// A file that cannot be read is an error if a base is likely to be lost with it, and otherwise a warning.
fn check_files(objects: &[Object], warnings: &mut Vec<String>) -> Result<(), Error> {
    let is_unknown =
        |object: &Object| object.missing.is_some() && object.class().is_empty() && object.name().is_empty();
    let (are_all_unknown, mut named) = (objects.iter().all(is_unknown), BTreeSet::new());
    for (object, cause) in objects.iter().filter_map(|object| Some((object, object.missing.as_ref()?))) {
        let may_be_base = are_all_unknown || says_base(cause) || says_base(object.leaf.name());
        if is_unknown(object) && may_be_base || is_base(object) && object.lacks_template() {
            return object.require_its_files();
        }
        if (object.class().is_empty() || is_base(object)) && named.insert(cause) {
            warnings.push(format!("{cause}; a base that depends on it would be missed or misplaced"));
        }
    }
    Ok(())
}

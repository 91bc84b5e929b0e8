//! Takes one subject out of what is stored of a finished match. Its seat stays, with no name and no rating.

use paintwar_game::Error;

use super::{
    decode_result, encode_result,
    meta::{decode_meta, encode_meta},
};
use crate::Guest;

const NO_NAME: &str = "(erased)";

/// The new metadata and result.
pub fn without_subject(meta: &[u8], result: &str, subject: &str) -> Result<(Vec<u8>, String), Error> {
    let mut meta = decode_meta(meta)?;
    for person in meta.people.listed.iter_mut().chain(&mut meta.people.turned_away) {
        if person.subject.as_deref() == Some(subject) {
            person.name = NO_NAME.into();
            person.subject = None;
            person.holder = None;
        }
    }
    for (position, expected) in meta.setup.expected.iter_mut().enumerate() {
        if expected.guest == Guest::Subject(subject.into()) {
            // No JWT has an empty subject, so the seat is nobody's.
            expected.guest = Guest::Subject(String::new());
            if let Some(skill) = meta.setup.stakes.as_mut().and_then(|stakes| stakes.skills.get_mut(position)) {
                (skill.mu, skill.sigma) = (0.0, 0.0);
            }
        }
    }

    let mut result = decode_result(result)?;
    result.absent.retain(|other| other != subject);
    for player in result.players.iter_mut().filter(|player| player.subject.as_deref() == Some(subject)) {
        player.name = NO_NAME.into();
        player.subject = None;
        result.ratings.retain(|change| change.player != player.id);
        for record in result.records.iter_mut().filter(|record| record.player == player.id) {
            record.name = NO_NAME.into();
        }
    }
    Ok((encode_meta(&meta.setup, &meta.people, None, 0), encode_result(result, &meta.people)))
}

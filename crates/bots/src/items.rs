//! Which item to fetch, and when to use one.

use paintwar_game::{
    BotLevel, Command,
    parts::items::{Item, LyingItem},
};

use crate::{
    hazards,
    routes::{Point, distance},
    situation::Situation,
};

/// The nearest item that is worth the walk.
pub fn to_fetch(now: &Situation) -> Option<Point> {
    let items = now.game.parts().items.as_ref()?;
    let has_room = items.slots_of(now.player.id).contains(&None);
    let far = if now.level == BotLevel::Hard { 24 } else { 50 };
    let is_wanted = |lying: &&LyingItem| {
        let item = items.kind(lying.kind);
        let is_strong = item.experience > 0 || item.runner.is_some_and(|runner| runner.paints);
        (item.is_instant || has_room) && distance(lying.tile, now.from) <= if is_strong { far } else { 6 }
    };
    items.lying().iter().filter(is_wanted).map(|lying| lying.tile).min_by_key(|&place| distance(place, now.from))
}

pub fn to_use(now: &Situation) -> Option<Command> {
    let items = now.game.parts().items.as_ref()?;
    let slots = items.slots_of(now.player.id);
    let is_full = !slots.contains(&None);
    for (slot, kind) in (0..).zip(slots) {
        let command = Command::UseItem { player: now.player.id, slot, seq: None };
        if let Some(kind) = *kind
            && (is_full || is_time(now, items.kind(kind)))
            && now.game.check_input(&command, now.player.id).is_ok()
        {
            return Some(command);
        }
    }
    None
}

fn is_time(now: &Situation, item: &Item) -> bool {
    if now.level == BotLevel::Easy {
        true
    } else if now.kinds_of(&item.on_user).any(|status| status.shields) {
        let mut statuses = now.game.parts().statuses.iter().flat_map(|statuses| statuses.of(now.player.id));
        statuses.any(|(_, status)| status.is_harmful) || hazards::is_feared(now, now.from)
    } else {
        item.radius == 0 || now.rivals().any(|rival| distance(rival.tile(), now.from) * 1000 <= item.radius)
    }
}

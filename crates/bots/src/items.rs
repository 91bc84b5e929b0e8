//! Which item to fetch, and when to use one.

use paintwar_game::{BotLevel, Command, Item, ThingKind};

use crate::{
    hazards,
    routes::{Point, distance},
    situation::Situation,
};

/// The nearest item that is worth the walk.
pub fn to_fetch(now: &Situation) -> Option<Point> {
    let kinds = &now.game.rules().parts.items.as_ref()?.kinds;
    let has_room = now.player.gear.items.contains(&None);
    let far = if now.level == BotLevel::Hard { 24 } else { 50 };
    let is_wanted = |kind: u8, place: Point| {
        let item = &kinds[usize::from(kind)];
        let is_strong = item.experience > 0 || item.runner.is_some_and(|runner| runner.paints);
        (item.is_instant || has_room) && distance(place, now.from) <= if is_strong { far } else { 6 }
    };
    let things = now.game.things().iter();
    let wanted = things.filter(|thing| matches!(thing.kind, ThingKind::Item(kind) if is_wanted(kind, thing.tile())));
    wanted.map(|thing| thing.tile()).min_by_key(|&place| distance(place, now.from))
}

pub fn to_use(now: &Situation) -> Option<Command> {
    let kinds = &now.game.rules().parts.items.as_ref()?.kinds;
    let mut held =
        (0..).zip(&now.player.gear.items).filter_map(|(slot, kind)| Some((slot, &kinds[usize::from((*kind)?)])));
    let (slot, _) =
        held.find(|(slot, item)| is_time(now, item) && now.game.check_item(now.player.id, *slot).is_ok())?;
    Some(Command::UseItem { player: now.player.id, slot, seq: None })
}

fn is_time(now: &Situation, item: &Item) -> bool {
    let rules = now.game.rules();
    let shields = item.on_user.iter().any(|dose| rules.parts.statuses[usize::from(dose.status)].shields);
    let is_full = !now.player.gear.items.contains(&None);
    if now.level == BotLevel::Easy || is_full {
        true
    } else if shields {
        now.player.gear.under(rules).any(|status| status.is_harmful) || hazards::is_feared(now, now.from)
    } else {
        item.radius == 0 || now.rivals().any(|rival| distance(rival.tile(), now.from) * 1000 <= item.radius)
    }
}

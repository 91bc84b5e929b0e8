//! One tick of the players and the things. All of them act on the board as it stood before it, and what they do to
//! each other is gathered and lands at the end, so the order in which they act decides nothing.

use paintwar_territory::{Cell, Edit, Op, Rect, Team, Territory, Tick};

use crate::{
    Cast, Effect, Outcome, Player, PlayerId, Rules, Thing, ThingKind,
    parts::{
        at_rank,
        impact::{Blow, Spot},
        levels::Deed,
        things::Field,
        trails::{Step, TrailLayer},
    },
    skill::turned,
};

pub struct Turn<'a> {
    pub rules: &'a Rules,
    pub territory: &'a Territory,
    /// The tick that is being run.
    pub tick: Tick,
    pub field: &'a mut Field,
    pub trails: &'a mut TrailLayer,
    pub outcome: &'a mut Outcome,
    edits: &'a mut Vec<Edit>,
    pub spots: Vec<Spot>,
    pub hits: Vec<(PlayerId, Blow<'a>)>,
    pub deeds: Vec<Deed>,
    /// The tiles that players were on, where there are items to find.
    pub visits: Vec<((u32, u32), PlayerId)>,
    /// The tiles whose mines are set off, and at what depth.
    pub triggers: Vec<((u32, u32), u8)>,
    /// The tiles that teleports went through.
    pub crossings: Vec<((u32, u32), PlayerId, Team)>,
    /// Under trails, every arrival on a tile, and who has met a wall.
    pub steps: Vec<Step>,
    pub crashed: Vec<PlayerId>,
}

impl<'a> Turn<'a> {
    pub fn new(
        rules: &'a Rules,
        territory: &'a Territory,
        (field, trails, edits): (&'a mut Field, &'a mut TrailLayer, &'a mut Vec<Edit>),
        outcome: &'a mut Outcome,
    ) -> Self {
        let (spots, hits, deeds, visits, triggers, crossings, steps, crashed) = Default::default();
        let tick = territory.tick() + 1;
        Self {
            rules,
            territory,
            tick,
            field,
            trails,
            outcome,
            edits,
            spots,
            hits,
            deeds,
            visits,
            triggers,
            crossings,
            steps,
            crashed,
        }
    }

    #[inline]
    pub fn floor_at(&self, (x, y): (u32, u32)) -> Option<Cell> {
        self.territory.cell(x, y).filter(|cell| !cell.is_blocked())
    }

    /// Edits a tile, if it is on the board and `choose` has something to do to it.
    #[inline]
    pub fn edit(&mut self, tile: (u32, u32), player: PlayerId, with_skill: bool, choose: impl Fn(Cell) -> Option<Op>) {
        let Some((before, op)) = self.territory.cell(tile.0, tile.1).and_then(|it| Some((it, choose(it)?))) else {
            return;
        };
        self.edits.push(Edit { op, rect: Rect::tile(tile.0, tile.1) });
        if player > 0 {
            self.deeds.push(Deed { player, tile, op, before, with_skill });
        }
    }

    /// Takes a player's inputs, and moves it if the match is in play.
    pub fn play(&mut self, player: &mut Player, is_in_play: bool) {
        let shown = |player: &Player| (player.tile(), player.facing, player.speed, player.body.velocity, player.seq);
        let (before, progress) = (shown(player), player.progress);
        player.seq = player.next_seq;
        let used = player.gear.using.take().and_then(|slot| player.gear.items.get_mut(usize::from(slot))?.take());
        if let Some((kind, items)) = used.zip(self.rules.parts.items.as_ref()) {
            items.apply(kind, player, self.tick, self);
        }
        player.turn_on_the_spot(self.rules);
        if let Some((skill, aim)) = player.casting.take() {
            self.cast(player, skill, aim);
        }
        match &self.rules.parts.free_movement {
            _ if !is_in_play || player.life.is_out => {}
            Some(free) => player.glide(free, self),
            None => player.walk(self),
        }
        // Clients work out progress from speed, so it is news only when it does not follow.
        let is_news = shown(player) != before || player.progress != progress + player.speed;
        if is_news || self.outcome.roster.binary_search(&player.id).is_ok() {
            self.outcome.moved.push((player.id, before.0));
        }
    }

    fn cast(&mut self, player: &mut Player, position: u8, aim: Option<(u32, u32)>) {
        let (rules, rank) = (self.rules, player.gear.rank);
        let skill = &rules.skills[usize::from(position)];
        let ((pattern, reach), mut target) = (skill.at_rank(rank), player.tile());
        match skill.effect {
            Effect::Dash => player.dash(reach, self),
            // With nowhere to land, nothing is spent.
            Effect::Teleport if !player.teleport(reach, self) => return,
            Effect::Teleport => {}
            Effect::Mine => rules.parts.mines.iter().for_each(|mines| mines.lay(player, self)),
            Effect::Hit | Effect::Paint | Effect::Destroy | Effect::Mend | Effect::Block | Effect::Erase => {
                let ahead = (0..=reach).rev().map(|tiles| player.facing.from(player.tile(), tiles));
                let on_board = aim.into_iter().chain(ahead).find(|&(x, y)| self.territory.cell(x, y).is_some());
                target = on_board.unwrap_or(target);
                let tiles = turned(pattern, target, player.facing);
                tiles.clone().for_each(|tile| self.edit(tile, player.id, true, |it| skill.effect.on(it, player.team)));
                self.strike(Blow { by: player.id, doses: &skill.traits.inflicts, ..Blow::default() }, |spot| {
                    spot.team != player.team && tiles.clone().any(|tile| tile == spot.tile)
                });
                self.triggers.extend(tiles.filter(|_| skill.traits.sets_off_mines).map(|tile| (tile, 1)));
            }
        }
        if skill.traits.is_weapon || !skill.traits.on_user.is_empty() {
            player.gear.has_fired |= skill.traits.is_weapon;
            player.gear.take_doses(&skill.traits.on_user, self.tick, rules);
            self.outcome.geared.push(player.id);
        }
        let factor = rules.parts.levels.as_ref().map_or(1000, |levels| at_rank(&levels.steps, rank).cooldown_factor);
        let ready_at = self.tick + ((u64::from(skill.cooldown_ticks) * u64::from(factor) / 1000) as Tick).max(1);
        player.ready_at[usize::from(position)] = ready_at;
        let cast = Cast { player: player.id, skill: position, target, facing: player.facing, ready_at, rank };
        self.outcome.casts.push(cast);
    }

    /// The rest of the tick, once the players have moved. `ticks_left` is for the events, which only `playing` has.
    pub fn run_parts(&mut self, players: &mut [Player], seed: u64, ticks_left: Option<Tick>) {
        let parts = &self.rules.parts;
        if let Some(trails) = &parts.trails {
            for (_, tiles) in std::mem::take(&mut self.field.abandoned) {
                self.trails.remove(tiles, self.outcome);
            }
            trails.settle(players, self);
        }
        if parts.items.is_some() {
            self.visits.extend(players.iter().filter(|it| !it.life.is_out).map(|player| (player.tile(), player.id)));
            self.visits.sort_unstable();
            self.visits.dedup();
        }
        // Items may add things on the way, and those first act in the next tick.
        let mut things = std::mem::take(&mut self.field.things);
        things.retain_mut(|thing| self.run_thing(thing, players));
        things.append(&mut self.field.things);
        self.field.things = things;
        parts.mines.iter().for_each(|mines| mines.disturb(self));
        for (position, event) in (0..).zip(&parts.events) {
            if ticks_left.is_some_and(|left| event.is_due(left)) {
                event.mark(position, seed, self);
            }
        }
        self.land_hits(players);
        players.iter_mut().for_each(|player| player.gear.statuses.retain(|active| active.until > self.tick + 1));
    }

    /// Returns whether it stays.
    fn run_thing(&mut self, thing: &mut Thing, players: &mut [Player]) -> bool {
        let (parts, is_due) = (&self.rules.parts, self.tick >= thing.ends_at);
        let area = |thing: &Thing, turn: &Self| thing.area(turn.rules, turn.territory);
        let stays = match (&thing.kind, &parts.mines, &parts.items) {
            (ThingKind::Mine { depth, blast, .. }, Some(mines), _) if is_due => {
                mines.burst(thing, *depth, blast, self);
                false
            }
            (&ThingKind::Item(kind), _, Some(items)) => !items.offer(kind, thing.tile(), players, self),
            (&ThingKind::Runner(kind), _, Some(items)) => {
                let (item, before) = (&items.kinds[usize::from(kind)], area(thing, self));
                let stays = item.runner.is_some_and(|runner| runner.run(thing, &item.inflicts, self));
                if stays {
                    self.outcome.things.push((thing.id, Some(before)));
                } else {
                    self.outcome.gone.push((thing.id, before));
                }
                return stays;
            }
            (&ThingKind::Disc(event), ..) if is_due => {
                parts.events[usize::from(event)].strike(event, thing, self);
                false
            }
            (&ThingKind::Lane { event, .. }, ..) if self.tick >= thing.starts_at => {
                parts.events[usize::from(event)].sweep(thing, self);
                !is_due
            }
            _ => true,
        };
        if !stays {
            self.outcome.gone.push((thing.id, area(thing, self)));
        }
        stays
    }
}

//! One tick. Everyone acts on the board as the last tick left it. What they do to it and to each other is gathered and
//! lands at the end, so the order in which they act decides nothing.

use paintwar_motion::{Direction, Ground, Tile};
use paintwar_territory::{Cell, Edit, Op, State, Team, Tick, row_rects};

use crate::{
    Abilities, Cast, Effect, EndReason, Game, Moment, Phase, Player, PlayerId, Referee, Strike,
    core::{Arrival, Author, Core, Hit, Target, TickEvent},
    judge,
    part::Part,
    standings,
};

impl Game {
    /// Runs one tick, unless the match is finished.
    pub fn step(&mut self) {
        if self.phase() == Phase::Finished {
            return;
        }
        self.begin_tick();
        if !self.rules().is_hosted() {
            self.move_players();
        }
        self.run_parts(|part, core| part.after_players(core));
        self.land_hits();
        self.clear_obstacles_if_due();
        self.run_parts(|part, core| part.before_board(core));
        // Commands and rules are checked against the territory's limits, so only its very last tick can fail here.
        if self.land_edits().is_err() {
            return self.core.finish(EndReason::Failed);
        }
        self.run_parts(|part, core| part.after_board(core));
        self.core.outcome.tidy();
        self.add_up();
        if self.core.progress.verdict.is_some() {
            self.core.finish(EndReason::Stopped);
        } else if self.rules().referee != Referee::Script {
            judge::judge(&mut self.core);
        }
    }

    /// Gives each part its turn, and then tells them all what they have announced.
    #[inline]
    fn run_parts(&mut self, mut act: impl FnMut(&mut dyn Part, &mut Core)) {
        self.parts.for_each_mut(|part| act(part, &mut self.core));
        self.tell_parts();
    }

    fn tell_parts(&mut self) {
        while let Some(event) = self.core.events.pop_front() {
            self.parts.for_each_mut(|part| part.hear(&event, &mut self.core));
        }
    }

    fn begin_tick(&mut self) {
        let core = &mut self.core;
        std::mem::swap(&mut core.outcome, &mut core.next_outcome);
        core.next_outcome.clear();
        self.carry_out_waiting_actions();
        let core = &mut self.core;
        core.outcome.roster.sort_unstable();
        core.outcome.roster.dedup();
        let players = &core.progress.players;
        core.outcome.roster.retain(|id| players.binary_search_by_key(id, |player| player.id).is_ok());
        core.contributions.clear();
        core.targets.clear();
        // Only a part or a referee can make a hit do anything.
        if self.parts.are_used() || core.rules.referee != Referee::None {
            for player in players.iter().filter(|player| !player.is_out) {
                let (tile, position) = (player.tile(), player.position());
                core.targets.push(Target { player: player.id, team: player.team, tile, position });
            }
        }
        self.run_parts(|part, _| part.before_tick());
    }

    fn move_players(&mut self) {
        for position in 0..self.players().len() {
            self.take_turn(position);
        }
        // Viewports must hear that someone who was put elsewhere has left the old place.
        let core = &mut self.core;
        for (id, left) in std::mem::take(&mut core.displaced) {
            if let Ok(position) = core.outcome.moved.binary_search_by_key(&id, |(moved, _)| *moved) {
                core.outcome.moved[position].1 = left;
            }
        }
    }

    /// One player turns, uses its skill and moves. `position` is its place among the players.
    fn take_turn(&mut self, position: usize) {
        let shown = |player: &Player| (player.tile(), player.facing, player.speed, player.velocity, player.seq);
        let player = &mut self.core.progress.players[position];
        let (shown_before, progress_before) = (shown(player), player.progress);
        player.seq = player.next_seq;

        let mut abilities = self.abilities(&self.players()[position]);
        if self.parts.are_used() {
            self.run_parts(|part, core| part.before_player(position, &abilities, core));
            abilities = self.abilities(&self.players()[position]);
        }
        let player = &mut self.core.progress.players[position];
        let casting = player.casting.take();
        player.avatar.turn_on_the_spot(casting.is_some(), abilities.gait);
        if let Some((skill, aim)) = casting {
            cast(position, skill, aim, &abilities, &mut self.core);
            self.tell_parts();
            abilities = self.abilities(&self.players()[position]);
        }
        if self.phase().is_in_play() && !self.players()[position].is_out {
            move_avatar(position, &abilities, &mut self.core, |avatar, ground| avatar.advance(abilities.gait, ground));
            self.tell_parts();
        }

        let (player, outcome) = (&self.core.progress.players[position], &mut self.core.outcome);
        // Clients work out progress from speed, so it is news only when it does not follow.
        let is_news = shown(player) != shown_before || player.progress != progress_before + player.speed;
        if is_news || outcome.roster.binary_search(&player.id).is_ok() || self.core.displaced.contains_key(&player.id) {
            outcome.moved.push((player.id, shown_before.0));
        }
    }

    fn land_hits(&mut self) {
        let mut hits = std::mem::take(&mut self.core.hits);
        hits.sort_by_key(|(victim, _)| *victim);
        for on_one_victim in hits.chunk_by(|a, b| a.0 == b.0) {
            if let Ok(position) = self.core.position_of(on_one_victim[0].0)
                && !self.players()[position].is_out
            {
                self.land_hits_on(position, on_one_victim);
            }
        }
    }

    fn land_hits_on(&mut self, position: usize, hits: &[(PlayerId, Hit)]) {
        let abilities = self.abilities(&self.players()[position]);
        let core = &mut self.core;
        let mut push = [0, 0];
        for (victim, hit) in hits {
            let is_by_rival =
                hit.by != 0 && !core.player(hit.by).is_ok_and(|by| by.team == core.progress.players[position].team);
            if core.rules.referee != Referee::None && is_by_rival && !abilities.is_shielded {
                core.outcome.strikes.push(Strike { player: *victim, by: hit.by, cause: hit.cause.clone() });
            }
            let since = core.next_tick() + 1;
            core.announce(TickEvent::StatusesGiven { player: *victim, statuses: hit.statuses.clone(), since });
            push = [push[0] + hit.push[0], push[1] + hit.push[1]];
            let kind = if abilities.is_shielded { "blocked" } else { "hit" };
            core.outcome.moments.push(Moment { by: hit.by, ..Moment::of(kind, &core.progress.players[position]) });
            core.outcome.geared.push(*victim);
        }
        if push != [0, 0] && abilities.can_be_pushed && !abilities.is_shielded {
            core.outcome.note_moved(&core.progress.players[position]);
            let mut avatar = core.progress.players[position].avatar;
            avatar.push(push, abilities.gait, &mut Pushed(core));
            core.progress.players[position].avatar = avatar;
        }
        self.tell_parts();
    }

    fn clear_obstacles_if_due(&mut self) {
        let core = &mut self.core;
        let Some(end) = core.progress.phase_ends_at else { return };
        let ticks_before_end = core.rules.obstacles_clear_ticks;
        let is_due = ticks_before_end > 0 && end.saturating_sub(ticks_before_end) == core.next_tick();
        if is_due && core.progress.phase == Phase::Playing {
            let obstacles = row_rects(core.territory.cells(), core.territory.width(), Cell::OBSTACLE);
            core.progress.edits.extend(obstacles.map(Edit::clear));
        }
    }

    fn land_edits(&mut self) -> Result<(), paintwar_territory::Error> {
        let core = &mut self.core;
        for contribution in &core.contributions {
            let player = u16::try_from(contribution.player).unwrap_or(0);
            core.territory.credit_next(player, contribution.op, contribution.tile);
        }
        core.territory.step(&core.progress.edits)?;
        core.progress.edits.clear();
        core.last_edit_cost = Some(std::mem::take(&mut core.batch).cost());
        core.outcome.took_seq = core.progress.waiting_seq > 0;
        if core.outcome.took_seq {
            core.progress.taken_seq = std::mem::take(&mut core.progress.waiting_seq);
        }
        core.progress.bases_changed |= core.territory.changes().bases_changed;
        Ok(())
    }

    /// Adds the tick to each player's and each team's figures.
    fn add_up(&mut self) {
        let Core { progress, territory, outcome, .. } = &mut self.core;
        for player in &progress.players {
            if player.connected
                && progress.phase.is_in_play()
                && let Some(credit) = progress.credits.of(player.id)
            {
                credit.connected_ticks = credit.connected_ticks.saturating_add(1);
            }
        }
        for cast in &outcome.casts {
            if let Some(credit) = progress.credits.of(cast.player) {
                credit.casts = credit.casts.saturating_add(1);
            }
        }
        progress.credits.add_tick(&progress.players, territory);
        standings::tally(&mut progress.totals, territory);
    }
}

/// Uses the skill at `skill_position` for the player at `position`.
fn cast(position: usize, skill_position: u8, aim: Option<Tile>, abilities: &Abilities, core: &mut Core) {
    let player = &core.progress.players[position];
    let (id, team, start, facing) = (player.id, player.team, player.tile(), player.facing);
    let skill = &core.rules.skills[usize::from(skill_position)];
    let level_index = abilities.level_index;
    let (effect, reach, cooldown_ticks) = (skill.effect, skill.at_level(level_index).1, skill.cooldown_ticks);
    let (mut target, mut tiles) = (start, Vec::new());
    if effect.has_pattern() {
        let straight_ahead = (0..=reach).rev().map(|tiles| facing.from(start, tiles));
        target = aim.into_iter().chain(straight_ahead).find(|&tile| core.cell(tile).is_some()).unwrap_or(start);
        tiles.extend(skill.tiles(level_index, target, facing));
        let hit = Hit { by: id, cause: skill.name.clone(), statuses: skill.traits.inflicts.clone(), ..Hit::default() };
        core.strike(&hit, |other| other.team != team && tiles.contains(&other.tile));
        for &tile in &tiles {
            core.edit_tile(tile, Author::WithSkill(id), |cell| effect.on(cell, team));
        }
    } else if effect == Effect::Dash {
        move_avatar(position, abilities, core, |avatar, ground| avatar.dash(reach, ground));
    } else if effect == Effect::Teleport {
        // With nowhere to land, nothing is spent.
        let Some(length) = player.teleport_length(reach, &core.territory) else { return };
        for step in 1..=length {
            core.announce(TickEvent::JumpedOver { player: id, team, tile: facing.from(start, step) });
        }
        move_avatar(position, abilities, core, |avatar, ground| avatar.jump(length, ground));
    }
    core.announce(TickEvent::Cast { player: id, skill: skill_position, level_index, tiles });

    let cooldown = (u64::from(cooldown_ticks) * u64::from(abilities.cooldown_factor) / 1000) as Tick;
    let ready_at = core.next_tick() + cooldown.max(1);
    core.progress.players[position].ready_at[usize::from(skill_position)] = ready_at;
    core.outcome.casts.push(Cast { player: id, skill: skill_position, target, facing, ready_at, level_index });
}

/// Moves a player's avatar over the board, painting as it goes.
#[inline]
fn move_avatar(
    position: usize,
    abilities: &Abilities,
    core: &mut Core,
    motion: impl FnOnce(&mut paintwar_motion::Avatar, &mut Walked),
) {
    let Player { id: player, team, mut avatar, .. } = core.progress.players[position];
    motion(&mut avatar, &mut Walked { player, team, abilities, core });
    core.progress.players[position].avatar = avatar;
}

/// The board under a player who moves by its own doing.
struct Walked<'a> {
    player: PlayerId,
    team: Team,
    abilities: &'a Abilities,
    core: &'a mut Core,
}

impl Walked<'_> {
    fn paint(&mut self, tile: Tile, can_take: impl Fn(Cell) -> bool) {
        if self.abilities.paints {
            let op = Op::Paint(self.team);
            self.core.edit_tile(tile, Author::Walking(self.player), |cell| can_take(cell).then_some(op));
        }
    }
}

impl Ground for Walked<'_> {
    fn is_floor(&self, tile: Tile) -> bool {
        self.core.floor_at(tile).is_some()
    }

    fn speed_on(&self, tile: Tile) -> u32 {
        let (cell, speeds) = (self.core.cell(tile).unwrap_or(Cell::NEUTRAL), self.abilities.speeds);
        match cell.owner() {
            Some(owner) if owner != self.team => speeds.enemy_paint,
            Some(_) if cell.state() == State::Connected || self.abilities.is_fast_on_loose_paint => speeds.own_paint,
            Some(_) | None => speeds.neutral,
        }
    }

    fn arrive(&mut self, from: Tile, to: Tile, facing: Direction) {
        let takes_any = self.core.rules.walking_takes_enemy_paint;
        self.paint(to, |cell| cell.is_bare_floor() || takes_any && !cell.is_blocked());
        let arrival = Arrival { player: self.player, from, to, facing };
        self.core.announce(TickEvent::Arrived(arrival));
        if self.core.rules.referee != Referee::None {
            self.core.outcome.arrivals.push(arrival);
        }
    }

    fn stay(&mut self, tile: Tile) {
        self.paint(tile, Cell::is_bare_floor);
    }

    fn crash(&mut self) {
        self.core.announce(TickEvent::Crashed(self.player));
    }
}

/// The board under a player who is pushed, which paints nothing and picks nothing up.
struct Pushed<'a>(&'a Core);

impl Ground for Pushed<'_> {
    fn is_floor(&self, tile: Tile) -> bool {
        self.0.floor_at(tile).is_some()
    }

    fn speed_on(&self, _: Tile) -> u32 {
        0
    }

    fn arrive(&mut self, _: Tile, _: Tile, _: Direction) {}

    fn stay(&mut self, _: Tile) {}
}

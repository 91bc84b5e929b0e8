//! Carries out a referee's actions. They have been checked, in `referee/limits.rs`.

mod limits;

use paintwar_motion::{Avatar, Tile};
use paintwar_territory::{Team, Tick};

use crate::{
    Action, Display, Game, PlayerId, Refusal, TimedStatus,
    core::{Arrival, TickEvent},
    seats,
};

/// A score and its change are then both within what every client holds.
const MAX_POINTS: u32 = i32::MAX as u32;
/// How far from a blocked tile a teleport looks for floor.
const LANDING_RADIUS: i32 = 8;

impl Game {
    /// Takes one action of a script, which runs just after a tick.
    pub(crate) fn act_now(&mut self, action: &Action) -> Result<(), Refusal> {
        self.core.batch = self.check_actions(&[], std::slice::from_ref(action))?;
        if action.player().is_some() {
            self.core.progress.rulings.waiting.push(action.clone());
        } else {
            self.carry_out(action);
        }
        Ok(())
    }

    /// Keeps a host's actions, which have been checked, for the next tick.
    pub(crate) fn keep_for_next_tick(&mut self, actions: &[Action]) {
        for action in actions {
            if let Action::Edit(edit) = action {
                self.core.progress.edits.push(*edit);
            } else {
                self.core.progress.rulings.waiting.push(action.clone());
            }
        }
    }

    /// The first thing in a tick, so that a player who is knocked out or stunned does nothing in it.
    pub(crate) fn carry_out_waiting_actions(&mut self) {
        for action in std::mem::take(&mut self.core.progress.rulings.waiting) {
            self.carry_out(&action);
        }
        let rulings = &self.core.progress.rulings;
        if rulings.benched.is_empty() && rulings.eliminated.is_empty() || self.rules().is_hosted() {
            return;
        }
        for position in 0..self.players().len() {
            let player = &self.players()[position];
            let back_at = self.rulings().benched.get(&player.id).copied();
            if self.rulings().eliminated.contains_key(&player.team) {
                if back_at != Some(0) {
                    self.bench(position, 0);
                }
            } else if back_at.is_some_and(|tick| tick <= self.core.next_tick()) {
                self.return_to_base(position);
            }
        }
    }

    fn carry_out(&mut self, action: &Action) {
        // A player may have left since the action was taken.
        let Ok(position) = action.player().map_or(Ok(0), |player| self.core.position_of(player)) else { return };
        let core = &mut self.core;
        match *action {
            Action::Edit(edit) => core.progress.edits.push(edit),
            Action::AddPoints { team, points } => {
                let total = core.progress.rulings.points.entry(team).or_default();
                core.outcome.rulings.points_before.entry(team).or_insert(*total);
                *total = total.saturating_add_signed(points).min(MAX_POINTS);
            }
            Action::Eliminate { team } => {
                if !core.progress.rulings.eliminated.contains_key(&team) {
                    core.progress.rulings.eliminated.insert(team, core.territory.tick());
                    core.outcome.rulings.eliminated.push(team);
                }
            }
            Action::Finish { ref ranking, ref data } => {
                core.progress.verdict.get_or_insert_with(|| (ranking.clone(), data.clone()));
            }
            Action::Teleport { tile, .. } => self.teleport(position, tile),
            Action::SetTeam { team, .. } => self.move_to_team(position, team),
            Action::Inflict { player, status, ticks } => {
                let (statuses, since) = (vec![TimedStatus { status, ticks }], core.next_tick());
                core.announce(TickEvent::Cured { player, status });
                core.announce(TickEvent::StatusesGiven { player, statuses, since });
            }
            Action::Cure { player, status } => core.announce(TickEvent::Cured { player, status }),
            Action::KnockOut { player, ticks } => {
                if core.progress.rulings.benched.get(&player) != Some(&0) {
                    let back_at = core.next_tick() + ticks;
                    self.bench(position, back_at);
                }
            }
            Action::Show { ref id, ref display } => self.replace_display(id, Some(display)),
            Action::Hide { ref id } => self.replace_display(id, None),
            Action::Announce { ref text, to } => core.outcome.rulings.announcements.push((text.clone(), to)),
            Action::Goal { ref id, goal: Some(goal) } => _ = core.progress.rulings.goals.insert(id.clone(), goal),
            Action::Goal { ref id, goal: None } => _ = core.progress.rulings.goals.remove(id),
        }
    }

    fn replace_display(&mut self, id: &str, new: Option<&Display>) {
        let displays = &mut self.core.progress.rulings.displays;
        if displays.get(id) == new {
            return;
        }
        let old = match new {
            Some(display) => displays.insert(id.into(), display.clone()),
            None => displays.remove(id),
        };
        self.core.outcome.rulings.displays.entry(id.into()).or_insert(old.map(|display| display.to));
    }

    /// The player goes on holding its direction, since its client will not send that again.
    fn teleport(&mut self, position: usize, wanted: Tile) {
        // With no floor near, it stays where it is, since it could never walk out.
        let Some(tile) = self.floor_nearest(wanted) else { return };
        let player = &self.players()[position];
        let (id, facing, controls) = (player.id, player.facing, player.controls);
        self.place(position, Avatar { controls, ..Avatar::at(tile, facing) });
        self.note_appearance(id, tile);
    }

    fn floor_nearest(&self, (x, y): Tile) -> Option<Tile> {
        for distance in 0..=LANDING_RADIUS {
            for down in -distance..=distance {
                for across in [down.abs() - distance, distance - down.abs()] {
                    let tile = (x.wrapping_add_signed(across), y.wrapping_add_signed(down));
                    if self.core.floor_at(tile).is_some() {
                        return Some(tile);
                    }
                }
            }
        }
        None
    }

    fn move_to_team(&mut self, position: usize, team: Team) {
        let player = &mut self.core.progress.players[position];
        if player.team != team {
            player.team = team;
            self.core.outcome.roster.push(player.id);
        }
    }

    /// `back_at` is 0 for a player who does not come back.
    fn bench(&mut self, position: usize, back_at: Tick) {
        let player = &mut self.core.progress.players[position];
        let (id, standing_still) = (player.id, Avatar::at(player.tile(), player.facing));
        player.is_out = true;
        player.casting = None;
        self.place(position, standing_still);
        self.core.progress.rulings.benched.insert(id, back_at);
        self.core.outcome.rulings.benched.push(id);
        self.core.announce(TickEvent::Benched(id));
    }

    fn return_to_base(&mut self, position: usize) {
        let (id, team) = (self.players()[position].id, self.players()[position].team);
        self.core.progress.rulings.benched.remove(&id);
        self.core.outcome.rulings.benched.push(id);
        if self.parts.home_size().is_some() {
            // The part that places the players brings it back.
            return self.core.announce(TickEvent::Unbenched(id));
        }
        // A player whose team has lost its last base gets up where it fell.
        let has_base = self.territory().bases().iter().any(|base| base.team == team);
        let (tile, facing) = (self.players()[position].tile(), self.players()[position].facing);
        let fallen = Avatar::at(self.floor_nearest(tile).unwrap_or(tile), facing);
        let avatar = if has_base { seats::start_on_base(team, id as usize, &self.core) } else { fallen };
        self.core.progress.players[position].is_out = false;
        self.place(position, avatar);
        self.note_appearance(id, avatar.tile());
    }

    fn place(&mut self, position: usize, avatar: Avatar) {
        let player = &mut self.core.progress.players[position];
        self.core.displaced.entry(player.id).or_insert(player.tile());
        player.avatar = avatar;
    }

    /// A player who appears on a tile meets any rival there, as one who walks onto it does.
    fn note_appearance(&mut self, player: PlayerId, tile: Tile) {
        self.core.outcome.arrivals.push(Arrival { player, from: tile, to: tile, facing: Default::default() });
    }
}

//! Commands. Each is checked in full before it changes anything.

use std::collections::BTreeSet;

use paintwar_motion::{Controls, Tile};
use paintwar_territory::{Batch, Edit, Op, Team};

use crate::{Command, EndReason, Game, Phase, Player, PlayerId, Ranking, Refusal, outcome::note_once, seats};

/// Even if every byte is escaped, it fits in each part of an `end` message.
const MAX_DATA_BYTES: usize = 2048;

impl Game {
    /// The most edits that a host may gather for one tick: about ten request bodies of the default size.
    pub const MAX_EDITS: usize = 1 << 18;

    /// Takes a command, or says why not. Moves, skills and edits show in the next tick.
    pub fn apply(&mut self, command: &Command) -> Result<(), Refusal> {
        self.require_phase(self.phase() != Phase::Finished)?;
        match *command {
            Command::Move { player, direction, seq } => {
                self.check_input(command, player)?;
                let gait = self.abilities(self.core.player(player)?).gait;
                let player = self.core.player_mut(player)?;
                player.avatar.hold(direction, gait);
                player.accept(seq);
                self.show_to_parts(command);
            }
            Command::Steer { player, stick: (across, down), seq } => {
                self.check_input(command, player)?;
                let free = self.rules().free_movement.ok_or(Refusal::NotInRules("free movement"))?;
                let player = self.core.player_mut(player)?;
                player.avatar.steer(free.read([across.into(), down.into()]));
                player.accept(seq);
            }
            Command::Cast { player, skill, target, seq } => {
                self.check_cast(player, skill, target)?;
                let player = self.core.player_mut(player)?;
                player.casting = Some((skill, target));
                player.accept(seq);
            }
            Command::UseItem { player, seq, .. } => {
                self.check_input(command, player)?;
                if !self.show_to_parts(command) {
                    return Err(Refusal::NotInRules("items"));
                }
                self.core.player_mut(player)?.accept(seq);
            }
            Command::Choose { player, .. } => {
                self.ask_parts(command, self.core.player(player)?)?;
                if !self.show_to_parts(command) {
                    return Err(Refusal::NotInRules("weapons"));
                }
            }
            Command::Edit { ref edits, seq } => {
                self.core.batch = self.price_edits(edits)?;
                self.core.progress.edits.extend(edits);
                if seq != 0 {
                    self.core.progress.waiting_seq = seq;
                }
            }
            Command::Declare { ref ranking, ref data } => self.declare(ranking, data)?,
            Command::Join { ref name, team, bot } => self.join(name, team, bot)?,
            Command::SetTeam { player, team } => self.change_team(player, team)?,
            Command::Leave { player } => self.unseat(player)?,
            Command::SetConnected { player: id, connected } => {
                let player = self.core.player_mut(id)?;
                player.connected = connected;
                player.avatar.controls = Controls::default();
                note_once(&mut self.core.next_outcome.roster, id);
            }
            Command::SetLobbyEnd(tick) => {
                self.require_phase(self.phase() == Phase::Lobby)?;
                self.core.progress.phase_ends_at = tick;
            }
            Command::Start => {
                self.require_phase(self.phase() == Phase::Lobby)?;
                let duration = self.rules().duration_ticks;
                self.core.progress.phase_ends_at = if duration > 0 { Some(self.tick() + duration) } else { None };
                self.core.progress.phase = Phase::Playing;
            }
            Command::End(reason) => self.core.finish(reason),
        }
        Ok(())
    }

    fn require_phase(&self, is_right: bool) -> Result<(), Refusal> {
        if is_right { Ok(()) } else { Err(Refusal::WrongPhase(self.phase())) }
    }

    /// A player whose avatar can take an input now.
    fn in_play(&self, player: PlayerId) -> Result<&Player, Refusal> {
        if self.rules().is_hosted() {
            return Err(Refusal::Hosted);
        }
        self.require_phase(self.phase().is_in_play())?;
        self.core.player(player)
    }

    /// Whether a player's input is refused by the phase or by a part.
    pub fn check_input(&self, command: &Command, player: PlayerId) -> Result<(), Refusal> {
        self.ask_parts(command, self.in_play(player)?)
    }

    fn ask_parts(&self, command: &Command, player: &Player) -> Result<(), Refusal> {
        self.parts.try_for_each(|part| part.check_command(command, player, &self.core))
    }

    /// Returns whether the command is one of a part's own.
    fn show_to_parts(&mut self, command: &Command) -> bool {
        let mut is_taken = false;
        self.parts.for_each_mut(|part| is_taken |= part.take_command(command, &mut self.core));
        is_taken
    }

    /// Whether [`Command::Cast`] would take this.
    pub fn check_cast(&self, id: PlayerId, position: u8, target: Option<Tile>) -> Result<(), Refusal> {
        let player = self.in_play(id)?;
        let skill = self.rules().skills.get(usize::from(position)).ok_or(Refusal::UnknownSkill)?;
        if player.casting.is_some() {
            return Err(Refusal::AlreadyCasting);
        }
        let ready_at = player.ready_at[usize::from(position)];
        if self.core.next_tick() < ready_at {
            return Err(Refusal::CoolingDown { ready_at });
        }
        let abilities = self.abilities(player);
        if let Some((x, y)) = target {
            let reach = skill.at_level(abilities.level_index).1;
            if self.core.cell((x, y)).is_none() || x.abs_diff(player.x) + y.abs_diff(player.y) > reach {
                return Err(Refusal::OutOfReach { reach });
            }
        }
        if player.is_out {
            return Err(Refusal::NotReady("the player is not on the board"));
        }
        self.parts.try_for_each(|part| part.check_cast(position, player, &abilities, &self.core))
    }

    /// Whether [`Command::Edit`] would take these, and if so what the next tick's edits would then come to.
    pub fn price_edits(&self, edits: &[Edit]) -> Result<Batch, Refusal> {
        if !self.rules().is_hosted() {
            return Err(Refusal::NotHosted);
        }
        if self.core.progress.edits.len() + edits.len() > Self::MAX_EDITS {
            return Err(Refusal::TooManyEdits { limit: Self::MAX_EDITS });
        }
        Ok(self.territory().add_to_batch(self.core.batch.clone(), edits)?)
    }

    fn declare(&mut self, ranking: &Ranking, data: &str) -> Result<(), Refusal> {
        if !self.rules().is_hosted() {
            return Err(Refusal::NotHosted);
        }
        if data.len() > MAX_DATA_BYTES {
            return Err(Refusal::TooMuchData { limit: MAX_DATA_BYTES });
        }
        if let Ranking::Ordered(teams) = ranking {
            self.check_ranked_teams(teams)?;
        }
        self.core.progress.verdict = Some((ranking.clone(), data.into()));
        if !self.has_waiting_edits() {
            self.core.finish(EndReason::Stopped);
        }
        Ok(())
    }

    fn check_ranked_teams(&self, ranked: &[Team]) -> Result<(), Refusal> {
        // A team whose first base is among the waiting edits exists by the time that the match ends.
        let mut known: BTreeSet<_> = self.territory().teams().iter().copied().collect();
        for edit in &self.core.progress.edits {
            if let Op::AddBase(team) = edit.op {
                known.insert(team);
            }
        }
        let mut seen = BTreeSet::new();
        for &team in ranked {
            if !known.contains(&team) {
                return Err(Refusal::UnknownTeam(team));
            }
            if !seen.insert(team) {
                return Err(Refusal::RankedTwice(team));
            }
        }
        Ok(())
    }

    /// Whether [`Command::Join`] would seat a person on this team, or with `None` on any.
    pub fn check_join(&self, team: Option<Team>) -> Result<(), Refusal> {
        self.require_phase(self.phase() != Phase::Finished)?;
        seats::find(team, false, &self.core)?;
        Ok(())
    }

    /// Finds a seat, and sends away any bot that has it.
    fn make_room(&mut self, team: Option<Team>, is_bot: bool) -> Result<Team, Refusal> {
        let seat = seats::find(team, is_bot, &self.core)?;
        if let Some(bot) = seat.displaced {
            self.unseat(bot)?;
        }
        Ok(seat.team)
    }

    fn join(&mut self, name: &str, team: Option<Team>, bot: bool) -> Result<(), Refusal> {
        let team = self.make_room(team, bot)?;
        let player = Player {
            id: self.core.progress.last_player + 1,
            team,
            name: name.into(),
            bot,
            connected: !bot,
            avatar: seats::start_of(team, &self.core),
            ready_at: vec![0; self.rules().skills.len()],
            ..Player::default()
        };
        self.core.progress.last_player = player.id;
        self.core.next_outcome.roster.push(player.id);
        self.core.progress.players.push(player);
        let position = self.players().len() - 1;
        self.parts.for_each_mut(|part| part.on_join(position, &mut self.core));
        Ok(())
    }

    fn change_team(&mut self, id: PlayerId, team: Team) -> Result<(), Refusal> {
        self.require_phase(self.phase() == Phase::Lobby)?;
        if self.core.player(id)?.team == team {
            return Ok(());
        }
        self.make_room(Some(team), false)?;
        let start = seats::start_of(team, &self.core);
        let player = self.core.player_mut(id)?;
        let left = player.tile();
        player.team = team;
        player.avatar = start;
        if !self.core.reseated.iter().any(|(moved, _)| *moved == id) {
            self.core.reseated.push((id, left));
            self.core.next_outcome.roster.push(id);
        }
        Ok(())
    }

    fn unseat(&mut self, id: PlayerId) -> Result<(), Refusal> {
        let position = self.core.position_of(id)?;
        let player = self.core.progress.players.remove(position);
        self.parts.for_each_mut(|part| part.on_leave(&player));
        self.core.next_outcome.left.push(id);
        Ok(())
    }
}

//! Commands. Each is checked in full before it changes anything.

use paintwar_motion::{Controls, Tile};
use paintwar_territory::Team;

use crate::{Command, EndReason, Game, Phase, Player, PlayerId, Ranking, Refusal, judge, outcome::note_once, seats};

impl Game {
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
            Command::Act(ref action) => {
                self.require_phase(self.phase().is_in_play())?;
                self.act_now(action)?;
            }
            Command::Judge => judge::judge(&mut self.core),
            Command::Forfeit(ref teams) => {
                self.require_phase(self.phase().is_in_play())?;
                if let Some(&team) = teams.iter().find(|&&team| !self.core.has_team(team)) {
                    return Err(Refusal::UnknownTeam(team));
                }
                judge::forfeit(&mut self.core, teams);
            }
            Command::Edit { ref edits, ref actions, seq } => {
                self.core.batch = self.check_actions(edits, actions)?;
                self.core.progress.edits.extend(edits);
                self.keep_for_next_tick(actions);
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

    fn declare(&mut self, ranking: &Ranking, data: &str) -> Result<(), Refusal> {
        self.check_verdict(ranking, data, &[])?;
        self.core.progress.verdict = Some((ranking.clone(), data.into()));
        if !self.has_waiting_edits() {
            self.core.finish(EndReason::Stopped);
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
        self.core.displaced.entry(id).or_insert(left);
        note_once(&mut self.core.next_outcome.roster, id);
        Ok(())
    }

    fn unseat(&mut self, id: PlayerId) -> Result<(), Refusal> {
        let position = self.core.position_of(id)?;
        let player = self.core.progress.players.remove(position);
        self.parts.for_each_mut(|part| part.on_leave(&player));
        self.core.progress.rulings.benched.remove(&id);
        self.core.next_outcome.left.push(id);
        Ok(())
    }
}

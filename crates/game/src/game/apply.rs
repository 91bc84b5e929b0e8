//! Commands: each is checked in full before it changes anything.

use paintwar_territory::{Rect, Team};

use super::{Game, Phase, hosting::shaped};
use crate::{
    Body, Command, Direction, Effect, EndReason, Gear, Life, Player, PlayerId, Ranking, Record, Refusal, Rules, Winner,
};

/// The most players who have left a round of trails that its result lists.
const MAX_RECORDS: usize = 20_000;

impl Game {
    /// Takes a command, or says why not. Moves, skills and edits show in the next tick.
    pub fn apply(&mut self, command: &Command) -> Result<(), Refusal> {
        let phase = self.state.phase;
        let require = |allowed: bool| if allowed { Ok(()) } else { Err(Refusal::WrongPhase(phase)) };
        require(phase != Phase::Finished)?;
        match *command {
            Command::Move { .. } | Command::Cast { .. } if self.state.rules.is_hosted() => return Err(Refusal::Hosted),
            Command::Move { player, direction, seq } => {
                require(phase.is_in_play())?;
                let next_tick = self.tick() + 1;
                let (player, rules) = self.player_mut(player)?;
                // A move that was on its way at the death brings nobody back.
                player.life.is_coming |= player.life.death.is_some_and(|death| next_tick >= death.back_at);
                player.hold(direction, rules);
                player.next_seq = seq.unwrap_or(player.next_seq);
            }
            Command::Cast { player, skill, target, seq } => {
                require(phase.is_in_play())?;
                self.check_cast(player, skill, target)?;
                let (player, _) = self.player_mut(player)?;
                player.casting = Some((skill, target));
                player.next_seq = seq.unwrap_or(player.next_seq);
            }
            Command::Steer { player, stick, seq } => {
                require(phase.is_in_play())?;
                let (player, rules) = self.player_mut(player)?;
                player.steer(rules.parts.free_movement.ok_or(Refusal::NotInRules("free movement"))?.read(stick));
                player.next_seq = seq.unwrap_or(player.next_seq);
            }
            Command::Choose { player, skill } => self.choose(player, skill)?,
            Command::UseItem { player, slot, seq } => {
                require(phase.is_in_play())?;
                self.check_item(player, slot)?;
                let (player, _) = self.player_mut(player)?;
                player.gear.using = Some(slot);
                player.next_seq = seq.unwrap_or(player.next_seq);
            }
            Command::Edit(ref edits) => {
                self.batch = self.batch_with(&shaped(edits))?;
                self.state.edits.extend(edits);
            }
            Command::ShapedEdit { ref edits, seq } => {
                self.batch = self.batch_with(edits)?;
                let hosting = &mut self.state.hosting;
                hosting.edits.extend(edits);
                hosting.waiting_seq = if seq == 0 { hosting.waiting_seq } else { seq };
            }
            Command::Finish { winner, ref data } => {
                let ranking = match winner {
                    Winner::Leader => Ranking::ByScore,
                    Winner::Team(team) => Ranking::Ordered(vec![team]),
                    Winner::Nobody => Ranking::Draw,
                };
                self.declare(&ranking, data)?;
                self.finish(EndReason::Stopped);
            }
            Command::Declare { ref ranking, ref data } => {
                self.declare(ranking, data)?;
                if !self.has_waiting_edits() {
                    self.finish(EndReason::Stopped);
                }
            }
            Command::Join { ref name, team, bot } => {
                let (team, displaced) = self.find_seat(team, bot)?;
                displaced.into_iter().try_for_each(|bot| self.remove(bot))?;
                self.seat(name, team, bot);
            }
            Command::SetTeam { player, team } => {
                require(phase == Phase::Lobby)?;
                self.change_team(player, team)?;
            }
            Command::Leave { player } => self.remove(player)?,
            Command::SetConnected { player: id, connected } => {
                let (player, _) = self.player_mut(id)?;
                (player.connected, player.held, player.tapped, player.body.stick) = (connected, None, None, [0, 0]);
                // A manual clock may not tick for days.
                if !self.next_outcome.roster.contains(&id) {
                    self.next_outcome.roster.push(id);
                }
            }
            Command::SetLobbyEnd(tick) => {
                require(phase == Phase::Lobby)?;
                self.state.phase_ends_at = tick;
            }
            Command::Start => {
                require(phase == Phase::Lobby)?;
                let duration = self.state.rules.duration_ticks;
                self.state.phase_ends_at = (duration > 0).then(|| self.tick() + duration);
                self.state.phase = Phase::Playing;
            }
            Command::End(reason) => self.finish(reason),
        }
        self.format_version = self.format_version.max(command.format_version());
        Ok(())
    }

    /// Whether [`Command::Join`] would seat a person on this team, or with `None` on any.
    pub fn check_join(&self, team: Option<Team>) -> Result<(), Refusal> {
        if self.state.phase == Phase::Finished {
            return Err(Refusal::WrongPhase(Phase::Finished));
        }
        self.find_seat(team, false)?;
        Ok(())
    }

    /// Whether [`Command::Cast`] would take this in a match that is in play.
    pub fn check_cast(&self, id: PlayerId, position: u8, target: Option<(u32, u32)>) -> Result<(), Refusal> {
        let player = self.player(id).ok_or(Refusal::UnknownPlayer(id))?;
        let skill = self.state.rules.skills.get(usize::from(position)).ok_or(Refusal::UnknownSkill)?;
        let ready_at = player.ready_at[usize::from(position)];
        let (rules, reach) = (&self.state.rules, skill.at_rank(player.gear.rank).1);
        let mines = rules.parts.mines.as_ref().filter(|_| skill.effect == Effect::Mine);
        let in_reach = |(x, y): (u32, u32)| {
            self.territory.cell(x, y).is_some() && x.abs_diff(player.x) + y.abs_diff(player.y) <= reach
        };
        if player.casting.is_some() {
            Err(Refusal::AlreadyCasting)
        } else if self.tick() + 1 < ready_at {
            Err(Refusal::CoolingDown { ready_at })
        } else if !target.is_none_or(in_reach) {
            Err(Refusal::OutOfReach { reach })
        } else if player.life.is_out {
            Err(Refusal::NotReady("the player is not on the board"))
        } else if skill.traits.is_weapon && player.gear.weapon != Some(position) {
            Err(Refusal::NotReady("that is not the player's weapon"))
        } else if player.gear.under(rules).any(|status| status.locked_skills >> position & 1 == 1) {
            Err(Refusal::NotReady("a status has locked that skill"))
        } else {
            let hindrance = mines.and_then(|mines| mines.hindrance(player, &self.state.field, self.capacity()));
            hindrance.map_or(Ok(()), |why| Err(Refusal::NotReady(why)))
        }
    }

    /// Whether [`Command::UseItem`] would take this in a match that is in play.
    pub fn check_item(&self, id: PlayerId, slot: u8) -> Result<(), Refusal> {
        let (Player { gear, life, .. }, rules) =
            (self.player(id).ok_or(Refusal::UnknownPlayer(id))?, &self.state.rules);
        match gear.items.get(usize::from(slot)) {
            None => Err(Refusal::NotInRules("such slot for an item")),
            Some(None) => Err(Refusal::NotReady("that slot is empty")),
            _ if life.is_out => Err(Refusal::NotReady("the player is not on the board")),
            _ if gear.using.is_some() => Err(Refusal::NotReady("a player can use one item a tick")),
            _ if gear.under(rules).any(|it| it.locks_items) => Err(Refusal::NotReady("a status has locked the items")),
            Some(Some(_)) => Ok(()),
        }
    }

    fn choose(&mut self, id: PlayerId, position: u8) -> Result<(), Refusal> {
        let (player, rules) = self.player_mut(id)?;
        let is_weapon = |position: u8| rules.skills.get(usize::from(position)).is_some_and(|it| it.traits.is_weapon);
        if !is_weapon(position) {
            return Err(Refusal::NotInRules("such weapon"));
        }
        if player.gear.has_fired || player.casting.is_some_and(|(skill, _)| is_weapon(skill)) {
            return Err(Refusal::NotReady("a weapon cannot be changed once it has been used"));
        }
        player.gear.weapon = Some(position);
        if !self.next_outcome.geared.contains(&id) {
            self.next_outcome.geared.push(id);
        }
        Ok(())
    }

    /// The team to join, and the bot that has to make room there.
    fn find_seat(&self, wanted: Option<Team>, bot: bool) -> Result<(Team, Option<PlayerId>), Refusal> {
        let (rules, teams) = (&self.state.rules, self.territory.teams());
        if rules.players_per_team == 0 || bot && rules.is_hosted() {
            return Err(Refusal::Hosted);
        }
        if rules.is_hosted() && self.state.players.len() >= self.capacity() as usize {
            return Err(Refusal::Full);
        }
        if !bot && self.state.phase != Phase::Lobby && !rules.drop_in {
            return Err(Refusal::WrongPhase(self.state.phase));
        }
        if let Some(team) = wanted.filter(|team| teams.binary_search(team).is_err()) {
            return Err(Refusal::UnknownTeam(team));
        }
        let mut people_and_all = vec![(0, 0); teams.len()];
        for player in &self.state.players {
            let Ok(position) = teams.binary_search(&player.team) else { continue };
            people_and_all[position].0 += u32::from(!player.bot);
            people_and_all[position].1 += 1;
        }
        let has_room = |&((people, all), team): &((u32, u32), Team)| {
            wanted.is_none_or(|wanted| wanted == team) && (if bot { all } else { people }) < rules.players_per_team
        };
        let open = people_and_all.into_iter().zip(teams.iter().copied()).filter(has_room);
        let ((_, all), team) = open.min().filter(|_| self.state.last_player < PlayerId::MAX).ok_or(Refusal::Full)?;
        let displaced = self.state.players.iter().rfind(|player| player.team == team && player.bot);
        Ok((team, displaced.filter(|_| all >= rules.players_per_team).map(|bot| bot.id)))
    }

    fn change_team(&mut self, id: PlayerId, team: Team) -> Result<(), Refusal> {
        if self.player_mut(id)?.0.team == team {
            return Ok(());
        }
        // Any bot there has to go.
        self.find_seat(Some(team), false)?.1.into_iter().try_for_each(|bot| self.remove(bot))?;
        let ((x, y), facing) = self.starting_place(team);
        let (player, _) = self.player_mut(id)?;
        let left = player.tile();
        (player.team, player.x, player.y, player.facing) = (team, x, y, facing);
        if !self.next_outcome.reseated.iter().any(|(moved, _)| *moved == id) {
            self.next_outcome.reseated.push((id, left));
            self.next_outcome.roster.push(id);
        }
        Ok(())
    }

    fn starting_place(&self, team: Team) -> ((u32, u32), Direction) {
        let teammates = self.state.players.iter().filter(|player| player.team == team).count();
        let bases: Vec<_> = self.territory.bases().iter().filter(|base| base.team == team).collect();
        // A team without a base is a host's, whose players have no place, or has trails, which find them one.
        let home = bases.get(teammates % bases.len().max(1)).map_or(Rect::tile(0, 0), |base| base.rect);
        // Of a base's middle tiles, the one nearest the middle of the board, so that mirrored seats start alike.
        let is_left = 2 * home.x + home.w <= self.territory.width();
        let is_above = 2 * home.y + home.h <= self.territory.height();
        let tile = (home.x + (home.w - u32::from(!is_left)) / 2, home.y + (home.h - u32::from(!is_above)) / 2);
        (tile, if is_above { Direction::Down } else { Direction::Up })
    }

    fn seat(&mut self, name: &str, team: Team, bot: bool) {
        let ((x, y), facing) = self.starting_place(team);
        self.state.last_player += 1;
        self.state.players.push(Player {
            id: self.state.last_player,
            team,
            name: name.into(),
            bot,
            connected: !bot,
            x,
            y,
            facing,
            speed: 0,
            progress: 0,
            seq: 0,
            ready_at: vec![0; self.state.rules.skills.len()],
            held: None,
            tapped: None,
            next_seq: 0,
            casting: None,
            body: Body::default(),
            gear: Gear::new(&self.state.rules),
            life: self.state.rules.parts.trails.map(|_| Life::yet_to_appear()).unwrap_or_default(),
        });
        self.next_outcome.lives.extend(self.state.rules.parts.trails.map(|_| self.state.last_player));
        self.next_outcome.geared.extend(self.state.rules.has_gear().then_some(self.state.last_player));
        self.next_outcome.roster.push(self.state.last_player);
    }

    fn remove(&mut self, id: PlayerId) -> Result<(), Refusal> {
        let player = self.state.players.remove(self.position_of(id).ok_or(Refusal::UnknownPlayer(id))?);
        let field = &mut self.state.field;
        field
            .records
            .extend((player.life.most_land > 0 && field.records.len() < MAX_RECORDS).then(|| Record::of(&player, 0)));
        field.abandoned.extend(Some((player.team, player.life.trail)).filter(|(_, tiles)| !tiles.is_empty()));
        self.next_outcome.left.push(id);
        Ok(())
    }

    fn player_mut(&mut self, id: PlayerId) -> Result<(&mut Player, &Rules), Refusal> {
        let position = self.position_of(id).ok_or(Refusal::UnknownPlayer(id))?;
        Ok((&mut self.state.players[position], &self.state.rules))
    }
}

//! The calls that follow a tick, in order.

use std::collections::BTreeMap;

use mlua::{AnyUserData, Function, IntoLuaMulti, Lua, Table, Value};
use paintwar_game::{Game, PlayerId};

use crate::{
    Failure,
    acting::clear_away,
    memory::KnownPlayer,
    names::HOOKS,
    players::object_of,
    saving::{Aliases, Restorer},
    session::{Session, kind_of, with_game},
    touches,
};

/// The hooks that a script has, by name.
pub struct Hooks(BTreeMap<&'static str, Function>);

impl Hooks {
    pub fn of(rules: &Table) -> Result<Self, String> {
        let mut hooks = BTreeMap::new();
        for name in HOOKS {
            let value: Value = rules.raw_get(name).unwrap_or_default();
            if let Value::Function(hook) = value {
                hooks.insert(name, hook);
            } else if !value.is_nil() {
                return Err(format!("the hook `{name}` must be a function, and not {}", kind_of(&value)));
            }
        }
        Ok(Self(hooks))
    }
}

/// One run of the hooks.
pub struct Round<'a> {
    pub lua: &'a Lua,
    pub hooks: &'a Hooks,
    pub rules: &'a Table,
    pub file: &'a str,
}

/// What the last tick did, of the kinds that the script has hooks for.
#[derive(Default)]
pub struct News {
    is_start: bool,
    joined: Vec<PlayerId>,
    left: Vec<PlayerId>,
    commands: Vec<(PlayerId, String, String)>,
    casts: Vec<(PlayerId, String)>,
    painted: Vec<(PlayerId, u32)>,
    hits: Vec<(PlayerId, PlayerId, String)>,
    touches: Vec<(PlayerId, PlayerId)>,
    cuts: Vec<(u16, u32)>,
    timers: Vec<crate::memory::Timer>,
}

impl News {
    /// Takes from the memory the commands and the timers that are due.
    pub fn gather(hooks: &Hooks, game: &Game, session: &mut Session) -> Self {
        let (memory, outcome) = (&mut session.memory, game.outcome());
        let mut news = Self { is_start: !memory.has_started, ..Self::default() };
        memory.has_started = true;

        // Comparing the two lists works after a restart too, which the tick's own list of changes would not.
        news.left = memory.players.keys().copied().filter(|&id| game.player(id).is_none()).collect();
        for player in game.players() {
            let known = memory.players.entry(player.id).or_insert_with(|| {
                news.joined.push(player.id);
                KnownPlayer { name: player.name.clone(), bot: player.bot, ..KnownPlayer::default() }
            });
            known.team = player.team;
            known.tile = player.tile();
        }

        news.commands = memory.inbox.drain(..).map(|command| (command.player, command.name, command.data)).collect();
        news.commands.sort_by_key(|(player, ..)| *player);
        let due = memory.timers.partition_point(|timer| timer.due <= game.tick());
        news.timers = memory.timers.drain(..due).collect();

        let has = |hook: &str| hooks.0.contains_key(hook);
        if !outcome.casts.is_empty() && has("cast") {
            let name_of = |skill: u8| game.rules().skills[usize::from(skill)].name.clone();
            news.casts = outcome.casts.iter().map(|cast| (cast.player, name_of(cast.skill))).collect();
        }
        if has("painted") {
            let credits = game.territory().changes().credits.iter().filter(|credit| credit.painted > 0);
            news.painted = credits.map(|credit| (credit.player.into(), credit.painted)).collect();
        }
        news.hits = outcome.strikes.iter().map(|strike| (strike.player, strike.by, strike.cause.clone())).collect();
        if has("touched") {
            news.touches = touches::pairs(game).into_iter().collect();
        }
        let cut_teams = game.territory().changes().teams.iter().filter(|change| change.isolated > 0);
        news.cuts = cut_teams.map(|change| (change.team, change.isolated)).collect();
        news
    }

    /// Whether any hook would be called, or the VM has a player to forget.
    pub fn concerns(&self, hooks: &Hooks) -> bool {
        let has = |hook: &str| hooks.0.contains_key(hook);
        if self.is_start || has("tick") {
            return true;
        }
        let has_roster_changed = !self.joined.is_empty() || !self.left.is_empty();
        let has_input = !self.commands.is_empty() || !self.casts.is_empty();
        let has_board_news = !self.painted.is_empty() || !self.touches.is_empty();
        let has_due_timers = !self.timers.is_empty();
        let calls_hit = !self.hits.is_empty() && has("hit");
        let calls_cut = !self.cuts.is_empty() && has("cut");
        has_roster_changed || has_input || has_board_news || has_due_timers || calls_hit || calls_cut
    }
}

impl Round<'_> {
    pub fn call_all(&self, news: News) -> Result<(), Failure> {
        if news.is_start {
            self.call("start", ())?;
            self.in_session(|game, session| {
                session.budget.refill(game.players().len(), false);
                Ok(())
            })?;
        }
        for id in news.joined {
            self.call_for("joined", id, |player| player)?;
        }
        for id in news.left {
            let player = self.in_session(|_, session| object_of(self.lua, id, session))?;
            self.call("left", player)?;
            self.in_session(|game, session| {
                clear_away(id, game, session);
                session.memory.players.remove(&id);
                session.objects.remove(&id);
                Ok(())
            })?;
        }
        for (id, name, data) in news.commands {
            self.call_for("command", id, |player| (player, name, data))?;
        }
        for (id, skill) in news.casts {
            self.call_for("cast", id, |player| (player, skill))?;
        }
        for (id, tiles) in news.painted {
            self.call_for("painted", id, |player| (player, tiles))?;
        }
        for (id, by, skill) in news.hits {
            // A mine can outlast its owner. `by` is never nil, so such a hit is passed over.
            if let Some(by) = self.seated(by)? {
                self.call_for("hit", id, |player| (player, by, skill))?;
            }
        }
        for (id, other) in news.touches {
            let other = self.seated(other)?;
            self.call_for("touched", id, |player| (player, other))?;
        }
        for cut in news.cuts {
            self.call("cut", cut)?;
        }
        for timer in news.timers {
            let Ok(hook) = self.rules.raw_get::<Function>(timer.hook.as_str()) else {
                return Err(Failure::new(self.file, None, &format!("the timer's hook `{}` is gone", timer.hook)));
            };
            let data = Restorer::new(self.lua, &Aliases::new()).restore(&timer.data);
            self.call_function(&hook, data.map_err(|error| self.failure(&error))?)?;
        }
        self.call("tick", ())
    }

    fn failure(&self, error: &mlua::Error) -> Failure {
        Failure::from_lua(self.file, error, None)
    }

    fn in_session<R>(&self, work: impl FnOnce(&mut Game, &mut Session) -> mlua::Result<R>) -> Result<R, Failure> {
        let outcome = with_game(self.lua, "a hook", |game, session| Ok(work(game, session)));
        outcome.flatten().map_err(|error| self.failure(&error))
    }

    fn seated(&self, id: PlayerId) -> Result<Option<AnyUserData>, Failure> {
        self.in_session(|game, session| game.player(id).map(|_| object_of(self.lua, id, session)).transpose())
    }

    /// Calls a hook about a player, unless that player has left.
    fn call_for<A: IntoLuaMulti>(
        &self,
        name: &str,
        id: PlayerId,
        arguments: impl FnOnce(AnyUserData) -> A,
    ) -> Result<(), Failure> {
        if self.hooks.0.contains_key(name)
            && let Some(player) = self.seated(id)?
        {
            self.call(name, arguments(player))?;
        }
        Ok(())
    }

    fn call(&self, name: &str, arguments: impl IntoLuaMulti) -> Result<(), Failure> {
        self.hooks.0.get(name).map_or(Ok(()), |hook| self.call_function(hook, arguments))
    }

    /// No hook is called once one has finished the match.
    fn call_function(&self, hook: &Function, arguments: impl IntoLuaMulti) -> Result<(), Failure> {
        if self.lua.app_data_ref::<Session>().is_some_and(|session| session.has_finished) {
            return Ok(());
        }
        hook.call(arguments).map_err(|error| Failure::from_lua(self.file, &error, hook.info().line_defined))
    }
}

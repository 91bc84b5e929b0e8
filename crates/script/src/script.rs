//! One match's script.

use std::{collections::BTreeMap, sync::Arc};

use mlua::{Function, Lua, LuaString, Table, Value, chunk::ChunkMode};
use paintwar_game::{Command, Game, PlayerId, Preset, ScriptSource};

use crate::{
    CpuClock, Failure, Memory,
    acting::function_names,
    budget::Budget,
    hooks::{Hooks, News, Round},
    memory::PlayerCommand,
    names::{HOOKS, nearest, words},
    players::add_object,
    sandbox,
    saving::{MAX_STORED_BYTES, Restorer, Saver},
    session::{Session, kind_of},
    values::Stored,
};

/// The most commands of one player that wait for a tick.
const MAX_COMMANDS_A_PLAYER: usize = 16;

/// One match's script. Its VM is made when it first runs, so a lobby has none.
pub struct Script {
    source: Arc<ScriptSource>,
    /// It is dropped before the VM that its objects belong to.
    session: Session,
    vm: Option<Vm>,
}

struct Vm {
    hooks: Hooks,
    rules: Table,
    game_table: Table,
    tick_key: LuaString,
    lua: Lua,
}

impl Script {
    /// A script that has yet to start. With a `clock`, it also has a limit on CPU time.
    pub fn new(source: Arc<ScriptSource>, clock: Option<CpuClock>) -> Self {
        Self::resume(source, Memory::default(), clock)
    }

    /// Goes on from what [`Script::save`] gave.
    pub fn resume(source: Arc<ScriptSource>, memory: Memory, clock: Option<CpuClock>) -> Self {
        let session = Session { memory, budget: Arc::new(Budget::new(clock)), ..Session::default() };
        Self { source, session, vm: None }
    }

    /// Loads a preset's script, if it has one, and calls no hook. It finds mistakes of syntax, a top level that fails,
    /// and misspelt hooks and calls. It returns warnings of what may be a mistake.
    pub fn check(preset: &Preset, clock: Option<CpuClock>) -> Result<Vec<String>, Failure> {
        let Some(source) = preset.script() else { return Ok(Vec::new()) };
        let game = preset.new_game(0, Default::default());
        let mut game = game.map_err(|error| Failure::new(&source.name, None, &error.to_string()))?;
        let vm = Self::new(source.clone(), clock).load(&mut game)?;

        let (calls, mut uses) = (sandbox::names_in(&vm.game_table), BTreeMap::<_, u32>::new());
        for (line, before, word) in words(&source.text) {
            *uses.entry(word).or_default() += 1;
            let is_of_game = before.strip_suffix("game.").is_some_and(|rest| {
                !rest.ends_with(|symbol: char| symbol.is_alphanumeric() || "_.".contains(symbol))
                    && !rest.contains(['"', '\'', '`', '['])
            });
            if is_of_game && !calls.iter().any(|call| call == word) {
                return Err(Failure::new(&source.name, Some(line), &sandbox::unknown_call(word, &calls)));
            }
        }
        // A function that is no hook is a helper or a timer's, and then its name is written a second time.
        let mut warnings = Vec::new();
        for name in function_names(&vm.rules) {
            if HOOKS.contains(&name.as_str()) || uses.get(name.as_str()).is_some_and(|&count| count > 1) {
                continue;
            }
            let line = vm.rules.raw_get::<Function>(name.as_str()).ok().and_then(|hook| hook.info().line_defined);
            let at_line = |message: String| Failure::new(&source.name, line, &message);
            match nearest(&name, HOOKS) {
                Some(hook) => return Err(at_line(format!("there is no hook `{name}`; did you mean `{hook}`?"))),
                None => warnings.push(at_line(format!("nothing calls `{name}`; the hooks are {}", HOOKS.join(", ")))),
            }
        }
        Ok(warnings.iter().map(Failure::to_string).collect())
    }

    /// Keeps a player's `command` for the hook of that name. Returns false if that player has too many waiting.
    pub fn take_command(&mut self, player: PlayerId, name: &str, data: &str) -> bool {
        let inbox = &mut self.session.memory.inbox;
        if inbox.iter().filter(|command| command.player == player).count() == MAX_COMMANDS_A_PLAYER {
            return false;
        }
        inbox.push(PlayerCommand { player, name: name.into(), data: data.into() });
        true
    }

    /// Notes where the players stand, and where those who have left stood, so that `left` can tell after a restart too.
    /// Call it before a command that may unseat a player, and before [`Script::save`].
    pub fn note_places(&mut self, game: &Game) {
        for (&id, known) in &mut self.session.memory.players {
            match game.player(id) {
                Some(player) => known.tile = player.tile(),
                None => _ = known.left_from.get_or_insert(known.tile),
            }
        }
    }

    /// Calls the hooks for the tick that has just run, and then has the match judged. `record` is given each command
    /// that the game took, even if the script then fails. After a failure, the match should be ended.
    pub fn run(&mut self, game: &mut Game, mut record: impl FnMut(&Command)) -> Result<(), Failure> {
        if !game.phase().is_in_play() {
            return Ok(());
        }
        let outcome = self.call_hooks(game);
        for command in self.session.commands.drain(..) {
            record(&command);
        }
        if outcome.is_ok() && game.awaits_judgement() && game.apply(&Command::Judge).is_ok() {
            record(&Command::Judge);
        }
        outcome
    }

    fn call_hooks(&mut self, game: &mut Game) -> Result<(), Failure> {
        if self.vm.is_none() {
            self.vm = Some(self.load(game)?);
        }
        let (vm, file) = (self.vm.as_ref().expect("it has just been loaded"), &self.source.name);
        self.session.budget.refill(game.players().len(), !self.session.memory.has_started);
        self.session.announced_bytes = 0;
        let news = News::gather(&vm.hooks, game, &mut self.session);
        // On a full server a VM is never in the cache, so merely entering it costs a quarter of a tick.
        if !news.concerns(&vm.hooks) {
            return Ok(());
        }
        vm.game_table.set_readonly(false);
        vm.game_table.raw_set(&vm.tick_key, game.tick()).map_err(|error| Failure::from_lua(file, &error, None))?;
        vm.game_table.set_readonly(true);

        let round = Round { lua: &vm.lua, hooks: &vm.hooks, rules: &vm.rules, file };
        lend(&vm.lua, game, &mut self.session, || round.call_all(news))
            .map_err(|error| Failure::from_lua(file, &error, None))?
    }

    /// Runs the top level, and then puts back the memory of a script that has started.
    fn load(&mut self, game: &mut Game) -> Result<Vm, Failure> {
        let file = &self.source.name;
        let failure = |error: mlua::Error| Failure::from_lua(file, &error, None);
        let (lua, game_table) = sandbox::build(&self.source, game, &self.session.budget).map_err(failure)?;
        self.session.budget.refill(game.players().len(), true);
        // Bytecode is never loaded, since Luau trusts it.
        let chunk = lua.load(&self.source.text).set_name(format!("={file}")).set_mode(ChunkMode::Text);
        let top_level = chunk.into_function().map_err(failure)?;
        let returned =
            lend(&lua, game, &mut self.session, || top_level.call::<Value>(())).flatten().map_err(failure)?;

        let last_line = Some(self.source.text.lines().count().max(1));
        let Value::Table(rules) = returned else {
            let message = format!("the script must return a table of hooks, and not {}", kind_of(&returned));
            return Err(Failure::new(file, last_line, &message));
        };
        let hooks = Hooks::of(&rules).map_err(|fault| Failure::new(file, last_line, &fault))?;
        if self.session.memory.has_started {
            restore(&lua, &mut self.session).map_err(failure)?;
        }
        self.session.rules = Some(rules.clone());
        Ok(Vm { hooks, rules, game_table, tick_key: lua.create_string("tick").map_err(failure)?, lua })
    }

    /// Copies `state` and the players' `data` out of the VM. It fails if they are too large, or hold what cannot be
    /// stored.
    pub fn save(&mut self) -> Result<&Memory, Failure> {
        let Session { memory, objects, .. } = &mut self.session;
        let Some(vm) = &self.vm else { return Ok(memory) };
        let failure = |message: String| Failure::new(&self.source.name, None, &message);
        let mut saver = Saver::new(MAX_STORED_BYTES.saturating_sub(memory.timer_bytes()));
        let state: Value = vm.lua.globals().raw_get("state").unwrap_or_default();
        if !state.is_table() {
            return Err(failure(format!("`state` must stay a table, and not become {}", kind_of(&state))));
        }
        memory.state = saver.copy(&state).map_err(|fault| failure(fault.describe("state")))?;
        for (id, known) in &mut memory.players {
            let Some((_, data)) = objects.get(id) else { continue };
            known.data = saver.copy(data).map_err(|fault| failure(fault.describe("player.data")))?;
        }
        memory.aliases = saver.aliases;
        Ok(memory)
    }

    /// The lines that it has printed since the last call. There are at most 21 for each second of the match.
    pub fn take_printed(&mut self) -> Vec<String> {
        std::mem::take(&mut self.session.printed)
    }

    /// The steps that its last run spent.
    pub fn steps_spent(&self) -> u64 {
        self.session.budget.spent()
    }

    /// The bytes that its VM holds.
    pub fn used_memory(&self) -> usize {
        self.vm.as_ref().map_or(0, |vm| vm.lua.used_memory())
    }
}

/// Puts `state` and the players' `data` into a new VM, in the order in which [`Script::save`] copied them.
fn restore(lua: &Lua, Session { memory, objects, .. }: &mut Session) -> mlua::Result<()> {
    let mut restorer = Restorer::new(lua, &memory.aliases);
    // The same table is filled, since the top level may have kept it in a local.
    let state: Table = lua.globals().raw_get("state")?;
    state.clear()?;
    restorer.fill(&state, &memory.state)?;
    for (&id, known) in &memory.players {
        if known.data != Stored::Nil {
            add_object(lua, id, restorer.restore(&known.data)?, objects)?;
        }
    }
    Ok(())
}

/// Lends the game and the session to the API while `work` runs.
fn lend<R>(lua: &Lua, game: &mut Game, session: &mut Session, work: impl FnOnce() -> R) -> mlua::Result<R> {
    lua.scope(|scope| {
        session.game = Some(scope.create_any_userdata_ref_mut(game)?);
        lua.set_app_data(std::mem::take(session));
        let outcome = work();
        *session = lua.remove_app_data().expect("nothing else takes the session");
        session.game = None;
        Ok(outcome)
    })
}

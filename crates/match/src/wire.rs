//! From the game's types to the protocol's. Nothing else converts between them.

mod parts;
mod rulings;

use paintwar_game::{self as game, Direction, Game};
use paintwar_protocol::{self as wire, Dir, End, Update, Welcome};
use paintwar_territory::Run;
pub use parts::{all_lives, changed_things, changed_trails, gear, moment, tallies, thing, trail_cells, trail_checksum};

pub use rulings::{Shown, Viewer, add_display, displays};

pub fn phase(phase: game::Phase) -> wire::Phase {
    match phase {
        game::Phase::Lobby => wire::Phase::Lobby,
        game::Phase::Overtime => wire::Phase::Overtime,
        game::Phase::Finished => wire::Phase::Finished,
        game::Phase::Playing => wire::Phase::Playing,
    }
}

pub fn game_phase(phase: wire::Phase) -> game::Phase {
    match phase {
        wire::Phase::Lobby => game::Phase::Lobby,
        wire::Phase::Playing => game::Phase::Playing,
        wire::Phase::Overtime => game::Phase::Overtime,
        wire::Phase::Finished => game::Phase::Finished,
        wire::Phase::Unknown => unreachable!("a match has only the phases that `phase` gives"),
    }
}

const DIRS: [Dir; 4] = [Dir::Up, Dir::Down, Dir::Left, Dir::Right];

pub fn direction(dir: Dir) -> Option<Direction> {
    Direction::ALL.into_iter().find(|&direction| DIRS[direction as usize] == dir)
}

pub fn welcome(id: &str, game: &Game) -> Welcome {
    let (territory, rules) = (game.territory(), game.rules());
    let skill = |skill: &game::Skill| wire::Skill {
        name: skill.name.clone(),
        effect: skill.effect.name().into(),
        reach: skill.reach,
        cooldown_ticks: skill.cooldown_ticks,
        pattern: parts::pattern(&skill.pattern),
        weapon: skill.traits.is_weapon,
    };
    let free = rules.free_movement;
    Welcome {
        match_id: id.into(),
        width: territory.width(),
        height: territory.height(),
        tick_rate: rules.tick_rate,
        grace_ticks: territory.grace_ticks(),
        rules: wire::Rules {
            preset: rules.mode.preset().map(Into::into),
            enclosure: territory.enclosure().into(),
            players_per_team: rules.players_per_team,
            drop_in: rules.drop_in,
            duration_ticks: rules.duration_ticks,
            overtime_ticks: rules.overtime_ticks,
            obstacles_clear_ticks: rules.obstacles_clear_ticks,
            winning_score: rules.winning_score,
            speed: rules.speeds.neutral,
            own_paint_speed: rules.speeds.own_paint,
            enemy_paint_speed: rules.speeds.enemy_paint,
            walking_takes_enemy_paint: rules.walking_takes_enemy_paint,
            scoring: territory.scoring().into(),
            say_off: false,
            free_movement: free.is_some(),
            dead_zone: free.map_or(0, |free| free.dead_zone),
            lane_assist: free.map_or(0, |free| free.lane_assist),
            settle: free.map_or(0, |free| free.settle),
            item_slots: game.parts().items.as_ref().map_or(0, |items| items.slots.into()),
            trails: game.parts().trails.is_some(),
            hide_scores_ticks: rules.hide_scores_ticks,
            score: match rules.scored {
                game::Scored::Tiles => wire::Scored::Tiles,
                game::Scored::Points => wire::Scored::Points,
            },
            referee: match rules.referee {
                game::Referee::None => String::new(),
                game::Referee::Script => "script".into(),
                game::Referee::Host => "host".into(),
            },
        },
        bases: territory.bases().iter().map(|&base| base.into()).collect(),
        skills: rules.skills.iter().map(skill).collect(),
        ..parts::welcome(game)
    }
}

pub fn scores(game: &Game) -> Vec<wire::Score> {
    game.territory().teams().iter().map(|&team| wire::Score { team, score: game.score(team), delta: 0 }).collect()
}

pub fn standings(game: &Game) -> Vec<wire::Standing> {
    let standing = |game::Standing { team, rank, score, painted, isolated, restored, collapsed, lost, .. }| {
        wire::Standing { team, rank, score, painted, isolated, restored, collapsed, lost }
    };
    game.standings().into_iter().map(standing).collect()
}

pub fn credits(game: &Game) -> Vec<wire::Credit> {
    let credit = |&game::Credit { player, painted, cut, restored, team_damage, .. }| wire::Credit {
        player: player.into(),
        painted,
        cut,
        restored,
        team_damage,
    };
    game.credits().iter().filter(|it| it.painted > 0 || it.cut > 0 || it.team_damage > 0).map(credit).collect()
}

pub fn figures(game: &Game, player: u32) -> wire::http::Figures {
    let found = game.credits().binary_search_by_key(&player, |credit| credit.player.into());
    let game::Credit { painted, cut, team_damage, restored, casts, connected_ticks, .. } =
        found.map(|position| game.credits()[position]).unwrap_or_default();
    let connected_seconds = connected_ticks / game.rules().tick_rate;
    wire::http::Figures { painted, cut, team_damage, restored, casts, connected_seconds }
}

pub fn end(game: &Game, durable: bool, ratings: &[wire::RatingChange]) -> End {
    End {
        ratings: ratings.to_vec(),
        tick: game.tick(),
        reason: game.end_reason().unwrap_or(game::EndReason::Failed).name().into(),
        winner: game.winner(),
        durable,
        scores: scores(game),
        standings: standings(game),
        credits: credits(game),
        records: tallies(game),
        data: game.result_data().map(Into::into),
        ..End::default()
    }
}

pub fn roster_entry(player: &game::Player) -> wire::RosterEntry {
    let game::Player { id, team, bot, connected, .. } = *player;
    wire::RosterEntry { id, team, name: player.name.clone(), bot, connected }
}

pub fn player(game: &Game, player: &game::Player) -> wire::Player {
    let game::Player { id, team, seq, avatar, .. } = *player;
    let game::Avatar { x, y, facing, speed, progress, offset, velocity, .. } = avatar;
    let body = wire::Body { x: offset[0], y: offset[1], dx: velocity[0], dy: velocity[1] };
    let body = if game.rules().free_movement.is_some() { Some(body) } else { None };
    wire::Player { id, team, x, y, seq, facing: DIRS[facing as usize], speed, progress, body }
}

pub fn cast(game: &Game, cast: &game::Cast) -> wire::CastEvent {
    let game::Cast { player, skill, target: (x, y), facing, ready_at, level_index } = *cast;
    let skill = game.rules().skills[usize::from(skill)].name.clone();
    let level = if level_index == 0 { 0 } else { u32::from(level_index) + 1 };
    wire::CastEvent { player, skill, x, y, facing: DIRS[facing as usize], ready_at, level }
}

/// Adds what the last tick did that every viewport is told: scores, events, the roster, lives and bases.
pub fn add_common_changes(update: &mut Update, game: &Game) {
    let (changes, outcome) = (game.territory().changes(), game.outcome());
    update.add_changes(&game.team_changes());
    update.eliminated.clone_from(&outcome.rulings.eliminated);
    if changes.bases_changed {
        update.add_bases(game.territory());
    }
    update.roster = outcome.roster.iter().filter_map(|&id| game.player(id)).map(roster_entry).collect();
    update.left = outcome.left.clone();
    update.lives = parts::changed_lives(game);
}

/// Adds the rest of what the last tick did, over the whole board.
pub fn add_board_changes(update: &mut Update, game: &Game) {
    let outcome = game.outcome();
    let seated = |id: &u32| game.player(*id);
    update.tiles = game.territory().changes().runs.iter().copied().collect();
    update.players = outcome.moved.iter().filter_map(|(id, _)| seated(id)).map(|it| player(game, it)).collect();
    update.casts = outcome.casts.iter().map(|it| cast(game, it)).collect();
    update.gear = outcome.geared.iter().filter_map(seated).map(|it| gear(game, it)).collect();
    update.cooldowns = outcome.refilled.iter().filter_map(seated).flat_map(|it| cooldowns(game, it)).collect();
    update.things = changed_things(game).into_iter().map(|(thing, _)| thing).collect();
    for (index, cell) in changed_trails(game) {
        update.trails.push(index, 1, cell.into());
    }
    update.gone = outcome.gone.iter().map(|(id, _)| *id).collect();
    update.moments = outcome.moments.iter().map(|it| moment(game, it)).collect();
}

/// Adds all of a player, for a client that may know nothing of it.
pub fn add_player(update: &mut Update, game: &Game, avatar: &game::Player) {
    update.players.push(player(game, avatar));
    update.cooldowns.extend(cooldowns(game, avatar).filter(|cooldown| cooldown.ready_at > game.tick()));
    if parts::has_gear(game) {
        update.gear.push(gear(game, avatar));
    }
}

pub fn cooldowns(game: &Game, avatar: &game::Player) -> impl Iterator<Item = wire::Cooldown> {
    let skills = game.rules().skills.iter().zip(&avatar.ready_at);
    skills.map(|(skill, &ready_at)| wire::Cooldown { player: avatar.id, skill: skill.name.clone(), ready_at })
}

/// Adds tiles to a snapshot.
pub fn add_tiles(update: &mut Update, game: &Game, runs: impl Iterator<Item = Run>) {
    for run in runs {
        update.tiles.push(run.index, run.len, run.cell.into());
        for due in game.territory().deadlines(run) {
            update.deadlines.push(due.index, due.len, due.tick);
        }
    }
}

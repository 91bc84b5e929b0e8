//! What a player or a host does next. It need not be good, only as busy for the server as a person would be.

use std::time::Duration;

use paintwar_client::{
    Client, Mirror,
    protocol::{ClientMessage, Dir, Edit, Op, Phase, Player},
};
use paintwar_game::Dice;
use serde_json::json;
use tokio::time::Instant;

/// One input in this many is a skill or an item, if one is ready.
const CAST_ODDS: u32 = 10;
/// How many tiles ahead a player sees a wall.
const SIGHT: i32 = 3;
const CLOCKWISE: [(Dir, (i32, i32)); 4] =
    [(Dir::Up, (0, -1)), (Dir::Right, (1, 0)), (Dir::Down, (0, 1)), (Dir::Left, (-1, 0))];
/// A hosted board's side, and where its teams start.
const SIDE: i32 = 128;
const HOMES: [(i32, i32); 4] = [(32, 32), (96, 32), (32, 96), (96, 96)];

/// The request for a host's match.
pub fn hosted_match() -> String {
    let bases: Vec<_> = (1..).zip(HOMES).map(|(team, (x, y))| json!({"team": team, "x": x, "y": y})).collect();
    json!({"board": {"width": SIDE, "height": SIDE, "bases": bases}, "duration_seconds": 120}).to_string()
}

/// What it has in mind, for the length of one match.
pub struct Inputs {
    has_chosen: bool,
    /// Its place in a list of messages. Players start at different places.
    turn: usize,
    /// Under free movement, in radians.
    heading: f64,
    /// Under trails, a position in `CLOCKWISE`, the turns that are left of this loop, and the length of its sides.
    side: Option<usize>,
    turns_left: u32,
    side_time: Duration,
    turn_at: Instant,
    brushes: [(i32, i32); 4],
}

/// An input that was due: its `seq`, and whether it went out.
pub type Input = (u64, bool);

/// Sends one of a file's messages. One that works the avatar is given the connection's next `seq`. Any other has none.
pub async fn send(message: &ClientMessage, client: &mut Client) -> Option<Input> {
    let sent = if let ClientMessage::Move(input) = message {
        client.walk(input.dir).await
    } else if let ClientMessage::Steer(input) = message {
        client.steer((input.x, input.y)).await
    } else if let ClientMessage::Cast(input) = message {
        client.cast(&input.skill, input.x.zip(input.y)).await
    } else if let ClientMessage::Use(input) = message {
        client.use_item(input.slot).await
    } else {
        client.send(message).await;
        return None;
    };
    Some((sent.unwrap_or(client.mirror().me().map_or(0, |me| me.seq) + 1), sent.is_some()))
}

impl Inputs {
    /// The next of a file's messages, once the match is in play.
    pub fn next_of<'a>(&mut self, messages: &'a [ClientMessage], mirror: &Mirror) -> Option<&'a ClientMessage> {
        if !matches!(mirror.phase(), Phase::Playing | Phase::Overtime) {
            return None;
        }
        self.turn += 1;
        messages.get(self.turn % messages.len())
    }
    pub fn new(dice: &mut Dice) -> Self {
        let (heading, turn_at) = (f64::from(dice.below(628)) / 100.0, Instant::now());
        Self {
            has_chosen: false,
            turn: (heading * 100.0) as usize,
            heading,
            side: None,
            turns_left: 0,
            side_time: Duration::ZERO,
            turn_at,
            brushes: HOMES,
        }
    }

    /// Draws each team's brush a little further.
    pub async fn host(&mut self, client: &mut Client, dice: &mut Dice) -> Option<Input> {
        let stroke = |(team, brush): (u16, &mut (i32, i32))| {
            let mut nudge = |at: i32| (at + dice.below(9) as i32 - 4).clamp(0, SIDE - 1);
            let from = std::mem::replace(brush, (nudge(brush.0), nudge(brush.1)));
            Edit::stroke(Op::Paint, team, from, *brush, 2).by(team)
        };
        client.edit((1..).zip(&mut self.brushes).map(stroke).collect()).await.map(|seq| (seq, true))
    }

    /// With an input in flight, `may_cast` is false, since the cooldowns may be out of date.
    pub async fn play(&mut self, client: &mut Client, dice: &mut Dice, may_cast: bool) -> Option<Input> {
        self.choose_weapon(client, dice).await;
        let mirror = client.mirror();
        let me = *mirror.me().filter(|_| matches!(mirror.phase(), Phase::Playing | Phase::Overtime))?;
        let (rules, gear, life) = (&mirror.welcome().rules, mirror.gear(me.id), mirror.life(me.id));
        if let Some(life) = life.filter(|life| !life.alive) {
            self.side = None;
            return if life.back_at <= mirror.tick() && rules.trails {
                client.walk(Dir::Stop).await.map(|seq| (seq, true))
            } else {
                None
            };
        }
        let may_cast = dice.below(CAST_ODDS) == 0 && may_cast;
        let slot = gear.and_then(|gear| gear.items.iter().position(|item| !item.is_empty())).filter(|_| may_cast);
        let mut own =
            mirror.welcome().skills.iter().filter(|it| !it.weapon || gear.is_some_and(|gear| gear.weapon == it.name));
        let skill = own.find(|skill| may_cast && mirror.ready_at(me.id, &skill.name) <= mirror.tick());
        let sent = if let Some(slot) = slot {
            client.use_item(slot as u8).await
        } else if let Some(skill) = skill.map(|skill| skill.name.clone()) {
            client.cast(&skill, None).await
        } else if rules.trails {
            let dir = self.draw_loop(mirror, &me, dice);
            client.walk(dir).await
        } else if rules.free_movement {
            let stick = self.wander(mirror, &me, dice);
            client.steer(stick).await
        } else {
            client.walk([Dir::Up, Dir::Down, Dir::Left, Dir::Right][dice.below(4) as usize]).await
        };
        Some((sent.unwrap_or(me.seq + 1), sent.is_some()))
    }

    async fn choose_weapon(&mut self, client: &mut Client, dice: &mut Dice) {
        let (mirror, welcome) = (client.mirror(), client.mirror().welcome());
        if !self.has_chosen && welcome.player.and_then(|me| mirror.gear(me)).is_some_and(|gear| gear.can_choose) {
            let weapons: Vec<_> = welcome.skills.iter().filter(|skill| skill.weapon).collect();
            if let Some(weapon) = weapons.get(dice.below(weapons.len() as u32) as usize).map(|it| it.name.clone()) {
                self.has_chosen = client.choose(&weapon).await;
            }
        }
    }

    /// Goes in curves, and turns away from walls.
    fn wander(&mut self, mirror: &Mirror, me: &Player, dice: &mut Dice) -> (f64, f64) {
        let ahead = (self.heading.cos().round() as i32, self.heading.sin().round() as i32);
        self.heading += if is_clear(mirror, me, ahead, 1) { f64::from(dice.below(121)) / 100.0 - 0.6 } else { 2.0 };
        (self.heading.cos(), self.heading.sin())
    }

    /// Goes round squares, which end on its land. Each starts straight on from the last, so the land spreads.
    fn draw_loop(&mut self, mirror: &Mirror, me: &Player, dice: &mut Dice) -> Dir {
        let now = Instant::now();
        let facing = CLOCKWISE.iter().position(|&(dir, _)| dir == me.facing).unwrap_or(0);
        let mut side = self.side.unwrap_or(facing);
        if self.side.is_none() || now >= self.turn_at && self.turns_left == 0 {
            (self.turns_left, self.side_time) = (3, Duration::from_millis((800 + dice.below(900)).into()));
            self.turn_at = now + self.side_time;
        } else if now >= self.turn_at || !is_clear(mirror, me, CLOCKWISE[side].1, SIGHT) {
            side = (side + if is_clear(mirror, me, CLOCKWISE[(side + 1) % 4].1, SIGHT) { 1 } else { 3 }) % 4;
            (self.turns_left, self.turn_at) = (self.turns_left.saturating_sub(1), now + self.side_time);
        }
        CLOCKWISE[*self.side.insert(side)].0
    }
}

/// What it cannot see, it takes for a wall.
fn is_clear(mirror: &Mirror, me: &Player, (across, down): (i32, i32), tiles: i32) -> bool {
    let cell = |n: i32| mirror.cell(me.x.checked_add_signed(n * across)?, me.y.checked_add_signed(n * down)?);
    (1..=tiles).all(|n| cell(n).is_some_and(|cell| !cell.is_blocked()))
}

//! What an address may still spend, and what it holds. Honest play is cheap, and guesses and waste are dear.
//!
//! Work is paid for before it is done. What cannot be known until afterwards, such as the size of an answer or that a
//! code was a wrong guess, is charged then, and may leave a debt.

use std::{
    collections::HashMap,
    net::IpAddr,
    sync::{Arc, Mutex},
    time::Duration,
};

use paintwar_match::{Code, Refusal};

use super::{
    addresses::Subscriber,
    allowance::{Allowance, Rate},
};
use crate::{
    Settings,
    clock::Clock,
    driver::{Holding, Kind, Load},
    lock,
    matchmaker::Payer,
};

/// A price, in two-hundredths of an attempt.
#[derive(Clone, Copy)]
pub struct Cost(u64);

impl Cost {
    /// Only an address that is in debt cannot pay it.
    pub const NOTHING: Self = Self(0);
    pub const CALL: Self = Self(1);
    /// What a call that is refused costs on top of that.
    pub const REFUSED_CALL: Self = Self(4);
    pub const FIRST_MESSAGE: Self = Self(20);
    /// What makes a first message that named something wrong a whole attempt.
    pub const WRONG_GUESS: Self = Self(Self::ATTEMPT.0 - Self::FIRST_MESSAGE.0);
    const NEW_MATCH: Self = Self(100);
    pub const ATTEMPT: Self = Self(200);

    pub fn of_tiles(tiles: u64) -> Self {
        Self(tiles * Self::ATTEMPT.0 / TILES_AN_ATTEMPT)
    }

    pub fn of_bytes(bytes: u64) -> Self {
        Self(bytes * Self::ATTEMPT.0 / BYTES_AN_ATTEMPT)
    }
}

const TILES_AN_ATTEMPT: u64 = 1 << 15;
const BYTES_AN_ATTEMPT: u64 = 1 << 18;
/// Requests a second to the routes that are open to all. The burst lets a few hundred people load the page at once.
const REQUESTS_A_SECOND: u64 = 1000;
const REQUEST_BURST: Duration = Duration::from_secs(20);
/// Such a request counts once more for each this many bytes of its answer.
const BYTES_A_REQUEST: u64 = 16 << 10;
/// However large a crowd it stands for, an address leaves this much of the server to others.
const MAX_CROWD_PERCENT: u32 = 50;
/// A message from anyone but a host counts once more for each this many bytes.
const BYTES_A_MESSAGE: usize = 512;
const HOST_BYTES_A_MESSAGE: usize = 8 << 10;
/// How many times another connection's allowance a host has, and the most that one of its messages counts.
const HOST_FACTOR: u32 = 16;
/// The most addresses that are remembered. At the bound those whose allowances are full again are forgotten, and if
/// that is not half of them, all are.
const MAX_TRACKED_ADDRESSES: usize = 100_000;

#[derive(Default)]
struct Allowances {
    attempts: Allowance,
    requests: Allowance,
    guests: Allowance,
}

/// What the matches that one address opened take, or its playbacks.
#[derive(Clone, Copy, Default)]
struct Share {
    load: Load,
    bots: u32,
}

pub struct Accounts {
    settings: Arc<Settings>,
    clock: Clock,
    allowances: Mutex<HashMap<IpAddr, Allowances>>,
    /// By address, and by whether they are playbacks.
    shares: Mutex<HashMap<(IpAddr, bool), Share>>,
}

impl Accounts {
    pub fn new(settings: Arc<Settings>, clock: Clock) -> Arc<Self> {
        Arc::new(Self { settings, clock, allowances: Mutex::default(), shares: Mutex::default() })
    }

    /// `subscriber` is `None` for an address that has no limits.
    pub fn of(self: &Arc<Self>, subscriber: Option<Subscriber>) -> Account {
        Account { accounts: self.clone(), subscriber }
    }

    fn with_allowances<T>(&self, address: IpAddr, spend: impl FnOnce(&mut Allowances, Duration) -> T) -> T {
        let now = self.clock.elapsed();
        let mut all = lock(&self.allowances);
        if all.len() >= MAX_TRACKED_ADDRESSES {
            all.retain(|_, own| !own.attempts.is_full(now) || !own.requests.is_full(now) || !own.guests.is_full(now));
            if all.len() > MAX_TRACKED_ADDRESSES / 2 {
                all.clear();
            }
        }
        spend(all.entry(address).or_default(), now)
    }

    fn attempts_a_minute(&self, subscriber: Subscriber) -> u64 {
        u64::from(self.settings.max_attempts_per_minute) * u64::from(subscriber.factor)
    }

    fn attempt_rate(&self, subscriber: Subscriber) -> Rate {
        let minute = Duration::from_secs(60);
        Rate { units: self.attempts_a_minute(subscriber) * Cost::ATTEMPT.0, period: minute, burst: minute }
    }
}

fn request_rate(subscriber: Subscriber) -> Rate {
    let units = REQUESTS_A_SECOND * u64::from(subscriber.factor);
    Rate { units, period: Duration::from_secs(1), burst: REQUEST_BURST }
}

#[derive(Clone)]
pub struct Account {
    accounts: Arc<Accounts>,
    subscriber: Option<Subscriber>,
}

impl Account {
    pub fn pay(&self, cost: Cost) -> Result<(), Refusal> {
        let Some(subscriber) = self.subscriber else { return Ok(()) };
        let rate = self.accounts.attempt_rate(subscriber);
        if self.accounts.with_allowances(subscriber.address, |own, now| own.attempts.take(cost.0, rate, now)) {
            return Ok(());
        }
        let limit = self.accounts.attempts_a_minute(subscriber);
        Err(Code::TooManyAttempts.because(format!("this address is past its limit of {limit} attempts a minute")))
    }

    pub fn pay_for_guest(&self) -> Result<(), Refusal> {
        let Some(subscriber) = self.subscriber else { return Ok(()) };
        let (limit, hour) = (self.accounts.settings.max_guests_per_hour * subscriber.factor, Duration::from_secs(3600));
        let rate = Rate { units: limit.into(), period: hour, burst: hour };
        if self.accounts.with_allowances(subscriber.address, |own, now| own.guests.take(1, rate, now)) {
            return Ok(());
        }
        Err(Code::TooManyAttempts.because(format!("this address is past its limit of {limit} guests an hour")))
    }

    /// Charges for what has been done already.
    pub fn charge(&self, cost: Cost) {
        let Some(subscriber) = self.subscriber else { return };
        let rate = self.accounts.attempt_rate(subscriber);
        self.accounts.with_allowances(subscriber.address, |own, now| own.attempts.charge(cost.0, rate, now));
    }

    /// For the routes that are open to all, which must still answer an address that has used up its attempts.
    pub fn pay_for_open_route(&self) -> Result<(), Refusal> {
        let Some(subscriber) = self.subscriber else { return Ok(()) };
        let rate = request_rate(subscriber);
        if self.accounts.with_allowances(subscriber.address, |own, now| own.requests.take(1, rate, now)) {
            return Ok(());
        }
        let limit = rate.units;
        Err(Code::TooManyAttempts.because(format!("this address is past its limit of {limit} requests a second")))
    }

    pub fn charge_for_open_answer(&self, bytes: u64) {
        let Some(subscriber) = self.subscriber else { return };
        let (cost, rate) = (bytes / BYTES_A_REQUEST, request_rate(subscriber));
        self.accounts.with_allowances(subscriber.address, |own, now| own.requests.charge(cost, rate, now));
    }
}

/// One match's part of a share, which it gives back when this is dropped.
struct Held {
    accounts: Arc<Accounts>,
    key: (IpAddr, bool),
    part: Share,
}

impl Drop for Held {
    fn drop(&mut self) {
        let mut shares = lock(&self.accounts.shares);
        let Some(share) = shares.get_mut(&self.key) else { return };
        share.load = share.load - self.part.load;
        share.bots -= self.part.bots;
        if share.load.count == 0 {
            shares.remove(&self.key);
        }
    }
}

impl Payer for Account {
    fn pay_to_open(&self, kind: Kind, load: Load, bots: u32) -> Result<Option<Holding>, Refusal> {
        let Some(subscriber) = self.subscriber else { return Ok(None) };
        let settings = &self.accounts.settings;
        let is_playback = matches!(kind, Kind::Playback { .. });
        let key = (subscriber.address, is_playback);
        let mut shares = lock(&self.accounts.shares);
        let before = shares.get(&key).copied().unwrap_or_default();
        let total = Share { load: before.load + load, bots: before.bots + bots };

        let usual_percent = settings.max_share_percent;
        let percent = (usual_percent * subscriber.factor).min(MAX_CROWD_PERCENT).max(usual_percent);
        let is_first = before.load.count == 0;
        if !is_first && !total.load.fits(Load::limit(settings, kind).percent(percent)) {
            let what = if is_playback { "playbacks" } else { "matches" };
            return Err(Code::OverShare.because(format!("this address has its {percent}% of the server's {what}")));
        }
        let most_bots = settings.max_bots_per_address.saturating_mul(subscriber.factor);
        if !is_first && bots > 0 && total.bots > most_bots {
            return Err(Code::OverShare.because(format!("this address's matches may have {most_bots} bots in all")));
        }

        let to_open = if is_playback { Cost::ATTEMPT } else { Cost::NEW_MATCH };
        self.pay(Cost(to_open.0 + Cost::of_tiles(load.tiles).0))?;
        shares.insert(key, total);
        Ok(Some(Box::new(Held { accounts: self.accounts.clone(), key, part: Share { load, bots } })))
    }

    fn name(&self) -> Option<String> {
        self.subscriber.map(|subscriber| subscriber.address.to_string())
    }
}

/// One connection's messages.
pub struct MessageAllowance {
    allowance: Allowance,
    rate: Rate,
    clock: Clock,
    is_host: bool,
}

impl MessageAllowance {
    pub fn new(settings: &Settings, clock: Clock) -> Self {
        Self::at(settings.max_messages_per_second, false, clock)
    }

    /// A host speaks for a whole match, and sends again what a crash has lost.
    pub fn for_host(settings: &Settings, clock: Clock) -> Self {
        Self::at(HOST_FACTOR * settings.max_messages_per_second, true, clock)
    }

    fn at(a_second: u32, is_host: bool, clock: Clock) -> Self {
        let rate = Rate { units: a_second.into(), period: Duration::from_secs(1), burst: Duration::from_secs(2) };
        Self { allowance: Allowance::default(), rate, clock, is_host }
    }

    pub fn is_host(&self) -> bool {
        self.is_host
    }

    pub fn pay(&mut self, bytes: usize) -> Result<(), Refusal> {
        let cost = if self.is_host {
            (1 + bytes / HOST_BYTES_A_MESSAGE).min(HOST_FACTOR as usize)
        } else {
            1 + bytes / BYTES_A_MESSAGE
        };
        if self.allowance.take(cost as u64, self.rate, self.clock.elapsed()) {
            return Ok(());
        }
        Err(Code::TooFast.because(format!("the limit is {} messages a second", self.rate.units)))
    }
}

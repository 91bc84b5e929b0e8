//! What an address may still spend, and what it holds. Everything is paid for before it is done.

use std::{
    collections::HashMap,
    net::IpAddr,
    num::NonZeroU32,
    sync::{Arc, Mutex},
    time::Duration,
};

use governor::{
    Quota, RateLimiter,
    middleware::NoOpMiddleware,
    state::{InMemoryState, NotKeyed, keyed::HashMapStateStore},
};
use paintwar_match::{Code, Refusal};

use crate::{
    Settings,
    clock::Clock,
    driver::{Holding, Kind, Load},
    lock,
    matchmaker::Payer,
};

/// A price, in fiftieths of an attempt.
#[derive(Clone, Copy)]
pub struct Cost(u64);

impl Cost {
    /// A hundred a second by default.
    pub const CALL: Self = Self(1);
    /// A first message whose token or id cannot be guessed, and that takes no seat.
    pub const RETURN: Self = Self(5);
    pub const ATTEMPT: Self = Self(50);

    pub fn of_tiles(tiles: u64) -> Self {
        Self(tiles * Self::ATTEMPT.0 / TILES_AN_ATTEMPT)
    }

    pub fn of_replay(bytes: u64) -> Self {
        Self(bytes * Self::ATTEMPT.0 / BYTES_AN_ATTEMPT)
    }
}

const TILES_AN_ATTEMPT: u64 = 1 << 15;
const BYTES_AN_ATTEMPT: u64 = 1 << 18;
/// Requests a second of any kind, the page and `/metrics` included, and a burst of five times that.
const REQUESTS_A_SECOND: u32 = 200;
/// A message from anyone but a host counts once more for each this many bytes.
const BYTES_A_MESSAGE: usize = 512;
const HOST_BYTES_A_MESSAGE: usize = 8 << 10;
/// How many times another connection's allowance a host has, and the most that one of its messages counts.
const HOST_FACTOR: u32 = 16;
/// The most addresses that an allowance remembers. At the bound those that are full again are forgotten, and if that
/// is not half of them, all are.
const MAX_TRACKED_ADDRESSES: usize = 100_000;

type Limiter<K, S> = RateLimiter<K, S, Clock, NoOpMiddleware<Duration>>;

fn quota(count: u32, period: Duration, burst: u32) -> Quota {
    let quota = Quota::with_period(period / count).zip(NonZeroU32::new(burst));
    quota.map(|(quota, burst)| quota.allow_burst(burst)).expect("the settings' ranges rule out 0")
}

/// A cost above the burst takes all of it, so that anything can be had with patience.
fn cells(cost: u64, burst: NonZeroU32) -> Option<NonZeroU32> {
    NonZeroU32::new(cost.min(burst.get().into()) as u32)
}

struct Allowance {
    quota: Quota,
    by_address: Mutex<Limiter<IpAddr, HashMapStateStore<IpAddr>>>,
}

impl Allowance {
    fn new(quota: Quota, clock: Clock) -> Self {
        Self { quota, by_address: RateLimiter::hashmap_with_clock(quota, clock).into() }
    }

    fn take(&self, address: IpAddr, cost: u64) -> bool {
        let mut limiter = lock(&self.by_address);
        if limiter.len() >= MAX_TRACKED_ADDRESSES {
            limiter.retain_recent();
            if limiter.len() > MAX_TRACKED_ADDRESSES / 2 {
                *limiter = RateLimiter::hashmap_with_clock(self.quota, *limiter.clock());
            }
        }
        cells(cost, self.quota.burst_size())
            .is_none_or(|cells| matches!(limiter.check_key_n(&address, cells), Ok(Ok(()))))
    }
}

pub struct Accounts {
    settings: Arc<Settings>,
    attempts: Allowance,
    requests: Allowance,
    /// By address, and by whether they are playbacks.
    held: Mutex<HashMap<(IpAddr, bool), Load>>,
}

impl Accounts {
    pub fn new(settings: Arc<Settings>, clock: Clock) -> Arc<Self> {
        let a_minute = settings.max_attempts_per_minute * Cost::ATTEMPT.0 as u32;
        Arc::new(Self {
            attempts: Allowance::new(quota(a_minute, Duration::from_secs(60), a_minute), clock),
            requests: Allowance::new(quota(REQUESTS_A_SECOND, Duration::from_secs(1), 5 * REQUESTS_A_SECOND), clock),
            held: Mutex::default(),
            settings,
        })
    }

    /// `key` is `None` for an address that has no limits.
    pub fn of(self: &Arc<Self>, key: Option<IpAddr>) -> Account {
        Account { accounts: self.clone(), key }
    }
}

#[derive(Clone)]
pub struct Account {
    accounts: Arc<Accounts>,
    key: Option<IpAddr>,
}

impl Account {
    pub fn pay(&self, cost: Cost) -> Result<(), Refusal> {
        if self.key.is_none_or(|key| self.accounts.attempts.take(key, cost.0)) {
            return Ok(());
        }
        let limit = self.accounts.settings.max_attempts_per_minute;
        Err(Code::TooManyAttempts.because(format!("this address is past its limit of {limit} attempts a minute")))
    }

    /// For the routes that are open to all, which must still answer an address that has used up its attempts.
    pub fn pay_for_open_route(&self) -> Result<(), Refusal> {
        if self.key.is_none_or(|key| self.accounts.requests.take(key, 1)) {
            return Ok(());
        }
        Err(Code::TooManyAttempts
            .because(format!("this address is past its limit of {REQUESTS_A_SECOND} requests a second")))
    }
}

struct Held {
    accounts: Arc<Accounts>,
    key: (IpAddr, bool),
    load: Load,
}

impl Drop for Held {
    fn drop(&mut self) {
        let mut held = lock(&self.accounts.held);
        let rest = held.remove(&self.key).map(|all| all - self.load).filter(|rest| rest.count > 0);
        held.extend(rest.map(|rest| (self.key, rest)));
    }
}

impl Payer for Account {
    fn pay_to_open(&self, kind: Kind, load: Load) -> Result<Option<Holding>, Refusal> {
        let Some(address) = self.key else { return Ok(None) };
        let (settings, is_playback) = (&self.accounts.settings, matches!(kind, Kind::Playback { .. }));
        let (key, percent, mut held) = ((address, is_playback), settings.max_share_percent, lock(&self.accounts.held));
        let total = held.get(&key).map_or(load, |&before| before + load);
        if total.count > 1 && !total.fits(Load::limit(settings, kind).percent(percent)) {
            let what = if is_playback { "playbacks" } else { "matches" };
            return Err(Code::OverShare.because(format!("this address has its {percent}% of the server's {what}")));
        }
        // The first message has paid for little more than a look.
        let attempts = load.tiles / TILES_AN_ATTEMPT + u64::from(is_playback);
        self.pay(Cost(attempts * Cost::ATTEMPT.0))?;
        held.insert(key, total);
        Ok(Some(Box::new(Held { accounts: self.accounts.clone(), key, load })))
    }

    fn name(&self) -> Option<String> {
        self.key.map(|address| address.to_string())
    }
}

/// One connection's messages.
pub struct MessageAllowance {
    limiter: Limiter<NotKeyed, InMemoryState>,
    burst: NonZeroU32,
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

    fn at(rate: u32, is_host: bool, clock: Clock) -> Self {
        let quota = quota(rate, Duration::from_secs(1), 2 * rate);
        Self { limiter: RateLimiter::direct_with_clock(quota, clock), burst: quota.burst_size(), is_host }
    }

    pub fn is_host(&self) -> bool {
        self.is_host
    }

    pub fn pay(&self, bytes: usize) -> Result<(), Refusal> {
        let cost = if self.is_host {
            (1 + bytes / HOST_BYTES_A_MESSAGE).min(HOST_FACTOR as usize)
        } else {
            1 + bytes / BYTES_A_MESSAGE
        };
        if cells(cost as u64, self.burst).is_none_or(|cells| matches!(self.limiter.check_n(cells), Ok(Ok(())))) {
            return Ok(());
        }
        Err(Code::TooFast.because(format!("the limit is {} messages a second", self.burst.get() / 2)))
    }
}

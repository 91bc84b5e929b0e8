//! A rate limit that allows bursts, and debts.

use std::time::Duration;

/// A debt is at most this many bursts, so that it is paid off in the end.
const MAX_DEBT: u32 = 10;

/// How fast an allowance refills, and how much it holds.
#[derive(Clone, Copy)]
pub struct Rate {
    pub units: u64,
    /// It gains `units` in this time.
    pub period: Duration,
    /// How long an empty one takes to fill.
    pub burst: Duration,
}

impl Rate {
    fn time_for(self, cost: u64) -> Duration {
        let nanos = self.period.as_nanos() * u128::from(cost) / u128::from(self.units);
        Duration::from_nanos(nanos.try_into().unwrap_or(u64::MAX))
    }
}

/// One spender's allowance. All that it keeps is the time at which it will be full again.
#[derive(Clone, Copy, Default)]
pub struct Allowance {
    full_at: Duration,
}

impl Allowance {
    /// Takes a cost if there is enough left. One that is above the burst takes all of it, so that anything can be had
    /// with patience.
    pub fn take(&mut self, cost: u64, rate: Rate, now: Duration) -> bool {
        let full_at = self.full_at.max(now) + rate.time_for(cost).min(rate.burst);
        if full_at > now + rate.burst {
            return false;
        }
        self.full_at = full_at;
        true
    }

    /// Takes the cost of something that has been done already, even if that leaves a debt.
    pub fn charge(&mut self, cost: u64, rate: Rate, now: Duration) {
        self.full_at = (self.full_at.max(now) + rate.time_for(cost)).min(now + rate.burst * (1 + MAX_DEBT));
    }

    pub fn is_full(self, now: Duration) -> bool {
        self.full_at <= now
    }
}

#[test]
fn a_debt_is_paid_off_before_anything_more_is_given() {
    let seconds = Duration::from_secs;
    let (rate, mut allowance) = (Rate { units: 1, period: seconds(1), burst: seconds(3) }, Allowance::default());
    assert_eq!([(); 4].map(|()| allowance.take(1, rate, seconds(0))), [true, true, true, false]);
    assert_eq!([2, 3].map(|now| allowance.take(100, rate, seconds(now))), [false, true]);
    allowance.charge(5, rate, seconds(3));
    assert_eq!([8, 9].map(|now| allowance.take(1, rate, seconds(now))), [false, true]);
    allowance.charge(u64::from(u32::MAX), rate, seconds(9));
    assert!(allowance.is_full(seconds(9 + 33)));
}

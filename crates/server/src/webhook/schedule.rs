//! When a result that was refused is posted again.

use std::time::Duration;

use paintwar_match::Key;
use paintwar_store::{Delivery, NextTry};

use super::endpoint::Failure;

/// The wait doubles from a second up to this.
const LONGEST_WAIT: Duration = Duration::from_secs(3600);
/// The longest `Retry-After` that is heeded in full.
pub const LONGEST_RETRY_AFTER: Duration = Duration::from_secs(86_400);
/// A result is set aside once its waits add up to three days.
const PATIENCE_SECONDS: u32 = 3 * 86_400;

/// Counts a failed post, and says when the next one is due.
pub fn after_failure(delivery: &mut Delivery, failure: &Failure) -> NextTry {
    let doubled = Duration::from_secs(2_u64.saturating_pow(delivery.attempts)).min(LONGEST_WAIT);
    let asked_for = failure.retry_after.unwrap_or_default().min(LONGEST_RETRY_AFTER);
    delivery.attempts += 1;
    delivery.cause = failure.cause.clone();
    if delivery.waited_seconds >= PATIENCE_SECONDS {
        return NextTry::SetAside;
    }
    // Up to a quarter more, so that results which failed together do not all come back together.
    let thousandths = Key::of(&delivery.id).derive(&delivery.attempts.to_string()).seed() % 250;
    let wait = doubled.max(asked_for);
    let wait = wait + wait * thousandths as u32 / 1000;
    delivery.waited_seconds += wait.as_secs() as u32;
    NextTry::After(wait)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn waits(id: &str, failure: &Failure) -> Vec<Duration> {
        let mut delivery = Delivery { id: id.into(), ..Delivery::default() };
        let mut waits = Vec::new();
        while let NextTry::After(wait) = after_failure(&mut delivery, failure) {
            waits.push(wait);
        }
        waits
    }

    #[test]
    fn waits_grow_differ_between_results_and_end_after_about_three_days() {
        let [first, second] = ["a", "b"].map(|id| waits(id, &Failure::because("no")));
        assert!(first[0] < Duration::from_millis(1250) && first[..12].is_sorted());
        assert_ne!(first, second);
        assert!((72..=74).contains(&(first.iter().sum::<Duration>().as_secs() / 3600)));
    }

    #[test]
    fn no_post_comes_before_retry_after() {
        let asked_for = Duration::from_secs(7200);
        let waits = waits("a", &Failure { retry_after: Some(asked_for), ..Failure::because("busy") });
        assert!(waits.iter().all(|&wait| wait >= asked_for));
    }
}

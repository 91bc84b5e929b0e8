//! A load generator for Paint War: many real connections, each checking all that it is sent.

mod capacity;
mod counters;
mod merge;
mod page;
mod plan;
mod report;
mod run;
mod scrape;
mod shared;
mod user;

pub use capacity::{Thresholds, find_capacity};
pub use page::page;
pub use plan::{Behaviour, Plan};
pub use report::{Cause, Percentiles, Probe, Report, Second, ServerSecond};
pub use run::run;

//! Whether a Valkey keeps what it is given, and how full it is, by what it says of itself.

use std::collections::BTreeMap;

use super::{Lane, Valkey, calls::unavailable};
use crate::{Error, Size};

impl Valkey {
    /// A section of each primary's `INFO`. There are none if the server will not run that command.
    async fn info(&self, section: &str) -> Result<Vec<String>, Error> {
        let answer = match self.send(Lane::Bulk, redis::cmd("INFO").arg(section)).await? {
            Ok(answer) => answer,
            Err(error) if matches!(error.code(), Some("ERR" | "NOPERM")) => return Ok(Vec::new()),
            Err(error) => return Err(unavailable(error)),
        };
        let texts = if let redis::Value::Map(by_primary) = answer {
            by_primary.into_iter().map(|(_, text)| text).collect()
        } else {
            vec![answer]
        };
        texts.into_iter().map(|text| redis::from_owned_redis_value(text).map_err(unavailable)).collect()
    }

    /// Asks every primary whether it keeps what it is given, and gives the worst answer.
    pub async fn safety(&self) -> Result<Safety, Error> {
        let worst = self.info("default").await?.iter().map(|info| Safety::from_info(info)).max();
        Ok(worst.unwrap_or(Safety::Unknown("its `maxmemory-policy`, or whether it has `appendonly` or a replica")))
    }

    /// The store refuses some new matches as soon as one primary is full, so that one's size stands for all.
    pub(super) async fn fullest_primary(&self) -> Result<Size, Error> {
        let mut sizes = Vec::new();
        for info in self.info("memory").await? {
            let field = |name| info.lines().find_map(|line| line.strip_prefix(name)?.trim().parse().ok()).unwrap_or(0);
            sizes.push(Size { bytes: field("used_memory:"), limit_bytes: field("maxmemory:") });
        }
        let fullness = |size: &Size| ((1000 * size.bytes).checked_div(size.limit_bytes), size.bytes);
        Ok(sizes.into_iter().max_by_key(fullness).unwrap_or_default())
    }
}

/// What a Valkey's settings mean for the matches in it, from best to worst.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Safety {
    /// It evicts nothing, and has an append-only file or a replica.
    Safe,
    /// It does not say, as some managed services do not. The text names what is hidden.
    Unknown(&'static str),
    /// It can lose matches. The text names the setting to change.
    Unsafe(String),
}

impl Safety {
    /// Reads the answer to `INFO`.
    pub(super) fn from_info(info: &str) -> Self {
        let fields: BTreeMap<&str, &str> = info.lines().filter_map(|line| line.trim().split_once(':')).collect();
        let field = |name: &str| fields.get(name).copied();

        // With no `maxmemory`, no policy ever evicts.
        let policy = if field("maxmemory") == Some("0") { Some("noeviction") } else { field("maxmemory_policy") };
        if let Some(policy) = policy
            && policy != "noeviction"
        {
            return Self::Unsafe(format!(
                "it evicts keys when it is full: change its `maxmemory-policy` from {policy} to noeviction"
            ));
        }
        let has_file = field("aof_enabled").map(|enabled| enabled != "0");
        let has_replica = field("connected_slaves").map(|count| count != "0");
        match (has_file, has_replica) {
            (Some(false), Some(false)) => Self::Unsafe(
                "it forgets its latest writes when it restarts: set its `appendonly` to yes, or give it a replica"
                    .into(),
            ),
            (Some(true), _) | (_, Some(true)) if policy.is_some() => Self::Safe,
            (Some(true), _) | (_, Some(true)) => Self::Unknown("its `maxmemory-policy`"),
            (None, _) | (_, None) => Self::Unknown("whether it has `appendonly` or a replica"),
        }
    }
}

#[test]
fn only_a_valkey_that_is_known_to_forget_is_unsafe() {
    let verdict = |fields: &str| match Safety::from_info(&fields.replace(' ', "\r\n")) {
        Safety::Safe => "safe",
        Safety::Unsafe(cause) if cause.contains("maxmemory-policy") => "evicts",
        Safety::Unsafe(_) => "forgets",
        Safety::Unknown(_) => "unknown",
    };
    for (fields, expected) in [
        ("maxmemory:9 maxmemory_policy:noeviction aof_enabled:1 connected_slaves:0", "safe"),
        ("maxmemory:0 maxmemory_policy:allkeys-lru aof_enabled:0 connected_slaves:1", "safe"),
        ("maxmemory:9 maxmemory_policy:volatile-lru aof_enabled:1 connected_slaves:1", "evicts"),
        ("maxmemory:0 maxmemory_policy:noeviction aof_enabled:0 connected_slaves:0", "forgets"),
        ("maxmemory:0 connected_slaves:0", "unknown"),
        ("connected_slaves:2", "unknown"),
        ("", "unknown"),
    ] {
        assert_eq!(verdict(fields), expected, "{fields}");
    }
}

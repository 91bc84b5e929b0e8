//! Whether a Valkey keeps what it is given, by what it says of itself.

use std::collections::BTreeMap;

/// What a Valkey's settings mean for the matches in it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Safety {
    /// It evicts nothing, and has an append-only file or a replica.
    Safe,
    /// It can lose matches. The text names the setting to change.
    Unsafe(String),
    /// It does not say, as some managed services do not. The text names what is hidden.
    Unknown(&'static str),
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

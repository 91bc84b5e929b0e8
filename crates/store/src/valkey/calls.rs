//! Sending a command or a script, and waiting a bounded time for its answer.

use std::time::Duration;

use futures_util::future::join_all;
use redis::{Arg, Cmd, ErrorKind, FromRedisValue, RedisError, RedisResult, ToRedisArgs, Value};
use tokio::time::timeout;

use super::{Lane, Valkey, keys::Group, scripts::Script};
use crate::{Answer, Error, PIECE_BYTES};

/// After this long with no answer the connection is taken to be dead.
pub const TIMEOUT: Duration = Duration::from_secs(2);
/// A large write is given this much longer for each byte: 10 MB a second.
const TIME_A_BYTE: Duration = Duration::from_nanos(100);

pub fn unavailable(error: RedisError) -> Error {
    Error::Unavailable(format!("Valkey: {error}"))
}

pub fn late() -> Error {
    Error::Unavailable("Valkey did not answer in time".into())
}

/// Stored text, which is empty if it is damaged.
pub fn text(bytes: Vec<u8>) -> String {
    String::from_utf8(bytes).unwrap_or_default()
}

fn size_of(command: &Cmd) -> usize {
    let mut size = 0;
    for argument in command.args_iter() {
        if let Arg::Simple(bytes) = argument {
            size += bytes.len();
        }
    }
    size
}

impl Valkey {
    /// The outer error says that Valkey was not reached, and the inner that it refused.
    pub(super) async fn send(&self, lane: Lane, command: &Cmd) -> Result<RedisResult<Value>, Error> {
        let (link, size) = (&self.0.link, size_of(command));
        let lane = if size >= PIECE_BYTES { Lane::Bulk } else { lane };
        let (number, mut connection) =
            timeout(TIMEOUT, link.connect(lane)).await.map_err(|_| late())?.map_err(unavailable)?;
        let answer = timeout(TIMEOUT + TIME_A_BYTE * size as u32, connection.query(command)).await;
        match &answer {
            Ok(Ok(_)) => {}
            Ok(Err(error)) if matches!(error.code(), Some("OOM" | "NOSCRIPT")) => {}
            // Any other failure, such as READONLY, may mean that the primary is now another server.
            Ok(Err(_)) | Err(_) if link.is_cluster() => {
                let this = self.clone();
                tokio::spawn(async move { this.0.link.renew(lane).await });
            }
            Ok(Err(_)) | Err(_) => link.note_failure(lane, number).await,
        }
        answer.map_err(|_| late())
    }

    /// One of Valkey's own commands. A full Valkey refuses those that add to it, so only a script may add.
    pub(super) fn command<T: FromRedisValue>(&self, name: &str, arguments: impl ToRedisArgs) -> Answer<'static, T> {
        let (this, mut command) = (self.clone(), redis::cmd(name));
        command.arg(arguments);
        Box::pin(async move {
            this.send(Lane::Usual, &command).await?.and_then(T::from_owned_redis_value).map_err(unavailable)
        })
    }

    pub(super) fn call<T: FromRedisValue>(
        &self,
        script: &'static Script,
        operation: &str,
        keys: &[String],
        arguments: impl ToRedisArgs,
    ) -> Answer<'static, T> {
        self.call_on(Lane::Usual, script, operation, keys, arguments)
    }

    pub(super) fn call_on<T: FromRedisValue>(
        &self,
        lane: Lane,
        script: &'static Script,
        operation: &str,
        keys: &[String],
        arguments: impl ToRedisArgs,
    ) -> Answer<'static, T> {
        let (this, mut by_hash) = (self.clone(), redis::cmd("EVALSHA"));
        by_hash.arg(&script.hash).arg(keys.len()).arg(keys).arg(operation).arg(&self.0.node).arg(arguments);
        Box::pin(async move {
            let mut answer = this.send(lane, &by_hash).await?;
            // The library would load the script on every primary, and fail if any one were down.
            if answer.as_ref().is_err_and(|error| error.kind() == ErrorKind::NoScriptError) {
                let mut in_full = redis::cmd("EVAL");
                in_full.arg(&script.source);
                for argument in by_hash.args_iter().skip(2) {
                    if let Arg::Simple(bytes) = argument {
                        in_full.arg(bytes);
                    }
                }
                answer = this.send(lane, &in_full).await?;
            }
            answer.and_then(T::from_owned_redis_value).map_err(unavailable)
        })
    }

    /// The answers of the shards that can be reached, so that one primary's failure holds up no other's matches.
    pub(super) async fn ask_every_shard<T>(
        &self,
        ask: impl Fn(&Group) -> Answer<'static, T>,
    ) -> Result<Vec<(&Group, T)>, Error> {
        let shards = &self.0.keys.shards;
        let (mut answers, mut failure) = (Vec::new(), None);
        for (shard, answer) in shards.iter().zip(join_all(shards.iter().map(ask)).await) {
            match answer {
                Ok(answer) => answers.push((shard, answer)),
                Err(error) => failure = Some(error),
            }
        }
        match failure {
            Some(error) if answers.is_empty() => Err(error),
            Some(_) | None => Ok(answers),
        }
    }
}

//! What the operator asks of the process.

#[derive(PartialEq)]
pub enum Signal {
    Stop,
    Drain,
    #[cfg_attr(not(unix), expect(dead_code))]
    Reload,
}

#[cfg(unix)]
pub struct Signals([tokio::signal::unix::Signal; 4]);

#[cfg(unix)]
impl Signals {
    pub fn new() -> std::io::Result<Self> {
        use tokio::signal::unix::{SignalKind, signal};
        // Caught and never read: a write past a limit on file size then fails like any other, and does not kill.
        const FILE_TOO_LARGE: SignalKind = SignalKind::from_raw(25);
        Ok(Self([
            signal(SignalKind::interrupt())?,
            signal(SignalKind::terminate())?,
            signal(SignalKind::hangup())?,
            signal(FILE_TOO_LARGE)?,
        ]))
    }

    pub async fn next(&mut self) -> Signal {
        let [interrupt, terminate, hangup, _] = &mut self.0;
        tokio::select! {
            _ = interrupt.recv() => Signal::Stop,
            _ = terminate.recv() => Signal::Drain,
            _ = hangup.recv() => Signal::Reload,
        }
    }
}

#[cfg(not(unix))]
pub struct Signals;

#[cfg(not(unix))]
impl Signals {
    pub fn new() -> std::io::Result<Self> {
        Ok(Self)
    }

    pub async fn next(&mut self) -> Signal {
        let _ = tokio::signal::ctrl_c().await;
        Signal::Stop
    }
}

use std::{
    io::{BufRead, BufReader, Read, Write},
    net::{TcpListener, TcpStream},
    path::{Path, PathBuf},
    process::{Child, Command, Output, Stdio},
    sync::{Arc, Mutex, mpsc},
    time::{Duration, Instant},
};

use futures_util::{SinkExt, StreamExt};
use paintwar_client::{Client, Error, Event, Mirror, Options};
use paintwar_protocol::{End, EventKind, Phase};
use serde_json::{Value, json};
use tempfile::TempDir;
use tokio::time::timeout;
use tokio_tungstenite::tungstenite::{ClientRequestBuilder, Message};

pub const ADMIN: &str = "the-admin-token-for-tests";
/// No test waits this long unless it has failed.
pub const PATIENCE: Duration = Duration::from_secs(60);

/// Team 1 walks right along the middle row, and team 2 crosses it going down.
const CROSSING_MAP: &str = "###2#####\n1.......#\n###.#####\n";
const PRESETS: [(&str, &str); 3] = [
    (
        "crossing",
        "map.file = 'crossing.txt'\nmovement.tiles_per_second = 20\nbots.per_team = 0\nmatch.lobby_seconds = 60",
    ),
    ("instant", "extends = 'classic'\nmatch.lobby_seconds = 0"),
    ("brief", "extends = 'classic'\nmatch = { lobby_seconds = 0, duration_seconds = 2, overtime_seconds = 0 }"),
];

pub fn paintwar() -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_paintwar"));
    command.env_clear().current_dir(env!("CARGO_MANIFEST_DIR"));
    command
}

/// The exit status, standard output and standard error.
pub fn run(arguments: &[&str]) -> (i32, String, String) {
    let Output { status, stdout, stderr } = paintwar().args(arguments).output().unwrap();
    (status.code().unwrap(), String::from_utf8(stdout).unwrap(), String::from_utf8(stderr).unwrap())
}

pub fn save(directory: &Path, name: &str, content: impl AsRef<[u8]>) -> String {
    std::fs::write(directory.join(name), content).unwrap();
    directory.join(name).to_str().unwrap().into()
}

/// Ports are taken from below the range that the system gives out, so that none is taken while a server restarts.
pub fn free_port() -> u16 {
    static NEXT: std::sync::atomic::AtomicU32 = std::sync::atomic::AtomicU32::new(0);
    let candidates = std::iter::repeat_with(|| NEXT.fetch_add(1, std::sync::atomic::Ordering::Relaxed));
    let mut ports = candidates.map(|n| (12_000 + (std::process::id() % 40 * 500 + n) % 20_000) as u16);
    ports.find(|&port| TcpListener::bind(("127.0.0.1", port)).is_ok()).unwrap()
}

/// Polls for something that sends no event.
pub async fn eventually<T>(what: &str, mut probe: impl FnMut() -> Option<T>) -> T {
    let deadline = Instant::now() + PATIENCE;
    loop {
        if let Some(found) = probe() {
            return found;
        }
        assert!(Instant::now() < deadline, "it never happened: {what}");
        tokio::time::sleep(Duration::from_millis(20)).await;
    }
}

pub struct Process(pub Child);

impl Process {
    pub fn signal(&self, name: &str) {
        let status = Command::new("sh").args(["-c", &format!("kill -{name} {}", self.0.id())]).status();
        assert!(status.unwrap().success());
    }

    pub fn kill(&mut self) {
        let _ = self.0.kill();
        self.0.wait().unwrap();
    }

    pub async fn exit_code(&mut self) -> Option<i32> {
        eventually("the process exits", || self.0.try_wait().unwrap()).await.code()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.kill();
    }
}

pub struct Server {
    pub process: Process,
    pub port: u16,
    pub directory: TempDir,
    pub log: Arc<Mutex<String>>,
    settings: Vec<String>,
    launch: Box<dyn Fn() -> Command + Sync>,
}

impl Server {
    /// Settings are `key=value`, and `{port}` stands for the server's own.
    pub fn start(settings: &[&str]) -> Self {
        Self::start_in(TempDir::new().unwrap(), settings)
    }

    pub fn start_in(directory: TempDir, settings: &[&str]) -> Self {
        Self::launch(directory, settings, Box::new(paintwar))
    }

    /// `wrapper` is a command that runs the one in its last arguments.
    #[cfg(target_os = "linux")]
    pub fn start_under(directory: TempDir, settings: &[&str], wrapper: impl Fn() -> Command + Sync + 'static) -> Self {
        let launch = move || {
            let mut command = wrapper();
            command.arg(env!("CARGO_BIN_EXE_paintwar")).env_remove("TMPDIR");
            command
        };
        Self::launch(directory, settings, Box::new(launch))
    }

    fn launch(directory: TempDir, settings: &[&str], launch: Box<dyn Fn() -> Command + Sync>) -> Self {
        save(directory.path(), "crossing.txt", CROSSING_MAP);
        PRESETS.iter().for_each(|(name, text)| drop(save(directory.path(), &format!("{name}.toml"), text)));
        let (port, log) = (free_port(), Arc::default());
        let own = [
            format!("listen=127.0.0.1:{port}"),
            "data_dir=data".into(),
            "presets_dir=.".into(),
            format!("admin_token={ADMIN}"),
            // A test's Valkey keeps no file, so that it can be made to lose everything.
            "allow_lossy_valkey=true".into(),
        ];
        let settings: Vec<_> =
            own.into_iter().chain(settings.iter().map(|s| s.replace("{port}", &port.to_string()))).collect();
        Self { process: spawn(launch(), directory.path(), &settings, &log), port, directory, log, settings, launch }
    }

    /// After `kill -9`, unless it has stopped already.
    pub fn restart(&mut self) {
        self.process.kill();
        self.process = spawn((self.launch)(), self.directory.path(), &self.settings, &self.log);
    }

    pub fn data(&self) -> PathBuf {
        self.directory.path().join("data")
    }

    pub fn url(&self) -> String {
        format!("ws://127.0.0.1:{}", self.port)
    }

    pub fn call(&self, route: &str, body: Value) -> (u16, Value) {
        self.call_as(Some(ADMIN), route, body)
    }

    pub fn call_as(&self, token: Option<&str>, route: &str, body: Value) -> (u16, Value) {
        call(self.port, token, route, &body).unwrap()
    }

    pub fn ok(&self, route: &str, body: Value) -> Value {
        let (status, answer) = self.call(route, body);
        assert!(status < 300, "{route} answered {status}: {answer}");
        answer
    }

    pub fn create(&self, request: Value) -> String {
        self.ok("POST /v1/matches", request)["id"].as_str().unwrap().into()
    }

    pub fn info(&self, id: &str) -> Value {
        self.ok(&format!("GET /v1/matches/{id}"), Value::Null)
    }

    pub fn end(&self, id: &str) -> Value {
        self.ok(&format!("DELETE /v1/matches/{id}"), Value::Null)
    }

    pub fn step(&self, id: &str, edits: Value) -> Value {
        self.ok(&format!("POST /v1/matches/{id}/step"), json!({"edits": edits}))
    }

    /// Saves a finished match's replay, and returns its path.
    pub fn replay(&self, id: &str) -> String {
        let (status, _, bytes) = http(self.port, &format!("GET /v1/matches/{id}/replay"), &bearer(ADMIN), "").unwrap();
        assert_eq!(status, 200);
        save(self.directory.path(), "match.replay", bytes)
    }

    pub fn metric(&self, name: &str) -> u64 {
        let text = String::from_utf8(http(self.port, "GET /metrics", "", "").unwrap().2).unwrap();
        text.lines().find_map(|line| line.strip_prefix(&format!("paintwar_{name} "))?.parse().ok()).expect(name)
    }

    pub fn refusals(&self, code: &str) -> u64 {
        self.metric(&format!("refusals_total{{code=\"{code}\"}}"))
    }

    pub async fn connect(&self, first: Value) -> Client {
        self.try_connect(first, Options::default()).await.unwrap()
    }

    pub async fn try_connect(&self, first: Value, options: Options) -> Result<Client, Error> {
        timeout(PATIENCE, Client::connect(&self.url(), serde_json::from_value(first).unwrap(), options)).await.unwrap()
    }

    /// The close code and the error's code of a first message that must be refused.
    pub async fn refusal(&self, first: Value) -> (u16, String) {
        self.socket(&[]).await.sending(first).await.closing().await
    }

    pub async fn socket(&self, headers: &[(&str, &str)]) -> Socket {
        let request = ClientRequestBuilder::new(format!("{}/v1/ws", self.url()).parse().unwrap());
        let request = headers.iter().fold(request, |request, &(name, value)| request.with_header(name, value));
        Socket(tokio_tungstenite::connect_async(request).await.unwrap().0)
    }
}

fn spawn(mut command: Command, directory: &Path, settings: &[String], log: &Arc<Mutex<String>>) -> Process {
    command.current_dir(directory).arg("serve").args(settings.iter().flat_map(|setting| ["--set", setting]));
    let mut process = Process(command.env("SSL_CERT_FILE", "certificate.pem").stderr(Stdio::piped()).spawn().unwrap());
    let (lines, kept, (sender, listening)) =
        (BufReader::new(process.0.stderr.take().unwrap()).lines(), log.clone(), mpsc::channel());
    std::thread::spawn(move || {
        for line in lines.map_while(Result::ok) {
            *kept.lock().unwrap() += &format!("{line}\n");
            if line.contains("listening on") {
                let _ = sender.send(());
            }
        }
    });
    assert!(listening.recv_timeout(PATIENCE).is_ok(), "the server did not start:\n{}", log.lock().unwrap());
    process
}

pub fn bearer(token: &str) -> String {
    format!("Authorization: Bearer {token}\r\n")
}

/// The status, the headers and the body.
pub fn http(port: u16, route: &str, headers: &str, body: impl AsRef<[u8]>) -> std::io::Result<(u16, String, Vec<u8>)> {
    let (mut stream, mut answer) = (TcpStream::connect(("127.0.0.1", port))?, Vec::new());
    stream.set_read_timeout(Some(PATIENCE))?;
    let head = format!("{route} HTTP/1.0\r\n{headers}Content-Length: {}\r\n\r\n", body.as_ref().len());
    stream.write_all(&[head.as_bytes(), body.as_ref()].concat())?;
    stream.read_to_end(&mut answer)?;
    let end = answer.windows(4).position(|four| four == b"\r\n\r\n").ok_or(std::io::ErrorKind::UnexpectedEof)?;
    let head = String::from_utf8_lossy(&answer[..end]).to_lowercase();
    Ok((head[9..12].parse().unwrap(), head, answer.split_off(end + 4)))
}

pub fn call(port: u16, token: Option<&str>, route: &str, body: &Value) -> std::io::Result<(u16, Value)> {
    let body = if body.is_null() { String::new() } else { body.to_string() };
    let (status, _, answer) = http(port, route, &token.map(bearer).unwrap_or_default(), &body)?;
    Ok((status, serde_json::from_slice(&answer).unwrap_or_default()))
}

/// A WebSocket with no client library in the way.
pub struct Socket(pub tokio_tungstenite::WebSocketStream<tokio_tungstenite::MaybeTlsStream<tokio::net::TcpStream>>);

impl Socket {
    pub async fn sending(mut self, message: Value) -> Self {
        self.0.send(Message::text(message.to_string())).await.unwrap();
        self
    }

    /// The next message, or the close code.
    pub async fn next(&mut self) -> Result<Value, u16> {
        loop {
            match timeout(PATIENCE, self.0.next()).await.expect("a message") {
                Some(Ok(Message::Text(text))) => {
                    assert!(text.len() <= paintwar_protocol::MAX_MESSAGE_BYTES);
                    return Ok(serde_json::from_str(&text).unwrap());
                }
                Some(Ok(Message::Close(Some(frame)))) => return Err(frame.code.into()),
                Some(Ok(_)) => {}
                _ => return Err(1006),
            }
        }
    }

    pub async fn next_of(&mut self, kind: &str) -> Value {
        loop {
            if let Some(message) = Some(self.next().await.unwrap()).filter(|message| message["type"] == kind) {
                return message;
            }
        }
    }

    /// Reads to the end, and returns the close code and the code of the last error.
    pub async fn closing(&mut self) -> (u16, String) {
        let mut error = String::new();
        loop {
            match self.next().await {
                Ok(message) if message["type"] == "error" => error = message["code"].as_str().unwrap().into(),
                Ok(_) => {}
                Err(code) => return (code, error),
            }
        }
    }
}

/// A client that takes in little at a time.
pub fn thin_link() -> Options {
    Options { receive_buffer_bytes: Some(8192), ..Options::default() }
}

/// A client that never tries again.
pub fn once() -> Options {
    Options { reconnect_for: Duration::ZERO, ..Options::default() }
}

pub fn closed(code: u16, error: &str) -> (u16, String) {
    (code, error.into())
}

/// Reads until `pick` gives something. A desync fails the test.
pub async fn wait_for<T>(client: &mut Client, mut pick: impl FnMut(Event, &Mirror) -> Option<T>) -> T {
    let wait = async {
        loop {
            let event = client.next().await.unwrap();
            assert!(!matches!(event, Event::Desync(_)), "{event:?}");
            if let Some(found) = pick(event, client.mirror()) {
                return found;
            }
        }
    };
    timeout(PATIENCE, wait).await.expect("the event never came")
}

pub async fn until(client: &mut Client, holds: impl Fn(&Mirror) -> bool) {
    if !holds(client.mirror()) {
        wait_for(client, |_, mirror| holds(mirror).then_some(())).await;
    }
}

pub async fn until_playing(client: &mut Client) {
    until(client, |mirror| mirror.phase() == Phase::Playing).await;
}

pub async fn until_end(client: &mut Client) -> End {
    wait_for(client, |event, _| if let Event::End(end) = event { Some(end) } else { None }).await
}

/// The code of the next refusal.
pub async fn until_refused(client: &mut Client) -> String {
    wait_for(client, |event, _| if let Event::Refused(refusal) = event { Some(refusal.code) } else { None }).await
}

/// Whether the next snapshot went back in time.
pub async fn until_snapshot(client: &mut Client) -> bool {
    wait_for(client, |event, _| if let Event::Snapshot { rewound } = event { Some(rewound) } else { None }).await
}

/// The tick and the number of tiles of the next such event.
pub async fn until_event(client: &mut Client, kind: EventKind, team: u16) -> (u32, u32) {
    wait_for(client, |event, _| {
        let Event::Tick(tick) = event else { return None };
        tick.events.iter().find(|event| event.kind == kind && event.team == team).map(|event| (tick.tick, event.tiles))
    })
    .await
}

pub fn join(preset: &str) -> Value {
    json!({"type": "join", "preset": preset})
}

pub fn join_match(id: &str) -> Value {
    json!({"type": "join", "match": id})
}

pub fn watch(id: &str) -> Value {
    json!({"type": "watch", "match": id})
}

pub fn id_of(client: &Client) -> String {
    client.mirror().welcome().match_id.clone()
}

pub fn resume(client: &Client) -> Value {
    json!({"type": "resume", "token": client.mirror().welcome().token})
}

/// A hosted match with a manual clock, all painted for team 1, whose base is in the corner.
pub fn painted_board(side: u32) -> Value {
    let (bases, paint) =
        (json!([{"team": 1, "x": 0, "y": 0}]), json!([{"team": 1, "x": 0, "y": 0, "w": side, "h": side}]));
    json!({"clock": "manual", "board": {"width": side, "height": side, "grace_ticks": 3, "bases": bases, "paint": paint}})
}

/// Erases or repaints every other column below the first row, which changes half the board in runs of one tile.
pub fn comb(side: u32, erases: bool) -> Value {
    let (op, team) = if erases { ("erase", 0) } else { ("paint", 1) };
    (1..side).step_by(2).map(|x| json!({"op": op, "team": team, "x": x, "y": 1, "h": side - 1})).collect()
}

/// Writes `certificate.pem` and `key.pem` for 127.0.0.1. A server that is started here trusts that certificate.
pub fn certify(directory: &Path) {
    let made = rcgen::generate_simple_self_signed(["127.0.0.1".to_owned()]).unwrap();
    save(directory, "certificate.pem", made.cert.pem());
    save(directory, "key.pem", made.signing_key.serialize_pem());
}

pub struct Valkey {
    pub process: Process,
    pub port: u16,
}

impl Valkey {
    pub fn start(port: u16, flags: &[&str]) -> Self {
        Self::launch(&[&["--save", ""], flags].concat(), port, "Ready to accept")
    }

    pub fn start_sentinel(config: &str, port: u16) -> Self {
        Self::launch(&[config, "--sentinel"], port, "+monitor")
    }

    fn launch(flags: &[&str], port: u16, sign_of_life: &str) -> Self {
        let spawn = |program: &str| {
            let place = ["--bind", "127.0.0.1", "--port", &port.to_string()].map(String::from);
            Command::new(program).args(flags).args(place).stdout(Stdio::piped()).spawn()
        };
        let child = spawn("valkey-server").or_else(|_| spawn("redis-server"));
        let mut process = Process(child.expect("this test needs valkey-server or redis-server on PATH"));
        let mut lines = BufReader::new(process.0.stdout.take().unwrap()).lines().map_while(Result::ok);
        assert!(lines.any(|line| line.contains(sign_of_life)), "Valkey did not start");
        std::thread::spawn(|| lines.count());
        Self { process, port }
    }

    pub fn url(&self) -> String {
        format!("redis://127.0.0.1:{}", self.port)
    }

    pub fn try_command<T: redis::FromRedisValue>(&self, words: &str) -> redis::RedisResult<T> {
        let mut connection = redis::Client::open(self.url())?.get_connection()?;
        redis::Cmd::new().arg(words.split(' ').collect::<Vec<_>>()).query(&mut connection)
    }

    pub fn command<T: redis::FromRedisValue>(&self, words: &str) -> T {
        self.try_command(words).unwrap()
    }
}

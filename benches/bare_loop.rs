//! The floor for a server's cost a frame: one thread that writes one ready-made frame to every socket, 20 times a
//! second. `bench/run.py watchers` starts it as `bare_loop --serve PORT FRAME_BYTES`.

use std::{
    io::Write,
    net::{TcpListener, TcpStream},
    sync::mpsc,
    time::{Duration, Instant},
};

use paintwar_protocol::{Format, ServerMessage, Update, Welcome};
use tokio_tungstenite::tungstenite::{self, Message};

fn main() -> std::io::Result<()> {
    let arguments: Vec<String> = std::env::args().skip_while(|argument| argument != "--serve").collect();
    let number = |position: usize| arguments.get(position).and_then(|text| text.parse::<u16>().ok());
    let Some((port, size)) = number(1).zip(number(2)) else {
        println!("bare_loop is a peer for `bench/run.py watchers`, and measures nothing alone");
        return Ok(());
    };
    rlimit::increase_nofile_limit(u64::MAX)?;
    let (listener, (sender, arrivals)) = (TcpListener::bind(("127.0.0.1", port))?, mpsc::channel());
    std::thread::spawn(move || {
        listener.incoming().flatten().filter_map(greet).try_for_each(|socket| sender.send(socket))
    });

    let text = format!("{:width$}}}", r#"{"type":"tick","tick":0"#, width = usize::from(size) - 1);
    let frame = [&[0x81, 126][..], &(text.len() as u16).to_be_bytes(), text.as_bytes()].concat();
    let (mut sockets, mut deadline) = (Vec::new(), Instant::now());
    loop {
        deadline += Duration::from_millis(50);
        std::thread::sleep(deadline.saturating_duration_since(Instant::now()));
        sockets.extend(arrivals.try_iter());
        sockets.retain_mut(|socket: &mut TcpStream| socket.write_all(&frame).is_ok());
    }
}

/// Says just enough for the load generator to count the connection as admitted.
fn greet(stream: TcpStream) -> Option<TcpStream> {
    stream.set_nodelay(true).ok()?;
    let mut socket = tungstenite::accept(stream).ok()?;
    socket.read().ok()?;
    let welcome = Welcome { width: 1, height: 1, ..Welcome::default() };
    for message in [ServerMessage::Welcome(welcome), ServerMessage::Snapshot(Update::default())] {
        socket.send(Message::Text(message.encode(Format::Json).remove(0).try_into().ok()?)).ok()?;
    }
    socket.get_ref().try_clone().ok()
}

use std::{collections::BTreeMap, sync::Arc, time::Duration};

use paintwar_client::{Event as Heard, Mirror};
use paintwar_game::{Game, Preset, PresetFile, Replay, Rules};
use paintwar_match::{stored::*, *};
use paintwar_protocol::{Board, Edit, Feed, Format, Rect, ServerMessage, http::Clock};
use paintwar_territory::Engine;
use serde_json::{Value, from_value};

#[derive(Default)]
pub struct Client {
    pub mirror: Mirror,
    pub heard: Vec<Heard>,
    pub received: Vec<ServerMessage>,
    pub closed: Option<Closing>,
}

/// A driver with a store that answers at once, unless it is told to wait.
pub struct Harness {
    pub core: Box<dyn Core>,
    pub now: Duration,
    pub clients: BTreeMap<ConnectionId, Client>,
    pub replies: BTreeMap<RequestId, Result<Answer, Refusal>>,
    pub store_waits: bool,
    pub in_flight: Option<Box<Write>>,
    pub segments: Vec<Vec<u8>>,
    /// Each with the number of the segment that follows it.
    pub checkpoints: Vec<(usize, Vec<u8>)>,
    meta: Vec<u8>,
    last_id: u64,
    has_exited: bool,
}

impl Harness {
    pub fn of(core: impl Core + 'static) -> Self {
        let (now, clients, replies, store_waits, in_flight, segments, checkpoints, meta, last_id) = Default::default();
        let core = Box::new(core);
        let mut harness = Self {
            core,
            now,
            clients,
            replies,
            store_waits,
            in_flight,
            segments,
            checkpoints,
            meta,
            last_id,
            has_exited: false,
        };
        harness.feed(Event::Wake);
        harness
    }

    pub fn ordinary(preset: &str, origin: Origin) -> Self {
        Self::of_preset(Preset::parse("test", preset).unwrap(), origin)
    }

    pub fn built_in(name: &str, changes: &str, origin: Origin) -> Self {
        Self::of_preset(Self::preset(name, changes), origin)
    }

    pub fn manual(name: &str, changes: &str) -> Self {
        let preset = Self::preset(name, changes);
        let mut setup = Setup::ordinary("id".into(), Key::of("key"), Origin::Backend, &preset);
        setup.clock = Clock::Manual;
        Self::of(Match::new(
            Now::default(),
            setup.into(),
            preset.new_game(1, Engine::Incremental).unwrap(),
            Limits::default(),
        ))
    }

    fn preset(name: &str, changes: &str) -> Preset {
        let mut file = PresetFile::parse(changes).unwrap();
        let mut next = Some(name.to_owned());
        while let Some(name) = next {
            let text =
                std::fs::read_to_string(format!("{}/../../config/presets/{name}.toml", env!("CARGO_MANIFEST_DIR")));
            let parent = PresetFile::parse(&text.unwrap()).unwrap();
            file.inherit(&parent);
            next = parent.extends().map(Into::into);
        }
        Preset::new(name, &file, Default::default()).unwrap()
    }

    fn of_preset(preset: Preset, origin: Origin) -> Self {
        let setup = Arc::new(Setup::ordinary("id".into(), Key::of("key"), origin, &preset));
        Self::of(Match::new(Now::default(), setup, preset.new_game(1, Engine::Incremental).unwrap(), Limits::default()))
    }

    pub fn hosted(board: Value, limits: Limits) -> Self {
        Self::hosted_with(board, Clock::Manual, limits, |_| {})
    }

    pub fn hosted_with(board: Value, clock: Clock, limits: Limits, change: impl Fn(&mut Rules)) -> Self {
        let mut rules = Rules { tick_rate: 20, ..Rules::default() };
        change(&mut rules);
        let board = from_value::<Board>(board).unwrap().build().unwrap();
        let game = Game::hosted(&board, &rules, Engine::Incremental).unwrap();
        let setup = Arc::new(Setup::hosted("id".into(), Key::of("key"), clock, &game));
        Self::of(Match::new(Now::default(), setup, game, limits))
    }

    pub fn feed(&mut self, event: Event) {
        let (mut effects, mut follow) = (Vec::new(), Vec::new());
        self.core.handle(Now::new(self.now, 0), event, &mut effects);
        for effect in effects {
            match effect {
                Effect::Send(to, frames, _) => {
                    for (id, part) in to.ids().iter().flat_map(|id| frames.parts().iter().map(move |part| (id, part))) {
                        // Some connections are there only to be served.
                        let Some(client) = self.clients.get_mut(id) else { continue };
                        let message: ServerMessage = Format::MessagePack.decode(part).unwrap();
                        client.received.push(message.clone());
                        let heard = client.mirror.apply(message);
                        assert!(!matches!(heard, Some(Heard::Desync(_))), "{heard:?}");
                        client.heard.extend(heard);
                    }
                }
                Effect::AwaitDrain(id) => follow.push(Event::Drained(id)),
                Effect::Close(id, closing) => _ = self.clients.entry(id).and_modify(|it| it.closed = Some(closing)),
                Effect::Persist(write) => assert!(self.in_flight.replace(write).is_none()),
                Effect::Reply(id, answer) => assert!(self.replies.insert(id, answer).is_none()),
                Effect::Exit(_) => self.has_exited = true,
                Effect::Publish(_) | Effect::Report(_) | Effect::Gather | Effect::Hold | Effect::Flush => {}
            }
        }
        follow.into_iter().for_each(|event| self.feed(event));
        if !self.store_waits && self.in_flight.is_some() {
            self.answer_write(Ok(()));
        }
    }

    pub fn answer_write(&mut self, outcome: Result<(), WriteError>) {
        let write = self.in_flight.take().expect("a write in flight");
        if outcome.is_ok() {
            self.segments.truncate(write.number as usize);
            self.segments.push(write.segment);
            self.checkpoints.extend(write.checkpoint.map(|checkpoint| (self.segments.len(), checkpoint)));
            self.meta = write.meta.map_or(self.meta.clone(), |(meta, _)| meta);
        }
        self.feed(Event::Stored(outcome));
    }

    /// Lets time pass, with every wake that the core asks for.
    pub fn wait(&mut self, millis: u64) {
        let end = self.now + Duration::from_millis(millis);
        while !self.has_exited && self.core.wake_at() <= end {
            self.now = self.now.max(self.core.wake_at());
            self.feed(Event::Wake);
        }
        self.now = end;
    }

    pub fn ask(&mut self, request: Request) -> RequestId {
        self.last_id += 1;
        self.feed(Event::Request(self.last_id, request));
        self.last_id
    }

    /// The connection has the number of its request.
    pub fn attach(&mut self, role: Role, view: Option<Rect>) -> ConnectionId {
        let (id, subscription) = (self.last_id + 1, Subscription::new(Feed::Full, 0, view));
        self.clients.insert(id, Client::default());
        self.ask(Request::Attach(Attach::new(id, Format::MessagePack, role, subscription).into()))
    }

    pub fn join(&mut self) -> ConnectionId {
        self.attach(Role::Newcomer(Newcomer::new("Ada".into(), None, None)), None)
    }

    pub fn send(&mut self, from: ConnectionId, message: Value) {
        self.feed(Event::Message(from, Format::Json.decode_from_host(message.to_string().as_bytes()).unwrap().into()));
    }

    pub fn step(&mut self, edits: Value) -> RequestId {
        let edits = Edit::convert(&from_value::<Vec<_>>(edits).unwrap()).unwrap();
        self.ask(Request::Step(ManualTick { edits, ..ManualTick::default() }))
    }

    pub fn mirror(&self, id: ConnectionId) -> &Mirror {
        &self.clients[&id].mirror
    }

    pub fn errors(&self, id: ConnectionId) -> Vec<&str> {
        let heard = self.clients[&id].heard.iter();
        heard.filter_map(|event| if let Heard::Refused(error) = event { Some(&*error.code) } else { None }).collect()
    }

    /// What a new owner would load now.
    pub fn load(&self) -> Loaded {
        let (tail_from, checkpoint) = self.checkpoints.last().unwrap();
        let place = (2, self.segments.len() as u32);
        Loaded::new(&self.meta, checkpoint, &self.segments[*tail_from..], place, Engine::Incremental).unwrap()
    }

    pub fn replay(&self) -> Replay {
        Replay::from_records(join_segments(&self.segments).unwrap()).unwrap()
    }
}

//! Long messages are split into parts that fit, and that add up to the whole.

use paintwar_protocol::{Format, MAX_MESSAGE_BYTES, Phase, RosterEntry, Runs, Score, ServerMessage, Update};

#[test]
fn parts_fit_and_add_up_at_every_size() {
    for (format, size) in
        [Format::Json, Format::MessagePack].into_iter().flat_map(|f| (0..4000).step_by(97).map(move |n| (f, n)))
    {
        let whole = Update {
            tick: 7,
            phase: Some(Phase::Playing),
            checksum: Some(u32::MAX),
            scores: (0..size as u16 / 4).map(|team| Score { team, score: 1 << 24, delta: -i32::from(team) }).collect(),
            roster: (0..size / 40)
                .map(|id| RosterEntry { id, name: "\"🎨".repeat(128), ..RosterEntry::default() })
                .collect(),
            tiles: Runs((0..size).flat_map(|n| [n * 4000, n + 1, 8193]).collect()),
            ..Update::default()
        };
        let frames = ServerMessage::Tick(whole.clone()).encode(format);
        let mut joined = Update { tick: 7, phase: whole.phase, checksum: whole.checksum, ..Update::default() };
        for (number, frame) in (0..).zip(&frames) {
            let Ok(ServerMessage::Tick(part)) = format.decode(frame) else { panic!("{format:?} {size}") };
            assert!(frame.len() <= MAX_MESSAGE_BYTES && part.tiles.0.len() % 3 == 0);
            assert_eq!((part.tick, part.part, part.more), (7, number, number as usize + 1 < frames.len()));
            joined.scores.extend(part.scores);
            joined.roster.extend(part.roster);
            joined.tiles.0.extend(part.tiles.0);
        }
        assert_eq!(joined, whole);
    }
}

#![no_main]

use paintwar_protocol::{ClientMessage, Edit, Format};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    for format in [Format::Json, Format::MessagePack] {
        match format.decode(bytes) {
            Ok(ClientMessage::Edit { edits }) => drop(Edit::convert(&edits)),
            Ok(ClientMessage::Unknown | ClientMessage::Playback(_)) | Err(_) => {}
            Ok(message) => assert_eq!(format.decode(&message.encode(format)), Ok(message)),
        }
    }
});

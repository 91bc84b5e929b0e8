#![no_main]

use paintwar_protocol::{ClientMessage, Edit, Format};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    for format in [Format::Json, Format::MessagePack] {
        if let Ok(ClientMessage::Edit(batch)) = format.decode_from_host(bytes) {
            drop(Edit::convert(&batch.edits));
        }
        match format.decode(bytes) {
            Ok(ClientMessage::Unknown | ClientMessage::Playback(_)) | Err(_) => {}
            // JSON may change a float's last digit, and NaN is not equal to itself.
            Ok(ClientMessage::Steer(steer)) => assert!(steer.thousandths().iter().all(|axis| axis.abs() <= 1000)),
            Ok(message) => assert_eq!(format.decode(&message.encode(format)), Ok(message)),
        }
    }
});

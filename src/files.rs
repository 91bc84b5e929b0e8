//! Reading and writing users' files.

use std::{
    fs::File,
    io::{Read, Write},
    path::Path,
};

use crate::failure::{Failure, Outcome, in_file};

/// Enough for the largest board as a Tiled map in CSV.
const MAX_FILE_MIB: u64 = 256;

/// `-` is standard input.
pub fn read_bytes(path: &Path) -> Outcome<Vec<u8>> {
    let (limit, mut bytes) = (MAX_FILE_MIB << 20, Vec::new());
    let too_large = || in_file(path)(format!("it is over the limit of {MAX_FILE_MIB} MiB"));
    if path.metadata().is_ok_and(|metadata| metadata.len() > limit) {
        return Err(too_large());
    }
    let source: Box<dyn Read> = if path == Path::new("-") {
        Box::new(std::io::stdin())
    } else {
        Box::new(File::open(path).map_err(in_file(path))?)
    };
    let size = source.take(limit + 1).read_to_end(&mut bytes).map_err(in_file(path))?;
    if size as u64 > limit { Err(too_large()) } else { Ok(bytes) }
}

/// UTF-8, or UTF-16 with a byte order mark as Windows tools write it. Every kind of line end becomes `\n`.
pub fn read_text(path: &Path) -> Outcome<String> {
    let bytes = read_bytes(path)?;
    let utf16 = |unit: fn([u8; 2]) -> u16| {
        String::from_utf16(&bytes.as_chunks().0.iter().map(|&pair| unit(pair)).collect::<Vec<_>>())
            .map_err(in_file(path))
    };
    let text = match bytes[..] {
        [0xff, 0xfe, ..] => utf16(u16::from_le_bytes)?,
        [0xfe, 0xff, ..] => utf16(u16::from_be_bytes)?,
        _ => String::from_utf8(bytes).map_err(|error| {
            let line = error.as_bytes()[..error.utf8_error().valid_up_to()].split(|&byte| byte == b'\n').count();
            in_file(path)(format!("line {line} is not UTF-8: save the file as UTF-8"))
        })?,
    };
    Ok(text.trim_start_matches('\u{feff}').trim_end_matches('\u{1a}').replace("\r\n", "\n").replace('\r', "\n"))
}

pub fn write(path: &Path, bytes: &[u8]) -> Outcome {
    std::fs::write(path, bytes).map_err(|error| Failure::Runtime(format!("{}: {error}", path.display())))
}

pub fn print_json(out: &mut impl Write, value: &impl serde::Serialize) -> Outcome {
    serde_json::to_writer(&mut *out, value).map_err(std::io::Error::from)?;
    Ok(writeln!(out)?)
}

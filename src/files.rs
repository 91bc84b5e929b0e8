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

/// UTF-8, or UTF-16 with a byte order mark.
pub fn read_text(path: &Path) -> Outcome<String> {
    Ok(paintwar_territory::plain_lines(&encoding_rs::UTF_8.decode(&read_bytes(path)?).0))
}

/// Reads the files that a map names, which lie beside it.
pub fn beside(map: &Path) -> impl Fn(&str) -> Result<String, String> {
    move |name| match map.with_file_name("").join(name) {
        path if path.is_file() => read_text(&path).map_err(Failure::into_message),
        _ => Err("there is no such file".into()),
    }
}

pub fn write(path: &Path, bytes: &[u8]) -> Outcome {
    std::fs::write(path, bytes).map_err(|error| Failure::Runtime(format!("{}: {error}", path.display())))
}

pub fn print_json(out: &mut impl Write, value: &impl serde::Serialize) -> Outcome {
    serde_json::to_writer(&mut *out, value).map_err(std::io::Error::from)?;
    Ok(writeln!(out)?)
}

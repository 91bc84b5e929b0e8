//! The data directory's own files, beside the store's.

use std::{fs, io::Write, path::Path};

use paintwar_match::Key;
use ring::rand::{SecureRandom, SystemRandom};
use tracing::info;

use crate::Error;

pub const ADMIN_TOKEN_FILE: &str = "admin-token";

pub fn random_key() -> Key {
    let mut bytes = [0; 32];
    SystemRandom::new().fill(&mut bytes).expect("the system has a source of randomness");
    Key::new(bytes)
}

pub fn make_directory(path: &Path) -> Result<(), Error> {
    let mut directory = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut directory, 0o700);
    directory.recursive(true).create(path).map_err(|error| Error::Runtime(format!("{}: {error}", path.display())))
}

/// The token in the data directory, which is made on the first start.
pub fn kept_admin_token(directory: &Path) -> Result<String, Error> {
    make_directory(directory)?;
    let path = directory.join(ADMIN_TOKEN_FILE);
    let fault = |cause: &dyn std::fmt::Display| Error::Runtime(format!("{}: {cause}", path.display()));
    let mut file = fs::File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut file, 0o600);
    let mut file = file.append(true).create(true).open(&path).map_err(|error| fault(&error))?;
    let mut token =
        paintwar_territory::plain_lines(&fs::read_to_string(&path).map_err(|error| fault(&error))?).trim().to_owned();
    if token.is_empty() {
        token = random_key().text();
        writeln!(file, "{token}").and_then(|()| file.sync_all()).map_err(|error| fault(&error))?;
    } else if !crate::config::is_usable_token(&token) {
        return Err(fault(&"the admin token needs at least 16 characters, all of them printable ASCII"));
    }
    info!("the admin token is in {}", path.display());
    Ok(token)
}

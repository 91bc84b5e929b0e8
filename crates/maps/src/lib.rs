//! Paint War's maps: read from text, CSV, Moving AI and Tiled files, or generated from a seed.

mod error;
mod generate;
mod grid;
mod layers;
mod map;
mod place;
mod read;
mod recipe;
mod ring;
mod text;
mod tiled;

pub use error::Error;
pub use layers::{MapFiles, MapLayers, no_files};
pub use map::{Map, Zone};
pub use place::Placement;
pub use recipe::Recipe;

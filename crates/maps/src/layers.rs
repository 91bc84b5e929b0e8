//! What a Tiled map is read with.

/// What blocks in a Tiled map. A group's name stands for every tile layer in it.
#[derive(Clone, Debug, Default)]
pub struct MapLayers {
    /// Layers whose tiles or shapes are walls. If nothing at all is named, a map that has any tile layer is refused
    /// with a list of them.
    pub walls: Option<Vec<String>>,
    /// Layers whose tiles are obstacles.
    pub obstacles: Vec<String>,
    /// Properties that make a wall of any tile, object or layer on which they are true.
    pub wall_properties: Vec<String>,
}

/// For a map that has no files beside it.
pub fn no_files(_path: &str) -> Result<String, String> {
    Err("it was not supplied".into())
}

/// Gives the text of a tileset or a template by its path from the map, or says why not.
pub type MapFiles<'a> = &'a dyn Fn(&str) -> Result<String, String>;

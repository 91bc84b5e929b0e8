//! Teleports: a jump straight ahead, over obstacles and holes.

use paintwar_territory::{Cell, Territory};

use crate::{Player, turn::Turn};

impl Player {
    /// How many tiles a teleport would carry it now: as many as it can land after, short of any wall.
    pub fn jump(&self, reach: u32, territory: &Territory) -> Option<u32> {
        let cell = |tiles: u32| {
            let (x, y) = self.facing.from(self.tile(), tiles);
            territory.cell(x, y).filter(|&cell| cell != Cell::WALL)
        };
        let is_rival_base = |tiles: u32| {
            let (x, y) = self.facing.from(self.tile(), tiles);
            territory.bases().iter().any(|base| base.team != self.team && base.rect.contains(x, y))
        };
        let open = (1..=reach).take_while(|&tiles| cell(tiles).is_some()).last()?;
        (1..=open).rfind(|&tiles| cell(tiles).is_some_and(|cell| !cell.is_blocked()) && !is_rival_base(tiles))
    }

    /// Returns whether there was anywhere to land.
    pub(crate) fn teleport(&mut self, reach: u32, turn: &mut Turn) -> bool {
        let Some(tiles) = self.jump(reach, turn.territory) else { return false };
        turn.crossings.extend((1..=tiles).map(|tiles| (self.facing.from(self.tile(), tiles), self.id, self.team)));
        (self.speed, self.progress) = (0, 0);
        self.arrive(self.facing.from(self.tile(), tiles), turn);
        true
    }
}

//! A board as a picture, in one palette that PNG and GIF both take.

use paintwar_game::Player;
use paintwar_territory::{Cell, State, Territory};

const TEAM_COLOURS: [u32; 16] = [
    0xff5470, 0x2fb4ff, 0xffc93c, 0x3ddc97, 0xb57bff, 0xff8c42, 0x4fe3e0, 0xff7ad9, 0xa8e04a, 0x6f86ff, 0xd9a066,
    0x1f9e89, 0xe0e0e0, 0xc2413d, 0x8e9b3a, 0x8a5fbf,
];
const FLOOR: u32 = 0x1b1e2b;
/// Floor, hole, wall, obstacle, white.
const PLAIN_COLOURS: [u32; 5] = [FLOOR, 0x000000, 0x69718c, 0x6e5644, 0xffffff];
const WHITE: u8 = 4;
/// Each team's colour over the floor, in percent: full, half, faint, and brightened for a base.
const SHADES: [i32; 4] = [100, 55, 28, 125];

pub struct Picture {
    pub width: u32,
    pub height: u32,
    /// Positions in the [`palette`].
    pub pixels: Vec<u8>,
}

pub fn team_colour(team: u16) -> [u8; 3] {
    channels(TEAM_COLOURS[usize::from(team.max(1) - 1) % TEAM_COLOURS.len()])
}

fn channels(colour: u32) -> [u8; 3] {
    let [_, red, green, blue] = colour.to_be_bytes();
    [red, green, blue]
}

pub fn palette() -> Vec<u8> {
    let shade = |colour: u32, percent: i32| {
        let mix = move |(over, under): (u8, u8)| match percent {
            ..=100 => (i32::from(over) * percent + i32::from(under) * (100 - percent)) / 100,
            _ => i32::from(over) + (255 - i32::from(over)) * 2 * (percent - 100) / 100,
        } as u8;
        channels(colour).into_iter().zip(channels(FLOOR)).map(mix)
    };
    let teams =
        TEAM_COLOURS.into_iter().flat_map(|colour| SHADES.into_iter().flat_map(move |percent| shade(colour, percent)));
    PLAIN_COLOURS.into_iter().flat_map(channels).chain(teams).collect()
}

fn shade(team: u16, shade: usize) -> u8 {
    (PLAIN_COLOURS.len() + usize::from(team - 1) % TEAM_COLOURS.len() * SHADES.len() + shade) as u8
}

/// The states differ in pattern too: isolated paint is striped, loose paint is a spot, and enclosed floor is faint.
fn pixel(cell: Cell, (x, y): (u32, u32), scale: u32) -> u8 {
    let is_inner = |at: u32| (scale / 4..scale - scale / 4).contains(&(at % scale));
    match cell.state() {
        State::Connected => shade(cell.team(), 0),
        State::Isolated if scale < 4 => shade(cell.team(), 1),
        State::Isolated => shade(cell.team(), if ((x + y) / (scale / 4)).is_multiple_of(2) { 0 } else { 2 }),
        State::Loose if is_inner(x) && is_inner(y) => shade(cell.team(), 1),
        State::Enclosed => shade(cell.team(), 2),
        State::Neutral | State::Loose => 0,
        State::Destroyed => 1,
        State::Wall => 2,
        State::Obstacle => 3,
    }
}

impl Picture {
    /// A tile is as many pixels as keep the longer side within `size`, and at least one.
    pub fn of(territory: &Territory, players: &[Player], size: u32) -> Self {
        let scale = (size / territory.width().max(territory.height())).clamp(1, 32);
        let (width, height) = (territory.width() * scale, territory.height() * scale);
        let mut pixels = Vec::with_capacity((width * height) as usize);
        for y in 0..height {
            let row = &territory.cells()[(y / scale * territory.width()) as usize..];
            pixels.extend((0..width).map(|x| pixel(row[(x / scale) as usize], (x, y), scale)));
        }
        let mut picture = Self { width, height, pixels };
        for base in territory.bases() {
            let rect = paintwar_territory::Rect::new(
                base.rect.x * scale,
                base.rect.y * scale,
                base.rect.w * scale,
                base.rect.h * scale,
            );
            rect.rows(width).for_each(|row| picture.pixels[row].fill(shade(base.team, 3)));
        }
        for player in players {
            let radius = (scale * 2 / 3).max(2);
            let centre = (player.x * scale + scale / 2, player.y * scale + scale / 2);
            picture.disc(centre, radius + 1, 1);
            picture.disc(centre, radius, WHITE);
            picture.disc(centre, radius * 2 / 3, shade(player.team, 0));
        }
        picture
    }

    fn disc(&mut self, (x0, y0): (u32, u32), radius: u32, colour: u8) {
        for y in y0.saturating_sub(radius)..(y0 + radius + 1).min(self.height) {
            let half = (radius * (radius + 1) - y.abs_diff(y0).pow(2)).isqrt();
            let row = y * self.width;
            self.pixels[(row + x0.saturating_sub(half)) as usize..(row + (x0 + half + 1).min(self.width)) as usize]
                .fill(colour);
        }
    }

    pub fn png(&self) -> Vec<u8> {
        let mut bytes = Vec::new();
        let mut encoder = png::Encoder::new(&mut bytes, self.width, self.height);
        encoder.set_color(png::ColorType::Indexed);
        encoder.set_palette(palette());
        let written = encoder.write_header().and_then(|mut writer| writer.write_image_data(&self.pixels));
        written.expect("a picture of a valid size is written to memory");
        bytes
    }
}

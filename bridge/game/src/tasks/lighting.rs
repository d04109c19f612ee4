//! Putting up torches.

use azalea::{BlockPos, core::direction::Direction};

use echo_tools::words;

use super::{field::clear_plant, place::go_place};
use crate::{
    body::{Body, Outcome},
    rules::{
        light::{self, Light, TORCH},
        placement::Piece,
        property::Origin,
    },
    travel::Walk,
    world::{REACH, Side, Traits},
};

/// In a mine, there is a torch at least this near to wherever the bot has worked.
const TORCH_SPACING: u32 = 7;
/// An area reaches this far above and below its middle.
const HEIGHT: i32 = 5;
/// A torch may go this far from the dark spot that it is for, to light more besides.
const LEEWAY: i32 = 7;
const MOST_FAILURES: u32 = 12;

/// Under ground, puts a torch on the wall if there is none near and it has one to spare.
pub(super) async fn light_if_dark(body: &Body) -> Outcome {
    let terrain = body.terrain();
    let here = body.me().cell();
    let has_spare = body.count(&["torch"]) > body.reserved().get("torch").copied().unwrap_or(0);
    // The bot climbs out of a shaft on blocks, which a torch would be in the way of.
    let is_roofed = (2..=3).any(|height| terrain.is(here.up(height), Traits::SOLID));
    let is_level = Side::ALL.iter().any(|side| !terrain.is(here.up(1) + side.step(), Traits::SOLID));
    if !has_spare
        || !is_roofed
        || !is_level
        || terrain.ground_above(here).is_none()
        || light::has_lamp_near(&terrain, here, TORCH_SPACING)
    {
        return Ok(());
    }
    let cell = here.up(1);
    let on_wall = |face: Direction| Piece { face: Some(face), ..Piece::plain(cell, "torch") };
    let walls = [Direction::North, Direction::South, Direction::East, Direction::West].into_iter();
    let mut pieces = walls.filter(|face| terrain.is(cell - face.normal(), Traits::CUBE)).map(on_wall);
    if let Some(piece) =
        pieces.find(|piece| terrain.is(cell, Traits::AIR) && piece.click(&terrain, body.me().position, REACH).is_some())
    {
        // A mine with a torch missing is still a mine.
        let _ = body.place(&piece, Origin::Station).await;
    }
    body.check()
}

pub(crate) struct Lit {
    pub(crate) torches: u32,
    /// How many spots are still dark enough for a monster.
    pub(crate) dark: usize,
}

/// Lights the ground around `centre` until no monster can appear on it, or the torches run out.
pub(crate) async fn light_area(body: &Body, centre: BlockPos, radius: u32) -> Outcome<Lit> {
    body.require_building("place torches")?;
    let terrain = body.terrain();
    let survey = move || {
        let span = || -(radius as i32)..=radius as i32;
        let columns = span().flat_map(|x| span().map(move |z| BlockPos::new(x, 0, z)));
        let within = columns.filter(|offset| offset.length_squared() <= radius.pow(2) as i32);
        let cells = within.flat_map(|offset| (-HEIGHT..=HEIGHT).map(move |y| centre + offset.up(y)));
        let ground: Vec<_> = cells.filter(|cell| light::is_open_ground(&terrain, *cell)).collect();
        (ground, Light::around(terrain, centre, radius + HEIGHT as u32))
    };
    let (mut dark, mut light) = body.think(survey).await?;
    let mut out_of_reach = Vec::new();
    let mut torches = 0;
    let mut failures = 0;
    loop {
        dark.retain(|cell| light.at(*cell) == 0);
        let has_torch = body.count(&["torch"]) > 0 || body.is_creative();
        let spot = best_spot(&dark, &out_of_reach, body.me().cell()).filter(|_| has_torch && failures < MOST_FAILURES);
        let Some(cell) = spot else { return Ok(Lit { torches, dark: dark.len() }) };
        body.progress(words!("lighting", torches = torches), torches, torches + 1);
        let _ = clear_plant(body, cell).await;
        let piece = Piece { face: Some(Direction::Up), ..Piece::plain(cell, "torch") };
        if go_place(body, &piece, Walk::Plain).await.is_ok() {
            light.add(cell, TORCH);
            torches += 1;
        } else {
            body.check()?;
            out_of_reach.push(cell);
            failures += 1;
        }
    }
}

/// Of the spots near the nearest dark one, that which lights the most.
fn best_spot(dark: &[BlockPos], out_of_reach: &[BlockPos], here: BlockPos) -> Option<BlockPos> {
    let steps = |a: &BlockPos, b: &BlockPos| (*a - *b).length_manhattan() as i32;
    let open = || dark.iter().filter(|cell| out_of_reach.iter().all(|failed| steps(cell, failed) > 2));
    let nearest = open().min_by_key(|cell| steps(cell, &here))?;
    let lights = |spot: &&BlockPos| dark.iter().filter(|cell| steps(cell, spot) < TORCH.into()).count();
    open().filter(|spot| steps(spot, nearest) <= LEEWAY).max_by_key(lights).copied()
}

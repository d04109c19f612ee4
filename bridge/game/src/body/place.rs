//! Right-clicking a block: to place another against it, or to work it.

use azalea::{
    BlockPos, inventory::ItemStack, protocol::packets::game::ServerboundSetCreativeModeSlot,
    registry::builtin::BlockKind,
};
use echo_tools::{ToolError, words};

use super::{Body, Keys, Outcome, packets, windows::Click};
use crate::{
    data,
    rules::{
        placement::{Act, Piece},
        property::Origin,
    },
    world::{Hit, REACH, Session, Stack, Traits, box_between, shown},
};

/// The vanilla client places a block every four ticks while the key is held.
const TICKS_BETWEEN_CLICKS: u64 = 4;

/// Proof that the policy allows a placement, and that the block is in hand. Use it at once.
pub(crate) struct Placing<'a> {
    piece: &'a Piece,
    origin: Origin,
}

impl Body {
    /// Places the piece from where the bot stands.
    pub(crate) async fn place(&self, piece: &Piece, origin: Origin) -> Outcome {
        let placing = self.prepare_to_place(piece, origin).await?;
        let _mid_click = self.uninterrupted();
        self.keep_pace().await?;
        let Some(hit) = piece.click(&self.terrain(), self.me().position, REACH) else {
            return Err(ToolError::failed(words!("no-face-in-reach", at = shown(piece.cell))));
        };
        let terrain = self.terrain();
        self.face(hit, terrain.is(hit.block, Traits::INTERACTIVE) || piece.must_stay_apart(&terrain)).await?;
        self.place_on(placing, hit).await
    }

    pub(crate) async fn prepare_to_place<'a>(&self, piece: &'a Piece, origin: Origin) -> Outcome<Placing<'a>> {
        self.require_building("place blocks")?;
        let verdict = self.policy().await?.place(piece.cell, piece.kind, origin);
        self.obey(verdict, &words!("act-place", block = piece.block, at = shown(piece.cell))).await?;
        self.ask_to_build_with(piece.item, 1).await?;
        self.ready_for(piece, Act::Place).await?;
        Ok(Placing { piece, origin })
    }

    /// Takes in hand what the act is done with.
    async fn ready_for(&self, piece: &Piece, act: Act) -> Outcome {
        let items = match (act, piece.tool_family()) {
            // The block takes the click, whatever is held.
            (Act::Switch | Act::Dig, _) => return Ok(()),
            (Act::Till, Some(family)) => data::resolve_item(family)?,
            _ => vec![piece.item],
        };
        if self.is_creative() && self.count(&items) == 0 {
            self.make_room_in_creative().await?;
            self.take_from_creative(items[0], 1).await?;
        }
        self.hold(&items).await.map(drop)
    }

    /// With full pockets, gives up one plain block of the kind that a creative build takes.
    async fn make_room_in_creative(&self) -> Outcome {
        let inventory = self.world().inventory.clone();
        let is_sample = |stack: &Stack| {
            stack.count == 1
                && !stack.is_special
                && !stack.name.ends_with("shulker_box")
                && stack.facts().is_some_and(|item| item.places.is_some())
        };
        let sample = inventory.pockets().find(|(_, stack)| is_sample(stack));
        if let Some((slot_num, _)) = sample.filter(|_| inventory.empty_slots().next().is_none()) {
            self.send(ServerboundSetCreativeModeSlot { slot_num, item_stack: ItemStack::Empty });
            self.click(&[Click::nothing()]).await?;
        }
        Ok(())
    }

    /// Clicks a piece that stands, to stack it, switch it or till it.
    pub(crate) async fn adjust(&self, piece: &Piece, act: Act) -> Outcome {
        self.require_building("place blocks")?;
        self.ready_for(piece, act).await?;
        self.keep_pace().await?;
        let terrain = self.terrain();
        let cell = piece.cell;
        let before = terrain.state(cell);
        let unchanged = || ToolError::failed(words!("not-adjusted", block = piece.block, at = shown(cell)));
        let hit = piece.click_for(act, &terrain, self.me().position, REACH).ok_or_else(unchanged)?;
        let _mid_click = self.uninterrupted();
        let sequence = if act == Act::Till {
            self.use_block(hit).await?
        } else {
            self.face(hit, false).await?;
            self.send_click(hit)
        };
        if self.confirmed(sequence, |world| world.terrain.state(cell) != before).await? {
            Ok(())
        } else {
            Err(unchanged())
        }
    }

    /// Clicks on this very tick, so the bot must already be looking at the point.
    pub(crate) async fn place_on(&self, Placing { piece, origin }: Placing<'_>, hit: Hit) -> Outcome {
        if self.world().inventory.held().is_none_or(|held| held.name != piece.item) {
            return Err(ToolError::failed(words!("left-hand-unplaced", item = piece.item)));
        }
        let had = self.count(&[piece.item]);
        let sequence = self.send_click(hit);
        // The block appears even if the job is stopped before the server has answered.
        self.note_in_ledger(piece.cell, piece.kind, origin);
        let stands = self.confirmed(sequence, |world| piece.is_present(&world.terrain)).await?;
        self.release();
        if !stands {
            let dimension = self.world().dimension.clone();
            // Whatever else is there now may be a player's, and keeps its mark.
            if self.terrain().is(piece.cell, Traits::REPLACEABLE) {
                self.avatar().commons.ledger.lock().note_cleared(&dimension, piece.cell);
            }
            if origin != Origin::Player && !is_occupied(&self.world(), piece.cell) {
                self.note_refusal(piece.cell);
            }
            return Err(ToolError::failed(words!("place-refused", block = piece.block, at = shown(piece.cell))));
        }
        self.note_placed(piece.cell, origin);
        // The count falls a moment after the block appears.
        let ticks = if self.is_creative() { 0 } else { 3 };
        self.wait_for(ticks, |world| world.inventory.count(&[piece.item]) < had).await.map(drop)
    }

    /// Enters the block that is there in the ledger.
    pub(crate) fn note_placed(&self, cell: BlockPos, origin: Origin) {
        self.note_in_ledger(cell, self.terrain().at(cell).kind, origin);
    }

    fn note_in_ledger(&self, cell: BlockPos, kind: BlockKind, origin: Origin) {
        let world = self.world();
        let mut ledger = self.avatar().commons.ledger.lock();
        let fills_hole = origin == Origin::Foothold && ledger.marks(&world.dimension).dug_from(cell).is_some();
        let origin = if fills_hole { Origin::Filling } else { origin };
        ledger.note_placed(&world.dimension, cell, kind, origin);
    }

    /// Works the block with whatever is in hand. Returns the click's number.
    pub(crate) async fn use_block(&self, hit: Hit) -> Outcome<u32> {
        self.require_hands("use blocks")?;
        let block = self.terrain().at(hit.block);
        let held = self.world().inventory.held();
        // A block that takes the click leaves the held item unused.
        if let Some(held) = held.filter(|_| !block.is(Traits::DOOR | Traits::HATCH)) {
            let verdict = self.policy().await?.use_item(held.kind, hit.block);
            self.obey(
                verdict,
                &words!("act-use-on-block", item = held.name, block = block.name(), at = shown(hit.block)),
            )
            .await?;
            if let Some(placed) = held.facts().and_then(|item| item.places).filter(|_| !block.is(Traits::INTERACTIVE)) {
                self.prepare_to_place(&Piece::plain(hit.block + hit.face.normal(), placed), Origin::Player).await?;
            }
        }
        let _mid_click = self.uninterrupted();
        self.face(hit, false).await?;
        if self.terrain().at(hit.block).kind != block.kind {
            return Err(ToolError::failed(words!("block-gone", block = block.name(), at = shown(hit.block))));
        }
        let sequence = self.send_click(hit);
        self.tick().await?;
        Ok(sequence)
    }

    /// Waits until the next click may be aimed. The click itself comes a tick after that.
    async fn keep_pace(&self) -> Outcome {
        let due = self.avatar().controls.lock().clicked_at + TICKS_BETWEEN_CLICKS;
        self.wait_for(TICKS_BETWEEN_CLICKS as u32, |world| world.ticks + 1 >= due).await.map(drop)
    }

    /// The server must know of the look and the sneak before the click.
    async fn face(&self, hit: Hit, sneak: bool) -> Outcome {
        let jump = self.me().in_water && !self.me().on_ground;
        self.press(Keys { sneak, jump, ..Keys::default() });
        self.look_at(hit.point);
        self.tick().await.map(drop)
    }

    fn send_click(&self, hit: Hit) -> u32 {
        let sequence = self.next_sequence();
        let now = self.now();
        self.control(|controls| controls.clicked_at = now);
        self.send(packets::use_on(hit, sequence));
        self.swing();
        sequence
    }
}

/// A refusal says nothing about the land if somebody was in the way.
fn is_occupied(world: &Session, cell: BlockPos) -> bool {
    let space = box_between(cell.to_vec3_floored(), cell.to_vec3_floored() + azalea::Vec3::new(1.0, 1.0, 1.0));
    world
        .entities
        .iter()
        .any(|entity| entity.item.is_none() && entity.bounds().inflate_all(0.3).intersects_aabb(&space))
}

//! Block states as names with properties, such as `oak_stairs[facing=east]`.

use azalea::{
    block::{BlockState, BlockTrait},
    registry::{builtin::BlockKind, tags::blocks as tags},
};

use super::kinds;

pub(crate) fn is_chest(kind: BlockKind) -> bool {
    matches!(kind, BlockKind::Chest | BlockKind::TrappedChest) || tags::COPPER_CHESTS.contains(&kind)
}

/// The game numbers a chest's states by its 4 facings and then its 3 types, and azalea 0.16 the other way round.
/// This moves a state from an order whose second property has `inner` values to the other order.
fn transposed(state: BlockState, outer: u16, inner: u16) -> BlockState {
    let kind = BlockKind::from(state);
    if !is_chest(kind) {
        return state;
    }
    // In both orders the default is the second state, and waterlogging is the lowest bit.
    let first = BlockState::from(kind).id() - 1;
    let pair = (state.id() - first) / 2;
    let wetness = (state.id() - first) % 2;
    let id = first + (pair % inner * outer + pair / inner) * 2 + wetness;
    BlockState::try_from(u32::from(id)).unwrap_or(state)
}

/// The properties of a state that the server sent.
pub(crate) fn describe(state: BlockState) -> Box<dyn BlockTrait> {
    transposed(state, 4, 3).into()
}

/// Properties that are not given take their defaults, and those that the block lacks are ignored.
pub(crate) fn state_with<'a>(kind: BlockKind, properties: impl IntoIterator<Item = (&'a str, &'a str)>) -> BlockState {
    let mut block = Box::<dyn BlockTrait>::from(kind);
    for (key, value) in properties {
        let _ = block.set_property(key, value);
    }
    transposed(block.as_block_state(), 3, 4)
}

pub(crate) fn text_of(state: BlockState) -> String {
    let mut properties: Vec<_> = describe(state).property_map().into_iter().collect();
    properties.sort_unstable();
    join(kinds::name(state.into()), properties)
}

pub(crate) fn join<'a>(name: &str, properties: impl IntoIterator<Item = (&'a str, &'a str)>) -> String {
    let pairs: Vec<_> = properties.into_iter().map(|(key, value)| format!("{key}={value}")).collect();
    if pairs.is_empty() { name.into() } else { format!("{name}[{}]", pairs.join(",")) }
}

/// The name and the properties, as they were written.
pub(crate) fn split(text: &str) -> (&str, impl Iterator<Item = (&str, &str)>) {
    let (name, list) = text.trim().trim_end_matches(']').split_once('[').unwrap_or((text, ""));
    let pairs = list.split(',').filter(|pair| !pair.trim().is_empty());
    let pairs = pairs.map(|pair| pair.split_once('=').unwrap_or((pair, "")));
    (name.trim(), pairs.map(|(key, value)| (key.trim(), value.trim())))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_chests_states_are_numbered_as_the_game_numbers_them() {
        let default = BlockState::from(BlockKind::Chest).id();
        for (text, after_default) in [
            ("chest[facing=north,type=left,waterlogged=false]", 2),
            ("chest[facing=south,type=single,waterlogged=false]", 6),
            ("chest[facing=east,type=right,waterlogged=true]", 21),
        ] {
            let state = state_with(BlockKind::Chest, split(text).1);
            assert_eq!((state.id() - default, text_of(state)), (after_default, text.into()));
        }
    }
}

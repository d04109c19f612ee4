//! The values that a server leaves with the bot, to ask for again after a transfer.

use azalea::Identifier;
use rustc_hash::FxHashMap;

const MOST_COOKIES: usize = 256;
/// The game's own limit.
const LARGEST_COOKIE_BYTES: usize = 5120;

#[derive(Clone, Debug, Default)]
pub(super) struct Cookies(FxHashMap<Identifier, Vec<u8>>);

impl Cookies {
    pub(super) fn store(&mut self, key: &Identifier, payload: &[u8]) {
        let has_room = self.0.len() < MOST_COOKIES || self.0.contains_key(key);
        if has_room && payload.len() <= LARGEST_COOKIE_BYTES {
            self.0.insert(key.clone(), payload.to_vec());
        }
    }

    pub(super) fn get(&self, key: &Identifier) -> Option<Vec<u8>> {
        self.0.get(key).cloned()
    }
}

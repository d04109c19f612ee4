//! Finds the one wrong byte in a chunk, so that a flipped bit on disk costs no row.
//!
//! GCM's tag is linear in the ciphertext: a change `e` to a block changes the tag by `e · H^k`, where `k` counts the
//! blocks from the end. So dividing the tag's error by each power of `H` gives the change that would explain it at
//! each block. This only proposes a byte. The cipher must still authenticate the mended chunk.

use aes_gcm::{
    AeadInOut, KeyInit,
    aes::{Aes256, cipher::BlockCipherEncrypt},
};

use super::keys::Key;

const BLOCK_BYTES: usize = 16;
/// GCM numbers its bits from the left.
const ONE: u128 = 1 << 127;

/// Changes one byte of the ciphertext or of its tag, if that would make them agree.
pub(super) fn mend_one_byte(key: &Key, nonce: [u8; 12], ciphertext: &mut [u8], tag: &mut [u8; 16]) {
    let Some(expected) = tag_of(key, nonce, ciphertext) else { return };
    let mut error = u128::from_be_bytes(expected) ^ u128::from_be_bytes(*tag);
    if only_byte(error).is_some() {
        *tag = expected;
        return;
    }
    let mut hash_key = [0; BLOCK_BYTES].into();
    Aes256::new(key.bytes().into()).encrypt_block(&mut hash_key);
    let inverse = invert(u128::from_be_bytes(hash_key.into()));
    // The last block that is hashed holds the lengths.
    error = multiply(error, inverse);
    for block in ciphertext.chunks_mut(BLOCK_BYTES).rev() {
        error = multiply(error, inverse);
        if let Some((at, change)) = only_byte(error).filter(|(at, _)| *at < block.len()) {
            block[at] ^= change;
            return;
        }
    }
}

/// Encrypting ciphertext gives its plaintext, and encrypting that gives the ciphertext's tag. Neither leaves RAM.
fn tag_of(key: &Key, nonce: [u8; 12], ciphertext: &[u8]) -> Option<[u8; 16]> {
    let (cipher, mut copy) = (key.cipher(), ciphertext.to_vec());
    cipher.encrypt_inout_detached(&nonce.into(), &[], copy.as_mut_slice().into()).ok()?;
    cipher.encrypt_inout_detached(&nonce.into(), &[], copy.as_mut_slice().into()).ok().map(Into::into)
}

/// The place and value of the only byte that is not zero.
fn only_byte(block: u128) -> Option<(usize, u8)> {
    let mut set = block.to_be_bytes().into_iter().enumerate().filter(|(_, byte)| *byte != 0);
    set.next().filter(|_| set.next().is_none())
}

/// In GCM's field, as in NIST SP 800-38D, section 6.3.
fn multiply(a: u128, mut b: u128) -> u128 {
    let mut product = 0;
    for bit in (0..128).rev() {
        product ^= b * ((a >> bit) & 1);
        b = (b >> 1) ^ ((0xe1 << 120) * (b & 1));
    }
    product
}

/// Raises it to the power 2^128 - 2.
fn invert(value: u128) -> u128 {
    let mut square = value;
    let mut inverse = ONE;
    for _ in 1..128 {
        square = multiply(square, square);
        inverse = multiply(inverse, square);
    }
    inverse
}

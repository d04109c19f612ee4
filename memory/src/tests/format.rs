//! The sealed file format, with fuzzing.

use std::{io::Cursor, sync::LazyLock};

use proptest::prelude::*;

use super::seeded;
use crate::seal::{
    Key,
    format::{CHUNK_BYTES, Fault, HEADER_BYTES, Reader, SEALED_CHUNK_BYTES, plain_size, seal},
};

static KEYS: LazyLock<[Key; 1]> = LazyLock::new(|| [Key::from_bytes(&[7; 32])]);
/// Contents of two and a bit chunks, and their sealed form.
static FILE: LazyLock<(Vec<u8>, Vec<u8>)> = LazyLock::new(|| {
    let plain = contents(2 * CHUNK_BYTES + 100);
    let sealed = seal(&KEYS[0], "a", &plain).unwrap();
    (plain, sealed)
});

fn contents(size: usize) -> Vec<u8> {
    let mut bytes = vec![0; size];
    fastrand::Rng::with_seed(1).fill(&mut bytes);
    bytes
}

fn reader(sealed: &[u8]) -> Result<Reader<Cursor<&[u8]>>, Fault> {
    Reader::new(Cursor::new(sealed), &*KEYS, "a")
}

fn is_refused(sealed: &[u8]) -> bool {
    matches!(reader(sealed).and_then(|mut file| file.read_all()), Err(Fault::Damaged(_)))
}

#[test]
fn sizes_at_the_edges_of_a_chunk_come_back_whole() {
    for size in [0, 1, CHUNK_BYTES - 1, CHUNK_BYTES, CHUNK_BYTES + 1, 2 * CHUNK_BYTES] {
        let sealed = seal(&KEYS[0], "a", &contents(size)).unwrap();
        assert_eq!(plain_size(sealed.len() as u64), Some(size as u64));
        let mut file = reader(&sealed).unwrap();
        assert_eq!(file.read_all().unwrap(), contents(size));
        assert!(file.read(size as u64..size as u64).unwrap().is_empty());
    }
}

#[test]
fn every_flipped_bit_and_every_cut_of_a_small_file_is_refused() {
    let sealed = seal(&KEYS[0], "a", b"the base").unwrap();
    for bit in 0..sealed.len() * 8 {
        let mut flipped = sealed.clone();
        flipped[bit / 8] ^= 1 << (bit % 8);
        assert!(is_refused(&flipped), "bit {bit}");
    }
    assert!((0..sealed.len()).all(|length| is_refused(&sealed[..length])));
}

#[test]
fn one_wrong_byte_is_mended_wherever_it_is_and_two_in_a_chunk_are_refused() {
    let mended =
        |sealed: &[u8]| Reader::mending(Cursor::new(sealed), &*KEYS, "a").and_then(|mut it| it.read_all()).ok();
    let small = seal(&KEYS[0], "a", b"the base is by the river").unwrap();
    for at in 0..small.len() {
        let mut flipped = small.clone();
        flipped[at] ^= if at < HEADER_BYTES { 4 } else { 0xa7 };
        assert_eq!(mended(&flipped).as_deref(), Some(&b"the base is by the river"[..]), "byte {at}");
    }
    let mut large = FILE.1.clone();
    for at in [HEADER_BYTES, HEADER_BYTES + SEALED_CHUNK_BYTES + 40_000] {
        large[at] ^= 0xff;
    }
    assert!(mended(&large).as_ref() == Some(&FILE.0));
    large[HEADER_BYTES + 20] ^= 1;
    assert!(mended(&large).is_none());
}

#[test]
fn chunks_cannot_be_dropped_reordered_repeated_or_borrowed() {
    let (header, body) = FILE.1.split_at(HEADER_BYTES);
    let chunks: Vec<_> = body.chunks(SEALED_CHUNK_BYTES).collect();
    let twin = seal(&KEYS[0], "a", &FILE.0).unwrap();
    let borrowed = &twin[HEADER_BYTES..][..SEALED_CHUNK_BYTES];
    assert_ne!(borrowed, chunks[0], "each sealing has its own salt");
    for parts in [
        vec![header, chunks[0], chunks[1]],
        vec![header, chunks[0], chunks[2]],
        vec![header, chunks[1], chunks[0], chunks[2]],
        vec![header, chunks[0], chunks[0], chunks[2]],
        vec![header, borrowed, chunks[1], chunks[2]],
        vec![header, chunks[0], chunks[1], chunks[2], chunks[2]],
    ] {
        assert!(is_refused(&parts.concat()));
    }
}

#[test]
fn a_file_opens_only_under_its_own_name_and_key() {
    assert!(is_refused(&seal(&KEYS[0], "b", b"").unwrap()));
    assert!(is_refused(&seal(&Key::from_bytes(&[8; 32]), "a", b"").unwrap()));
}

proptest! {
    #![proptest_config(seeded(128))]

    #[test]
    fn any_range_reads_what_was_written(a in 0..=FILE.0.len(), b in 0..=FILE.0.len()) {
        let (start, end) = (a.min(b), a.max(b));
        prop_assert!(reader(&FILE.1).unwrap().read(start as u64..end as u64).unwrap() == FILE.0[start..end]);
    }

    #[test]
    fn a_spliced_file_never_yields_wrong_bytes(
        at in prop_oneof![0..HEADER_BYTES + 16, 0..=FILE.1.len()],
        removed in prop_oneof![0..3usize, Just(SEALED_CHUNK_BYTES), 0..FILE.1.len()],
        inserted in prop::collection::vec(any::<u8>(), 0..20),
        start in 0..FILE.0.len(),
    ) {
        let mut damaged = FILE.1.clone();
        damaged.splice(at..(at + removed).min(FILE.1.len()), inserted);
        prop_assert!(damaged == FILE.1 || is_refused(&damaged));
        if let Ok(part) = reader(&damaged).and_then(|mut file| file.read(start as u64..start as u64 + 1)) {
            prop_assert_eq!(part, [FILE.0[start]]);
        }
    }

    #[test]
    fn rubbish_is_refused(header in 0..=HEADER_BYTES, rubbish in prop::collection::vec(any::<u8>(), 0..200), size: u64) {
        prop_assert!(is_refused(&[&FILE.1[..header], &rubbish].concat()));
        prop_assert!(plain_size(size).is_none_or(|plain| plain < size));
    }
}

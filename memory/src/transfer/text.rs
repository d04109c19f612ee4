//! Turns the bytes of a file that a person saved into text.

use std::borrow::Cow;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8};

/// The detector is slow, and this much tells it enough.
const SAMPLE_BYTES: usize = 256 << 10;

/// Any encoding that has a byte order mark or can be detected, with any line ending. An error is a line and its fault.
pub fn decode_text(bytes: &[u8]) -> Result<Cow<'_, str>, (usize, &'static str)> {
    let (mut text, _, is_malformed) = encoding_of(bytes).decode(bytes);
    if text.contains('\r') {
        text = text.replace("\r\n", "\n").replace('\r', "\n").into();
    }
    let fault = text.find('\0').or_else(|| text.find(char::REPLACEMENT_CHARACTER).filter(|_| is_malformed));
    match fault {
        Some(at) => Err((line_at(&text, at), "This is not text in one known encoding. Save the file as UTF-8")),
        None => Ok(text),
    }
}

/// Decoding lets a byte order mark overrule this.
fn encoding_of(bytes: &[u8]) -> &'static Encoding {
    let (mut sound, mut broken) = (0, 0);
    for chunk in bytes.utf8_chunks() {
        sound += chunk.valid().len() - chunk.valid().chars().count();
        broken += usize::from(!chunk.invalid().is_empty());
    }
    // UTF-8 with a stray byte must be refused, and not read as another encoding throughout.
    if sound >= 2 * broken {
        return UTF_8;
    }
    let sample = &bytes[Encoding::ascii_valid_up_to(bytes).saturating_sub(100)..];
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(&sample[..sample.len().min(SAMPLE_BYTES)], sample.len() <= SAMPLE_BYTES);
    detector.guess(None, Utf8Detection::Deny)
}

pub(super) fn line_at(text: &str, offset: usize) -> usize {
    1 + text.bytes().take(offset).filter(|byte| *byte == b'\n').count()
}

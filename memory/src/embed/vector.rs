//! An embedding at one byte a dimension: a quarter of the size, and quicker to compare.

use base64::{Engine, prelude::BASE64_STANDARD};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Vector {
    /// Each byte is an `i8`.
    values: Box<[u8]>,
    inverse_length: f32,
}

impl Vector {
    /// Only the direction matters, so the largest value is scaled to fill the byte.
    pub(crate) fn quantise(exact: &[f32]) -> Self {
        let scale = 127.0 / exact.iter().fold(f32::MIN_POSITIVE, |largest, value| largest.max(value.abs()));
        Self::from_bytes(&exact.iter().map(|value| (value * scale).round() as i8 as u8).collect::<Vec<_>>())
    }

    pub(crate) fn from_bytes(values: &[u8]) -> Self {
        Self { values: values.into(), inverse_length: (dot(values, values).max(1) as f32).sqrt().recip() }
    }

    pub(crate) fn as_bytes(&self) -> &[u8] {
        &self.values
    }

    /// Of length 1.
    pub(crate) fn to_floats(&self) -> Vec<f32> {
        self.values.iter().map(|value| f32::from(*value as i8) * self.inverse_length).collect()
    }

    pub(crate) fn cosine(&self, other: &Self) -> f32 {
        if self.values.len() != other.values.len() {
            return 0.0;
        }
        dot(&self.values, &other.values) as f32 * self.inverse_length * other.inverse_length
    }
}

/// A row's vector in an export. In JSON it is one signed byte for each dimension, in Base64.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct StoredVector(pub(crate) Vector);

impl From<StoredVector> for String {
    fn from(vector: StoredVector) -> Self {
        BASE64_STANDARD.encode(vector.0.as_bytes())
    }
}

impl TryFrom<String> for StoredVector {
    type Error = base64::DecodeError;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        Ok(Self(Vector::from_bytes(&BASE64_STANDARD.decode(text)?)))
    }
}

/// A bare loop is vectorised in a release build, and stays usable in a debug build, where iterators do not.
fn dot(a: &[u8], b: &[u8]) -> i32 {
    let b = &b[..a.len()];
    let (mut sum, mut at, length) = (0, 0, a.len());
    while at < length {
        sum += a[at] as i8 as i32 * b[at] as i8 as i32;
        at += 1;
    }
    sum
}

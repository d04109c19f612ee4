//! BERT's encoder. The table of word vectors is half of the model or more, so it stays in the file.

use std::{
    fs::{self, File},
    io::{Read, Seek, SeekFrom},
    path::Path,
};

use candle_core::{DType, Device, Module, Tensor};
use candle_nn::{LayerNorm, Linear, ops::softmax_last_dim};
use parking_lot::Mutex;
use safetensors::{Dtype, tensor::Metadata};
use serde::Deserialize;

use super::download::{CONFIG, WEIGHTS};
use crate::http::Failure;

const WORDS: &str = "embeddings.word_embeddings.weight";
const MAX_HEADER_BYTES: u64 = 1 << 20;

type Outcome<T> = Result<T, Failure>;

#[derive(Deserialize)]
struct Config {
    hidden_size: usize,
    num_hidden_layers: usize,
    num_attention_heads: usize,
    layer_norm_eps: f64,
}

pub(super) struct Bert {
    config: Config,
    file: Weights,
    /// Each position's vector, with that of the first token type added.
    positions: Tensor,
    norm: LayerNorm,
    layers: Vec<Layer>,
}

struct Layer {
    query: Linear,
    key: Linear,
    value: Linear,
    attention_output: Linear,
    attention_norm: LayerNorm,
    intermediate: Linear,
    output: Linear,
    output_norm: LayerNorm,
}

impl Bert {
    pub(super) fn load(folder: &Path) -> Outcome<Self> {
        let config: Config = serde_json::from_slice(&fs::read(folder.join(CONFIG))?)?;
        let file = Weights::open(&folder.join(WEIGHTS))?;
        let weight = |name: &str| file.tensor(&format!("{name}.weight"));
        let bias = |name: &str| file.tensor(&format!("{name}.bias"));
        let linear = |name: &str| -> Outcome<_> { Ok(Linear::new(weight(name)?, Some(bias(name)?))) };
        let norm = |name: &str| -> Outcome<_> { Ok(LayerNorm::new(weight(name)?, bias(name)?, config.layer_norm_eps)) };
        let layer = |number: usize| -> Outcome<_> {
            let named = |part: &str| format!("encoder.layer.{number}.{part}");
            Ok(Layer {
                query: linear(&named("attention.self.query"))?,
                key: linear(&named("attention.self.key"))?,
                value: linear(&named("attention.self.value"))?,
                attention_output: linear(&named("attention.output.dense"))?,
                attention_norm: norm(&named("attention.output.LayerNorm"))?,
                intermediate: linear(&named("intermediate.dense"))?,
                output: linear(&named("output.dense"))?,
                output_norm: norm(&named("output.LayerNorm"))?,
            })
        };
        let first_type = weight("embeddings.token_type_embeddings")?.get(0)?;
        let positions = weight("embeddings.position_embeddings")?.broadcast_add(&first_type)?;
        let layers = (0..config.num_hidden_layers).map(layer).collect::<Outcome<_>>()?;
        let norm = norm("embeddings.LayerNorm")?;
        Ok(Self { config, file, positions, norm, layers })
    }

    /// The mean of the last layer for each text. `ids` holds the texts end to end, `length` tokens each.
    pub(super) fn means(&self, ids: &[u32], length: usize) -> Outcome<Vec<Vec<f32>>> {
        let words = self.file.rows(WORDS, ids)?.reshape(((), length, self.config.hidden_size))?;
        let mut hidden = self.norm.forward(&words.broadcast_add(&self.positions.narrow(0, 0, length)?)?)?;
        for layer in &self.layers {
            hidden = layer.forward(&hidden, self.config.num_attention_heads)?;
        }
        Ok(hidden.mean(1)?.to_vec2()?)
    }
}

impl Layer {
    fn forward(&self, input: &Tensor, heads: usize) -> candle_core::Result<Tensor> {
        let (texts, length, width) = input.dims3()?;
        let by_head =
            |part: &Linear| part.forward(input)?.reshape((texts, length, heads, ()))?.transpose(1, 2)?.contiguous();
        let scale = (heads as f64 / width as f64).sqrt();
        let scores = (by_head(&self.query)?.matmul(&by_head(&self.key)?.t()?)? * scale)?;
        let mixed = softmax_last_dim(&scores)?.matmul(&by_head(&self.value)?)?;
        let mixed = mixed.transpose(1, 2)?.reshape((texts, length, width))?;
        let attended = self.attention_norm.forward(&(self.attention_output.forward(&mixed)? + input)?)?;
        let widened = self.intermediate.forward(&attended)?.gelu_erf()?;
        self.output_norm.forward(&(self.output.forward(&widened)? + attended)?)
    }
}

/// A safetensors file that is read piece by piece. A mapping would count towards the process's memory.
struct Weights {
    file: Mutex<File>,
    tensors: Metadata,
    /// Where the tensors start.
    start: u64,
}

impl Weights {
    fn open(path: &Path) -> Outcome<Self> {
        let mut file = File::open(path)?;
        let mut length = [0; 8];
        file.read_exact(&mut length)?;
        let mut header = Vec::new();
        (&mut file).take(u64::from_le_bytes(length).min(MAX_HEADER_BYTES)).read_to_end(&mut header)?;
        let start = (length.len() + header.len()) as u64;
        Ok(Self { file: file.into(), tensors: serde_json::from_slice(&header)?, start })
    }

    /// A tensor's offset in the file, and its shape.
    fn find(&self, name: &str) -> Outcome<(u64, &[usize])> {
        let found = self.tensors.info(name).filter(|tensor| tensor.dtype == Dtype::F32);
        let found = found.ok_or_else(|| format!("it has no {name} in 32-bit floats"))?;
        Ok((self.start + found.data_offsets.0 as u64, &found.shape))
    }

    fn read_at(&self, offset: u64, bytes: &mut [u8]) -> std::io::Result<()> {
        let mut file = self.file.lock();
        file.seek(SeekFrom::Start(offset))?;
        file.read_exact(bytes)
    }

    fn tensor(&self, name: &str) -> Outcome<Tensor> {
        let (offset, shape) = self.find(name)?;
        let mut bytes = vec![0; shape.iter().product::<usize>() * size_of::<f32>()];
        self.read_at(offset, &mut bytes)?;
        Ok(Tensor::from_raw_buffer(&bytes, DType::F32, shape, &Device::Cpu)?)
    }

    fn rows(&self, name: &str, numbers: &[u32]) -> Outcome<Tensor> {
        let (offset, &[count, width @ (1..)]) = self.find(name)? else {
            return Err(format!("{name} is no table").into());
        };
        if numbers.iter().any(|number| *number as usize >= count) {
            return Err("its tokenizer belongs to another model".into());
        }
        let row_bytes = width * size_of::<f32>();
        let mut bytes = vec![0; numbers.len() * row_bytes];
        for (number, row) in numbers.iter().zip(bytes.chunks_mut(row_bytes)) {
            self.read_at(offset + u64::from(*number) * row_bytes as u64, row)?;
        }
        Ok(Tensor::from_raw_buffer(&bytes, DType::F32, &[numbers.len(), width], &Device::Cpu)?)
    }
}

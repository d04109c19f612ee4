//! A sentence-transformers BERT model on the CPU.

use std::{collections::BTreeMap, fs, path::Path};

use candle_core::{DType, Device, Tensor};
use candle_nn::VarBuilder;
use candle_transformers::models::bert::BertModel;
use tokenizers::{Tokenizer, TruncationParams};

use super::{
    download::{CONFIG, TOKENIZER, WEIGHTS},
    to_unit_length,
};
use crate::{Error, Result};

const MAX_TOKENS: usize = 256;

type Outcome<T> = Result<T, Box<dyn std::error::Error + Send + Sync>>;

pub(super) struct Bert {
    tokenizer: Tokenizer,
    model: BertModel,
}

impl Bert {
    pub(super) fn load(folder: &Path) -> Result<Self> {
        Self::read(folder).map_err(|error| {
            Error::Failed(format!(
                "The embedding model in {} does not load: {error}. Delete that folder to download it again.",
                folder.display()
            ))
        })
    }

    fn read(folder: &Path) -> Outcome<Self> {
        let mut tokenizer = Tokenizer::from_file(folder.join(TOKENIZER))?;
        tokenizer.with_padding(None);
        tokenizer.with_truncation(Some(TruncationParams { max_length: MAX_TOKENS, ..Default::default() }))?;
        let config = serde_json::from_slice(&fs::read(folder.join(CONFIG))?)?;
        // SAFETY: a download replaces the file by renaming, never in place, and the mapping ends with this function.
        let weights =
            unsafe { VarBuilder::from_mmaped_safetensors(&[folder.join(WEIGHTS)], DType::F32, &Device::Cpu) }?;
        Ok(Self { tokenizer, model: BertModel::load(weights, &config)? })
    }

    pub(super) fn embed(&self, texts: &[String]) -> Result<Vec<Vec<f32>>> {
        self.run(texts).map_err(|error| Error::Failed(format!("The embedding model failed: {error}.")))
    }

    /// Texts of the same length run together, so that no time goes on padding.
    fn run(&self, texts: &[String]) -> Outcome<Vec<Vec<f32>>> {
        let mut by_length = BTreeMap::<usize, (Vec<usize>, Vec<u32>)>::new();
        for (at, text) in texts.iter().enumerate() {
            let tokens = self.tokenizer.encode_fast(text.as_str(), true)?;
            let (places, ids) = by_length.entry(tokens.len()).or_default();
            places.push(at);
            ids.extend(tokens.get_ids());
        }
        let mut vectors = vec![Vec::new(); texts.len()];
        for (length, (places, ids)) in by_length {
            let ids = Tensor::from_vec(ids, (places.len(), length), &Device::Cpu)?;
            let means = self.model.forward(&ids, &ids.zeros_like()?, None)?.mean(1)?.to_vec2()?;
            for (at, mean) in places.into_iter().zip(means) {
                vectors[at] = to_unit_length(mean);
            }
        }
        Ok(vectors)
    }
}

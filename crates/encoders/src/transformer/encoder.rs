//! A frozen encoder of the BERT or RoBERTa family, from the files that Hugging Face publishes.

use std::fs;
use std::path::Path;

use ndarray::{Array1, Array2, ArrayView2, Axis};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::config::{Precision, TransformerConfig};
use super::error::EncoderError;
use super::layer::{LayerNorm, TransformerLayer};
use super::subwords::{InputWord, SubwordEncoding, SubwordTokenizer};
use super::tensors::TensorMap;

/// The lower layers of a pretrained encoder, with its tokeniser.
pub struct Encoder {
    /// The hash of the configuration, weight and tokeniser files.
    pub digest: u64,
    /// The number of attention heads in each layer.
    pub head_count: usize,
    tokeniser: SubwordTokenizer,
    subword_embeddings: Array2<f32>,
    /// The position embeddings, each with the embedding of segment 0 added.
    position_embeddings: Array2<f32>,
    norm: LayerNorm,
    layers: Vec<TransformerLayer>,
}

impl Encoder {
    /// Loads the first `layer_count` layers of the encoder in `directory`.
    pub fn load(directory: &Path, layer_count: usize, precision: Precision) -> Result<Self, EncoderError> {
        let [config, weights, tokeniser] = ["config.json", "model.safetensors", "tokenizer.json"]
            .map(|name| directory.join(name))
            .map(|path| fs::read(&path).map_err(|source| EncoderError::Io { path, source }));
        let (config, weights, tokeniser) = (config?, weights?, tokeniser?);
        Self::parse(&config, &weights, &tokeniser, layer_count, precision)
            .map_err(|message| EncoderError::InvalidModel { directory: directory.to_owned(), message })
    }

    fn parse(
        config: &[u8],
        weights: &[u8],
        tokeniser: &[u8],
        layer_count: usize,
        precision: Precision,
    ) -> Result<Self, String> {
        let digest = [config, weights, tokeniser].iter().fold(0, |digest, bytes| xxh3_64_with_seed(bytes, digest));
        let unsupported = "only BERT and RoBERTa encoders are supported";
        let config: TransformerConfig =
            serde_json::from_slice(config).map_err(|error| format!("config.json: {error}; {unsupported}"))?;
        let is_supported = config.hidden_act == "gelu"
            && config.position_embedding_type.as_deref().is_none_or(|kind| kind == "absolute");
        // RoBERTa's position indices start after the index of its padding token.
        let first_position = match config.model_type.as_str() {
            "bert" if is_supported => 0,
            "roberta" | "xlm-roberta" if is_supported => 2,
            model_type => {
                return Err(format!(
                    "config.json: model_type is `{model_type}`; {unsupported}, with GELU and absolute positions"
                ));
            }
        };
        if layer_count > config.num_hidden_layers {
            return Err(format!(
                "config.json: num_hidden_layers is {}, but {layer_count} layers were requested",
                config.num_hidden_layers
            ));
        }
        let (hidden_size, head_count) = (config.hidden_size, config.num_attention_heads);
        if hidden_size == 0
            || !hidden_size.is_multiple_of(64)
            || !config.intermediate_size.is_multiple_of(64)
            || !hidden_size.is_multiple_of(head_count)
        {
            return Err(format!(
                "config.json: hidden_size ({hidden_size}) and intermediate_size ({}) must be multiples of 64, \
                 and hidden_size must be positive and divisible by num_attention_heads ({head_count})",
                config.intermediate_size
            ));
        }
        let tensors = TensorMap::parse(weights)?;
        let [subwords, positions, segments] = ["word", "position", "token_type"]
            .map(|kind| tensors.read_matrix(&format!("embeddings.{kind}_embeddings.weight"), None, hidden_size));
        let (subwords, positions, segments) = (subwords?, positions?, segments?);
        let first = first_position.min(positions.nrows());
        let positions = &positions.slice(ndarray::s![first.., ..]) + &segments.row(0);
        Ok(Self {
            digest,
            head_count,
            tokeniser: SubwordTokenizer::parse(tokeniser, subwords.nrows())?,
            subword_embeddings: subwords,
            position_embeddings: positions,
            norm: LayerNorm::from_tensors(&tensors, "embeddings", &config)?,
            layers: (0..layer_count)
                .map(|layer_index| TransformerLayer::from_tensors(&tensors, layer_index, &config, precision))
                .collect::<Result<_, _>>()?,
        })
    }

    /// Returns the dimension of the hidden states.
    pub fn hidden_size(&self) -> usize {
        self.subword_embeddings.ncols()
    }

    /// Returns the number of layers that were loaded.
    pub fn layer_count(&self) -> usize {
        self.layers.len()
    }

    /// Returns the maximum number of subwords in a window, excluding the two special tokens.
    pub fn max_window_length(&self) -> usize {
        self.position_embeddings.nrows().saturating_sub(2)
    }

    /// Tokenises the `words` of one sentence into subwords, and appends them to `subwords`.
    pub fn append_sentence<'a>(
        &self,
        words: impl IntoIterator<Item = InputWord<'a>>,
        subwords: &mut SubwordEncoding,
    ) -> Result<(), EncoderError> {
        self.tokeniser.append_sentence(words, subwords)
    }

    /// Returns the context-free embedding of `word`: the sum of its subword embeddings, normalised to unit length.
    pub fn embed_word(&self, word: &str) -> Result<Array1<f32>, EncoderError> {
        let subwords: Vec<usize> = self.tokeniser.encode_word(word)?.into_iter().map(|piece| piece as usize).collect();
        let sum = self.subword_embeddings.select(Axis(0), &subwords).sum_axis(Axis(0));
        Ok(&sum / sum.dot(&sum).sqrt().max(1e-9))
    }

    /// Returns each layer's hidden states at `query_positions` of `window`. Calls `on_attention` with each layer index,
    /// head index and attention matrix, which has a row per query position and a column per subword and end token.
    pub fn encode(
        &self,
        window: &[u32],
        query_positions: &[usize],
        mut on_attention: impl FnMut(usize, usize, ArrayView2<f32>),
    ) -> Vec<Array2<f32>> {
        let [open, close] = self.tokeniser.special_token_ids;
        let subwords: Vec<usize> =
            [&[open], window, &[close]].concat().into_iter().map(|piece| piece as usize).collect();
        let query_positions: Vec<usize> = query_positions.iter().map(|position| position + 1).collect();
        let mut states = self.subword_embeddings.select(Axis(0), &subwords)
            + self.position_embeddings.slice(ndarray::s![..subwords.len(), ..]);
        self.norm.apply(&mut states);
        let mut layer_outputs = Vec::new();
        for (layer_index, layer) in self.layers.iter().enumerate() {
            let mut on_attention = |head, attention: ArrayView2<f32>| {
                on_attention(layer_index, head, attention.slice(ndarray::s![.., 1..]))
            };
            if layer_index + 1 == self.layers.len() {
                // The last layer's states at other positions are unused.
                layer_outputs.push(layer.apply(
                    &states.select(Axis(0), &query_positions),
                    &states,
                    self.head_count,
                    &mut on_attention,
                ));
            } else {
                states = layer.apply(&states, &states, self.head_count, &mut |head, attention| {
                    on_attention(head, attention.select(Axis(0), &query_positions).view());
                });
                layer_outputs.push(states.select(Axis(0), &query_positions));
            }
        }
        layer_outputs
    }
}

#[cfg(test)]
mod tests {
    use super::super::toy::create_toy_encoder;
    use super::*;

    #[test]
    fn load_reports_cause_for_corrupt_or_unsupported_files() {
        let change_model_type = |bytes: Vec<u8>| String::from_utf8(bytes).unwrap().replace("bert", "t5").into_bytes();
        let double_hidden_size = |bytes: Vec<u8>| String::from_utf8(bytes).unwrap().replace("64", "128").into_bytes();
        let truncate = |bytes: Vec<u8>| bytes[..bytes.len() / 2].to_vec();
        for (file, change, message) in [
            ("model.safetensors", truncate as fn(_) -> _, "model.safetensors is corrupt"),
            ("tokenizer.json", truncate, "tokenizer.json: "),
            ("config.json", change_model_type, "model_type is `t5`"),
            ("config.json", double_hidden_size, "does not match config.json"),
        ] {
            let directory = create_toy_encoder();
            let path = directory.path().join(file);
            fs::write(&path, change(fs::read(&path).unwrap())).unwrap();
            let error = Encoder::load(directory.path(), 2, Precision::Int8).err().unwrap().to_string();
            assert!(error.contains(message), "{error}");
        }
    }
}

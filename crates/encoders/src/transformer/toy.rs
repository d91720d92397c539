//! A small random encoder for tests.

use std::fs;

use rand::{RngExt, SeedableRng};
use safetensors::tensor::TensorView;
use serde_json::json;
use tempfile::TempDir;

/// Returns a temporary directory with the files of a random two-layer encoder, whose subwords are single characters.
pub fn create_toy_encoder() -> TempDir {
    let letters = ('a'..='z').flat_map(|character| [character.to_string(), format!("##{character}")]);
    let pieces: Vec<String> = ["[UNK]", "[CLS]", "[SEP]"].map(String::from).into_iter().chain(letters).collect();
    let vocabulary: serde_json::Map<_, _> = pieces.iter().cloned().zip((0..).map(|id| json!(id))).collect();
    let tokeniser = json!({
        "normalizer": {"type": "Lowercase"},
        "pre_tokenizer": {"type": "BertPreTokenizer"},
        "post_processor": {"type": "BertProcessing", "cls": ["[CLS]", 1], "sep": ["[SEP]", 2]},
        "model": {"type": "WordPiece", "unk_token": "[UNK]", "continuing_subword_prefix": "##",
                  "max_input_chars_per_word": 100, "vocab": vocabulary},
    });
    let config = json!({"model_type": "bert", "hidden_act": "gelu", "hidden_size": 64, "intermediate_size": 64,
                        "num_attention_heads": 2, "num_hidden_layers": 2, "layer_norm_eps": 1e-12});
    let tables = [("word", pieces.len()), ("position", 512), ("token_type", 2)];
    let mut shapes =
        tables.map(|(kind, rows)| (format!("embeddings.{kind}_embeddings.weight"), vec![rows, 64])).to_vec();
    let parts = [
        "attention.self.query",
        "attention.self.key",
        "attention.self.value",
        "attention.output.dense",
        "attention.output.LayerNorm",
        "intermediate.dense",
        "output.dense",
        "output.LayerNorm",
    ];
    let layers = (0..2).flat_map(|layer| parts.map(|part| format!("encoder.layer.{layer}.{part}")));
    for name in layers.chain(["embeddings.LayerNorm".to_owned()]) {
        shapes.push((format!("{name}.weight"), vec![64; if name.ends_with("Norm") { 1 } else { 2 }]));
        shapes.push((format!("{name}.bias"), vec![64]));
    }
    let mut rng = rand_pcg::Pcg64Mcg::seed_from_u64(0);
    let mut sample_tensor = |(name, shape): &(String, Vec<usize>)| -> Vec<u8> {
        let mean = f32::from(name.ends_with("Norm.weight"));
        (0..shape.iter().product())
            .flat_map(|_: usize| (mean + rng.random_range(-0.2..0.2_f32)).to_le_bytes())
            .collect()
    };
    let data: Vec<Vec<u8>> = shapes.iter().map(&mut sample_tensor).collect();
    let tensors = shapes
        .iter()
        .zip(&data)
        .map(|((name, shape), data)| (name, TensorView::new(safetensors::Dtype::F32, shape.clone(), data).unwrap()));
    let directory = TempDir::new().unwrap();
    fs::write(directory.path().join("model.safetensors"), safetensors::serialize(tensors, None).unwrap()).unwrap();
    fs::write(directory.path().join("config.json"), config.to_string()).unwrap();
    fs::write(directory.path().join("tokenizer.json"), tokeniser.to_string()).unwrap();
    directory
}

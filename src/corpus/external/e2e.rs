//! The jsonlines of e2e-coref (Lee et al. 2017), and of its BERT forks, which count subwords.

use super::object::PredictionObject;
use super::{PredictionContent, convert_token_clusters};

/// The special tokens, which correspond to no text.
const SPECIAL_TOKENS: [&str; 6] = ["[CLS]", "[SEP]", "[PAD]", "<s>", "</s>", "<pad>"];

/// Parses an e2e-coref `object`. Mention offsets index the flattened sentences, and their ends are inclusive.
pub(super) fn parse_document(mut object: PredictionObject) -> Result<PredictionContent, String> {
    let mut clusters = object.take_predicted_clusters()?;
    let subwords: Vec<String> = object.take_value::<Vec<Vec<String>>>("sentences")?.into_iter().flatten().collect();
    if !object.has_key("subtoken_map") {
        return convert_token_clusters(&subwords, &clusters);
    }
    let mut word_indices: Vec<usize> = object.take_value("subtoken_map")?;
    if word_indices.len() != subwords.len() {
        return Err(format!("`subtoken_map` has {} entries for {} subwords", word_indices.len(), subwords.len()));
    }
    let words = if object.has_key("tokens") {
        object.take_value("tokens")?
    } else {
        join_subwords(&subwords, &mut word_indices)
    };
    for subword in clusters.iter_mut().flatten().flatten() {
        *subword = *word_indices
            .get(*subword)
            .ok_or_else(|| format!("subword index {subword} is out of range for {} subwords", subwords.len()))?;
    }
    convert_token_clusters(&words, &clusters)
}

/// Joins `subwords` into words, and renumbers `word_indices` to index the result.
fn join_subwords(subwords: &[String], word_indices: &mut [usize]) -> Vec<String> {
    let is_byte_level = subwords.iter().any(|subword| subword.starts_with('Ġ'));
    let (mut words, mut previous): (Vec<Vec<u8>>, _) = (Vec::new(), None);
    for (subword, word) in subwords.iter().zip(word_indices) {
        if previous.replace(*word) != Some(*word) {
            words.push(Vec::new());
        }
        *word = words.len() - 1;
        let bytes = &mut words[*word];
        if SPECIAL_TOKENS.contains(&subword.as_str()) {
            continue;
        }
        if is_byte_level {
            bytes.extend(subword.chars().map(decode_byte_char));
        } else {
            bytes.extend(subword.strip_prefix("##").or(subword.strip_prefix('▁')).unwrap_or(subword).bytes());
        }
    }
    words.iter().map(|bytes| String::from_utf8_lossy(bytes).trim().to_owned()).collect()
}

/// Decodes a `character` of a byte-level vocabulary, which maps the 68 unprintable bytes, in order, to U+0100 onwards.
fn decode_byte_char(character: char) -> u8 {
    let mut unprintable = (0..=b' ').chain(0x7f..=0xa0).chain([0xad]);
    u8::try_from(character).unwrap_or_else(|_| unprintable.nth(character as usize - 0x100).unwrap_or(0xff))
}

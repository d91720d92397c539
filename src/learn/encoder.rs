//! Adapts `ablate-encoders` to this crate's documents and errors.

use ablate_encoders::InputWord;
pub(crate) use ablate_encoders::{Encoder, Precision, SubwordEncoding};

use crate::document::Document;
use crate::{Error, Result};

/// Returns the equivalent of an encoder's `error`, with the same message.
pub(crate) fn convert_encoder_error(error: ablate_encoders::EncoderError) -> Error {
    match error {
        ablate_encoders::EncoderError::Io { path, source } => Error::Io { path, source },
        ablate_encoders::EncoderError::InvalidModel { directory, message } => {
            Error::Model { name: directory.display().to_string(), message }
        }
        ablate_encoders::EncoderError::Tokeniser(_) => Error::Data(error.to_string()),
    }
}

/// Tokenises `document` into subwords. White space between tokens becomes one space, so line breaks have no effect.
pub(crate) fn split_document(encoder: &Encoder, document: &Document) -> Result<SubwordEncoding> {
    let mut pieces = SubwordEncoding::default();
    for sentence in &document.sentences {
        let mut previous_end = None;
        let words = sentence.tokens.clone().map(|token| {
            let span = document.tokens[token].span;
            InputWord {
                text: document.form(token),
                has_leading_space: previous_end.replace(span.end) != Some(span.start),
            }
        });
        encoder.append_sentence(words, &mut pieces).map_err(convert_encoder_error)?;
    }
    Ok(pieces)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::analyse::analyse;
    use crate::corpus::Store;
    use crate::document::{Depth, Source};

    /// The expected values come from Hugging Face's transformers 5.17 on PyTorch 2.13. They are the first elements, for
    /// the word *it*, of the last hidden state and of the attention in the sixth head of the fourth layer.
    #[test]
    #[ignore = "downloads two encoders"]
    fn encode_matches_reference_implementation() {
        let text = "Zoë doesn't trust the\r\nthermometer, so she shook it.";
        let document = analyse(&Source::new("text", text), Depth::Tokens).unwrap();
        for (name, pieces, vector, attention) in [
            (
                "distilroberta-base",
                &[25391, 105, 630, 75, 2416, 5, 26898, 12687, 6, 98, 79, 14774, 24, 4][..],
                [-0.0928, 0.1599, 0.0468, -0.096, -0.6236, -0.0676, 0.0173, 0.1867],
                [0.0363, 0.0262, 0.0152, 0.0076, 0.017, 0.0089, 0.015, 0.0406],
            ),
            (
                "all-minilm-l6-v2",
                &[11199, 2987, 1005, 1056, 3404, 1996, 1996, 10867, 18721, 1010, 2061, 2016, 3184, 2009, 1012],
                [-0.2923, 0.7565, 0.3531, 0.2183, 0.52, -0.3493, 0.9008, 0.189],
                [0.0038, 0.0036, 0.0036, 0.0024, 0.0018, 0.0051, 0.0006, 0.0061],
            ),
        ] {
            let directory = Store::from_env().unwrap().get_dataset_directory(name).unwrap();
            for (precision, tolerance) in [(Precision::Fp32, 0.002), (Precision::Int8, 0.15)] {
                let encoder = Encoder::load(&directory, 6, precision).unwrap();
                let split = split_document(&encoder, &document).unwrap();
                assert_eq!(split.ids, pieces);
                let (pronoun_position, mut actual_attention) =
                    (split.token_ranges[document.tokens.len() - 2].start, Vec::new());
                let states = encoder.encode(pieces, &[pronoun_position], |layer, head, weights| {
                    actual_attention.extend(weights.row(0).iter().filter(|_| (layer, head) == (3, 5)));
                });
                let is_near = |actual: &[f32], expected: [f32; 8], tolerance: f32| {
                    (0..8).all(|index| (actual[index] - expected[index]).abs() < tolerance)
                };
                let actual = states[5].as_slice().unwrap();
                assert!(is_near(actual, vector, tolerance), "{name} {precision}: {:?}", &actual[..8]);
                assert!(
                    is_near(&actual_attention, attention, tolerance / 10.0),
                    "{name} {precision}: {actual_attention:?}"
                );
            }
        }
    }
}

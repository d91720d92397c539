//! The English analysis pipeline.

use std::sync::LazyLock;

use super::{features, lemmas, names, phrases, tokens};
use crate::analyse::network::ParserNetwork;
use crate::analyse::pipeline::{build_document, build_sentences, compute_token_spans, validate_source};
use crate::analyse::segment::{TokenizedText, to_normalised_lowercase};
use crate::analyse::sentences::SentenceSplitter;
use crate::corpus::GoldWord;
use crate::document::{Depth, Document, Sentence, Source};
use crate::learn::load_built_in;
use crate::{Error, Result};

static SPLITTER: LazyLock<SentenceSplitter> = LazyLock::new(|| load_built_in("en-sentences"));
static NETWORK: LazyLock<ParserNetwork> = LazyLock::new(|| load_built_in("en-parser"));

/// The English analyser. A model that is `None` defaults to the built-in one, which is loaded on first use.
#[derive(Default)]
pub(crate) struct EnglishAnalyser {
    /// The sentence splitter.
    pub splitter: Option<SentenceSplitter>,
    /// The tagger and parser.
    pub network: Option<ParserNetwork>,
}

impl EnglishAnalyser {
    /// Analyses `source` to `depth`, preserving its predefined sentences and tokens.
    pub(crate) fn analyse(&self, source: &Source, depth: Depth) -> Result<Document> {
        let (mut segments, sentences) = self.segment_text(source)?;
        if depth > Depth::Tokens {
            self.annotate_tokens(&mut segments, &sentences, depth);
            if depth == Depth::Trees {
                names::correct_person_names(&mut segments, &sentences);
            }
            add_lemmas(&mut segments);
        }
        Ok(build_document(source, segments, sentences, depth, phrases::find_noun_phrases))
    }

    fn segment_text<'a>(&self, source: &'a Source) -> Result<(TokenizedText<'a>, Vec<Sentence>)> {
        validate_source(source)?;
        let mut segments = TokenizedText::new(&source.text, &compute_token_spans(source, tokens::tokenise));
        let find_ends =
            |segments: &TokenizedText| self.splitter.as_ref().unwrap_or_else(|| &SPLITTER).find_sentence_ends(segments);
        let sentences = build_sentences(source, &mut segments, find_ends)?;
        Ok((segments, sentences))
    }

    fn annotate_tokens(&self, segments: &mut TokenizedText, sentences: &[Sentence], depth: Depth) {
        let network = self.network.as_ref().unwrap_or_else(|| &NETWORK);
        let mut buffer = String::new();
        network.annotate_tokens(segments, sentences, depth, |surface, lower, word_hashes| {
            features::extract_word_features(surface, lower, &mut buffer, word_hashes)
        });
    }
}

/// Builds the document of `source` from the gold `syntax`, which must have one entry per token. Entity types are still
/// predicted, since a treebank's entity types are part of its coreference annotation.
pub(crate) fn analyse_with_gold_syntax(source: &Source, syntax: &[GoldWord]) -> Result<Document> {
    let analyser = EnglishAnalyser::default();
    let (mut segments, sentences) = analyser.segment_text(source)?;
    if syntax.len() != segments.tokens.len() {
        return Err(Error::Data(format!(
            "document {} has no gold trees: expected syntax for {} tokens, found {}",
            source.id,
            segments.tokens.len(),
            syntax.len()
        )));
    }
    analyser.annotate_tokens(&mut segments, &sentences, Depth::Tags);
    let mut buffer = String::new();
    for (token, gold) in segments.tokens.iter_mut().zip(syntax) {
        (token.pos, token.tag, token.head, token.relation) = (gold.pos, gold.tag, gold.head, gold.relation);
        token.lemma = segments.words.intern(to_normalised_lowercase(&gold.lemma, &mut buffer));
    }
    Ok(build_document(source, segments, sentences, Depth::Trees, phrases::find_noun_phrases))
}

fn add_lemmas(segments: &mut TokenizedText) {
    let mut lemma_cache = vec![None; segments.forms.len()];
    let (mut buffer, mut lower) = (String::new(), String::new());
    for (token, &form) in segments.tokens.iter_mut().zip(&segments.form_indices) {
        let tags = (token.pos, token.tag);
        token.lemma = match lemma_cache[form as usize] {
            Some((cached_tags, lemma)) if cached_tags == tags => lemma,
            _ => {
                segments.words[token.lower].clone_into(&mut lower);
                let lemma = lemmas::lemmatise(&lower, token.pos, token.tag, &mut buffer);
                if lemma == lower { token.lower } else { segments.words.intern(lemma) }
            }
        };
        lemma_cache[form as usize] = Some((tags, token.lemma));
    }
}

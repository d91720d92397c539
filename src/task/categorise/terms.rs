//! Term counts of documents: stem unigrams and bigrams.

use std::ops::Range;

use rustc_hash::FxHashMap;

use crate::Result;
use crate::document::Language;
use crate::inject::{Injected, Term, WHOLE_TEXT};
use crate::learn::hashing::{hash_feature, hash_string};
use crate::learn::sparse::{SparseEntry, SparseMatrix};
use crate::task::normalize::{FormKind, NormalizedForm, NormalizedText};
use crate::task::{Stemmer, Trial};

const BIGRAM: u64 = 0;
const ENTITY: u64 = 1;

/// Returns a row of counts for each document. Columns are ordered by the hash of their term, so that ties between terms
/// do not depend on the order of the documents.
pub(super) fn count_terms(trial: &Trial, arm: &[Injected]) -> Result<SparseMatrix> {
    let (stemmer, uses_bigrams): (Stemmer, _) =
        (trial.settings.get("stemmer"), trial.settings.get::<u32>("ngrams") == 2);
    let progress = trial.context.start_progress("counting terms", arm.len());
    let (mut counts, mut counter, mut stem_hashes) =
        (SparseMatrix::new(0), TermCounter::default(), FxHashMap::default());
    let tokens: usize = arm.iter().map(|injected| injected.document().tokens.len()).sum();
    // About one token in four adds a new bigram, and fewer in a large corpus.
    counter.column_indices.reserve((tokens / 4).min(1 << 20));
    counts.reserve(tokens);
    for injected in arm {
        let document = injected.document();
        let normalized = NormalizedText::new(document);
        let get_stem = |form: &NormalizedForm| {
            is_term(document.language, form).then(|| {
                *stem_hashes.entry(hash_string(&form.text)).or_insert_with(|| hash_string(&stemmer.stem(&form.text)))
            })
        };
        let form_stems: Vec<Option<u64>> = normalized.forms.iter().map(get_stem).collect();
        let list_stems = |tokens: Range<usize>| {
            tokens.filter_map(|token| {
                Some((form_stems[normalized.get_form_index(token)]?, document.tokens[token].sentence))
            })
        };
        let collect_terms = |tokens, terms: &mut Vec<u64>| {
            let mut previous = None;
            for (stem, sentence) in list_stems(tokens) {
                terms.push(stem);
                if let Some((first, _)) =
                    previous.filter(|&(_, previous_sentence)| uses_bigrams && previous_sentence == sentence)
                {
                    terms.push(hash_feature(BIGRAM, [first, stem]));
                }
                previous = Some((stem, sentence));
            }
        };
        injected.count_terms(WHOLE_TEXT, collect_terms, |term, weight| {
            // An entity is identified across documents by the stems of its name.
            let term = match term {
                Term::Text(term) => Some(term),
                Term::Entity { name, .. } => list_stems(name)
                    .fold(None, |name, (stem, _)| Some(hash_feature(ENTITY, [name.unwrap_or(u64::MAX), stem]))),
            };
            term.into_iter().for_each(|term| counter.add_term(term, weight as f32));
        });
        counts.push(counter.finish_row());
        progress.advance(1)?;
    }
    let mut columns = Vec::from_iter(counter.column_indices);
    columns.sort_unstable();
    let mut new_columns = vec![0; columns.len()];
    columns.into_iter().zip(0..).for_each(|((_, column), new_column)| new_columns[column as usize] = new_column);
    counts.permute_columns(&new_columns);
    Ok(counts)
}

/// Whether `form` is a term. Numbers, punctuation, stop words and single letters are not, but a single kanji is.
fn is_term(language: Language, form: &NormalizedForm) -> bool {
    let min_letters = if !language.get_profile().uses_spaces || form.kind == FormKind::SymbolicName { 1 } else { 2 };
    form.is_content() && form.text.chars().filter(|character| character.is_alphabetic()).nth(min_letters - 1).is_some()
}

/// The column indices of the terms of all documents, and the term counts of the current document.
#[derive(Default)]
struct TermCounter {
    column_indices: FxHashMap<u64, u32>,
    /// The index in `counts` of each term of the current document.
    count_indices: FxHashMap<u64, usize>,
    counts: Vec<(u64, f32)>,
}

impl TermCounter {
    fn add_term(&mut self, term: u64, weight: f32) {
        let index = *self.count_indices.entry(term).or_insert_with(|| {
            self.counts.push((term, 0.0));
            self.counts.len() - 1
        });
        self.counts[index].1 += weight;
    }

    /// Drains the counts of the current document. All lookups in `column_indices` happen in this loop, so that their
    /// cache misses overlap.
    fn finish_row(&mut self) -> impl Iterator<Item = SparseEntry> {
        self.count_indices.clear();
        // `clear` is linear in the capacity, so shrink the map to keep one long document from slowing all later ones.
        self.count_indices.shrink_to(1024);
        self.counts.drain(..).map(|(term, count)| {
            let next = self.column_indices.len() as u32;
            (*self.column_indices.entry(term).or_insert(next), count)
        })
    }
}

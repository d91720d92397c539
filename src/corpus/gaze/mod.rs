//! The GECO eye-tracking corpus (Cop et al. 2017), and Yaneva et al.'s (2018) labels for its cases of *it*.

mod measures;

use rustc_hash::FxHashMap;

use super::{DataTable, Store};
use crate::Result;
pub(crate) use measures::GazeMeasures;

const GECO_DIRECTORY: &str = "extract_human_fixations/data/geco";

/// The usage class of an occurrence of *it*.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::EnumString, strum::Display, strum::VariantArray)]
pub(crate) enum ItUsage {
    #[strum(serialize = "Pleon", to_string = "pleonastic")]
    Pleonastic,
    #[strum(serialize = "NomAnaph", to_string = "nominal")]
    Nominal,
    #[strum(serialize = "ClauseAnaph", to_string = "clausal")]
    Clausal,
}

/// One word of the novel, without punctuation.
pub(crate) struct GecoWord {
    /// The part, screen and word position, as in `1-5-32`.
    pub id: String,
    pub sentence: usize,
    pub form: String,
}

/// A labelled occurrence of *it*.
pub(crate) struct LabelledPronoun {
    /// The index in [`GecoCorpus::words`].
    pub word: usize,
    pub first_label: ItUsage,
    /// The second annotator's label, which is missing for one occurrence.
    pub second_label: Option<ItUsage>,
}

/// The text and its labels.
pub(crate) struct GecoCorpus {
    pub words: Vec<GecoWord>,
    pub pronouns: Vec<LabelledPronoun>,
}

/// Returns the part and screen prefix of a word `id`.
pub(crate) fn get_screen_id(id: &str) -> &str {
    id.rsplit_once('-').map_or(id, |parts| parts.0)
}

impl GecoCorpus {
    pub(crate) fn load(store: &Store) -> Result<Self> {
        let columns = ["WORD_ID", "Annotator 1", "Annotator 2"];
        let labels =
            DataTable::read(&store.get_dataset_directory("gaze-it-annotation")?.join("Annotation.csv"), &[&columns])?;
        let [labelled, first, second] = labels.require_columns(columns)?;

        let columns = ["WORD_ID", "SENTENCE_ID", "WORD"];
        let path =
            store.get_dataset_directory("gaze-geco-trt")?.join(GECO_DIRECTORY).join("EnglishMaterial_corrected.csv");
        let material = DataTable::read(&path, &[&columns])?;
        let [id, sentence, form] = material.require_columns(columns)?;
        let sentences =
            material.rows().chunk_by(|previous, next| previous.get_cell(sentence) == next.get_cell(sentence)).zip(0..);
        let rows = sentences.flat_map(|(rows, sentence)| rows.iter().map(move |row| (row, sentence)));
        let words: Vec<GecoWord> = rows
            .map(|(row, sentence)| GecoWord { id: row.get_cell(id).into(), sentence, form: row.get_cell(form).into() })
            .collect();

        let word_indices: FxHashMap<&str, usize> = words.iter().map(|word| word.id.as_str()).zip(0..).collect();
        let pronoun = |row: &super::DataRow| {
            let word = *word_indices.get(row.get_cell(labelled))?;
            Some(LabelledPronoun {
                word,
                first_label: row.get_cell(first).parse().ok()?,
                second_label: row.get_cell(second).parse().ok(),
            })
        };
        let mut pronouns: Vec<LabelledPronoun> = labels.rows().iter().filter_map(pronoun).collect();
        pronouns.sort_by_key(|pronoun| pronoun.word);
        Ok(Self { words, pronouns })
    }

    /// Returns the word index range of the sentence that contains the index `word`.
    pub(crate) fn find_sentence_range(&self, word: usize) -> std::ops::Range<usize> {
        let sentence = self.words[word].sentence;
        self.words.partition_point(|candidate| candidate.sentence < sentence)
            ..self.words.partition_point(|candidate| candidate.sentence <= sentence)
    }

    /// Returns whether `pronoun` is *it's*, which the corpus spells without the apostrophe.
    pub(crate) fn is_contracted(&self, pronoun: &LabelledPronoun) -> bool {
        self.words[pronoun.word].form.eq_ignore_ascii_case("its")
    }

    /// Maps the word id of each labelled *it* and of its two neighbours to the word index.
    fn index_target_words(&self) -> FxHashMap<&str, usize> {
        let indices = self
            .pronouns
            .iter()
            .flat_map(|pronoun| pronoun.word.saturating_sub(1)..self.words.len().min(pronoun.word + 2));
        indices.map(|index| (self.words[index].id.as_str(), index)).collect()
    }
}

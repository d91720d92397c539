//! Training examples: the detected anaphors of annotated text, with their gold labels.

use super::discourse::JapaneseDiscourse;
use super::features::JapaneseInstance;
use super::knowledge::LexicalKnowledge;
use crate::Result;
use crate::document::{Chains, Document, Span};

/// The type of an anaphor's reference.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::Display, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub(crate) enum AnaphoraType {
    /// The anaphor corefers with its antecedent.
    Direct,
    /// The anaphor refers to an entity associated with its antecedent (bridging).
    Indirect,
    /// The anaphor refers to an entity outside the text.
    Exophoric,
}

impl AnaphoraType {
    pub(crate) const ALL: [Self; 3] = [Self::Direct, Self::Indirect, Self::Exophoric];
}

/// The treatment of an anaphor without annotation. Most are exophoric, such as *kono pēji*.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum UnannotatedPolicy {
    Excluded,
    Exophoric,
}

/// An anaphor that is annotated, detected by the analyser, or both.
#[derive(Clone, Debug)]
pub(crate) struct JapaneseExample {
    /// The features and candidates, or `None` if the analyser missed the anaphor.
    pub instance: Option<JapaneseInstance>,
    /// The gold type, or `None` if the anaphor is not annotated.
    pub anaphora: Option<AnaphoraType>,
    /// The indices of the correct candidates.
    pub correct_indices: Vec<usize>,
}

impl JapaneseExample {
    /// Returns the examples of `document`. Detected anaphors are matched to `gold` by the offset of their
    /// demonstrative.
    pub(crate) fn from_document(document: &Document, gold: &Chains, knowledge: &LexicalKnowledge) -> Result<Vec<Self>> {
        let discourse = JapaneseDiscourse::new(document)?;
        let mut instances = JapaneseInstance::iter_from_discourse(&discourse, knowledge).peekable();
        let mut examples = Vec::new();
        for start in find_demonstratives(&document.text) {
            let (instance, annotation) =
                (instances.next_if(|instance| instance.anaphor.start == start), find_gold_annotation(gold, start));
            let antecedents = annotation.iter().flat_map(|(_, antecedents)| antecedents);
            let is_correct = |head: Span| antecedents.clone().any(|span| head.start < span.end && span.end <= head.end);
            let candidates = instance.iter().flat_map(|instance| &instance.candidates).enumerate();
            let correct_indices =
                candidates.filter(|(_, candidate)| is_correct(candidate.head)).map(|(index, _)| index).collect();
            if instance.is_some() || annotation.is_some() {
                examples.push(Self { instance, anaphora: annotation.map(|(anaphora, _)| anaphora), correct_indices });
            }
        }
        Ok(examples)
    }

    /// Returns the gold type. `unmarked` decides whether an unannotated anaphor is exophoric or `None`.
    pub(crate) fn get_anaphora_type(&self, unmarked: UnannotatedPolicy) -> Option<AnaphoraType> {
        self.anaphora.or((unmarked == UnannotatedPolicy::Exophoric).then_some(AnaphoraType::Exophoric))
    }
}

/// Yields the byte offset of each occurrence of the strings *kono*, *sono* and *ano* in `text`.
pub(crate) fn find_demonstratives(text: &str) -> impl Iterator<Item = u32> {
    let matches = text.match_indices('の').filter(|&(offset, _)| text[..offset].ends_with(['こ', 'そ', 'あ']));
    matches.map(|(offset, _)| (offset - 'こ'.len_utf8()) as u32)
}

/// Returns the gold type of the phrase at byte offset `start`, and all earlier mentions of its antecedent. Coreference
/// takes precedence over bridging.
fn find_gold_annotation(gold: &Chains, start: u32) -> Option<(AnaphoraType, Vec<Span>)> {
    let find_earlier_mentions = |is_member: &dyn Fn(Span) -> bool| {
        let chains = gold.iter().filter(|chain| chain.iter().any(|mention| is_member(mention.span)));
        chains.flatten().map(|mention| mention.span).filter(|span| span.end <= start).collect::<Vec<_>>()
    };
    let coreferent = find_earlier_mentions(&|span| span.start == start);
    let bridges = gold.bridges().iter().filter(|bridge| bridge.anaphor.start == start);
    let anchors: Vec<Span> = bridges.map(|bridge| bridge.antecedent).collect();
    if !coreferent.is_empty() {
        Some((AnaphoraType::Direct, coreferent))
    } else if !anchors.is_empty() {
        Some((AnaphoraType::Indirect, [find_earlier_mentions(&|span| anchors.contains(&span)), anchors].concat()))
    } else {
        gold.exophora().iter().any(|span| span.start == start).then_some((AnaphoraType::Exophoric, Vec::new()))
    }
}

//! Hobbs's (1978) naive algorithm: a fixed order of search through phrase structure.
//!
//! The phrase structure is derived from the dependencies on demand. Each word projects a subset of these layers,
//! outermost first: clause, verb phrase, prepositional phrase, coordination and noun phrase.

use std::iter::successors;

use super::{AntecedentConstraints, Discourse};
use crate::document::{Document, NounPhrase, PhraseKind, Pos, PronounForm, Relation, Tag};

/// The maximum number of ancestors visited from a phrase. Only the parse of a non-sentence is deeper.
const MAX_ANCESTOR_DEPTH: usize = 32;

pub(in crate::resolve) fn resolve(discourse: &mut Discourse) {
    let tree = PhraseStructureTree::new(discourse.document);
    let (mut path, mut order) = (Vec::new(), Vec::new());
    discourse.link_pronouns(AntecedentConstraints::STANDARD, |discourse, pronoun| {
        path.clear();
        path.extend(
            tree.iter_ancestors(PhraseNode::from_phrase(&discourse.phrases[pronoun])).filter(|node| node.is_np_or_s()),
        );
        order.clear();
        let in_sentence = discourse.iter_preceding(pronoun, 0).chain(discourse.iter_following(pronoun));
        order.extend(in_sentence.filter_map(|candidate| {
            Some((
                tree.compute_order_key(&discourse.phrases[pronoun], &path, &discourse.phrases[candidate])?,
                candidate,
            ))
        }));
        order.sort_unstable();
        if let Some(&(order_key, antecedent)) =
            order.iter().find(|&&(_, candidate)| discourse.check_candidate(pronoun, candidate))
        {
            discourse.record_rule(order_key.step.get_description());
            return Some(antecedent);
        }
        let mut earlier_candidates = discourse
            .iter_preceding(pronoun, usize::MAX)
            .filter(|&phrase| discourse.get_sentence_distance(pronoun, phrase) > 0)
            .peekable();
        while let Some(sentence) = earlier_candidates.peek().map(|&phrase| discourse.get_sentence_index(phrase)) {
            order.clear();
            while let Some(candidate) =
                earlier_candidates.next_if(|&phrase| discourse.get_sentence_index(phrase) == sentence)
            {
                let depth = tree.iter_ancestors(PhraseNode::from_phrase(&discourse.phrases[candidate])).count();
                order.push((SearchOrderKey { level: 0, step: HobbsStep::EarlierSentence, depth }, candidate));
            }
            order.sort_unstable();
            if let Some(&(_, antecedent)) =
                order.iter().find(|&&(_, candidate)| discourse.check_candidate(pronoun, candidate))
            {
                discourse.record_rule(HobbsStep::EarlierSentence.get_description());
                return Some(antecedent);
            }
        }
        None
    });
}

/// The sort key of a noun phrase in the search. Ordering by depth and then position is breadth first, left to right.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct SearchOrderKey {
    /// The number of NP or S nodes between the pronoun and the node X that the search starts from.
    level: usize,
    step: HobbsStep,
    depth: usize,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum HobbsStep {
    LeftInFirstNode,
    NodeItself,
    Left,
    Right,
    EarlierSentence,
}

impl HobbsStep {
    fn get_description(self) -> &'static str {
        match self {
            Self::LeftInFirstNode => "step 3: left of the path in the first NP or S",
            Self::EarlierSentence => "step 4: an earlier sentence",
            Self::NodeItself => "step 6: an NP on the path",
            Self::Left => "step 7: left of the path",
            Self::Right => "step 8: right of the path",
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum PhraseLayer {
    Noun,
    Coordination,
    Preposition,
    Verb,
    Clause,
}

const LAYERS_INNERMOST_FIRST: [PhraseLayer; 5] =
    [PhraseLayer::Noun, PhraseLayer::Coordination, PhraseLayer::Preposition, PhraseLayer::Verb, PhraseLayer::Clause];

#[derive(Clone, Copy, PartialEq, Eq)]
struct PhraseNode {
    word: usize,
    layer: PhraseLayer,
}

impl PhraseNode {
    fn from_phrase(phrase: &NounPhrase) -> Self {
        let layer = if phrase.kind == PhraseKind::Coordination { PhraseLayer::Coordination } else { PhraseLayer::Noun };
        Self { word: phrase.head, layer }
    }

    fn is_np_or_s(self) -> bool {
        matches!(self.layer, PhraseLayer::Noun | PhraseLayer::Coordination | PhraseLayer::Clause)
    }
}

struct PhraseStructureTree<'a> {
    document: &'a Document,
    /// For each word, a bit mask of the layers that it projects.
    layers: Vec<u8>,
    /// For each word, the index of its subject, or else of itself. Dependents up to that index are outside the verb
    /// phrase.
    subjects: Vec<u32>,
}

impl<'a> PhraseStructureTree<'a> {
    fn new(document: &'a Document) -> Self {
        const CLAUSE: u8 = 1 << PhraseLayer::Verb as u8 | 1 << PhraseLayer::Clause as u8;
        let mut layers = vec![0; document.tokens.len()];
        let mut subjects: Vec<u32> = (0..document.tokens.len() as u32).collect();
        for node in document.phrases.iter().map(PhraseNode::from_phrase) {
            layers[node.word] |= 1 << node.layer as u8;
        }
        for (word, token) in document.tokens.iter().enumerate() {
            let head = token.head as usize;
            if token.pos == Pos::Verb || head == word {
                layers[word] |= CLAUSE;
            }
            match token.relation.to_universal() {
                Relation::Case if token.tag != Tag::Pos => layers[head] |= 1 << PhraseLayer::Preposition as u8,
                Relation::Cop => layers[head] |= CLAUSE,
                Relation::Nsubj | Relation::Csubj | Relation::Expl => {
                    layers[head] |= CLAUSE;
                    subjects[head] = subjects[head].min(word as u32);
                }
                _ => {}
            }
        }
        Self { document, layers, subjects }
    }

    /// Returns the innermost node of `word` whose layer index is at least `min_layer`.
    fn find_innermost_node(&self, word: usize, min_layer: usize) -> Option<PhraseNode> {
        let layer = *LAYERS_INNERMOST_FIRST
            .get(min_layer..)?
            .iter()
            .find(|&&layer| self.layers[word] & 1 << layer as u8 != 0)?;
        Some(PhraseNode { word, layer })
    }

    fn find_parent(&self, node: PhraseNode) -> Option<PhraseNode> {
        self.find_innermost_node(node.word, node.layer as usize + 1).or_else(|| {
            let mut words = std::iter::once(node.word).chain(self.document.ancestors(node.word));
            words.find_map(|word| self.find_attachment(word))
        })
    }

    /// Returns the node of the head of `word` to which the outermost node of `word` attaches.
    fn find_attachment(&self, word: usize) -> Option<PhraseNode> {
        let head = self.document.head(word)?;
        let is_clause = self.layers[word] & 1 << PhraseLayer::Clause as u8 != 0;
        let layer = match self.document.tokens[word].relation.to_universal() {
            Relation::Nmod | Relation::Acl | Relation::Appos | Relation::Compound | Relation::Amod => PhraseLayer::Noun,
            Relation::Conj if !is_clause => PhraseLayer::Coordination,
            Relation::Nsubj | Relation::Conj | Relation::Parataxis => PhraseLayer::Clause,
            _ if word <= self.subjects[head] as usize => PhraseLayer::Clause,
            _ => PhraseLayer::Verb,
        };
        self.find_innermost_node(head, layer as usize).or_else(|| self.find_innermost_node(head, 0))
    }

    fn iter_ancestors(&self, node: PhraseNode) -> impl Iterator<Item = PhraseNode> {
        successors(self.find_parent(node), |&node| self.find_parent(node)).take(MAX_ANCESTOR_DEPTH)
    }

    /// Returns the sort key of `candidate` in the search from `pronoun` of the same sentence, or `None` if the search
    /// does not propose it. `path` holds the NP and S ancestors of `pronoun`.
    fn compute_order_key(
        &self,
        pronoun: &NounPhrase,
        path: &[PhraseNode],
        candidate: &NounPhrase,
    ) -> Option<SearchOrderKey> {
        let find_level = |node: PhraseNode| path.iter().position(|&path_node| path_node == node);
        if let Some(level) = find_level(PhraseNode::from_phrase(candidate)) {
            return (level > 0).then_some(SearchOrderKey { level, step: HobbsStep::NodeItself, depth: 0 });
        }
        let mut is_embedded = false;
        for (depth, node) in
            self.iter_ancestors(PhraseNode::from_phrase(candidate)).enumerate().filter(|(_, node)| node.is_np_or_s())
        {
            let Some(level) = find_level(node) else {
                is_embedded = true;
                continue;
            };
            let step = match (candidate.head < pronoun.head, level) {
                (true, 0) => {
                    let is_reflexive = pronoun.pronoun().is_some_and(|pronoun| pronoun.form == PronounForm::Reflexive);
                    (is_embedded || is_reflexive).then_some(HobbsStep::LeftInFirstNode)
                }
                (true, _) => Some(HobbsStep::Left),
                (false, _) => {
                    (level > 0 && node.layer == PhraseLayer::Clause && !is_embedded).then_some(HobbsStep::Right)
                }
            };
            return step.map(|step| SearchOrderKey { level, step, depth });
        }
        // A candidate beyond `MAX_ANCESTOR_DEPTH` is searched last, like an earlier sentence.
        (candidate.head < pronoun.head).then_some(SearchOrderKey {
            level: usize::MAX,
            step: HobbsStep::EarlierSentence,
            depth: 0,
        })
    }
}

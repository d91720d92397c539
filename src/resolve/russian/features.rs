//! The ranker's features of a hypothesis: the five baseline features, plus grammatical, salience and lexical ones.

use rustc_hash::FxHashMap;

use super::discourse::{EntityHistory, Hypothesis, HypothesisTarget, RussianDiscourse, is_product_mention};
use super::nouns::NounStatistics;
use super::speech::{encode_attribution, is_speaker};
use super::terms::hash_stem;
use crate::document::{Agreement, Animacy, Document, NounPhrase, PhraseKind, Pos, Relation, Role};
use crate::learn::hashing::{hash_feature, hash_string, to_bucket};

/// The first of the lexical templates, which contain a word and therefore have many values.
pub(super) const FIRST_LEXICAL_TEMPLATE: u64 = 100;

/// The document-level data that is computed once for all pronouns.
pub(super) struct RussianFeatureExtractor<'a> {
    nouns: &'a NounStatistics,
    /// For each token, the numbers of preceding quotation marks, line breaks and commas.
    delimiter_counts: Vec<[u32; 3]>,
    /// The number of mentions of each entity in the whole document.
    mention_counts: FxHashMap<u64, u32>,
    /// Bucketed features that distinguish reviews: the fractions of terms and of people, and the document length.
    genre: [u64; 3],
}

impl<'a> RussianFeatureExtractor<'a> {
    pub(super) fn new(discourse: &RussianDiscourse, nouns: &'a NounStatistics) -> Self {
        let document = discourse.document;
        let (mut delimiter_counts, mut running, mut end) = (Vec::new(), [0u32; 3], 0);
        for (token_index, token) in document.tokens.iter().enumerate() {
            if document.text[end..token.span.start as usize].contains('\n') {
                // An unclosed quotation ends with its paragraph.
                running = [running[0].next_multiple_of(2), running[1] + 1, running[2]];
            }
            delimiter_counts.push(running);
            running[0] += u32::from(matches!(document.lower(token_index), "\"" | "&quot;"));
            running[2] += u32::from(document.lower(token_index) == ",");
            end = token.span.end as usize;
        }
        let mut mention_counts = FxHashMap::default();
        discourse.iter_entities().for_each(|entity| *mention_counts.entry(entity).or_default() += 1);
        let non_pronouns = document.phrases.iter().filter(|phrase| phrase.pronoun().is_none());
        let fraction = |predicate: &dyn Fn(&NounPhrase) -> bool| {
            (8 * non_pronouns.clone().filter(|phrase| predicate(phrase)).count() / non_pronouns.clone().count().max(1))
                .min(4) as u64
        };
        let genre = [
            fraction(&|phrase| discourse.terms.contains(hash_stem(document.lemma(phrase.head)))),
            fraction(&|phrase| phrase.animacy == Animacy::Human),
            u64::from(document.tokens.len().clamp(16, 256).ilog2()),
        ];
        Self { nouns, delimiter_counts, mention_counts, genre }
    }

    /// Returns the features of each of `hypotheses`, as pairs of a template and a hash.
    pub(super) fn extract_features(
        &self,
        discourse: &RussianDiscourse,
        pronoun: &NounPhrase,
        hypotheses: &[Hypothesis],
    ) -> Vec<Vec<TemplateFeature>> {
        let shared = self.extract_pronoun_features(discourse, pronoun, hypotheses);
        let build_row = |(rank, hypothesis): (usize, &Hypothesis)| {
            let mut row = TemplateFeatureRow(shared.clone());
            self.add_entity_features(&mut row, discourse, pronoun, hypothesis);
            self.add_salience_features(&mut row, discourse, pronoun, hypothesis, hypotheses);
            match discourse.get_phrase(hypothesis.target) {
                Some(phrase) => {
                    add_competitor_features(&mut row, discourse, hypothesis, &hypotheses[..rank]);
                    add_phrase_features(&mut row, discourse.document, phrase);
                    self.add_pair_features(&mut row, discourse.document, pronoun, phrase);
                }
                None => {
                    let (kind, document) = (encode_target_kind(discourse, hypothesis.target), discourse.document);
                    row.add(0, [kind, self.genre[0]]);
                    row.add(100, [kind, hash_lemma(document, pronoun.head + 1)]);
                    row.add(101, [kind, hash_lemma(document, pronoun.head.wrapping_sub(1))]);
                }
            }
            row.0
        };
        hypotheses.iter().enumerate().map(build_row).collect()
    }

    fn extract_pronoun_features(
        &self,
        discourse: &RussianDiscourse,
        pronoun: &NounPhrase,
        hypotheses: &[Hypothesis],
    ) -> Vec<TemplateFeature> {
        let (document, token_index, mut row) = (discourse.document, pronoun.head, TemplateFeatureRow(Vec::new()));
        let strict = hypotheses
            .iter()
            .filter(|candidate| candidate.is_strict)
            .filter_map(|candidate| discourse.get_phrase(candidate.anchor));
        let start = document.sentences[document.tokens[token_index].sentence as usize].tokens.start;
        row.add(1, [pronoun.inflection.likely.to_bits(), u64::from(pronoun.inflection.nominative)]);
        row.add(2, [pronoun.role as u64]);
        row.add(3, [to_bucket(token_index - start).min(7)]);
        row.add(4, [to_bucket(strict.clone().count()).min(6)]);
        row.add(5, [strict.filter(|phrase| phrase.animacy == Animacy::Human).count().min(2) as u64]);
        row.add(6, [u64::from(self.delimiter_counts[token_index][0] % 2), encode_attribution(document, pronoun)]);
        row.add(
            7,
            [document.head(token_index).map_or(0, |head| 1 + document.tokens[head].relation.to_universal() as u64)],
        );
        (8..).zip(self.genre).for_each(|(template, value)| row.add(template, [value]));
        row.add(102, [hash_lemma(document, token_index.wrapping_sub(1))]);
        row.add(103, [document.head(token_index).map_or(0, |head| hash_lemma(document, head))]);
        row.0
    }

    fn add_entity_features(
        &self,
        row: &mut TemplateFeatureRow,
        discourse: &RussianDiscourse,
        pronoun: &NounPhrase,
        hypothesis: &Hypothesis,
    ) {
        let (document, history, pronoun_agreement) =
            (discourse.document, discourse.get_history(hypothesis), pronoun.inflection.likely);
        row.add(
            11,
            [encode_target_kind(discourse, hypothesis.target), encode_target_kind(discourse, hypothesis.anchor)],
        );
        row.add(12, [to_bucket(history.mention_count as usize).min(8)]);
        row.add(
            13,
            [history.pronoun_count.min(3).into(), u64::from(history.pronoun_agreement.intersects(pronoun_agreement))],
        );
        row.add(14, [history.subject_count.min(3).into()]);
        row.add(15, [u64::from(discourse.is_term(hypothesis)), u64::from(self.genre[0] > 1)]);
        row.add(16, [to_bucket(self.mention_counts.get(&hypothesis.entity).map_or(0, |&total| total as usize)).min(8)]);
        let Some(anchor) = discourse.get_phrase(hypothesis.anchor) else { return };
        let animacy = anchor.animacy as u64;
        row.add(17, [animacy, u64::from(anchor.kind == PhraseKind::Name)]);
        row.add(
            18,
            [
                u64::from(anchor.inflection.likely.intersects(pronoun_agreement)),
                u64::from(hypothesis.is_strict),
                animacy,
            ],
        );
        row.add(
            19,
            [anchor.inflection.likely.to_bits(), anchor.inflection.possible.to_bits(), pronoun_agreement.to_bits()],
        );
        row.add(20, [u64::from(is_product_mention(document, discourse.terms, anchor))]);
        row.add(21, [animacy, encode_attribution(document, pronoun)]);
        row.add(
            22,
            [u64::from(
                discourse.get_phrase(hypothesis.target).is_some_and(|phrase| phrase.head == history.last_mention),
            )],
        );
        let [animacy_level, agent_level, recurrence_level] = self.nouns.get_noun_statistics(document, anchor);
        row.add(23, [animacy_level, agent_level]);
        row.add(24, [recurrence_level]);
        row.add(25, [agent_level, encode_attribution(document, pronoun)]);
        row.add(
            26,
            [
                u64::from(history.has_full_name),
                history.nominative_agreement.to_bits().min(1),
                u64::from(history.nominative_agreement.intersects(pronoun_agreement)),
            ],
        );
        row.add(27, [u64::from(anchor.collective), u64::from(pronoun_agreement == Agreement::PLURAL)]);
        if let Some(possessed) = document.head(pronoun.head).filter(|_| pronoun.role == Role::Possessor) {
            row.add(
                28,
                [
                    animacy,
                    document.tokens[possessed].entity as u64,
                    u64::from(document.lemma(possessed) == document.lemma(anchor.head)),
                ],
            );
        }
        row.add(104, [hash_lemma(document, anchor.head)]);
        row.add(105, [animacy, document.head(pronoun.head).map_or(0, |head| hash_lemma(document, head))]);
        row.add(
            106,
            [animacy, hash_lemma(document, pronoun.head.wrapping_sub(1)), u64::from(pronoun.inflection.nominative)],
        );
    }

    /// Adds the rank of the entity of `hypothesis` among its competitors as a speaker, as a subject and by mention
    /// count.
    fn add_salience_features(
        &self,
        row: &mut TemplateFeatureRow,
        discourse: &RussianDiscourse,
        pronoun: &NounPhrase,
        hypothesis: &Hypothesis,
        hypotheses: &[Hypothesis],
    ) {
        let (document, history) = (discourse.document, discourse.get_history(hypothesis));
        let competitors = hypotheses
            .iter()
            .filter(|candidate| candidate.is_strict && candidate.entity != hypothesis.entity)
            .map(|candidate| discourse.get_history(candidate));
        let compute_rank = |measure: fn(&EntityHistory) -> Option<usize>| match measure(&history) {
            None => 0,
            hypothesis => 1 + u64::from(competitors.clone().any(|competitor| measure(&competitor) > hypothesis)),
        };
        let sentence_distance = |token: usize| document.tokens[pronoun.head].sentence - document.tokens[token].sentence;
        let distance_since = |token: Option<usize>| token.map_or(9, |token| sentence_distance(token).min(3).into());
        let (speaker, quoted) =
            (compute_rank(|history| history.last_as_speaker), u64::from(self.delimiter_counts[pronoun.head][0] % 2));
        row.add(80, [speaker, encode_attribution(document, pronoun), quoted]);
        row.add(81, [speaker, distance_since(history.last_as_speaker)]);
        row.add(
            82,
            [
                compute_rank(|history| history.last_as_subject),
                distance_since(history.last_as_subject),
                u64::from(pronoun.inflection.nominative),
            ],
        );
        row.add(83, [compute_rank(|history| Some(history.mention_count as usize).filter(|&mentions| mentions > 1))]);
        row.add(
            84,
            [hypotheses.iter().filter(|candidate| candidate.entity == hypothesis.entity).count().min(4) as u64],
        );
        row.add(85, [compute_rank(|history| Some(history.last_mention)), distance_since(Some(history.last_mention))]);
    }

    fn add_pair_features(
        &self,
        row: &mut TemplateFeatureRow,
        document: &Document,
        pronoun: &NounPhrase,
        phrase: &NounPhrase,
    ) {
        let (token_index, head) = (pronoun.head, phrase.head);
        let sentence_distance = u64::from(document.tokens[token_index].sentence - document.tokens[head].sentence);
        let [quotes, lines, commas] = [0, 1, 2].map(|delimiter| {
            u64::from(self.delimiter_counts[token_index][delimiter] - self.delimiter_counts[head][delimiter])
        });
        row.add(30, [sentence_distance.min(4), lines.min(1)]);
        row.add(31, [to_bucket(token_index - phrase.base.end).min(16)]);
        row.add(
            32,
            [
                u64::from(self.delimiter_counts[token_index][0] % 2),
                u64::from(self.delimiter_counts[head][0] % 2),
                quotes.min(3),
            ],
        );
        row.add(33, [pronoun.role as u64, phrase.role as u64, sentence_distance.min(1)]);
        let lemmas = |token| document.head(token).map(|head| document.tokens[head].lemma);
        row.add(
            34,
            [u64::from(lemmas(token_index).is_some() && lemmas(token_index) == lemmas(head)), sentence_distance.min(1)],
        );
        row.add(
            35,
            [
                u64::from(hash_preposition(document, token_index) == hash_preposition(document, head)),
                hash_preposition(document, token_index).min(1),
            ],
        );
        if sentence_distance > 0 {
            return;
        }
        row.add(36, [commas.min(3), u64::from(pronoun.role == Role::Possessor)]);
        let verbs = (head..token_index).filter(|&token| document.tokens[token].pos == Pos::Verb).count();
        row.add(37, [verbs.min(3) as u64, commas.min(1), u64::from(phrase.inflection.nominative)]);
        // The tree path distinguishes a co-argument, which cannot be the antecedent, from a governing subject.
        let path_to_root = |token| [token].into_iter().chain(document.ancestors(token)).take(6).enumerate();
        let common_ancestor = path_to_root(token_index)
            .find_map(|(up, ancestor)| Some((up, path_to_root(head).find(|&(_, other)| other == ancestor)?.0)));
        let (up, down) = common_ancestor.map_or((9, 9), |(up, down)| (up.min(4) as u64, down.min(3) as u64));
        row.add(38, [up, down]);
        row.add(
            39,
            [up, down.min(2), u64::from(phrase.role == Role::Subject), u64::from(pronoun.role == Role::Possessor)],
        );
        let clause = path_to_root(token_index).nth((up as usize).saturating_sub(1));
        row.add(
            40,
            [clause.map_or(0, |(_, top)| 1 + document.tokens[top].relation.to_universal() as u64), down.min(2)],
        );
    }
}

/// A template number, and the hash of the template with its values.
pub(super) type TemplateFeature = (u64, u64);

struct TemplateFeatureRow(Vec<TemplateFeature>);

impl TemplateFeatureRow {
    fn add<const N: usize>(&mut self, template: u64, values: [u64; N]) {
        self.0.push((template, hash_feature(template, values)));
    }
}

fn encode_target_kind(discourse: &RussianDiscourse, target: HypothesisTarget) -> u64 {
    match (target, discourse.get_phrase(target).map(|phrase| phrase.kind)) {
        (HypothesisTarget::Product, _) => 0,
        (HypothesisTarget::Maker, _) => 1,
        (_, None) => 2,
        (_, Some(PhraseKind::Pronoun(_))) => 3,
        (_, Some(PhraseKind::Name)) => 4,
        (_, Some(PhraseKind::Coordination)) => 5,
        _ => 6,
    }
}

fn hash_lemma(document: &Document, token: usize) -> u64 {
    if token < document.tokens.len() { hash_string(document.lemma(token)) } else { 0 }
}

fn hash_preposition(document: &Document, head: usize) -> u64 {
    document.dependent(head, Relation::Case).map_or(0, |token| hash_lemma(document, token))
}

/// Adds the counts of the competing hypotheses in `nearer`, which lie between `hypothesis` and the pronoun.
fn add_competitor_features(
    row: &mut TemplateFeatureRow,
    discourse: &RussianDiscourse,
    hypothesis: &Hypothesis,
    nearer: &[Hypothesis],
) {
    let competitors = nearer.iter().filter(|candidate| candidate.is_strict && candidate.entity != hypothesis.entity);
    let count = |predicate: fn(&NounPhrase) -> bool| {
        competitors
            .clone()
            .filter_map(|candidate| discourse.get_phrase(candidate.target))
            .filter(|phrase| predicate(phrase))
            .count()
    };
    row.add(50, [to_bucket(count(|_| true))]);
    row.add(51, [count(|phrase| phrase.role == Role::Subject).min(3) as u64]);
    row.add(52, [count(|phrase| phrase.animacy == Animacy::Human).min(3) as u64]);
    row.add(53, [count(|phrase| phrase.pronoun().is_some()).min(2) as u64]);
    row.add(54, [count(|phrase| phrase.animacy != Animacy::Inanimate && phrase.inflection.nominative).min(2) as u64]);
}

fn add_phrase_features(row: &mut TemplateFeatureRow, document: &Document, phrase: &NounPhrase) {
    let (head, token) = (phrase.head, &document.tokens[phrase.head]);
    let parent = document.head(head).map(|parent| &document.tokens[parent]);
    let sentence = &document.sentences[token.sentence as usize].tokens;
    let pos = |token_index: usize| {
        if sentence.contains(&token_index) { 1 + document.tokens[token_index].pos as u64 } else { 0 }
    };
    row.add(60, [phrase.role as u64, u64::from(phrase.inflection.nominative)]);
    row.add(61, [token.relation.to_universal() as u64]);
    row.add(62, [parent.map_or(0, |parent| 1 + parent.pos as u64)]);
    row.add(63, [parent.map_or(0, |parent| 1 + parent.relation.to_universal() as u64)]);
    row.add(64, [to_bucket(document.subtree(head).len()).min(9)]);
    row.add(65, [document.ancestors(head).take(5).count() as u64]);
    row.add(66, [to_bucket(phrase.base.start - sentence.start).min(6)]);
    row.add(67, [to_bucket(sentence.end - phrase.tokens.end).min(6), u64::from(token.sentence == 0)]);
    row.add(68, [pos(phrase.base.start.wrapping_sub(1))]);
    row.add(69, [pos(phrase.base.end)]);
    row.add(70, [(head - phrase.base.start).min(2) as u64, (phrase.base.end - head).min(3) as u64]);
    let form = document.form(head);
    row.add(
        71,
        [u64::from(form.is_ascii()), form.chars().take(2).filter(|character| character.is_uppercase()).count() as u64],
    );
    row.add(72, [u64::from(is_speaker(document, phrase)), u64::from(phrase.pronoun().is_some())]);
    row.add(107, [hash_preposition(document, head)]);
    row.add(108, [if phrase.base.start < head { hash_lemma(document, phrase.base.start) } else { 0 }]);
    let next = (phrase.base.end..sentence.end).find(|&token_index| document.lower(token_index) != ",");
    row.add(
        109,
        [next
            .filter(|&token_index| document.tokens[token_index].pos != Pos::Noun)
            .map_or(0, |token_index| hash_lemma(document, token_index))],
    );
    row.add(110, [document.head(head).map_or(0, |parent| hash_lemma(document, parent))]);
    row.add(
        111,
        [document
            .lemma(head)
            .char_indices()
            .nth_back(2)
            .map_or(0, |(token_index, _)| hash_string(&document.lemma(head)[token_index..]))],
    );
}

//! Determines each word's lemma and inflection from the lexicon, its spelling corrections and the predicted tag.

use super::closed_classes::{is_false_noun_homograph, is_mostly_male, parse_third_person_pronoun};
use super::lexicon::{LEXICON, RussianReading, RussianWordClass, is_russian, normalise_spelling, strip_case_ending};
use super::{features, tags};
use crate::document::{Agreement, EntityType, Inflection, Pos, Tag, Token};

/// The context-independent analysis of one form.
pub(super) struct WordAnalysis {
    /// The normalised form, or its most probable correction.
    pub word: String,
    pub readings: Vec<RussianReading>,
    /// The union of the agreement classes of all corrections that are nouns.
    correction_agreement: Agreement,
    has_capital: bool,
}

impl WordAnalysis {
    pub(super) fn new(surface: &str, lower: &str, corrections: &[String]) -> Self {
        let word = corrections.first().cloned().unwrap_or_else(|| normalise_spelling(lower));
        let nouns = corrections.iter().filter(|word| !is_false_noun_homograph(word));
        let corrected =
            nouns.fold(Agreement::NONE, |merged, word| merged | merge_agreements(&LEXICON.find_readings(word)));
        Self {
            readings: features::find_compound_readings(&word),
            word,
            correction_agreement: corrected,
            has_capital: surface.starts_with(char::is_uppercase),
        }
    }

    /// Corrects the predicted tags of `token` where they contradict the lexicon, and returns its lemma and inflection.
    pub(super) fn disambiguate_token(&self, token: &mut Token, is_abbreviation: bool) -> (String, Inflection) {
        if let Some((agreement, nominative)) = parse_third_person_pronoun(&self.word).filter(|_| !is_abbreviation) {
            (token.pos, token.tag, token.entity) = (Pos::Pron, Tag::Prp, EntityType::None);
            let lemma = match agreement {
                Agreement::PLURAL => "они",
                Agreement::FEMININE => "она",
                Agreement::NEUTER => "оно",
                _ => "он",
            };
            return (lemma.to_owned(), Inflection { likely: agreement, possible: agreement, nominative });
        }
        let (tagged, nominative) = tags::decode_noun_tag(token.pos, token.tag);
        token.pos = self.correct_pos(token.pos);
        if !matches!(token.pos, Pos::Noun | Pos::Propn) {
            let class = match token.pos {
                Pos::Verb | Pos::Aux => RussianWordClass::Verb,
                Pos::Adj | Pos::Det => RussianWordClass::Adjective,
                _ => RussianWordClass::Other,
            };
            token.tag = if tagged == Agreement::NONE { token.tag } else { Tag::Other };
            let reading = self.readings.iter().find(|reading| reading.class == class).or(self.readings.first());
            return (reading.map_or(&self.word, |reading| &reading.lemma).clone(), Inflection::default());
        }
        let (lemma, likely, possible) = self.analyse_noun(token, tagged);
        token.tag = tags::to_penn_tag(token, likely);
        let likely = likely | self.correction_agreement;
        (lemma, Inflection { likely, possible: possible | likely, nominative })
    }

    /// Returns the lemma and agreement class of a noun reading, preferring a reading whose lemma equals the form.
    pub(super) fn find_lexicon_noun(&self) -> Option<(String, Agreement)> {
        let nouns = self.readings.iter().filter(|reading| reading.class == RussianWordClass::Noun);
        let noun = nouns.min_by_key(|reading| reading.lemma != self.word)?;
        let is_plural = noun.agreement.intersects(Agreement::PLURAL);
        Some((noun.lemma.clone(), if is_plural { Agreement::PLURAL } else { noun.agreement }))
    }

    fn correct_pos(&self, tagged: Pos) -> Pos {
        let is_only_noun =
            !self.readings.is_empty() && self.readings.iter().all(|reading| reading.class == RussianWordClass::Noun);
        let is_latin = self.word.starts_with(|first: char| first.is_ascii_alphabetic());
        match tagged {
            Pos::Noun if is_false_noun_homograph(&self.word) && !self.has_capital => Pos::Adv,
            Pos::Noun | Pos::Propn if !self.word.contains(char::is_alphabetic) => Pos::Sym,
            _ if is_latin && !self.word.contains('/') => Pos::Propn,
            Pos::Adj | Pos::Verb | Pos::X if is_only_noun && !is_false_noun_homograph(&self.word) => Pos::Noun,
            _ => tagged,
        }
    }

    /// Returns the lemma and the likely and possible agreement classes of the noun `token`.
    fn analyse_noun(&self, token: &Token, tagged: Agreement) -> (String, Agreement, Agreement) {
        let nouns = || self.readings.iter().filter(|reading| reading.class == RussianWordClass::Noun);
        let (is_name, is_person) = (token.pos == Pos::Propn, token.entity == EntityType::Person);
        let either_gender = Agreement::MASCULINE | Agreement::FEMININE;
        let lexicon_agreement = merge_agreements(&self.readings);
        // A person's natural gender may differ from the gender of the declension: папа, врач, Меркель.
        let natural_gender = if (is_name || is_person) && (tagged | lexicon_agreement).intersects(either_gender) {
            either_gender
        } else {
            lexicon_agreement
        };
        let lexicon_overrides = !lexicon_agreement.intersects(tagged) && (tagged == Agreement::NONE || !is_name);
        match nouns().find(|reading| reading.agreement.intersects(tagged)).or(nouns().next()) {
            Some(noun) if is_mostly_male(&noun.lemma) && noun.agreement.intersects(either_gender) => {
                let is_plural = tagged == Agreement::PLURAL && lexicon_agreement.intersects(tagged);
                (
                    noun.lemma.clone(),
                    if is_plural { tagged } else { Agreement::MASCULINE },
                    lexicon_agreement | either_gender,
                )
            }
            Some(noun) => (
                noun.lemma.clone(),
                if lexicon_overrides { noun.agreement } else { tagged },
                lexicon_agreement | natural_gender,
            ),
            None => {
                let likely = if tagged == Agreement::NONE { Agreement::MASCULINE } else { tagged };
                let adjective = self.readings.iter().find(|reading| reading.class == RussianWordClass::Adjective);
                let lemma = adjective.map_or_else(|| guess_lemma(&self.word, likely), |reading| reading.lemma.clone());
                (
                    lemma,
                    likely,
                    if is_russian(&self.word) && is_person && is_name { either_gender } else { Agreement::ANY },
                )
            }
        }
    }
}

fn merge_agreements(readings: &[RussianReading]) -> Agreement {
    readings.iter().fold(Agreement::NONE, |merged, reading| merged | reading.agreement)
}

/// Returns the stem of `word` if it is a masculine noun with a hard stem, and otherwise `word` unchanged.
fn guess_lemma(word: &str, class: Agreement) -> String {
    let is_hard_case = ["а", "у", "ом", "е", "ым"].contains(&&word[strip_case_ending(word).len()..]);
    (if class == Agreement::MASCULINE && is_hard_case { strip_case_ending(word) } else { word }).to_owned()
}

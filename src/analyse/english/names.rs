//! Corrects personal names whose surname is also a common noun. The parser analyses *Mary Stone* like *Mary Street*.

use rustc_hash::FxHashSet;

use super::lexicon::{self, LexicalGender, NounClass};
use crate::analyse::segment::TokenizedText;
use crate::document::{EntityType, Gender, Pos, Pronoun, Relation, Sentence, Tag, Token, Word};

/// The maximum distance in tokens from a name to a pronoun that identifies it as a personal name.
const MAX_TOKEN_DISTANCE: usize = 60;

/// Reattaches and retags each such name as a personal name, and retags later unmodified occurrences of its surname.
pub(super) fn correct_person_names(segments: &mut TokenizedText, sentences: &[Sentence]) {
    let mut surnames = FxHashSet::default();
    for sentence in sentences {
        for last in sentence.tokens.clone() {
            let token = segments.tokens[last];
            let is_capitalised = || segments.text[token.span.range()].starts_with(char::is_uppercase);
            if !matches!(token.tag, Tag::Nn | Tag::Nnp) || token.relation == Relation::Flat || !is_capitalised() {
                continue;
            }
            let modifies = |word: &usize| {
                let dependent = &segments.tokens[*word];
                dependent.head as usize == last
                    && matches!(
                        dependent.relation,
                        Relation::Compound | Relation::Det | Relation::Amod | Relation::NmodPoss
                    )
            };
            let mut modifiers = (sentence.tokens.start.max(last.saturating_sub(5))..last).filter(modifies);
            match modifiers.next() {
                None if surnames.contains(&token.lower) => tag_as_person(&mut segments.tokens[last]),
                Some(first) if first + 1 == last && is_person_name(segments, first, last, &surnames) => {
                    surnames.insert(token.lower);
                    for dependent in &mut segments.tokens[sentence.tokens.clone()] {
                        dependent.head = if dependent.head as usize == last { first as u32 } else { dependent.head };
                    }
                    let tokens = &mut segments.tokens;
                    (tokens[first].head, tokens[first].relation) = (tokens[last].head, token.relation);
                    (tokens[last].head, tokens[last].relation) = (first as u32, Relation::Flat);
                    tokens[first..=last].iter_mut().for_each(tag_as_person);
                }
                _ => {}
            }
        }
    }
}

fn tag_as_person(token: &mut Token) {
    (token.pos, token.tag, token.entity) = (Pos::Propn, Tag::Nnp, EntityType::Person);
}

/// Returns whether token `first` is a first name and token `last` is either in `surnames`, or a noun that is not a
/// location and is followed by a pronoun of the name's gender.
fn is_person_name(segments: &TokenizedText, first: usize, last: usize, surnames: &FxHashSet<Word>) -> bool {
    let lower = |token: &Token| &segments.words[token.lower];
    let [name, noun] = [first, last].map(|index| &segments.tokens[index]);
    if name.tag != Tag::Nnp || name.relation != Relation::Compound {
        return false;
    }
    let gender = match lexicon::lookup_word(lower(name)).name_gender {
        Some(LexicalGender::Male) => Gender::Masculine,
        Some(LexicalGender::Female) => Gender::Feminine,
        _ => return false,
    };
    let is_location = || {
        noun.entity == EntityType::Place && !matches!(noun.relation, Relation::Nsubj | Relation::NmodPoss)
            || matches!(lexicon::lookup_word(lower(noun)).noun, Some(NounClass::Location | NounClass::Group))
    };
    let pronouns = segments.tokens[last..].iter().take(MAX_TOKEN_DISTANCE).filter(|token| token.pos == Pos::Pron);
    let mut genders = pronouns.filter_map(|token| Some(Pronoun::from_english(lower(token))?.gender));
    surnames.contains(&noun.lower)
        || !is_location() && genders.find(|&pronoun_gender| pronoun_gender != Gender::Unknown) == Some(gender)
}

#[cfg(test)]
mod tests {
    use crate::analyse::analyse;
    use crate::document::{Animacy, Depth, Source};

    fn is_first_phrase_human(text: &str) -> bool {
        analyse(&Source::new("text", text), Depth::Trees).unwrap().phrases[0].animacy == Animacy::Human
    }

    #[test]
    fn following_pronoun_distinguishes_person_name_from_place_name() {
        assert!(is_first_phrase_human("Florence Nightingale was born in Italy. She founded a school."));
        assert!(is_first_phrase_human("Mary Stone met Peter Holt. She thanked him."));
        assert!(!is_first_phrase_human("Virginia Beach lies on the coast. It has a pier, and Ann says she likes it."));
    }
}

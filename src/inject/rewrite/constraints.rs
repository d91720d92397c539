//! The grammatical constraints on replacing a pronoun by a name. They apply to all chains, gold ones included.

use std::ops::Range;

use rustc_hash::FxHashSet;

use super::candidates::ChainMember;
use super::usage::is_irreplaceable;
use crate::document::{
    Animacy, Document, Gender, Language, NounPhrase, Number, Person, PhraseKind, Pos, Pronoun, PronounForm, Relation,
    Role, Tag,
};
use crate::inject::antecedents::iter_headed_phrases;
use crate::inject::names::ChainName;
use crate::resolve::are_disjoint;

/// The maximum number of earlier chain members that are checked for a binding violation.
const MAX_BINDING_CANDIDATES: usize = 4;

/// The constraints on one chain.
pub(super) struct RewriteConstraints<'a> {
    document: &'a Document,
    members: &'a [ChainMember],
    /// For each member, the end of the longest earlier member.
    covered_ends: Vec<usize>,
    /// The sentences in which the chain has a pronoun of each person, or with `None` a non-pronominal mention.
    persons: FxHashSet<(u32, Option<Person>)>,
    pronoun_tokens: FxHashSet<usize>,
}

impl<'a> RewriteConstraints<'a> {
    pub(super) fn new(document: &'a Document, members: &'a [ChainMember]) -> Self {
        let covered_ends =
            members.iter().scan(0, |end, member| Some(std::mem::replace(end, member.tokens.end.max(*end))));
        let get_person = |member: &ChainMember| {
            (document.tokens[member.tokens.start].sentence, member.pronoun.map(|pronoun| pronoun.person))
        };
        Self {
            document,
            members,
            covered_ends: covered_ends.collect(),
            persons: members.iter().map(get_person).collect(),
            pronoun_tokens: members
                .iter()
                .filter(|member| member.pronoun.is_some())
                .map(|member| member.tokens.start)
                .collect(),
        }
    }

    /// Whether any name may replace the pronoun that is the member at `index`.
    pub(super) fn allows_pronoun(&self, index: usize, pronoun: Pronoun) -> bool {
        let (document, token) = (self.document, self.members[index].tokens.start);
        match document.language {
            Language::English => {
                // "the man who lost his hat"
                let is_inside_own_chain = token < self.covered_ends[index];
                pronoun.form != PronounForm::Reflexive
                    && !is_inside_own_chain
                    && !is_irreplaceable(document, token)
                    && !self.violates_binding(index)
            }
            // A name is inserted without inflection, so only nominative pronouns are replaced.
            Language::Russian => matches!(document.lower(token), "он" | "она" | "оно" | "они"),
            _ => true,
        }
    }

    /// Whether `name` may replace the pronoun that is the member at `index`.
    pub(super) fn allows_name(&self, index: usize, pronoun: Pronoun, name: &ChainName) -> bool {
        let (document, tokens) = (self.document, &self.members[index].tokens);
        if tokens.start < name.tokens.end && name.tokens.start < tokens.end {
            return false;
        }
        match document.language {
            Language::English => {
                // Not "Both of Ann and Tom".
                let is_partitive = name.is_coordination
                    && tokens.start > 1
                    && document.lower(tokens.start - 1) == "of"
                    && matches!(document.tokens[tokens.start - 2].pos, Pos::Det | Pos::Num | Pos::Pron);
                let suits_person = match pronoun.person {
                    Person::Third => agrees_with(document, tokens.start, pronoun, name),
                    _ => self.can_name_participant(tokens.start, pronoun, name),
                };
                // A name cannot contain a pronoun of its own chain: *her mother* for *her*.
                let is_circular = name.tokens.clone().any(|token| self.pronoun_tokens.contains(&token));
                suits_person && !is_partitive && !is_circular
            }
            Language::Russian => document.tokens[name.head].relation.to_universal() == Relation::Nsubj,
            _ => keeps_modifiers(document, tokens, name),
        }
    }

    /// Whether the pronoun at `index` is an object that is disjoint from an earlier member: *Farmers sell them*.
    fn violates_binding(&self, index: usize) -> bool {
        let (document, token) = (self.document, self.members[index].tokens.start);
        let is_object = |phrase: &&NounPhrase| matches!(phrase.role, Role::Object | Role::IndirectObject);
        let Some(pronoun) = iter_headed_phrases(document, token).find(is_object) else { return false };
        let is_in_sentence =
            |member: &&ChainMember| document.tokens[member.tokens.start].sentence == document.tokens[token].sentence;
        let earlier = self.members[..index].iter().rev().take(MAX_BINDING_CANDIDATES).take_while(is_in_sentence);
        let heads = earlier.filter_map(|member| document.head_of(document.span_of(member.tokens.clone())));
        heads
            .filter_map(|head| iter_headed_phrases(document, head).next())
            .any(|phrase| are_disjoint(document, pronoun, phrase))
    }

    /// Whether `name` may replace the first- or second-person `pronoun` at `token`.
    /// Rejects *Ann is Ann*, *Ann, Ann is late*, *Ann hurt myself* and *Ann art*.
    fn can_name_participant(&self, token: usize, pronoun: Pronoun, name: &ChainName) -> bool {
        let document = self.document;
        let sentence = document.tokens[token].sentence;
        let has_person = |person| self.persons.contains(&(sentence, person));
        let is_introduction = document.head(token).is_some_and(|head| name.tokens.contains(&head));
        let is_address = pronoun.person == Person::Second && has_person(None);
        // A chain with both the *I* and the *you* of one sentence has an incorrect link.
        let is_inconsistent = has_person(Some(Person::First)) && has_person(Some(Person::Second));
        let is_reflexive = |other: Pronoun| other.form == PronounForm::Reflexive && other.person == pronoun.person;
        let nearby = get_nearby_tokens(document, token).filter(|&other| document.tokens[other].sentence == sentence);
        let has_reflexive = nearby.filter_map(|other| document.pronoun(other)).any(is_reflexive);
        name.is_proper
            && !is_introduction
            && !is_address
            && !is_inconsistent
            && !has_reflexive
            && !document.lower(token).starts_with("th")
    }
}

fn get_nearby_tokens(document: &Document, token: usize) -> Range<usize> {
    const MAX_TOKEN_DISTANCE: usize = 60;
    token.saturating_sub(MAX_TOKEN_DISTANCE)..document.tokens.len().min(token + MAX_TOKEN_DISTANCE)
}

/// Whether the third-person `pronoun` at `token` agrees with `name` in gender, animacy and number.
fn agrees_with(document: &Document, token: usize, pronoun: Pronoun, name: &ChainName) -> bool {
    // The type of a name that takes an article, or of a common noun, is reliable; that of a bare name is not.
    let is_certainly_inanimate =
        name.animacy == Animacy::Inanimate && !name.keeps_capital && (!name.is_proper || name.is_collective);
    match pronoun.gender {
        Gender::Masculine | Gender::Feminine => {
            let has_other_gender =
                matches!(name.gender, Gender::Masculine | Gender::Feminine) && name.gender != pronoun.gender;
            let is_plural = name.is_coordination || (name.number == Number::Plural && !name.is_proper);
            !has_other_gender && !is_plural && !is_certainly_inanimate
        }
        Gender::Neuter => {
            name.animacy != Animacy::Human || (name.is_proper && name.gender == Gender::Unknown) || name.is_collective
        }
        Gender::Unknown => name.number != Number::Singular || !may_have_split_antecedent(document, token, name),
    }
}

/// Whether *they* at `token` may refer to the singular `name` and another entity: *Tom met Mary. They left.*
fn may_have_split_antecedent(document: &Document, token: usize, name: &ChainName) -> bool {
    if name.animacy == Animacy::Human && name.gender != Gender::Unknown && !name.is_proper {
        return true;
    }
    let start = document.sentences[document.tokens[name.head].sentence as usize]
        .tokens
        .start
        .max(get_nearby_tokens(document, token).start);
    let first = document.phrases.partition_point(|phrase| phrase.tokens.start < start);
    let is_peer = |phrase: &NounPhrase| {
        let is_other = !name.tokens.contains(&phrase.head) && document.lemma(phrase.head) != document.lemma(name.head);
        let is_argument = !matches!(phrase.role, Role::Predicate | Role::Modifier)
            && document.tokens[phrase.head].relation != Relation::Appos;
        let is_alike = match name.animacy {
            // The tagger may fail to label a personal name as such.
            Animacy::Human if phrase.kind == PhraseKind::Name && phrase.role == Role::Object => true,
            Animacy::Human => phrase.animacy == Animacy::Human && phrase.number != Number::Plural,
            _ => name.is_proper && phrase.kind == PhraseKind::Name && phrase.role != Role::Complement,
        };
        is_other && is_argument && is_alike && document.tokens[phrase.head].tag != Tag::Wp
    };
    document.phrases[first..].iter().take_while(|phrase| phrase.tokens.start < token).any(is_peer)
}

/// Whether `name` contains the modifiers of the phrase `pronoun`. Replacing その赤い車 by 車 would lose 赤い.
fn keeps_modifiers(document: &Document, pronoun: &Range<usize>, name: &ChainName) -> bool {
    let get_text = |tokens| document.slice(document.span_of(tokens));
    pronoun.len() <= 2 || get_text(name.tokens.clone()).contains(get_text(pronoun.start + 1..pronoun.end))
}

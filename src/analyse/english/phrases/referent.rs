//! Infers the entity type, number, gender and animacy of the referent of a phrase.

use super::grammar::is_indefinite_person;
use crate::analyse::english::lexicon::{EnglishLexiconEntry, LexicalGender, LexiconCache, NounClass, PronounUsage};
use crate::document::{
    Animacy, Document, EntityType, Gender, NounPhrase, Number, Person, PhraseKind, Pos, Relation, Tag,
};

/// Annotates the phrases of one document in text order, and records the personal names seen so far.
pub(super) struct ReferentAnnotator<'a> {
    document: &'a Document,
    entries: LexiconCache,
    /// The gender for each word of the full names seen so far; `Unknown` if names of different genders share the word.
    genders_by_name_word: Vec<Option<Gender>>,
}

impl<'a> ReferentAnnotator<'a> {
    pub(super) fn new(document: &'a Document) -> Self {
        Self { document, entries: LexiconCache::new(document), genders_by_name_word: vec![None; document.words.len()] }
    }

    /// Sets the `entity`, `number`, `gender`, `animacy` and `collective` fields of `phrase`.
    pub(super) fn annotate_phrase(&mut self, phrase: &mut NounPhrase) {
        let document = self.document;
        phrase.entity = document.tokens[phrase.head].entity;
        if let Some(pronoun) = phrase.pronoun() {
            (phrase.gender, phrase.number) = (pronoun.gender, pronoun.number);
            phrase.animacy = match pronoun.gender {
                Gender::Neuter => Animacy::Inanimate,
                Gender::Unknown if pronoun.person == Person::Third => Animacy::Unknown,
                _ => Animacy::Human,
            };
            return;
        }
        let partitive_noun = find_partitive_noun(document, phrase.head);
        phrase.number = infer_number(document, phrase, partitive_noun);
        match phrase.kind {
            PhraseKind::Name => self.annotate_name(phrase),
            _ => self.annotate_noun(phrase, partitive_noun.unwrap_or(phrase.head)),
        }
        phrase.animacy = match phrase.entity {
            EntityType::None if phrase.kind == PhraseKind::Demonstrative && phrase.number == Number::Singular => {
                Animacy::Inanimate
            }
            EntityType::None => Animacy::Unknown,
            EntityType::Person => Animacy::Human,
            EntityType::Animal => Animacy::Animal,
            _ => Animacy::Inanimate,
        };
        if phrase.animacy == Animacy::Inanimate {
            phrase.gender = Gender::Neuter;
        }
        phrase.collective &= phrase.number == Number::Singular;
    }

    fn lookup_entry(&mut self, token: usize) -> EnglishLexiconEntry {
        self.entries.lookup_token(self.document, token)
    }

    fn annotate_noun(&mut self, phrase: &mut NounPhrase, noun: usize) {
        let document = self.document;
        if is_indefinite_person(document.lower(noun)) {
            phrase.entity = EntityType::Person;
            return;
        }
        if document.tokens[noun].pos == Pos::Pron && document.lower(noun).ends_with("thing") {
            phrase.entity = EntityType::Abstract;
        }
        if !matches!(document.tokens[noun].pos, Pos::Noun | Pos::Propn) {
            return;
        }
        let entry = self.lookup_entry(noun);
        let is_group = is_collective(document.lemma(noun));
        let is_singular = phrase.number == Number::Singular;
        phrase.entity = match phrase.entity {
            // The tagger labels groups of people as `Person`.
            EntityType::Person if is_group && is_singular => EntityType::Organization,
            tagged => reconcile_entity_type(tagged, entry, is_singular),
        };
        phrase.collective = is_group;
        if matches!(phrase.entity, EntityType::Person | EntityType::Animal) && phrase.number == Number::Singular {
            let name =
                document.dependent(noun, Relation::Appos).filter(|&name| document.tokens[name].pos == Pos::Propn);
            phrase.gender = to_gender(entry.noun_gender)
                .or_else(|| get_title_gender(document.lemma(noun)))
                .or_else(|| name.and_then(|name| self.infer_name_gender(name)))
                .unwrap_or_default();
        }
    }

    fn annotate_name(&mut self, phrase: &mut NounPhrase) {
        let document = self.document;
        let gender = self.infer_name_gender(phrase.head);
        let has_article = document.dependent(phrase.head, Relation::Det).is_some();
        let is_titled =
            iter_name_words(document, phrase.head).any(|word| get_title_gender(document.lower(word)).is_some());
        if phrase.entity == EntityType::None {
            let entry = self.lookup_entry(phrase.head);
            phrase.entity = match entry.noun {
                _ if gender.is_some() && !has_article => EntityType::Person,
                Some(class) if has_article || matches!(class, NounClass::Location | NounClass::Group) => {
                    to_entity_type(class)
                }
                _ => EntityType::None,
            };
        } else if !has_article
            && (self.find_earlier_name_gender(phrase.head).is_some() || is_titled || self.is_full_name(phrase))
        {
            phrase.entity = EntityType::Person;
        } else if phrase.entity == EntityType::Person
            && gender.is_none()
            && iter_name_words(document, phrase.head).count() == 1
        {
            // The tagger often labels out-of-vocabulary names as `Person`.
            let entry = self.lookup_entry(phrase.head);
            if entry.usage == Some(PronounUsage::Neuter) && entry.name_gender.is_none() && !entry.can_be_person {
                phrase.entity = entry.noun.map_or(EntityType::None, to_entity_type);
            }
        }
        if phrase.entity == EntityType::Place {
            phrase.number = Number::Singular;
        }
        phrase.collective = phrase.entity == EntityType::Organization;
        if matches!(phrase.entity, EntityType::Person | EntityType::Animal) && phrase.number == Number::Singular {
            phrase.gender = gender.unwrap_or_default();
            if phrase.gender != Gender::Unknown && iter_name_words(document, phrase.head).nth(1).is_some() {
                for word in iter_name_words(document, phrase.head) {
                    let known_gender = &mut self.genders_by_name_word[document.tokens[word].lower.index()];
                    let is_shared = known_gender.is_some_and(|earlier| earlier != phrase.gender);
                    *known_gender = Some(if is_shared { Gender::Unknown } else { phrase.gender });
                }
            }
        }
    }

    /// Returns whether `phrase` is a first name and a surname. The tagger can mislabel one, such as *Virginia Woolf*,
    /// as a place or a work.
    fn is_full_name(&mut self, phrase: &NounPhrase) -> bool {
        let Some(surname) = self.document.dependent(phrase.head, Relation::Flat) else { return false };
        let (first, last) = (self.lookup_entry(phrase.head), self.lookup_entry(surname));
        to_gender(first.name_gender).is_some()
            && (last.can_be_person || !last.common_noun || last.name_gender.is_some())
    }

    /// Returns the gender of an earlier full name that contains the single-word name `head`.
    fn find_earlier_name_gender(&self, head: usize) -> Option<Gender> {
        let is_alone = self.document.dependents(head).all(|word| {
            !matches!(self.document.tokens[word].relation, Relation::Flat | Relation::Compound | Relation::Amod)
        });
        self.genders_by_name_word[self.document.tokens[head].lower.index()].filter(|_| is_alone)
    }

    /// Infers the gender of the name at `head` from its title, an earlier full name or its first name, in that order.
    fn infer_name_gender(&mut self, head: usize) -> Option<Gender> {
        let document = self.document;
        let mut first_name = None;
        for word in iter_name_words(document, head) {
            let entry = self.lookup_entry(word);
            let is_title = document.tokens[word].relation == Relation::NmodDesc
                || (entry.noun == Some(NounClass::Person) && entry.common_noun && entry.name_gender.is_none());
            let by_title = get_title_gender(document.lower(word)).or(to_gender(entry.noun_gender).filter(|_| is_title));
            if by_title.is_some() {
                return by_title;
            }
            if !is_title {
                first_name = Some((word, entry));
                break;
            }
        }
        let (word, entry) = first_name?;
        // After a title such as "Dr", a single name is a surname.
        let is_surname = iter_name_words(document, head).next() != Some(word)
            && iter_name_words(document, head).last() == Some(word);
        let by_usage = match entry.usage {
            Some(PronounUsage::Masculine) => Some(Gender::Masculine),
            Some(PronounUsage::Feminine) => Some(Gender::Feminine),
            _ => None,
        };
        self.find_earlier_name_gender(head).or(match (to_gender(entry.name_gender), by_usage) {
            _ if is_surname => None,
            (Some(by_birth), Some(by_usage)) => (by_birth == by_usage).then_some(by_birth),
            (None, _) => by_usage.filter(|_| entry.name_gender.is_none() && !entry.common_noun),
            (by_birth, None) => by_birth,
        })
    }
}

/// Converts the attributes of `coordination`, which are copied from its first conjunct, to those of a coordination.
pub(super) fn annotate_coordination(document: &Document, coordination: &mut NounPhrase) {
    let is_disjunction = coordination.base.clone().any(|token| {
        document.tokens[token].relation == Relation::Cc && matches!(document.lower(token), "or" | "nor" | "/")
    });
    coordination.number = if is_disjunction { Number::Unknown } else { Number::Plural };
    coordination.collective = false;
    if coordination.gender != Gender::Neuter {
        coordination.gender = Gender::Unknown;
    }
}

/// Iterates over the tokens of the name at `head`, including titles, in text order.
fn iter_name_words(document: &Document, head: usize) -> impl Iterator<Item = usize> {
    let before = move |&word: &usize| word < head && document.tokens[word].relation == Relation::NmodDesc;
    let after = move |&word: &usize| word > head && document.tokens[word].relation == Relation::Flat;
    document.dependents(head).filter(before).chain([head]).chain(document.dependents(head).filter(after))
}

/// Returns the complement noun if `head` is a partitive: *men* in *most of the men*.
fn find_partitive_noun(document: &Document, head: usize) -> Option<usize> {
    let is_quantity = matches!(document.tokens[head].pos, Pos::Num | Pos::Det | Pos::Adj | Pos::Sym)
        || matches!(
            document.lemma(head),
            "lot" | "couple" | "bunch" | "majority" | "half" | "rest" | "percent" | "plenty" | "none" | "one" | "dozen"
        );
    let is_of = |case: usize| document.lower(case) == "of";
    let partitive_noun = is_quantity.then(|| document.dependent(head, Relation::Nmod))??;
    document.dependent(partitive_noun, Relation::Case).is_some_and(is_of).then_some(partitive_noun)
}

fn infer_number(document: &Document, phrase: &NounPhrase, partitive_noun: Option<usize>) -> Number {
    match document.lower(phrase.head) {
        "one" | "1" | "each" | "either" | "neither" | "another" | "this" | "that" | "much" => return Number::Singular,
        "these" | "those" | "both" | "many" | "few" | "several" | "people" | "police" => return Number::Plural,
        "data" | "media" | "series" | "species" => return Number::Unknown,
        _ => {}
    }
    let noun = partitive_noun.unwrap_or(phrase.head);
    let token = &document.tokens[noun];
    match token.tag {
        Tag::Nns | Tag::Nnps => Number::Plural,
        Tag::Nn | Tag::Nnp => Number::Singular,
        Tag::Cd if phrase.entity == EntityType::Time => Number::Singular,
        Tag::Cd if phrase.entity == EntityType::Person => Number::Plural,
        _ if matches!(document.lower(noun), "them" | "us" | "these" | "those") => Number::Plural,
        _ => Number::Unknown,
    }
}

/// Returns the entity type of a common noun. The tagger uses context but has a small vocabulary, so `tagged` is
/// overridden if WordNet and the pronoun counts in `entry` both contradict it.
fn reconcile_entity_type(tagged: EntityType, entry: EnglishLexiconEntry, is_singular: bool) -> EntityType {
    let Some(lexicon_type) = entry.noun.map(to_entity_type) else { return tagged };
    let takes_it = entry.usage == Some(PronounUsage::Neuter);
    let takes_he_or_she =
        matches!(entry.usage, Some(PronounUsage::Masculine | PronounUsage::Feminine | PronounUsage::Person));
    match (tagged, lexicon_type) {
        (EntityType::None, _) => lexicon_type,
        (_, EntityType::Person) if takes_he_or_she => lexicon_type,
        (EntityType::Person, _)
            if is_singular && (takes_it || !entry.can_be_person) && lexicon_type != EntityType::Person =>
        {
            lexicon_type
        }
        (EntityType::Abstract | EntityType::Object, EntityType::Animal) => lexicon_type,
        _ => tagged,
    }
}

fn to_entity_type(class: NounClass) -> EntityType {
    match class {
        NounClass::Person => EntityType::Person,
        NounClass::Animal => EntityType::Animal,
        NounClass::Plant => EntityType::Plant,
        NounClass::Group => EntityType::Organization,
        NounClass::Location => EntityType::Place,
        NounClass::Time => EntityType::Time,
        NounClass::Act | NounClass::Event => EntityType::Event,
        NounClass::Substance | NounClass::Food => EntityType::Substance,
        NounClass::Artifact | NounClass::Object | NounClass::Body => EntityType::Object,
        _ => EntityType::Abstract,
    }
}

fn to_gender(lexical_gender: Option<LexicalGender>) -> Option<Gender> {
    match lexical_gender? {
        LexicalGender::Male => Some(Gender::Masculine),
        LexicalGender::Female => Some(Gender::Feminine),
        LexicalGender::Either => None,
    }
}

/// Returns the gender of the titles and kinship terms for which the lexicon has none.
fn get_title_gender(lower: &str) -> Option<Gender> {
    match lower.trim_end_matches('.') {
        "mr" | "mister" | "dad" | "grandpa" | "grandfather" | "sir" | "monsieur" | "herr" | "señor" => {
            Some(Gender::Masculine)
        }
        "mrs" | "ms" | "mom" | "mum" | "grandma" | "grandmother" | "miss" | "dame" | "madam" | "madame" | "mme"
        | "frau" | "señora" => Some(Gender::Feminine),
        _ => None,
    }
}

/// Returns whether `lemma` denotes a group of people and can be the antecedent of *they*.
#[rustfmt::skip]
fn is_collective(lemma: &str) -> bool {
    matches!(
        lemma,
        "administration" | "agency" | "army" | "association" | "audience" | "band" | "bank" | "board" | "cabinet"
            | "cast" | "choir" | "class" | "club" | "commission" | "committee" | "community" | "company" | "congress"
            | "corporation" | "council" | "couple" | "court" | "crew" | "crowd" | "department" | "enemy" | "faculty"
            | "family" | "firm" | "gang" | "generation" | "government" | "group" | "jury" | "majority" | "management"
            | "military" | "minority" | "mob" | "navy" | "opposition" | "orchestra" | "organisation" | "organization"
            | "pair" | "panel" | "parliament" | "party" | "population" | "press" | "public" | "senate" | "squad"
            | "staff" | "team" | "tribe" | "union"
    )
}

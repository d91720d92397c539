//! Extracts Russian noun phrases from tags and trees.

use std::ops::Range;

use super::closed_classes::is_collective;
use crate::document::{
    Agreement, Animacy, Definiteness, Document, EntityType, Inflection, NounPhrase, Person, PhraseKind, Pos, Pronoun,
    PronounForm, Relation, Role, Tag,
};

/// Returns the nouns, names, coordinations and third-person pronouns of the parsed `document`, sorted by start, the
/// longer first.
pub(super) fn find_noun_phrases(document: &Document, inflections: &[Inflection]) -> Vec<NounPhrase> {
    let mut phrases = Vec::new();
    for (head, token) in document.tokens.iter().enumerate() {
        let mut inflection = inflections[head];
        if inflection.likely == Agreement::NONE || continues_name(document, head) {
            continue;
        }
        let (kind, base, tokens) = if token.pos == Pos::Pron {
            (PhraseKind::Pronoun(build_pronoun(document, head, inflection)), head..head + 1, head..head + 1)
        } else {
            let base = find_phrase_base(document, head);
            let kind = if token.pos == Pos::Propn { PhraseKind::Name } else { PhraseKind::Common };
            apply_verb_agreement(document, head, &mut inflection);
            apply_semantic_agreement(document, head, &mut inflection);
            (kind, base.clone(), base.start..find_phrase_end(document, head, base.end))
        };
        let animacy = match token.entity {
            EntityType::Person => Animacy::Human,
            EntityType::None => Animacy::Unknown,
            _ => Animacy::Inanimate,
        };
        let phrase = NounPhrase {
            tokens,
            head,
            base,
            kind,
            entity: token.entity,
            gender: inflection.likely.gender(),
            number: inflection.likely.number(),
            animacy,
            collective: is_collective(document.lemma(head)),
            definiteness: if kind == PhraseKind::Common { Definiteness::Bare } else { Definiteness::Definite },
            role: classify_role(document, head, kind),
            inflection,
        };
        phrases.extend(build_coordination(document, &phrase));
        phrases.push(phrase);
    }
    phrases.sort_by_key(NounPhrase::get_sort_key);
    phrases
}

/// Returns whether the token at `index` continues a name: *Путин* after *Владимир*, or *8* after *Galaxy*, but not
/// *Владимир* after *России*.
fn continues_name(document: &Document, index: usize) -> bool {
    let (Some(previous), Some(token)) = (document.tokens.get(index.wrapping_sub(1)), document.tokens.get(index)) else {
        return false;
    };
    let is_latin = |index: usize| document.form(index).starts_with(|first: char| first.is_ascii_alphanumeric());
    // In *адвокат Лебедева Генри Резник* the second name is in apposition to the noun.
    let starts_new_name = previous.relation == Relation::Nmod && token.relation == Relation::Appos;
    let are_people = previous.entity == EntityType::Person && token.entity == EntityType::Person && !starts_new_name;
    previous.sentence == token.sentence
        && previous.pos == Pos::Propn
        && (is_latin(index - 1) && is_latin(index)
            || token.pos == Pos::Propn && (are_people || token.relation == Relation::Flat))
}

/// Returns the token range of `head` with its premodifiers and the rest of its name.
fn find_phrase_base(document: &Document, head: usize) -> Range<usize> {
    let mut start = head;
    for dependent in document.dependents(head).rev().filter(|&dependent| dependent < head) {
        let modifies = matches!(
            document.tokens[dependent].relation.to_universal(),
            Relation::Amod | Relation::Det | Relation::Nummod
        );
        if !modifies || document.subtree(dependent).end != start {
            break;
        }
        start = document.subtree(dependent).start;
    }
    start..(head + 1..).find(|&index| !continues_name(document, index)).unwrap_or(head + 1)
}

/// Returns the end of the complements and names after `base_end`. Clauses and everything after a comma are excluded.
fn find_phrase_end(document: &Document, head: usize, base_end: usize) -> usize {
    let is_postmodifier = |&dependent: &usize| {
        matches!(document.tokens[dependent].relation.to_universal(), Relation::Nmod | Relation::Flat | Relation::Appos)
    };
    let last = document.dependents(head).filter(|&dependent| dependent > head).take_while(is_postmodifier).last();
    let limit = last.map_or(base_end, |last| document.subtree(last).end.max(base_end));
    let words = (base_end..limit).take_while(|&index| document.tokens[index].pos != Pos::Punct);
    let is_nominal =
        |&index: &usize| matches!(document.tokens[index].pos, Pos::Noun | Pos::Propn | Pos::Num | Pos::Pron);
    words.filter(is_nominal).last().map_or(base_end, |last| last + 1)
}

fn build_coordination(document: &Document, first: &NounPhrase) -> Option<NounPhrase> {
    let is_conjunct = |&index: &usize| {
        let token = &document.tokens[index];
        token.relation == Relation::Conj && matches!(token.pos, Pos::Noun | Pos::Propn)
    };
    let last = document.dependents(first.head).rfind(is_conjunct).filter(|&last| last > first.head)?;
    document.dependent(last, Relation::Cc)?;
    let base = first.base.start..find_phrase_base(document, last).end;
    let plural = Agreement::PLURAL;
    Some(NounPhrase {
        tokens: base.start..find_phrase_end(document, last, base.end),
        base,
        kind: PhraseKind::Coordination,
        gender: plural.gender(),
        number: plural.number(),
        inflection: Inflection { likely: plural, possible: plural, ..first.inflection },
        ..first.clone()
    })
}

/// Updates `inflection` from a past-tense verb, which marks the gender of its subject: *врач сказала*, *Apple
/// выпустила*.
fn apply_verb_agreement(document: &Document, head: usize, inflection: &mut Inflection) {
    let phrase = document.head(head).filter(|_| document.tokens[head].relation == Relation::Appos).unwrap_or(head);
    let is_subject = document.tokens[phrase].relation.to_universal() == Relation::Nsubj;
    let Some(verb) = document.head(phrase).filter(|&verb| is_subject && document.tokens[verb].tag == Tag::Vbd) else {
        return;
    };
    let form = document.lower(verb);
    let verb_agreement = match form.strip_suffix("сь").or(form.strip_suffix("ся")).unwrap_or(form).chars().next_back()
    {
        Some('а') => Agreement::FEMININE,
        Some('л') => Agreement::MASCULINE,
        _ => return,
    };
    if inflection.possible.intersects(verb_agreement) && !inflection.likely.intersects(verb_agreement) {
        inflection.likely = verb_agreement;
    }
}

/// Adds plural agreement to `inflection` for counted and collective nouns. *Два объекта* and *пара* are singular in
/// form, but take a plural pronoun.
fn apply_semantic_agreement(document: &Document, head: usize, inflection: &mut Inflection) {
    let numeral =
        document.dependent(head, Relation::Nummod).filter(|&numeral| numeral < head).map(|index| document.lower(index));
    let is_one = |numeral: &str| numeral.starts_with("од") || numeral.ends_with('1') && !numeral.ends_with("11");
    if numeral.is_some_and(|numeral| !is_one(numeral)) {
        inflection.likely = Agreement::PLURAL;
    }
    if inflection.likely == Agreement::PLURAL || is_collective(document.lemma(head)) {
        inflection.possible |= Agreement::PLURAL;
    }
}

fn build_pronoun(document: &Document, index: usize, inflection: Inflection) -> Pronoun {
    let is_possessive = matches!(document.lower(index), "его" | "ее" | "её" | "их")
        && document.head(index).is_some_and(|head| head > index && document.tokens[head].pos == Pos::Noun);
    let form = if is_possessive { PronounForm::Possessive } else { PronounForm::Personal };
    Pronoun { person: Person::Third, gender: inflection.likely.gender(), number: inflection.likely.number(), form }
}

fn classify_role(document: &Document, head: usize, kind: PhraseKind) -> Role {
    if matches!(kind, PhraseKind::Pronoun(Pronoun { form: PronounForm::Possessive, .. })) {
        return Role::Possessor;
    }
    let relations =
        [head].into_iter().chain(document.ancestors(head)).map(|index| document.tokens[index].relation.to_universal());
    match relations.take(4).find(|relation| !matches!(relation, Relation::Conj | Relation::Appos | Relation::Flat)) {
        Some(Relation::Nsubj) => Role::Subject,
        Some(Relation::Obj) => Role::Object,
        Some(Relation::Iobj) => Role::IndirectObject,
        Some(Relation::Obl) => Role::Oblique,
        Some(Relation::Nmod) => Role::Complement,
        Some(Relation::Xcomp) => Role::Predicate,
        _ => Role::Other,
    }
}

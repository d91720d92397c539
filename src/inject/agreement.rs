//! Edits to the verbs of a replaced pronoun: expanding contractions and restoring agreement.

use super::replacement_text::ReplacementText;
use super::splice::TokenEdit;
use crate::document::{Document, Number, Pos, Relation, Tag};

/// Returns the edits that the verbs of `pronoun` need when a third-person phrase replaces it.
/// They are made to agree with `number`, unless that is unknown.
pub(super) fn list_verb_edits(document: &Document, pronoun: usize, number: Number) -> Vec<TokenEdit> {
    let contraction =
        Some(pronoun + 1).filter(|&next| next < document.tokens.len() && expand_contraction(document, next).is_some());
    let mut verbs = find_finite_verbs(document, pronoun);
    verbs.extend(contraction.filter(|verb| !verbs.contains(verb)));
    let make_edit = |verb: usize| {
        let full_form = expand_contraction(document, verb).unwrap_or(document.lower(verb));
        let inflected = inflect_verb(document, verb, full_form, number);
        (inflected != document.lower(verb)).then(|| TokenEdit {
            tokens: verb..verb + 1,
            replacement: ReplacementText::from_word(inflected).match_capitalisation(document, verb),
            confidence: None,
        })
    };
    verbs.into_iter().filter_map(make_edit).collect()
}

/// Returns the full form of `token`, if it is a contracted verb.
fn expand_contraction(document: &Document, token: usize) -> Option<&'static str> {
    let next_word = || {
        let end = document.sentences[document.tokens[token].sentence as usize].tokens.end;
        (token + 1..end).take(4).find(|&next| !matches!(document.tokens[next].pos, Pos::Adv | Pos::Part))
    };
    let is_participle = |word: usize| matches!(document.tokens[word].tag, Tag::Vbn | Tag::Vbd);
    Some(match document.lower(token) {
        "'m" => "am",
        "'re" => "are",
        "'ve" => "have",
        "'ll" => "will",
        "'d" if token + 1 < document.tokens.len() && document.lower(token + 1) == "better" => "had",
        "'d" if next_word().is_some_and(is_participle) => "had",
        "'d" => "would",
        "'s" => {
            let is_perfect = |word: usize| {
                let has_object = [Relation::Obj, Relation::Ccomp]
                    .iter()
                    .any(|&relation| document.dependent(word, relation).is_some());
                matches!(document.lower(word), "been" | "got" | "had" | "gone" | "come" | "become")
                    || (is_participle(word) && (has_object || document.tokens[token].relation == Relation::Aux))
            };
            if next_word().is_some_and(is_perfect) { "has" } else { "is" }
        }
        _ => return None,
    })
}

/// Returns the verbs that agree with `subject`: one for its clause, and one for each conjoined clause.
fn find_finite_verbs(document: &Document, subject: usize) -> Vec<usize> {
    let has_relation = |token: usize, relation| document.tokens[token].relation.to_universal() == relation;
    let Some(predicate) = document.head(subject).filter(|_| has_relation(subject, Relation::Nsubj)) else {
        return Vec::new();
    };
    let find_auxiliary = |clause| {
        document.dependents(clause).find(|&word| has_relation(word, Relation::Aux) || has_relation(word, Relation::Cop))
    };
    let shares_subject = |&clause: &usize| {
        has_relation(clause, Relation::Conj)
            && !document
                .dependents(clause)
                .any(|word| has_relation(word, Relation::Nsubj) || has_relation(word, Relation::Expl))
    };
    // In "they will come and go", "go" is governed by "will".
    let is_governed = |&clause: &usize| {
        find_auxiliary(predicate).is_some_and(|word| has_relation(word, Relation::Aux))
            && find_auxiliary(clause).is_none()
            && document.tokens[clause].tag == Tag::Vb
    };
    let conjoined = document.dependents(predicate).filter(shares_subject).filter(|clause| !is_governed(clause));
    let verbs = std::iter::once(predicate).chain(conjoined).map(|clause| find_auxiliary(clause).unwrap_or(clause));
    let is_finite = |&verb: &usize| match document.tokens[verb].tag {
        Tag::Vbp | Tag::Vbz | Tag::Vbd => true,
        // The tagger confuses the present with the infinitive, which has no subject such as "they".
        Tag::Vb => {
            matches!(document.lower(subject), "i" | "we" | "they")
                && document.lower(verb) != "be"
                && document.tokens[verb].relation != Relation::Xcomp
        }
        _ => false,
    };
    verbs.filter(is_finite).collect()
}

/// Returns the third-person form of `verb` in `number`, given its uncontracted `full_form`.
fn inflect_verb(document: &Document, verb: usize, full_form: &str, number: Number) -> String {
    let tag = document.tokens[verb].tag;
    let form = match (number, full_form) {
        (Number::Singular, "am" | "are") => "is",
        (Number::Singular, "were") => "was",
        (Number::Singular, "have") => "has",
        (Number::Plural, "am" | "is") => "are",
        (Number::Plural, "was") => "were",
        (Number::Plural, "has") => "have",
        // The tokeniser splits "ain't" into "ai" and "n't".
        (_, "is" | "are" | "has" | "have" | "ai" | "will" | "would" | "had") => full_form,
        (Number::Singular, _) if matches!(tag, Tag::Vbp | Tag::Vb) => return add_third_person_suffix(full_form),
        (Number::Plural, _) if tag == Tag::Vbz => document.lemma(verb),
        _ => full_form,
    };
    form.to_owned()
}

fn add_third_person_suffix(verb: &str) -> String {
    let after_consonant = |suffix| verb.strip_suffix(suffix).filter(|stem| !stem.ends_with(['a', 'e', 'i', 'o', 'u']));
    if let Some(stem) = after_consonant('y') {
        return format!("{stem}ies");
    }
    let ends_in_sibilant = ["s", "x", "z", "ch", "sh"].iter().any(|suffix| verb.ends_with(suffix));
    format!("{verb}{}", if ends_in_sibilant || after_consonant('o').is_some() { "es" } else { "s" })
}

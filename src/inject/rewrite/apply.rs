//! Application of planned replacements to the text.

use std::collections::BTreeMap;

use super::replacement::Replacement;
use crate::document::{Document, Language, Number, Person};
use crate::inject::agreement::list_verb_edits;
use crate::inject::names::ChainName;
use crate::inject::replacement_text::{ReplacementText, detect_apostrophe, is_possessive};
use crate::inject::splice::{Rewritten, TokenEdit, apply_edits};

/// The maximum nesting depth at which a pronoun within a name is replaced: *Ann's brother's dog*.
const MAX_NAME_DEPTH: usize = 2;

/// Returns `document` with `replacements` applied and its verbs inflected to agree with them.
pub(super) fn apply_replacements(document: &Document, replacements: &[Replacement]) -> Rewritten {
    let by_token = replacements.iter().map(|replacement| (replacement.pronoun.start, replacement)).collect();
    let writer = NameWriter { document, by_token, apostrophe: detect_apostrophe(document) };
    let mut edits = Vec::new();
    for replacement @ Replacement { pronoun, name, confidence, .. } in replacements {
        let text = writer.write_name(replacement, MAX_NAME_DEPTH).match_capitalisation(document, pronoun.start);
        edits.push(TokenEdit { tokens: pronoun.clone(), replacement: text, confidence: *confidence });
        if document.language == Language::English {
            let verbs = list_verb_edits(document, pronoun.start, choose_verb_number(document, pronoun.start, name));
            edits.extend(verbs.into_iter().map(|edit| TokenEdit { confidence: *confidence, ..edit }));
        }
    }
    apply_edits(document, edits)
}

struct NameWriter<'a> {
    document: &'a Document,
    by_token: BTreeMap<usize, &'a Replacement>,
    apostrophe: char,
}

impl NameWriter<'_> {
    fn write_name(&self, Replacement { pronoun, name, .. }: &Replacement, depth: usize) -> ReplacementText {
        let is_english = self.document.language == Language::English;
        let text = name.to_replacement_text(self.document, |token| match self.by_token.get(&token) {
            Some(inner) if depth > 0 && is_english => self.write_name(inner, depth - 1),
            _ if name.keeps_capital => ReplacementText::from_word(self.document.form(token)),
            _ => ReplacementText::from_token(self.document, token),
        });
        if is_english && is_possessive(self.document, pronoun.start) {
            return text.into_possessive(name.number == Number::Plural, self.apostrophe);
        }
        text
    }
}

/// Returns the number of the verbs of the pronoun `token` once `name` replaces it, or `Unknown` if they need no edit.
fn choose_verb_number(document: &Document, token: usize, name: &ChainName) -> Number {
    let Some(pronoun) = document.pronoun(token) else { return Number::Unknown };
    match (pronoun.person, pronoun.number, name.number) {
        // "General Motors ... it is"
        (Person::Third, Number::Singular, _) if name.is_proper && !name.is_coordination => Number::Unknown,
        (Person::First, Number::Singular, _) | (Person::Second, _, Number::Unknown) => Number::Singular,
        (Person::Third, old, new) if old == new => Number::Unknown,
        (_, _, new) => new,
    }
}

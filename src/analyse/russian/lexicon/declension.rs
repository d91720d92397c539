//! Infers the gender and number of a noun form from its lemma and affix class.

use super::to_flags;
use crate::document::Agreement;

const VOWELS: [char; 9] = ['а', 'я', 'о', 'е', 'у', 'ю', 'ы', 'и', 'э'];

/// Returns the agreement classes of `form` of `lemma`, or `Agreement::NONE` if `paradigm` is not a noun paradigm.
pub(super) fn infer_agreement(form: &str, lemma: &str, paradigm: u32) -> Agreement {
    let is_in = |classes: &[u8]| paradigm & to_flags(classes) != 0;
    let gender = match lemma.chars().next_back() {
        _ if paradigm == 0 => return Agreement::NONE,
        // These classes also contain comparatives and possessive adjectives.
        Some('й' | 'е') if is_in(b"EO") => return Agreement::NONE,
        Some('а' | 'я' | 'ы' | 'и') if is_in(b"O") => return Agreement::PLURAL,
        Some('а' | 'я') => Agreement::FEMININE,
        Some('ь') if is_in(b"FN") => Agreement::FEMININE,
        Some('й') if is_in(b"H") => Agreement::FEMININE,
        Some('о' | 'е') => Agreement::NEUTER,
        _ => Agreement::MASCULINE,
    };
    let has_suffix = |endings: &[&str]| endings.iter().any(|ending| form.ends_with(ending));
    let (plural, both) = (Agreement::PLURAL, gender | Agreement::PLURAL);
    match gender {
        _ if form == lemma => gender,
        _ if has_suffix(&["ами", "ями", "ам", "ям", "ах", "ях"]) => plural,
        Agreement::FEMININE if has_suffix(&["ы", "и"]) => both,
        Agreement::FEMININE if has_suffix(&["ей"]) && lemma.ends_with('ь') => plural,
        Agreement::FEMININE if has_suffix(&["ой", "ей"]) => gender,
        Agreement::NEUTER if has_suffix(&["а", "я"]) => both,
        Agreement::MASCULINE if has_suffix(&["а"]) && is_in(b"FN") => both,
        Agreement::MASCULINE if has_suffix(&["ане", "яне"]) && lemma.ends_with("нин") => plural,
        Agreement::MASCULINE if has_suffix(&["ии"]) => both,
        Agreement::MASCULINE | Agreement::NEUTER if has_suffix(&["ом", "ем", "ым", "им", "ии"]) => gender,
        _ if has_suffix(&["ы", "и"]) || !form.ends_with(VOWELS) => plural,
        _ => gender,
    }
}

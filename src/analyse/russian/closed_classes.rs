//! Russian closed-class words, in the lexicon's normalised spelling.

use super::lexicon::{LEXICON, RussianWordClass, normalise_spelling};
use crate::document::{Agreement, Span};

/// Returns the agreement classes of the third-person pronoun `word` and whether it is nominative, or `None` for any
/// other word.
pub(super) fn parse_third_person_pronoun(word: &str) -> Option<(Agreement, bool)> {
    let not_feminine = Agreement::MASCULINE | Agreement::NEUTER;
    Some(match word {
        "он" => (Agreement::MASCULINE, true),
        "она" => (Agreement::FEMININE, true),
        "оно" => (Agreement::NEUTER, true),
        "они" => (Agreement::PLURAL, true),
        "его" | "него" | "ему" | "нему" | "нем" => (not_feminine, false),
        "ее" | "нее" | "ей" | "ней" | "ею" | "нею" => (Agreement::FEMININE, false),
        "им" | "ним" => (not_feminine | Agreement::PLURAL, false),
        "их" | "них" | "ими" | "ними" => (Agreement::PLURAL, false),
        _ => return None,
    })
}

/// Returns whether `word` is a homograph of a noun form but is rarely a noun: *потом* is "later", not "by sweat".
#[rustfmt::skip]
pub(super) fn is_false_noun_homograph(word: &str) -> bool {
    matches!(
        word,
        "пора" | "тут" | "уж" | "уже" | "потом" | "рада" | "рад" | "рады" | "том" | "ком" | "кому" | "тем" | "чем"
            | "под" | "при" | "перед" | "ради" | "среди" | "после" | "кроме" | "раз" | "разом" | "вроде" | "типа"
            | "надо" | "нет" | "нету" | "есть" | "просто" | "мало" | "вон" | "бывало" | "мой" | "три" | "сорок"
            | "сто" | "даром" | "рядом" | "хотя" | "зато" | "ура" | "блин" | "спасибо" | "ага"
    )
}

/// Returns whether the token at `span` is the abbreviation *им.* ("named after") of *театр им. Чехова*, which is a
/// homograph of a pronoun.
pub(super) fn is_abbreviation(text: &str, span: Span) -> bool {
    let (before, after) = (&text[..span.start as usize], &text[span.end as usize..]);
    let name = after.strip_prefix('.').map(str::trim_start).filter(|_| &text[span.range()] == "им");
    name.is_some_and(|name| name.starts_with(char::is_uppercase))
        && before.split_whitespace().next_back().is_some_and(|word| {
            let readings = LEXICON.find_readings(&normalise_spelling(word));
            word.chars().all(char::is_uppercase)
                || readings.first().is_some_and(|first| first.class == RussianWordClass::Noun)
        })
}

/// Returns whether `word` is a form of "this" that occurs only before a noun.
pub(crate) fn is_demonstrative_determiner(word: &str) -> bool {
    matches!(word, "этот" | "эта" | "эту" | "этой" | "эти" | "данный" | "данная" | "данное" | "данную" | "данной")
        || matches!(word, "данного" | "данному" | "данном" | "данным")
}

/// Returns whether `lemma` quantifies the following noun, as in *тысячи людей*.
#[rustfmt::skip]
pub(crate) fn is_quantity(lemma: &str) -> bool {
    matches!(
        lemma,
        "тысяча" | "миллион" | "миллиард" | "десяток" | "сотня" | "большинство" | "часть" | "половина" | "треть"
            | "четверть" | "процент" | "ряд" | "множество" | "масса" | "куча"
    )
}

/// Returns whether `lemma` is a singular noun that can be the antecedent of a plural pronoun.
#[rustfmt::skip]
pub(super) fn is_collective(lemma: &str) -> bool {
    is_quantity(lemma) || matches!(
        lemma,
        "пара" | "семья" | "группа" | "команда" | "толпа" | "компания" | "фирма" | "контора" | "экипаж" | "полиция"
            | "милиция" | "руководство" | "власть" | "народ" | "население" | "молодежь" | "оппозиция" | "банда"
    )
}

/// Returns whether `lemma` has a feminine declension but usually denotes a man.
#[rustfmt::skip]
pub(super) fn is_mostly_male(lemma: &str) -> bool {
    matches!(
        lemma,
        "мужчина" | "юноша" | "папа" | "дедушка" | "дядя" | "глава" | "коллега" | "судья" | "убийца" | "самоубийца"
            | "слуга" | "старшина" | "староста" | "мальчишка" | "парнишка" | "батюшка" | "владыка" | "бедняга"
    )
}

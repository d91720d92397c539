//! Assigns universal parts of speech from the dictionary's labels and the adjacent tokens.

use super::lexicon::JapaneseReading;
use crate::document::{Document, Pos};

/// Verb forms that form a compound particle with the preceding particle.
const COMPOUND_PARTICLES: [(&str, &[&str]); 3] = [
    (
        "に",
        &[
            "よって",
            "より",
            "よる",
            "おいて",
            "おける",
            "ついて",
            "対して",
            "対し",
            "対する",
            "関して",
            "関する",
            "とって",
        ],
    ),
    ("と", &["して", "いう", "いった"]),
    ("を", &["通じて", "通して"]),
];

pub(super) fn assign_tags(document: &mut Document, readings: &[JapaneseReading]) {
    for (index, reading) in readings.iter().enumerate() {
        let is_symbol = !document.form(index).contains(char::is_alphanumeric) && reading.classify_pos() != Pos::Punct;
        let token = &mut document.tokens[index];
        (token.pos, token.entity) =
            (if is_symbol { Pos::Sym } else { reading.classify_pos() }, reading.classify_entity());
    }
    for (index, reading) in readings.iter().enumerate() {
        let sentence = &document.sentences[document.tokens[index].sentence as usize].tokens;
        let neighbour = |offset| index.checked_add_signed(offset).filter(|neighbour| sentence.contains(neighbour));
        let [before, after] = [-1, 1].map(|offset| neighbour(offset).map_or("", |neighbour| document.form(neighbour)));
        let (form, pos) = (document.form(index), document.tokens[index].pos);
        let follows_noun = neighbour(-1).is_some_and(|neighbour| document.tokens[neighbour].pos == Pos::Noun);
        let is_determined = matches!(before, "この" | "その" | "あの");
        let has_case = matches!(after, "が" | "を" | "の" | "は" | "から" | "で" | "や")
            || (is_determined && matches!(after, "に" | "と" | "も"));
        if follows_noun && matches!(document.lower(index), "する" | "できる" | "出来る" | "致す" | "いたす")
        {
            (document.tokens[index - 1].pos, document.tokens[index].pos) = (Pos::Verb, Pos::Aux);
        } else if COMPOUND_PARTICLES.iter().any(|(particle, verbs)| *particle == before && verbs.contains(&form)) {
            document.tokens[index].pos = Pos::Adp;
        } else if (has_case && pos == Pos::Verb && reading.form == "基本連用形")
            || (is_determined && pos == Pos::Adv && (has_case || form.starts_with('中')))
        {
            // "sono shiagari ga", "sono subete o"
            document.tokens[index].pos = Pos::Noun;
        }
    }
}

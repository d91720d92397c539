//! Speaker attribution. Many pronouns in news refer to the last speaker, but few within a quotation do.

use crate::document::{Document, NounPhrase, Pos, Role};

#[rustfmt::skip]
fn is_speech_verb(lemma: &str) -> bool {
    matches!(
        lemma,
        "сказать" | "говорить" | "заявить" | "заявлять" | "сообщить" | "сообщать" | "отметить" | "отмечать" | "добавить"
            | "добавлять" | "подчеркнуть" | "подчеркивать" | "рассказать" | "рассказывать" | "пояснить" | "пояснять"
            | "объяснить" | "объяснять" | "считать" | "полагать" | "писать" | "написать" | "утверждать" | "уточнить"
            | "признать" | "признаться" | "заметить" | "напомнить" | "указать" | "указывать" | "заключить" | "ответить"
            | "спросить" | "подтвердить" | "пообещать" | "предположить" | "выразить" | "призвать" | "назвать"
            | "заверить" | "уверенный" | "убежденный" | "вспоминать" | "продолжить" | "продолжать" | "предупредить"
    )
}

/// Returns whether `phrase` is the subject of a speech verb, or a source, as in *по его словам* and *по мнению врача*.
pub(super) fn is_speaker(document: &Document, phrase: &NounPhrase) -> bool {
    let lemma = |token: usize| if token < document.tokens.len() { document.lemma(token) } else { "" };
    let is_source_noun =
        |token: usize| matches!(lemma(token), "слово" | "мнение" | "оценка" | "данный" | "данные" | "версия");
    let start = phrase.base.start;
    let verb = document
        .ancestors(phrase.head)
        .take(3)
        .find(|&head| !matches!(document.tokens[head].pos, Pos::Noun | Pos::Propn));
    let is_subject = phrase.role == Role::Subject || phrase.inflection.nominative;
    is_subject && verb.is_some_and(|verb| is_speech_verb(lemma(verb)))
        || lemma(start.wrapping_sub(1)) == "по" && is_source_noun(phrase.head + 1)
        || lemma(start.wrapping_sub(2)) == "по" && is_source_noun(start - 1)
}

/// Returns 2 if `pronoun` follows the quotation, as in *..., - сказал он*; otherwise 1 if it [`is_speaker`], and 0 if
/// not.
pub(super) fn encode_attribution(document: &Document, pronoun: &NounPhrase) -> u64 {
    let dash = pronoun
        .head
        .checked_sub(2)
        .filter(|&token_index| matches!(document.lower(token_index), "-" | "--" | "—" | "–"));
    let follows_quotation =
        dash.is_some_and(|dash| document.tokens[dash + 1].pos == Pos::Verb) && pronoun.inflection.nominative;
    if follows_quotation { 2 } else { is_speaker(document, pronoun).into() }
}

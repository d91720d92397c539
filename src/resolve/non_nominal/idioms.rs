//! The expletive *it* of weather, time and idioms, which treebanks mostly label as an ordinary subject or object.

use crate::document::{Document, Relation};

/// Returns whether the *it* at `token` is part of a weather expression, a time expression or an idiom.
pub(super) fn is_idiomatic(document: &Document, token: usize) -> bool {
    document.head(token).is_some_and(|predicate| match document.tokens[token].relation.to_universal() {
        Relation::Nsubj | Relation::Expl => is_weather_or_time_predicate(document, predicate),
        Relation::Obj => is_idiom_verb(document, predicate),
        _ => false,
    })
}

/// Returns whether `predicate` describes weather or time: *it rains*, *it is time*, *it was midnight*.
#[rustfmt::skip]
fn is_weather_or_time_predicate(document: &Document, predicate: usize) -> bool {
    match document.lemma(predicate) {
        "rain" | "snow" | "drizzle" | "hail" | "sunny" | "cloudy" | "windy" | "rainy" | "foggy" => true,
        "time" | "noon" | "midnight" | "dawn" | "dusk" | "morning" | "evening" | "night" | "o'clock" => {
            document.dependent(predicate, Relation::Det).is_none() && document.dependent(predicate, Relation::Case).is_none()
        }
        _ => false,
    }
}

/// Returns whether `verb` forms an idiom with *it*: *damn it*, *take it easy*.
fn is_idiom_verb(document: &Document, verb: usize) -> bool {
    match document.lemma(verb) {
        "damn" | "darn" | "dang" | "wing" => true,
        "take" => document.dependents(verb).any(|word| document.lower(word) == "easy"),
        _ => false,
    }
}

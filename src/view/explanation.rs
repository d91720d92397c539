//! Formats a resolver's explanations as text and as JSON.

use serde_json::{Value, json};

use crate::corpus::jsonl::CodePointIndex;
use crate::document::{Chains, Document, Span};
use crate::resolve::{Candidate, Explanation, Factor};

/// A longer phrase is truncated.
const MAX_EXCERPT_WORDS: usize = 8;

/// Formats the decision of `explanation`, as in `sentence 2: "She" -> "Maria"`.
pub(super) fn format_decision(document: &Document, explanation: &Explanation) -> String {
    let antecedent = explanation.antecedent.map(|span| format!("-> \"{}\"", format_excerpt(document, span)));
    let antecedent = antecedent.or(explanation.unnamed.map(|symbol| format!("-> {}", describe_unnamed_symbol(symbol))));
    let rule = explanation.rule.map(|rule| format!(" ({rule})")).unwrap_or_default();
    let pronoun = format_location(document, explanation.pronoun);
    format!("{pronoun} {}{rule}", antecedent.as_deref().unwrap_or("is left unresolved"))
}

/// Returns one line for each bridge and each exophoric phrase of `chains`, in text order.
pub(super) fn format_references(document: &Document, chains: &Chains) -> impl Iterator<Item = String> {
    let bridges = chains.bridges().iter().map(|bridge| (bridge.anaphor, Some(bridge.antecedent)));
    let mut references: Vec<_> = bridges.chain(chains.exophora().iter().map(|&span| (span, None))).collect();
    references.sort_unstable();
    references.into_iter().map(|(anaphor, antecedent)| match antecedent {
        Some(span) => {
            format!("{} bridges to \"{}\"", format_location(document, anaphor), format_excerpt(document, span))
        }
        None => format!("{} points outside the text", format_location(document, anaphor)),
    })
}

/// Formats `span` with its sentence number, as in `sentence 2: "She"`.
fn format_location(document: &Document, span: Span) -> String {
    let token = document.tokens.get(document.tokens_in(span).start);
    format!("sentence {}: \"{}\"", token.map_or(0, |token| token.sentence) + 1, format_excerpt(document, span))
}

/// Returns one row per candidate: `*` if it was selected, its text, its score, and its factors or rejecting filter.
pub(super) fn format_candidate_rows(
    document: &Document,
    explanation: &Explanation,
) -> impl Iterator<Item = [String; 4]> {
    explanation.candidates.iter().map(|candidate| {
        let is_chosen = match candidate.unnamed {
            Some(_) => explanation.unnamed == candidate.unnamed,
            None => explanation.antecedent == Some(candidate.span),
        };
        let (marker, words) = (if is_chosen { "*" } else { "" }, candidate.unnamed.map(describe_unnamed_symbol));
        let factors = candidate
            .factors
            .iter()
            .map(|factor| format!("{} {:+}", factor.name, round_to_thousandths(factor.compute_points())));
        let (score, reasons) = match candidate.rejected {
            Some(filter) => (String::new(), format!("ruled out by {filter}")),
            None if candidate.factors.is_empty() => (String::new(), "passes the filters".to_owned()),
            None => (round_to_thousandths(candidate.score()).to_string(), factors.collect::<Vec<_>>().join(", ")),
        };
        [marker.to_owned(), words.unwrap_or_else(|| format_excerpt(document, candidate.span)), score, reasons]
    })
}

/// Expands `symbol`, since a bare `*` would be confused with the marker of the selected candidate.
fn describe_unnamed_symbol(symbol: &str) -> String {
    match symbol {
        "*" => "the product (*)",
        "#" => "the maker (#)",
        other => other,
    }
    .to_owned()
}

fn format_excerpt(document: &Document, span: Span) -> String {
    let mut words = document.slice(span).split_whitespace();
    let excerpt = words.by_ref().take(MAX_EXCERPT_WORDS).collect::<Vec<_>>().join(" ");
    if words.next().is_some() { excerpt + " ..." } else { excerpt }
}

/// Rounds `value` to three decimal places. Adding 0.0 converts negative zero to positive zero.
pub(crate) fn round_to_thousandths(value: f32) -> f64 {
    (f64::from(value) * 1000.0).round() / 1000.0 + 0.0
}

/// Returns a JSON array with one object per pronoun. Spans are in code points.
pub(super) fn to_json(code_points: &CodePointIndex, explanations: &[Explanation]) -> Value {
    let factor = |factor: &Factor| (factor.name, round_to_thousandths(factor.compute_points()));
    let candidate = |candidate: &Candidate| {
        let object = json!({
            "span": candidate.unnamed.is_none().then(|| code_points.to_offsets(candidate.span)),
            "rejected": candidate.rejected.map(|filter| filter.to_string()),
            "score": candidate.rejected.is_none().then(|| round_to_thousandths(candidate.score())),
            "factors": candidate.factors.iter().map(factor).collect::<Value>(),
        });
        add_unnamed_field(object, candidate.unnamed)
    };
    let explanation = |explanation: &Explanation| {
        let object = json!({
            "pronoun": code_points.to_offsets(explanation.pronoun),
            "antecedent": explanation.antecedent.map(|span| code_points.to_offsets(span)),
            "rule": explanation.rule,
            "candidates": explanation.candidates.iter().map(candidate).collect::<Value>(),
        });
        add_unnamed_field(object, explanation.unnamed)
    };
    explanations.iter().map(explanation).collect()
}

fn add_unnamed_field(mut object: Value, symbol: Option<&str>) -> Value {
    if let Some(symbol) = symbol {
        object["unnamed"] = symbol.into();
    }
    object
}

//! Selections of sentences or passages, written as indices or as a mask.

use serde_json::Value;

use super::object::{coerce_to_list, expand_literal};
use super::values::convert_integral_floats;
use crate::corpus::entry::ReadDiagnostics;
use crate::corpus::literal::parse_literal;
use crate::corpus::record::Extract;

/// Reads the value of `extract` in a document of `sentence_count` sentences.
pub(super) fn read_extracts(
    value: Value,
    sentence_count: usize,
    diagnostics: &mut ReadDiagnostics,
) -> Result<Vec<Extract>, String> {
    let by_rate = match expand_literal(value) {
        Value::Object(rates) => rates.into_iter().map(|(rate, value)| (Some(rate), value)).collect(),
        value => vec![(None, value)],
    };
    let parse_rate = |rate: String| {
        let percent = rate.trim_end_matches('%').trim().parse().ok().filter(|rate| (1..=100).contains(rate));
        percent.ok_or_else(|| format!("the rate `{rate}` in `extract` must be an integer percentage from 1 to 100"))
    };
    let mut extracts = Vec::new();
    // Parquet gives every row all the rates of the file, with null for the missing ones.
    for (rate, value) in by_rate.into_iter().filter(|(_, value)| !value.is_null()) {
        let (rate, value) = (rate.map(parse_rate).transpose()?, expand_literal(value));
        let references = if value.get(0).is_some_and(Value::is_array) { coerce_to_list(value) } else { vec![value] };
        for reference in references {
            let sentences = read_selection(reference, "extract", sentence_count, "sentences", diagnostics)?;
            extracts.push(Extract { rate, sentences });
        }
    }
    Ok(extracts)
}

/// Returns the ascending indices that `value`, the value of `key`, selects among `unit_count` units.
pub(super) fn read_selection(
    value: Value,
    key: &str,
    unit_count: usize,
    unit_name: &str,
    diagnostics: &mut ReadDiagnostics,
) -> Result<Vec<usize>, String> {
    let shape_error =
        || format!("`{key}` must be a list of indices of {unit_name} from 0, or a mask with one value for each");
    let value = match expand_literal(value) {
        Value::String(text) => {
            parse_literal(&format!("[{}]", text.replace([';', '|'], ","))).ok_or_else(shape_error)?
        }
        value => value,
    };
    let items = coerce_to_list(convert_integral_floats(value));
    let are_booleans = !items.is_empty() && items.iter().all(Value::is_boolean);
    let convert =
        |item: &Value| if are_booleans { item.as_bool().map(usize::from) } else { item.as_u64()?.try_into().ok() };
    let numbers: Vec<usize> = items.iter().map(convert).collect::<Option<_>>().ok_or_else(shape_error)?;
    let mut indices = numbers.clone();
    indices.sort_unstable();
    indices.dedup();

    let is_binary = indices.last().is_some_and(|&last| last <= 1);
    let is_in_range = indices.last().is_none_or(|&last| last < unit_count);
    let fits_mask = is_binary && numbers.len() == unit_count;
    if fits_mask && (are_booleans || indices.len() < numbers.len() || !is_in_range) {
        diagnostics.mask_count += usize::from(!are_booleans);
        Ok((0..unit_count).filter(|&index| numbers[index] == 1).collect())
    } else if are_booleans || (is_binary && numbers.len() > 2) {
        Err(format!("`{key}` is a mask of {} values, but there are {unit_count} {unit_name}", numbers.len()))
    } else if is_in_range {
        diagnostics.ambiguous_mask_count += usize::from(fits_mask);
        Ok(indices)
    } else {
        Err(format!(
            "`{key}` contains the zero-based index {}, but there are {unit_count} {unit_name}",
            indices[indices.len() - 1]
        ))
    }
}

//! Normalisation of JSON values written by other programs.

use serde_json::Value;

/// Recursively converts integral floats in `value` to integers, because data frames and R write offsets as floats.
pub(in crate::corpus) fn convert_integral_floats(mut value: Value) -> Value {
    fn convert_in_place(value: &mut Value) {
        match value {
            Value::Array(items) => items.iter_mut().for_each(convert_in_place),
            Value::Object(keys) => keys.values_mut().for_each(convert_in_place),
            _ if value.is_f64() => {
                let integral = value.as_f64().filter(|&float| f64::from(float as u32) == float);
                integral.into_iter().for_each(|float| *value = (float as u32).into());
            }
            _ => {}
        }
    }
    convert_in_place(&mut value);
    value
}

/// Converts a string, number or boolean `value` to a trimmed string. Returns `None` for other types.
pub(in crate::corpus) fn scalar_to_string(value: Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.trim().to_owned()),
        // A data frame with a missing value turns 1 into 1.0.
        Value::Number(_) | Value::Bool(_) => Some(value.to_string().trim_end_matches(".0").to_owned()),
        _ => None,
    }
}

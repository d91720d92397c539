//! The kinds of result that share the file names of an output directory.

use serde_json::Value;

/// The kind of result in a `result.json`. Its `Display` text completes the phrase "the result of ...".
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
pub(crate) enum ResultKind {
    #[strum(to_string = "an experiment")]
    Experiment,
    #[strum(to_string = "several tasks or datasets")]
    Overview,
    #[strum(to_string = "`ablate curve`")]
    Curve,
    #[strum(to_string = "`ablate compare`")]
    Comparison,
    #[strum(to_string = "`ablate score`")]
    Scorecard,
}

impl ResultKind {
    /// Infers the kind from keys that exist in every format version. Returns `None` if `json` is not a result.
    pub(crate) fn from_json(json: &str) -> Option<Self> {
        let result: Value = serde_json::from_str(json).ok()?;
        Some(match result.get("task").and_then(Value::as_str) {
            _ if result.get("points").is_some() => Self::Curve,
            _ if result.get("tasks").is_some() => Self::Overview,
            Some("compare") => Self::Comparison,
            Some(_) => Self::Experiment,
            None => result.get("key").map(|_| Self::Scorecard)?,
        })
    }
}

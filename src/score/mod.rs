//! Intrinsic metrics that compare predicted chains with gold chains.
//!
//! A metric is computed in two steps: counts for each document, then a score from their sum.
//!
//! ```
//! use ablate::document::{Chains, Span};
//! use ablate::score::{Counts, Metric};
//!
//! let [ann, she, her] = [Span::new(0, 3), Span::new(9, 12), Span::new(18, 21)];
//! let documents = [(Chains::new([[ann, she, her]]), Chains::new([[ann, she]]))];
//! let counts: Counts = documents.iter().map(|(key, response)| Counts::of(key, response)).sum();
//! assert_eq!(counts.score(Metric::Muc).recall, 0.5);
//! assert!(counts.conll() < 1.0);
//! ```

mod assignment;
mod bias;
mod counts;
mod heads;
mod matching;
mod overlap;
mod precision_recall;
mod pronouns;
mod protocol;

#[cfg(test)]
mod tests;

pub(crate) use bias::{GapCounts, WinoBiasCounts, mention_matches_name};
pub use counts::{Counts, Metric};
pub(crate) use heads::GoldHeads;
pub use matching::Matching;
pub(crate) use precision_recall::PrecisionRecallCounts;
pub use precision_recall::Score;
pub(crate) use pronouns::find_pronoun_at_span;
pub use pronouns::{PronounCounts, PronounOutcome, compute_pronoun_outcomes};
pub use protocol::{Protocol, Singletons};

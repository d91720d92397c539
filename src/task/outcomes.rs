//! The result of a task: one outcome per item. All statistics are computed from these outcomes.

use crate::score::PrecisionRecallCounts;

/// One unit that a task is scored on: a document, a query, a decision.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Item {
    /// The id, which is unique in the dataset.
    pub id: String,
    /// The key shared by statistically dependent items, such as their document id.
    pub group: Option<String>,
}

impl Item {
    /// Creates an item that is independent of all others.
    pub fn independent(id: impl Into<String>) -> Self {
        Self { id: id.into(), group: None }
    }
}

/// The confusion counts of one item for one class.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Counts {
    /// An index into the outcomes' classes.
    pub class: usize,
    /// The number of correct predictions.
    pub true_positives: u32,
    /// The number of incorrect predictions.
    pub false_positives: u32,
    /// The number of gold labels that were not predicted.
    pub false_negatives: u32,
}

impl Counts {
    /// Returns the counts of an item for each class in `gold` or `predicted`.
    pub fn from_labels(gold: &[usize], predicted: &[usize]) -> Vec<Self> {
        let mut classes = [gold, predicted].concat();
        classes.sort_unstable();
        classes.dedup();
        let count = |class| {
            let (is_gold, is_predicted) = (gold.contains(&class), predicted.contains(&class));
            Self {
                class,
                true_positives: u32::from(is_gold && is_predicted),
                false_positives: u32::from(!is_gold),
                false_negatives: u32::from(!is_predicted),
            }
        };
        classes.into_iter().map(count).collect()
    }

    /// Whether there are no false positives and no false negatives.
    pub fn is_correct(&self) -> bool {
        self.false_positives == 0 && self.false_negatives == 0
    }
}

/// Precision, recall or their harmonic mean.
#[allow(missing_docs)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Measure {
    Precision,
    Recall,
    F1,
}

impl Measure {
    /// Computes the measure from the counts `true_positives`, `predicted` and `gold`. Returns 0 if it is undefined.
    pub fn compute_score(self, true_positives: f64, predicted: f64, gold: f64) -> f64 {
        let counts = PrecisionRecallCounts::new(true_positives, gold, predicted);
        match self {
            Self::Precision => counts.compute_precision(),
            Self::Recall => counts.compute_recall(),
            Self::F1 => counts.compute_f1(),
        }
    }
}

/// The method that aggregates the counts of a corpus into one score.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Aggregate {
    /// The measure of the counts summed over classes.
    Micro(Measure),
    /// The mean of the measure over the classes that occur or are predicted.
    Macro(Measure),
}

/// One value for each item. The kind decides the statistical test.
#[derive(Clone, Debug, PartialEq)]
pub enum Values {
    /// Scores, whose mean is the result.
    Scores(Vec<f64>),
    /// Whether each item is correct. The result is the accuracy.
    Correct(Vec<bool>),
    /// Counts for a corpus-level score.
    Counts {
        /// The method that aggregates the counts into one score.
        aggregate: Aggregate,
        /// The names of the classes, the same in every arm.
        classes: Vec<String>,
        /// Each item's counts, for the classes in which it has any.
        counts: Vec<Vec<Counts>>,
    },
}

impl Values {
    /// Returns the number of items.
    pub(crate) fn len(&self) -> usize {
        match self {
            Self::Scores(scores) => scores.len(),
            Self::Correct(correct) => correct.len(),
            Self::Counts { counts, .. } => counts.len(),
        }
    }

    /// Returns the score of the item at index `item`. For counts, it is 1 if the item has no error and 0 otherwise.
    pub fn get_item_score(&self, item: usize) -> f64 {
        match self {
            Self::Scores(scores) => scores[item],
            Self::Correct(correct) => f64::from(correct[item]),
            Self::Counts { counts, .. } => f64::from(counts[item].iter().all(Counts::is_correct)),
        }
    }
}

/// The results of one arm on one metric. Every arm has the same items in the same order.
#[derive(Clone, Debug, PartialEq)]
pub struct Outcomes {
    /// The items.
    pub items: Vec<Item>,
    /// The value of each item.
    pub values: Values,
}

//! Inter-annotator agreement on the classes of *it*.

use crate::corpus::gaze::{GecoCorpus, LabelledPronoun};
use crate::stats::BootstrapTotals;
use crate::study::{DisplayUnit, Row, Table};

/// Token counts, with the first annotator's class as the row and the second annotator's as the column.
#[derive(Clone, Copy, Default)]
struct AnnotatorConfusionMatrix([[f64; 3]; 3]);

impl AnnotatorConfusionMatrix {
    fn compute_agreement(&self) -> f64 {
        (0..3).map(|class| self.0[class][class]).sum::<f64>() / self.0.as_flattened().iter().sum::<f64>()
    }

    fn compute_kappa(&self) -> f64 {
        let product =
            |class: usize| self.0[class].iter().sum::<f64>() * self.0.iter().map(|row| row[class]).sum::<f64>();
        let expected_agreement = (0..3).map(product).sum::<f64>() / self.0.as_flattened().iter().sum::<f64>().powi(2);
        (self.compute_agreement() - expected_agreement) / (1.0 - expected_agreement)
    }
}

impl std::iter::Sum for AnnotatorConfusionMatrix {
    fn sum<I: Iterator<Item = Self>>(parts: I) -> Self {
        parts.fold(Self::default(), |sum, addend| {
            Self([0, 1, 2].map(|row| [0, 1, 2].map(|column| sum.0[row][column] + addend.0[row][column])))
        })
    }
}

pub(super) fn build_table(geco: &GecoCorpus, seed: u64) -> Table {
    let mut rows = Vec::new();
    for (system, max_class) in [("three classes", 2), ("pleonastic or not", 1)] {
        let count_token = |occurrence: &LabelledPronoun| {
            let mut counts = AnnotatorConfusionMatrix::default();
            counts.0[max_class.min(occurrence.first_label as usize)]
                [max_class.min(occurrence.second_label? as usize)] = 1.0;
            Some(counts)
        };
        let tokens: Vec<AnnotatorConfusionMatrix> = geco.pronouns.iter().filter_map(count_token).collect();
        let counts = BootstrapTotals::from_groups(&tokens, seed);
        rows.push(Row::from_estimate(
            system,
            "agreement",
            tokens.len(),
            &counts,
            AnnotatorConfusionMatrix::compute_agreement,
        ));
        rows.push(Row {
            unit: DisplayUnit::Plain,
            ..Row::from_estimate(system, "kappa", tokens.len(), &counts, AnnotatorConfusionMatrix::compute_kappa)
        });
    }
    Table::new("agreement", "The two annotators, with Cohen's kappa.", rows)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The marginal distributions give an expected agreement of 0.5.
    #[test]
    fn compute_kappa_matches_worked_example() {
        let counts = AnnotatorConfusionMatrix([[20.0, 5.0, 0.0], [10.0, 15.0, 0.0], [0.0; 3]]);
        assert!((counts.compute_agreement() - 0.7).abs() < 1e-12 && (counts.compute_kappa() - 0.4).abs() < 1e-12);
    }
}

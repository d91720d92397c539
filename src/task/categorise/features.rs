//! Feature selection and tf-idf weighting, fitted on training documents only.

use std::cmp::Reverse;

use super::labels::ClassLabels;
use crate::learn::sparse::{SparseEntry, SparseMatrix, normalise};
use crate::task::Settings;

/// Maps term counts to the feature columns of a classifier.
pub(super) struct TermVectorizer {
    /// The column index of each term, or `None` if the term is not selected.
    columns: Vec<Option<u32>>,
    /// The inverse document frequency of each column.
    idf: Vec<f32>,
}

impl TermVectorizer {
    /// Selects the terms with the highest chi-square scores in the `train` rows of `counts`.
    pub(super) fn fit(counts: &SparseMatrix, train: &[usize], labels: &ClassLabels, settings: &Settings) -> Self {
        let mut document_frequencies = vec![0u32; counts.column_count()];
        train
            .iter()
            .flat_map(|&record| counts.row(record))
            .for_each(|&(term, _)| document_frequencies[term as usize] += 1);
        let min_document_count: u32 = settings.get("min-documents");
        let mut selected_terms: Vec<usize> =
            (0..document_frequencies.len()).filter(|&term| document_frequencies[term] >= min_document_count).collect();

        let target_term_count =
            (selected_terms.len() * settings.get::<usize>("keep") / 100).max(settings.get("min-terms"));
        if target_term_count < selected_terms.len() {
            let scores = Self::from_terms(&selected_terms, &document_frequencies, train.len())
                .compute_max_chi_squares(counts, train, labels);
            let mut ranked: Vec<(f64, usize)> = scores.into_iter().zip(selected_terms).collect();
            ranked.select_nth_unstable_by(target_term_count, |left, right| {
                right.0.total_cmp(&left.0).then(left.1.cmp(&right.1))
            });
            selected_terms = ranked[..target_term_count].iter().map(|&(_, term)| term).collect();
            selected_terms.sort_unstable();
        }
        Self::from_terms(&selected_terms, &document_frequencies, train.len())
    }

    fn from_terms(selected_terms: &[usize], document_frequencies: &[u32], document_count: usize) -> Self {
        let mut columns = vec![None; document_frequencies.len()];
        selected_terms.iter().zip(0..).for_each(|(&term, column)| columns[term] = Some(column));
        let idf = |&term: &usize| {
            (((document_count + 1) as f64 / f64::from(document_frequencies[term] + 1)).ln() + 1.0) as f32
        };
        Self { columns, idf: selected_terms.iter().map(idf).collect() }
    }

    /// Returns, for each column, the maximum chi-square statistic between term presence and any class.
    fn compute_max_chi_squares(&self, counts: &SparseMatrix, train: &[usize], labels: &ClassLabels) -> Vec<f64> {
        let labels = labels.select_records(train);
        let sizes = labels.count_class_sizes();
        let mut largest_first: Vec<usize> = (0..sizes.len()).collect();
        largest_first.sort_by_key(|&class| Reverse(sizes[class]));
        let (mut class_counts, mut candidates) = (vec![0; sizes.len()], Vec::new());
        let compute_max_score = |documents: &[SparseEntry]| {
            for &class in documents.iter().flat_map(|&(record, _)| &labels.classes[record as usize]) {
                candidates.extend((class_counts[class] == 0).then_some(class));
                class_counts[class] += 1;
            }
            // Of the classes that lack the term, the largest has the highest chi-square.
            candidates.extend(largest_first.iter().find(|&&class| class_counts[class] == 0));
            let compute_score = |class: usize| {
                compute_chi_square(std::mem::take(&mut class_counts[class]), documents.len(), sizes[class], train.len())
            };
            candidates.drain(..).map(compute_score).fold(0.0, f64::max)
        };
        self.select_counts(counts, train).transpose().rows().map(compute_max_score).collect()
    }

    fn filter_row<'a>(&'a self, row: &'a [SparseEntry]) -> impl Iterator<Item = SparseEntry> {
        row.iter().filter_map(|&(term, count)| Some((self.columns[term as usize]?, count)))
    }

    fn allocate_matrix(&self, counts: &SparseMatrix, records: &[usize]) -> SparseMatrix {
        let mut rows = SparseMatrix::new(self.idf.len());
        rows.reserve(records.iter().map(|&record| counts.row(record).len()).sum());
        rows
    }

    /// Returns the counts of the selected terms, with one row for each of `records`.
    pub(super) fn select_counts(&self, counts: &SparseMatrix, records: &[usize]) -> SparseMatrix {
        let mut rows = self.allocate_matrix(counts, records);
        for &record in records {
            rows.push(self.filter_row(counts.row(record)));
        }
        rows
    }

    /// Returns the L2-normalised tf-idf weights of the selected terms, with one row for each of `records`.
    pub(super) fn compute_tf_idf(&self, counts: &SparseMatrix, records: &[usize]) -> SparseMatrix {
        let mut rows = self.allocate_matrix(counts, records);
        let apply_idf = |(column, count): SparseEntry| (column, count * self.idf[column as usize]);
        records.iter().for_each(|&record| normalise(rows.push(self.filter_row(counts.row(record)).map(apply_idf))));
        rows
    }
}

/// Returns Pearson's chi-square statistic for a term and a class that co-occur in `joint_count` of `document_count`
/// documents.
fn compute_chi_square(joint_count: usize, term_count: usize, class_count: usize, document_count: usize) -> f64 {
    let [joint_count, term_count, class_count, document_count] =
        [joint_count, term_count, class_count, document_count].map(|count| count as f64);
    let denominator = term_count * class_count * (document_count - term_count) * (document_count - class_count);
    if denominator > 0.0 {
        document_count * (document_count * joint_count - term_count * class_count).powi(2) / denominator
    } else {
        0.0
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Example 13.4 of Manning, Raghavan and Schütze (2008): "export" and the class "poultry".
    #[test]
    fn compute_chi_square_matches_textbook_example() {
        assert_eq!(compute_chi_square(49, 49 + 27_652, 49 + 141, 801_948).round(), 284.0);
        assert_eq!(compute_chi_square(4, 10, 4, 10), 0.0);
    }

    #[test]
    fn fit_selects_and_weights_terms_from_training_rows_only() {
        let rows: [&[SparseEntry]; 5] = [
            &[(0, 1.0), (1, 2.0), (2, 1.0)],
            &[(0, 1.0), (1, 1.0), (2, 1.0)],
            &[(0, 1.0), (2, 1.0), (3, 1.0)],
            &[(0, 1.0)],
            &[(0, 9.0), (1, 1.0), (2, 3.0), (3, 7.0)],
        ];
        let mut counts = SparseMatrix::new(4);
        for row in rows {
            counts.push(row.iter().copied());
        }
        let labels = ClassLabels {
            names: vec!["a", "b"],
            classes: [0, 0, 1, 1, 1].map(|class| vec![class]).into(),
            is_single_label: true,
        };
        let values =
            [("min-documents", "2"), ("keep", "10"), ("min-terms", "2")].map(|(key, value)| (key, vec![value.into()]));
        let features = TermVectorizer::fit(&counts, &[0, 1, 2, 3], &labels, &Settings::build_grid(&values)[0]);
        assert_eq!(features.select_counts(&counts, &[4]).row(0), [(0, 1.0), (1, 3.0)]);
        // The expected values are from scikit-learn's TfidfTransformer, fitted on the first four rows.
        let weights = features.compute_tf_idf(&counts, &[4]);
        assert!(
            weights.row(0).iter().zip([0.38072, 0.92469]).all(|(actual, expected)| (actual.1 - expected).abs() < 1e-5)
        );
    }
}

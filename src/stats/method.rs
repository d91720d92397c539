//! The names and references of the tests.

use serde::Serialize;

/// A two-sided test of no difference, with its matching confidence interval.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, strum::Display)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Test {
    /// Student's paired t-test, for independent scores.
    PairedT,
    /// McNemar's exact test with Fay and Lumbard's interval, for independent binary outcomes.
    Mcnemar,
    /// The t-test with a leave-one-group-out standard error, for grouped items and corpus-level scores.
    ClusterJackknife,
    /// Nadeau and Bengio's t-test over folds, for cross-validated outcomes.
    CorrectedResampledT,
}

impl Test {
    /// Returns the name of the test for a caption.
    pub fn get_display_name(self) -> &'static str {
        match self {
            Self::PairedT => "paired t-test",
            Self::Mcnemar => "exact McNemar test",
            Self::ClusterJackknife => "cluster jackknife t-test",
            Self::CorrectedResampledT => "corrected resampled t-test",
        }
    }

    /// Returns the authors and years to cite for the test and its interval.
    pub fn get_reference(self) -> &'static str {
        match self {
            Self::PairedT => "Student, 1908",
            Self::Mcnemar => "McNemar, 1947; Fay and Lumbard, 2021",
            Self::ClusterJackknife => "Tukey, 1958; MacKinnon, Nielsen and Webb, 2023",
            Self::CorrectedResampledT => "Nadeau and Bengio, 2003",
        }
    }
}

//! Evaluation of resolvers: the scoring for `ablate score`, and the tables of `ablate study`.
//!
//! [`Scoring`] scores responses and resolvers against a key. A [`Study`] turns a [`Setup`] into [`Findings`]:
//!
//! ```no_run
//! use ablate::corpus::Store;
//! use ablate::study::{Setup, Study};
//!
//! let resolvers = vec!["recent".into(), "hobbs".into()];
//! let setup = Setup { store: Store::from_env()?, dataset: Some("sample".into()), resolvers, gaze: None, seed: 0 };
//! print!("{}", Study::named("workbench")?.run(&setup)?.to_markdown());
//! # Ok::<(), ablate::Error>(())
//! ```

mod calibration;
mod corpus;
mod events;
mod findings;
mod gaze;
mod indicators;
mod it;
mod japanese;
mod layout;
mod measures;
mod models;
mod russian;
mod scoring;
mod workbench;

pub use findings::{DisplayUnit, Findings, Row, Table};
pub(crate) use models::TIMING_TABLE_NAME;
pub use scoring::{Scorecard, Scoring};

use std::path::PathBuf;

use crate::corpus::{Dataset, Store};
use crate::{Context, Error, Result};

/// The configuration of a study run.
#[derive(Clone)]
pub struct Setup {
    /// The store from which datasets are loaded.
    pub store: Store,
    /// A dataset with gold chains that replaces the study's default datasets.
    pub dataset: Option<String>,
    /// Resolvers that replace the defaults of a study that compares several.
    pub resolvers: Vec<String>,
    /// A table of gaze measures, for the studies `gaze` and `indicators`.
    pub gaze: Option<PathBuf>,
    /// The random seed.
    pub seed: u64,
}

impl Setup {
    fn context(&self) -> &Context {
        self.store.context()
    }

    /// Returns the requested dataset, or `defaults` if there is none.
    fn get_datasets_or_default<'a>(&'a self, defaults: &[&'a str]) -> Vec<&'a str> {
        self.dataset.as_deref().map_or_else(|| defaults.to_vec(), |dataset| vec![dataset])
    }

    fn load_datasets(&self, names: &[&str]) -> Result<Vec<Dataset>> {
        names.iter().map(|name| self.store.load_and_log(name)).collect()
    }

    /// Fails if `resolvers` is not empty. `reason` states why the study accepts none.
    fn check_no_resolvers(&self, reason: &str) -> Result<()> {
        if self.resolvers.is_empty() { Ok(()) } else { Err(Error::Usage(format!("{reason}; remove --resolver"))) }
    }
}

/// A research question about resolvers, and the function that computes its tables.
pub struct Study {
    /// The name used on the command line and for output files.
    pub name: &'static str,
    /// The research question.
    pub question: &'static str,
    compute_findings: fn(&Setup, &mut Findings) -> Result<()>,
}

/// The registry of all studies.
pub const ALL: &[Study] = &[
    Study {
        name: "workbench",
        question: "How do the classic resolvers compare, and which links are hardest?",
        compute_findings: workbench::run_study,
    },
    Study {
        name: "indicators",
        question: "What is each of MARS's indicators worth?",
        compute_findings: indicators::run_study,
    },
    Study {
        name: "models",
        question: "How do the learned resolvers and their training objectives compare?",
        compute_findings: models::run_study,
    },
    Study {
        name: "calibration",
        question: "How often are the verdicts and intervals wrong?",
        compute_findings: calibration::run_study,
    },
    Study {
        name: "events",
        question: "What helps to resolve nouns and pronouns to events?",
        compute_findings: events::run_study,
    },
    Study {
        name: "gaze",
        question: "Do readers look at pleonastic and anaphoric it differently?",
        compute_findings: gaze::run_study,
    },
    Study { name: "it", question: "How well is non-referential it found?", compute_findings: it::run_study },
    Study {
        name: "japanese",
        question: "How are Japanese direct and indirect anaphors best resolved?",
        compute_findings: japanese::run_study,
    },
    Study {
        name: "russian",
        question: "How well are Russian pronouns resolved, and what do typing errors cost?",
        compute_findings: russian::run_study,
    },
];

impl Study {
    /// Returns the study named `name`, ignoring case.
    pub fn named(name: &str) -> Result<&'static Self> {
        let study = ALL.iter().find(|study| study.name.eq_ignore_ascii_case(name));
        study.ok_or_else(|| Error::unknown("study", name, ALL.iter().map(|study| study.name)))
    }

    /// Runs the study with `setup`, and returns its non-empty tables.
    pub fn run(&self, setup: &Setup) -> Result<Findings> {
        if setup.gaze.is_some() && !matches!(self.name, "gaze" | "indicators") {
            return Err(Error::Usage(format!("the study `{}` does not accept --gaze", self.name)));
        }
        let mut findings = Findings { study: self.name, question: self.question, ..Findings::default() };
        let setup = &Setup { store: setup.store.with_builtin_precedence(&setup.dataset)?, ..setup.clone() };
        setup.context().install(|| (self.compute_findings)(setup, &mut findings))?;
        findings.tables.retain(|table| !table.rows.is_empty());
        Ok(findings)
    }
}

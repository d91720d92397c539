//! Reading the files of `compare` into named arms.

use std::path::PathBuf;

use xxhash_rust::xxh3::xxh3_64;

use super::items_file::{ITEMS_LAYOUT, read_items_file};
use super::series::{RunSeries, SeriesRole};
use super::trec_eval::{is_trec_eval, parse_trec_eval};
use crate::corpus::{DataTable, read_user_text};
use crate::experiment::score_file::{SCORE_LAYOUTS, ScoreFile};
use crate::{Context, Result};

/// The name of the arm in the column `without` of an `items.csv`.
const WITHOUT_ARM_NAME: &str = "without";

const LAYOUTS: [&[&str]; 3] = [SCORE_LAYOUTS[0], SCORE_LAYOUTS[1], &ITEMS_LAYOUT];

/// One system's results. Series with the same setting and metric are runs with different seeds.
pub(super) struct NamedArm {
    pub(super) name: String,
    /// Whether the arm is tested against the baseline. An untested arm can still be selected as the baseline.
    pub(super) is_tested: bool,
    pub(super) series: Vec<RunSeries>,
}

/// The files of one argument of `compare`.
pub(super) struct CompareInput {
    pub(super) name: String,
    pub(super) digest: String,
    pub(super) has_trec_eval_file: bool,
    series: Vec<RunSeries>,
}

impl CompareInput {
    pub(super) fn read(context: &Context, paths: &[PathBuf], is_percent: bool) -> Result<Self> {
        let (mut origins, mut digests, mut series) = (Vec::new(), Vec::new(), Vec::new());
        let mut has_trec_eval_file = false;
        for path in paths {
            let (options, origin) = (&context.read_options.to_table_options(), path.display().to_string());
            let text = DataTable::is_delimited_file(path).then(|| read_user_text(path, options)).transpose()?;
            let digest = if let Some(text) = text.as_ref().filter(|text| is_trec_eval(text)) {
                has_trec_eval_file = true;
                series.extend(parse_trec_eval(text, &origin, is_percent)?);
                xxh3_64(text.as_bytes())
            } else {
                let table = match text {
                    Some(text) => DataTable::parse_with_options(&text, &origin, &LAYOUTS, options)?,
                    None => DataTable::read_user_file(path, &LAYOUTS, options)?,
                };
                series.extend(read_series(&table, &origin, is_percent)?);
                table.compute_digest()
            };
            digests.push(format!("{digest:016x}"));
            origins.push(origin);
        }
        Ok(Self { name: origins.join(","), digest: digests.join("+"), has_trec_eval_file, series })
    }

    /// Splits the series into arms. With `is_only_input`, the arms of an `items.csv` are named after their resolvers
    /// and include the arm without resolution. Otherwise they have the input's name, plus the resolver's if there are
    /// several.
    pub(super) fn into_arms(self, is_only_input: bool) -> Vec<NamedArm> {
        let mut series_by_role: Vec<Vec<RunSeries>> = Vec::new();
        for series in self.series {
            match series_by_role.iter_mut().find(|role_series| role_series[0].role == series.role) {
                Some(role_series) => role_series.push(series),
                None => series_by_role.push(vec![series]),
            }
        }
        let resolver_count =
            series_by_role.iter().filter(|series| matches!(series[0].role, SeriesRole::Resolver(_))).count();
        let build_arm = |series: Vec<RunSeries>| {
            let (part, is_tested) = match &series[0].role {
                SeriesRole::WholeFile => (None, true),
                SeriesRole::Without => (Some(WITHOUT_ARM_NAME), is_only_input),
                SeriesRole::Resolver(name) => ((is_only_input || resolver_count > 1).then_some(name.as_str()), true),
                SeriesRole::Control(name) => (Some(name.as_str()), false),
            };
            let name = match part {
                None => self.name.clone(),
                Some(part) if is_only_input => part.to_owned(),
                Some(part) => format!("{}:{part}", self.name),
            };
            NamedArm { name, is_tested, series }
        };
        series_by_role.into_iter().map(build_arm).collect()
    }
}

fn read_series(table: &DataTable, origin: &str, is_percent: bool) -> Result<Vec<RunSeries>> {
    if table.require_columns(ITEMS_LAYOUT).is_ok() {
        return read_items_file(table, origin, is_percent);
    }
    Ok(ScoreFile::read_runs(table, origin, is_percent)?.into_iter().map(|run| RunSeries::new(None, run)).collect())
}

//! An experiment's settings, checked against its task and completed with the defaults.

use strum::VariantNames;

use super::arm_chains::InjectionSetting;
use super::baseline::BaselineSpec;
use crate::corpus::Record;
use crate::document::Language;
use crate::files::compute_content_digest;
use crate::inject::Injection;
use crate::parallel::map_in_order;
use crate::report::Label;
use crate::task::{Allowed, Setting, Settings, Task, match_name};
use crate::{Error, Result};

/// The maximum number of combinations of settings in one run.
const MAX_SETTING_COMBINATIONS: usize = 10_000;

/// The threshold of the injection `rewrite`, which every task takes.
pub(super) const MIN_CONFIDENCE: Setting =
    Setting { key: "min-confidence", allowed: Allowed::Number(0.0..=1.0), defaults: &[], always_in_label: false };

pub(super) struct ExperimentProtocol {
    values: Vec<(&'static str, Vec<String>)>,
    /// The keys that appear in row labels.
    label_keys: Vec<&'static str>,
    pub(super) injections: Vec<Injection>,
    /// Empty unless the user set `min-confidence`.
    pub(super) min_confidences: Vec<String>,
    /// Empty until [`Self::fill_default_metrics`] if no metric was requested.
    pub(super) metrics: Vec<String>,
    /// The digest of the content of each path among the values.
    pub(super) path_digests: Vec<u64>,
    /// The baseline that replaces the default baselines, if specified.
    pub(super) baseline: Option<BaselineSpec>,
    /// The number of runs of each arm.
    pub(super) repeat_count: usize,
}

impl ExperimentProtocol {
    pub(super) fn new(task: &dyn Task, set: &[(String, Vec<String>)], language: Language) -> Result<Self> {
        let declared: Vec<_> = task.settings().into_iter().map(|setting| setting.adapt_to_language(language)).collect();
        let keys: Vec<&str> =
            declared.iter().map(|setting| setting.key).chain(["inject", MIN_CONFIDENCE.key, "metric"]).collect();
        for (key, values) in set {
            match_name("setting", key, &keys)?;
            if values.is_empty() {
                return Err(Error::Usage(format!("the setting {key} has no value")));
            }
        }
        let get_requested_values = |key: &'static str| {
            set.iter().filter(move |(name, _)| name.eq_ignore_ascii_case(key)).flat_map(|(_, values)| values)
        };

        let (mut values, mut label_keys, mut path_digests) = (Vec::new(), Vec::new(), Vec::new());
        for setting in declared {
            let mut checked =
                collect_distinct(get_requested_values(setting.key).map(|value| setting.parse_value(value)))?;
            if setting.always_in_label || !checked.is_empty() || setting.defaults.len() > 1 {
                label_keys.push(setting.key);
            }
            if checked.is_empty() {
                checked = setting.defaults.iter().map(|&value| value.to_owned()).collect();
            }
            if matches!(setting.allowed, Allowed::Path) {
                path_digests.extend(map_in_order(&checked, |path| compute_content_digest(path.as_ref()))?);
            }
            values.push((setting.key, checked));
        }
        if values.iter().fold(1, |product, (_, values)| values.len().saturating_mul(product)) > MAX_SETTING_COMBINATIONS
        {
            return Err(Error::Usage(format!(
                "--set: the number of combinations exceeds the limit of {MAX_SETTING_COMBINATIONS}"
            )));
        }

        let mut injections = collect_distinct(get_requested_values("inject").map(|name| parse_injection(task, name)))?;
        if injections.is_empty() {
            injections.push(task.default_injection().adapt_to_language(language));
        }
        injections.iter().try_for_each(|injection| injection.check_language(language))?;
        let min_confidences =
            collect_distinct(get_requested_values(MIN_CONFIDENCE.key).map(|value| MIN_CONFIDENCE.parse_value(value)))?;
        let metrics = collect_distinct(get_requested_values("metric").map(|name| task.parse_metric(name)))?;
        Ok(Self {
            values,
            label_keys,
            injections,
            min_confidences,
            metrics,
            path_digests,
            baseline: None,
            repeat_count: 1,
        })
    }

    /// Creates a protocol like [`Self::new`], with a `baseline`. If that is a setting's value, the value is also run.
    pub(super) fn with_baseline(
        task: &dyn Task,
        set: &[(String, Vec<String>)],
        language: Language,
        baseline: Option<&BaselineSpec>,
    ) -> Result<Self> {
        let protocol = Self::new(task, set, language)?;
        let Some(BaselineSpec::Setting { key, value }) = baseline else {
            return Ok(Self { baseline: baseline.cloned(), ..protocol });
        };
        let value = Self::new(task, &[(key.clone(), vec![value.clone()])], language)?.list_values(key).remove(0);
        let mut values = protocol.list_values(key);
        if values.iter().all(|other| *other == value) {
            return Err(Error::Usage(format!(
                "--baseline {key}={value} needs another value to test against it, as in --set {key}={value},OTHER"
            )));
        }
        values.push(value.clone());
        let protocol = Self::new(task, &[set, &[(key.clone(), values)]].concat(), language)?;
        let key = protocol
            .label_keys
            .iter()
            .find(|declared| declared.eq_ignore_ascii_case(key))
            .map_or(key.as_str(), |key| key);
        Ok(Self { baseline: Some(BaselineSpec::Setting { key: key.to_owned(), value }), ..protocol })
    }

    /// Returns the values of `key`, which is `inject` or a setting of the task.
    fn list_values(&self, key: &str) -> Vec<String> {
        match self.values.iter().find(|(declared, _)| declared.eq_ignore_ascii_case(key)) {
            Some((_, values)) => values.clone(),
            None if key.eq_ignore_ascii_case(MIN_CONFIDENCE.key) => self.min_confidences.clone(),
            None => self.injections.iter().map(Injection::to_string).collect(),
        }
    }

    /// Fills in the defaults that depend on the data.
    pub(super) fn fill_default_metrics(&mut self, task: &dyn Task, records: &[Record]) {
        if self.metrics.is_empty() {
            self.metrics = task.default_metrics(records).into_iter().map(str::to_owned).collect();
        }
    }

    /// Keeps only the first default of the metric, and of each setting that is not in `set`.
    pub(super) fn truncate_defaults(&mut self, task: &dyn Task, set: &[(String, Vec<String>)], records: &[Record]) {
        let is_default = |key: &str| !set.iter().any(|(requested_key, _)| requested_key.eq_ignore_ascii_case(key));
        self.values.iter_mut().filter(|(key, _)| is_default(key)).for_each(|(_, values)| values.truncate(1));
        if self.metrics.is_empty() {
            self.metrics = task.default_metrics(records).into_iter().take(1).map(str::to_owned).collect();
        }
    }

    /// Returns the number of rows per arm.
    pub(super) fn count_rows(&self) -> usize {
        self.build_settings_grid().len() * self.list_injection_settings().len() * self.metrics.len()
    }

    /// Returns each injection; `rewrite` once for each value of `min-confidence`.
    pub(super) fn list_injection_settings(&self) -> Vec<InjectionSetting> {
        let expand = |&injection: &Injection| -> Vec<_> {
            if injection != Injection::Rewrite || self.min_confidences.is_empty() {
                return vec![InjectionSetting { injection, min_confidence: None }];
            }
            self.min_confidences
                .iter()
                .map(|value| InjectionSetting { injection, min_confidence: value.parse().ok() })
                .collect()
        };
        self.injections.iter().flat_map(expand).collect()
    }

    /// Fails if `min-confidence` is set, but no injection reads it.
    pub(super) fn check_min_confidence(&self) -> Result<()> {
        if self.min_confidences.is_empty() || self.injections.contains(&Injection::Rewrite) {
            return Ok(());
        }
        Err(Error::Usage(format!(
            "min-confidence needs inject=rewrite, but inject is {}",
            self.list_values("inject").join(",")
        )))
    }

    pub(super) fn build_settings_grid(&self) -> Vec<Settings> {
        Settings::build_grid(&self.values)
    }

    /// Returns the pairs of `settings` whose key is in `label_keys` and satisfies `include_key`.
    pub(super) fn build_label(&self, settings: &Settings, include_key: impl Fn(&str) -> bool) -> Label {
        settings.iter().filter(|(key, _)| self.label_keys.contains(key) && include_key(key)).collect()
    }

    /// Returns every setting with all its values, joined by commas.
    pub(super) fn to_full_label(&self) -> Label {
        let injections = self.list_values("inject");
        let values = self.values.iter().map(|(key, values)| (*key, values.join(",")));
        let min_confidence =
            (!self.min_confidences.is_empty()).then(|| (MIN_CONFIDENCE.key, self.min_confidences.join(",")));
        values
            .chain([("inject", injections.join(","))])
            .chain(min_confidence)
            .chain([("metric", self.metrics.join(","))])
            .collect()
    }
}

fn parse_injection(task: &dyn Task, name: &str) -> Result<Injection> {
    let injection =
        match_name("injection", name, Injection::VARIANTS)?.parse().expect("the name is in Injection::VARIANTS");
    match task.check_injection(injection) {
        Some(reason) => Err(Error::Usage(format!("inject={injection} is not supported by {}: {reason}", task.name()))),
        None => Ok(injection),
    }
}

/// Collects `values` without duplicates, which would make the multiple-comparison correction too strict.
pub(super) fn collect_distinct<T: PartialEq>(values: impl IntoIterator<Item = Result<T>>) -> Result<Vec<T>> {
    let mut distinct_values = Vec::new();
    for value in values {
        let value = value?;
        if !distinct_values.contains(&value) {
            distinct_values.push(value);
        }
    }
    Ok(distinct_values)
}

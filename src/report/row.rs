//! A comparison or a contrast as a row of a table, and the keys that distinguish rows.

use super::contrast::Contrast;
use super::label::Label;
use super::{Comparison, PaperScores};
use crate::stats::Effect;

#[derive(Clone, Copy)]
pub(super) struct ReportRow<'a> {
    pub(super) setting: &'a Label,
    pub(super) resolver: &'a str,
    pub(super) metric: &'a str,
    /// The baseline of a contrast.
    pub(super) baseline: Option<&'a str>,
    pub(super) effect: &'a Effect,
    pub(super) paper: Option<PaperScores>,
}

/// The setting, resolver and metric of a row.
pub(super) type RowKey<'a> = (&'a Label, &'a str, &'a str);

impl<'a> From<&'a Comparison> for ReportRow<'a> {
    fn from(Comparison { setting, resolver, metric, effect, paper, .. }: &'a Comparison) -> Self {
        Self { setting, resolver, metric, baseline: None, effect, paper: *paper }
    }
}

impl<'a> From<&'a Contrast> for ReportRow<'a> {
    fn from(Contrast { setting, resolver, metric, baseline, effect, .. }: &'a Contrast) -> Self {
        Self { setting, resolver, metric, baseline: Some(baseline), effect, paper: None }
    }
}

impl<'a> ReportRow<'a> {
    /// Returns a key that a comparison shares with its contrasts.
    pub(super) fn get_key(self) -> RowKey<'a> {
        (self.setting, self.resolver, self.metric)
    }

    /// Returns the row's coordinates: its settings, resolver and metric as key-value pairs.
    pub(super) fn list_coordinates(self) -> impl Iterator<Item = (&'a str, &'a str)> {
        self.setting.iter().chain([("resolver", self.resolver), ("metric", self.metric)])
    }

    /// Returns the value of the coordinate `key`.
    pub(super) fn get_coordinate(self, key: &str) -> Option<&'a str> {
        self.list_coordinates().find(|(name, _)| *name == key).map(|(_, value)| value)
    }

    /// Returns the coordinates whose key is in `keys`.
    pub(super) fn select_coordinates(self, keys: &[&str]) -> Label {
        self.list_coordinates().filter(|(key, _)| keys.contains(key)).collect()
    }
}

/// Converts comparisons or contrasts to rows.
pub(super) fn to_rows<'a>(source: impl IntoIterator<Item: Into<ReportRow<'a>>>) -> Vec<ReportRow<'a>> {
    source.into_iter().map(Into::into).collect()
}

/// Returns the keys whose value differs among `rows`, or is absent from some, in order of first occurrence.
pub(super) fn list_varying_keys<'a>(rows: &[ReportRow<'a>]) -> Vec<&'a str> {
    let mut keys = Vec::new();
    for (key, _) in rows.iter().flat_map(|row| row.list_coordinates()) {
        if !keys.contains(&key) {
            keys.push(key);
        }
    }
    keys.retain(|key| rows.iter().any(|row| row.get_coordinate(key) != rows[0].get_coordinate(key)));
    keys
}

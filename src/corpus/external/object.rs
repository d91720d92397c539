//! Typed access to the keys of one JSON document.

use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use crate::corpus::jsonl::Confidences;
use crate::corpus::jsonl::PREDICTED_CLUSTERS;
use crate::corpus::jsonl::values::{convert_integral_floats, scalar_to_string};

/// The keys that hold lists of mentions, in order of precedence.
pub(super) const CLUSTER_KEYS: [&str; 3] = ["clusters_token_offsets", PREDICTED_CLUSTERS, "clusters"];

/// The keys of one document. Keys are case-insensitive, and a null value is treated as missing.
pub(super) struct PredictionObject(pub Map<String, Value>);

impl PredictionObject {
    pub(super) fn has_key(&self, key: &str) -> bool {
        self.0.contains_key(key)
    }

    pub(super) fn take_value<T: DeserializeOwned>(&mut self, key: &str) -> Result<T, String> {
        let value = self.0.swap_remove(key).ok_or_else(|| format!("the key `{key}` is missing"))?;
        serde_json::from_value(convert_integral_floats(value)).map_err(|error| format!("in `{key}`: {error}"))
    }

    /// Takes the clusters under `key`, dropping null mentions. fastcoref writes null for a mention that it cannot
    /// align.
    pub(super) fn take_clusters(&mut self, key: &str) -> Result<Vec<Vec<[usize; 2]>>, String> {
        let clusters: Vec<Vec<Option<[usize; 2]>>> = self.take_value(key)?;
        Ok(clusters.into_iter().map(|cluster| cluster.into_iter().flatten().collect()).collect())
    }

    /// Counts the null mentions under the first key of clusters that the object has.
    pub(super) fn count_null_mentions(&self) -> usize {
        let clusters = CLUSTER_KEYS.iter().find_map(|&key| self.0.get(key));
        let clusters = clusters.and_then(Value::as_array).into_iter().flatten().filter_map(Value::as_array);
        clusters.flatten().filter(|mention| mention.is_null()).count()
    }

    /// Returns whether `sentences` is an empty list.
    pub(super) fn has_no_sentences(&self) -> bool {
        self.0.get("sentences").and_then(Value::as_array).is_some_and(Vec::is_empty)
    }

    /// Takes the predicted chains. If `predicted_clusters` is present, `clusters` contains the gold chains.
    pub(super) fn take_predicted_clusters(&mut self) -> Result<Vec<Vec<[usize; 2]>>, String> {
        self.take_clusters(if self.has_key(PREDICTED_CLUSTERS) { PREDICTED_CLUSTERS } else { "clusters" })
    }

    /// Takes `confidences`, which has the shape of the predicted clusters, with null for a mention without one.
    pub(super) fn take_confidences(&mut self) -> Result<Confidences, String> {
        let clusters = [PREDICTED_CLUSTERS, "clusters"].iter().find_map(|&key| self.0.get(key));
        let Some(clusters) = clusters.filter(|_| self.has_key("confidences")).cloned() else {
            return Ok(Confidences::new());
        };
        let clusters: Vec<Vec<Option<[usize; 2]>>> = serde_json::from_value(convert_integral_floats(clusters))
            .map_err(|error| format!("in `clusters`: {error}"))?;
        let confidences: Vec<Vec<Option<f32>>> = self.take_value("confidences")?;
        if !clusters.iter().map(Vec::len).eq(confidences.iter().map(Vec::len)) {
            return Err("`confidences` must have one value for each mention of each cluster".to_owned());
        }
        if let Some(value) = confidences.iter().flatten().flatten().find(|value| !(0.0..=1.0).contains(*value)) {
            return Err(format!("each of `confidences` must be from 0 to 1, but one is {value}"));
        }
        let pairs = clusters.into_iter().flatten().zip(confidences.into_iter().flatten());
        Ok(pairs.filter_map(|(offsets, confidence)| offsets.zip(confidence)).collect())
    }

    pub(super) fn get_first_item(&self, key: &str) -> Option<&Value> {
        self.0.get(key)?.get(0)
    }

    pub(super) fn find_id(&self) -> Option<String> {
        match ["id", "doc_id", "doc_key", "docid", "_id"].iter().find_map(|&key| self.0.get(key))? {
            Value::String(id) => Some(id.clone()),
            value => scalar_to_string(value.clone()).or_else(|| Some(value.to_string())),
        }
    }
}

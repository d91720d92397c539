//! Renders a document as one line of JSON, with its chains and the resolver's additional output.

use serde_json::{Value, json};

use super::explanation;
use crate::corpus::jsonl::CodePointIndex;
use crate::document::{Chains, Document, Mention};
use crate::inject::list_canonical_names;
use crate::resolve::Explanation;

/// Returns a JSON line with `id`, `text` and `clusters`; `confidences` in the shape of `clusters`, null for a link without one;
/// and any `bridges`, `exophora` and `explanations`.
pub(crate) fn render_json_line(document: &Document, chains: &Chains, explanations: Option<&[Explanation]>) -> String {
    let code_points = CodePointIndex::new(&document.text);
    let mut line = json!({"id": document.id, "text": document.text, "clusters": code_points.to_clusters(chains)});
    let list_confidences = |chain: &[Mention]| {
        chain.iter().map(|mention| mention.confidence.map(explanation::round_to_thousandths)).collect::<Value>()
    };
    line["confidences"] = chains.iter().map(list_confidences).collect();
    line["canonical_names"] = json!(list_canonical_names(document, chains));
    code_points.serialize_references(chains).for_each(|(key, value)| line[key] = value);
    if let Some(explanations) = explanations {
        line["explanations"] = explanation::to_json(&code_points, explanations);
    }
    format!("{line}\n")
}

//! Evaluates each method with and without the IsVoc and centroid features.

use strum::VariantArray;

use super::{BuiltInRanker, RussianCorpus, build_score_rows, count_resolutions};
use crate::document::Document;
use crate::resolve::russian::{
    BaselineFeatureConfig, DomainDictionary, OperatingPoint, PronounDecision, RankingMethod, ThresholdedBaselines,
    resolve_lexicographic,
};
use crate::study::Table;
use crate::train::russian::{build_domain_dictionary, build_labelled_documents};
use crate::{Context, Error, Result};

/// The published recall and precision of the lexicographic method, without and with IsVoc.
const PAPER_LEXICOGRAPHIC: [[f64; 2]; 2] = [[0.937, 0.424], [0.937, 0.519]];
/// The published recall and precision of the support vector machine at each operating point.
const PAPER_SVM: [[f64; 2]; 3] = [[0.973, 0.742], [0.754, 0.807], [0.456, 0.903]];
/// The approximate limit on training text, sampled at regular intervals. Five features need few examples.
const MAX_TRAINING_BYTES: usize = 3_000_000;

pub(super) fn compare_methods(
    context: &Context,
    corpus: &RussianCorpus,
    ranker: &BuiltInRanker,
    seed: u64,
) -> Result<Table> {
    let byte_count: usize = corpus.train.iter().map(|record| record.source.text.len()).sum();
    let sample: Vec<_> = corpus.train.iter().step_by(byte_count.div_ceil(MAX_TRAINING_BYTES).max(1)).cloned().collect();
    let (train, mut terms) = (
        build_labelled_documents(context, &sample)?,
        DomainDictionary::new(&build_domain_dictionary(context, &sample)?),
    );
    if train.is_empty() {
        return Err(Error::Data(format!("{} has no training documents with `clusters` and pronouns", corpus.name)));
    }
    terms.product = terms.product.filter(|_| sample.iter().any(|record| record.other_keys.contains_key("product")));

    let decide = |method: &dyn Fn(&Document) -> Vec<PronounDecision>| -> Vec<_> {
        corpus.texts.iter().map(|text| method(&text.document)).collect()
    };
    let mut method_rows = Vec::new();
    let mut add_rows = |system: &str, decisions: &[Vec<PronounDecision>], threshold, paper: Option<[f64; 2]>| {
        let paper = paper.map_or([None; 2], |paper| paper.map(Some));
        method_rows.extend(build_score_rows(
            system,
            &count_resolutions(&corpus.texts, decisions, threshold),
            paper,
            seed,
        ));
    };
    add_rows("nearest", &decide(&|text| ranker.weights.predict(RankingMethod::Nearest, text, &terms)), f32::MIN, None);
    let format_ablation = |is_used, feature| if is_used { String::new() } else { format!(" -{feature}") };
    for is_voc in [true, false] {
        let (system, paper) =
            (format!("lexicographic{}", format_ablation(is_voc, "IsVoc")), PAPER_LEXICOGRAPHIC[usize::from(is_voc)]);
        add_rows(&system, &decide(&|text| resolve_lexicographic(text, &terms, is_voc)), f32::MIN, Some(paper));
    }
    let fitted = [(true, true), (false, true), (true, false), (false, false)].map(|(is_voc, centroid)| {
        let inputs = BaselineFeatureConfig { is_voc, centroid };
        (inputs, ThresholdedBaselines::fit(&train, &terms, inputs, seed))
    });
    for method in [RankingMethod::Lda, RankingMethod::Svm] {
        for (BaselineFeatureConfig { is_voc, centroid }, filtered) in &fitted {
            let decisions = decide(&|text| filtered.predict(method, text, &terms));
            for (&point, paper) in OperatingPoint::VARIANTS.iter().zip(PAPER_SVM) {
                let system = format!(
                    "{method}{}{} {point}",
                    format_ablation(*is_voc, "IsVoc"),
                    format_ablation(*centroid, "centroid")
                );
                let paper = (method == RankingMethod::Svm && *is_voc && *centroid).then_some(paper);
                add_rows(&system, &decisions, filtered.get_thresholds(method).get_threshold(point), paper);
            }
        }
    }
    let decisions = ranker.resolve_texts(&corpus.texts);
    for &point in OperatingPoint::VARIANTS {
        add_rows(&format!("ranker {point}"), &decisions, ranker.weights.thresholds.get_threshold(point), None);
    }
    Ok(corpus.build_table("methods", "Each method on the text as it is; a minus marks what is left out", method_rows))
}

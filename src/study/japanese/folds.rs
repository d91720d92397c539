//! The predictions of every model for every anaphor, from cross-validation by document.

use crate::Result;
use crate::learn::folds::create_stratified_folds;
use crate::resolve::japanese::{
    AnaphoraClassifier, AnaphoraType, AntecedentSelector, AntecedentSelectors, ClassifierContext, JapaneseExample,
    RelationFeatureSet, UnannotatedPolicy,
};

const FOLD_COUNT: usize = 10;

/// An anaphora type and an antecedent index; `None` if the analyser did not detect the anaphor.
pub(super) type AnaphorPrediction = Option<(AnaphoraType, Option<usize>)>;

/// The predictions for one anaphor by the models that were not trained on its document.
#[derive(Clone, Default)]
pub(super) struct ModelPredictions {
    /// The antecedents selected, given the gold type, by: the nearest-candidate baseline, one common model, separate
    /// models, and the indirect model without association features.
    pub selections: [Option<usize>; 4],
    /// The majority type with the nearest candidate, followed by the prediction for each of [`Context::ALL`].
    pub systems: [AnaphorPrediction; 6],
    /// The predictions of the baseline and the built-in configuration, with unmarked anaphors counted as exophoric.
    pub on_all: [AnaphorPrediction; 2],
}

/// Returns the held-out predictions for the `examples` of each document.
pub(super) fn cross_validate(
    context: &crate::Context,
    examples: &[Vec<JapaneseExample>],
    seed: u64,
) -> Result<Vec<Vec<ModelPredictions>>> {
    let groups: Vec<Vec<usize>> = (0..examples.len()).map(|document| vec![document]).collect();
    let folds = create_stratified_folds(
        &groups,
        |group| examples[group[0]].first().map(|first| first.anaphora),
        FOLD_COUNT,
        seed,
    );
    let (mut predictions, progress) =
        (vec![Vec::new(); examples.len()], context.start_progress("cross-validating", folds.len()));
    // Folds run sequentially, because each kernel matrix takes 32 MB.
    for fold in folds {
        let models =
            FoldModels::train(&fold.train.iter().flat_map(|&document| &examples[document]).collect::<Vec<_>>(), seed);
        for document in fold.test {
            predictions[document] = examples[document].iter().map(|example| models.predict_example(example)).collect();
        }
        progress.advance(1)?;
    }
    Ok(predictions)
}

struct FoldModels {
    separate: AntecedentSelectors,
    common: AntecedentSelector,
    unassociated: AntecedentSelector,
    /// The majority type and a classifier for each context.
    on_marked: (AnaphoraType, [AnaphoraClassifier; 5]),
    on_all: (AnaphoraType, AnaphoraClassifier),
}

impl FoldModels {
    fn train(examples: &[&JapaneseExample], seed: u64) -> Self {
        let separate = AntecedentSelectors::train(examples, seed);
        let (common, unassociated) = rayon::join(
            || {
                AntecedentSelector::train(
                    examples,
                    &[AnaphoraType::Direct, AnaphoraType::Indirect],
                    RelationFeatureSet::Both,
                    seed,
                )
            },
            || AntecedentSelector::train(examples, &[AnaphoraType::Indirect], RelationFeatureSet::Neither, seed),
        );
        let [marked, all] = [UnannotatedPolicy::Excluded, UnannotatedPolicy::Exophoric]
            .map(|rule| separate.select_for_examples(examples, rule));
        let [marked_majority, overall_majority] = [&marked, &all].map(|examples| {
            let count = |anaphora: &AnaphoraType| examples.iter().filter(|example| example.2 == *anaphora).count();
            AnaphoraType::ALL.into_iter().max_by_key(count).expect("there are types")
        });
        let on_marked =
            (marked_majority, ClassifierContext::ALL.map(|context| AnaphoraClassifier::train(&marked, context)));
        Self {
            on_all: (overall_majority, AnaphoraClassifier::train(&all, ClassifierContext::DEFAULT)),
            on_marked,
            separate,
            common,
            unassociated,
        }
    }

    fn predict_example(&self, example: &JapaneseExample) -> ModelPredictions {
        let Some(case) = &example.instance else { return ModelPredictions::default() };
        let (choices, nearest) = (self.separate.select(case), (!case.candidates.is_empty()).then_some(0));
        let separate = example.anaphora.and_then(|anaphora| choices.get_antecedent(anaphora));
        let classify = |classifier: &AnaphoraClassifier| {
            Some(classifier.classify(case, choices)).map(|anaphora| (anaphora, choices.get_antecedent(anaphora)))
        };
        let baseline = |anaphora| Some((anaphora, nearest));
        let (majority_type, classifiers) = &self.on_marked;
        ModelPredictions {
            selections: [nearest, self.common.select(case), separate, self.unassociated.select(case)],
            systems: std::array::from_fn(|index| {
                if index == 0 { baseline(*majority_type) } else { classify(&classifiers[index - 1]) }
            }),
            on_all: [baseline(self.on_all.0), classify(&self.on_all.1)],
        }
    }
}

use proptest::prelude::*;

use super::*;
use crate::analyse::analyse;
use crate::corpus::Record;
use crate::document::{Depth, Language, Source, Span};
use crate::resolve::by_name;

fn analyse_russian(text: &str) -> Document {
    analyse(&Source::new("", text).in_language(Language::Russian), Depth::Trees).unwrap()
}

/// Returns the text that `resolver` resolves each pronoun of `text` to.
fn resolve_to_strings(resolver: &str, text: &str) -> Vec<String> {
    let document = analyse_russian(text);
    let words = |explanation: &Explanation| {
        explanation.antecedent.map_or(explanation.unnamed.unwrap_or("NULL"), |span| document.slice(span)).to_owned()
    };
    by_name(resolver, 0).unwrap().explain(&document).unwrap().iter().map(words).collect()
}

#[test]
fn resolver_without_named_antecedent_selects_product_or_maker() {
    assert_eq!(
        resolve_to_strings("russian", "Купил 19 июля, в день, когда он появился в продаже. Очень им доволен."),
        ["*", "*"]
    );
    assert_eq!(resolve_to_strings("russian:method=nearest", "Зачем они так делают?"), ["#"]);
}

#[test]
fn resolver_does_not_link_plural_to_singular_through_ambiguous_pronoun() {
    assert_ne!(resolve_to_strings("russian", "Я купил телефон. Я доволен им. Зря они так сделали.")[1], "телефон");
}

#[test]
fn baselines_with_pronoun_chain_link_beyond_two_sentences() {
    let near = "Клавиатура супер! Иногда она непривычна. Ну и ладно. Зато она светится.";
    let far = "Клавиатура супер! Иногда непривычно. Ну и ладно. Зато она светится.";
    for method in ["nearest", "lexicographic", "lda", "svm"] {
        let resolver = format!("russian:method={method}");
        assert_eq!(resolve_to_strings(&resolver, near), ["Клавиатура", "Клавиатура"], "{method}");
        assert_eq!(resolve_to_strings(&resolver, far), ["NULL"], "{method}");
    }
}

#[test]
fn lexicographic_method_ranks_by_features_in_priority_order() {
    let choice = |text| resolve_to_strings("russian:method=lexicographic", text).remove(0);
    // IsVoc against Freq and Dist, Freq against Dist, and Dist alone.
    assert_eq!(choice("Камера упала. Кошка видела кошку. Она жива."), "Камера");
    assert_eq!(choice("Кошка видела кошку. Собака спала. Она жива."), "кошку");
    assert_eq!(choice("Кошка ушла. Собака спала. Она жива."), "Собака");
}

#[test]
fn precision_counts_link_to_misresolved_pronoun_as_incorrect() {
    let text = "Кошка Анны ушла. Она голодна. Она спит. Оно такое.";
    let words: Vec<Span> = analyse_russian(text).tokens.iter().map(|token| token.span).collect();
    let mut record = Record::new("", text);
    record.gold.chains =
        Some(Chains::new([vec![Span { end: words[1].end, ..words[0] }, words[4], words[7]], vec![words[1]]]));
    let text = LabelledDocument::new(analyse_russian(text), RussianKey::from_record(&record).unwrap().unwrap());
    let counts = ResolutionCounts::from_decisions(
        &text,
        &baselines::resolve_nearest(&text.document, &DomainDictionary::default()),
        f32::MIN,
    );
    assert_eq!(
        (counts.compute_recall(), counts.compute_precision(), counts.compute_link_precision()),
        (2.0 / 3.0, 0.0, 0.5)
    );
}

#[test]
fn parse_options_keeps_colon_in_path() {
    assert_eq!(
        parse_options(Some(r"terms=C:\a.txt:point=c")).unwrap()[1..3],
        [Some("c".into()), Some(r"C:\a.txt".into())]
    );
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 48, rng_seed: prop::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn stricter_operating_point_only_removes_links(
        text in "((он|его|им|Она|их|унего|Иван Петров|телефон|камеры|и|сказал|по|словам|[а-я]{1,7}|[-.,\"\n]) ){0,40}",
    ) {
        for method in ["ranker", "svm"] {
            let [loose, strict] = ["a", "c"].map(|point| resolve_to_strings(&format!("russian:method={method}:point={point}"), &text));
            prop_assert!(loose.iter().zip(&strict).all(|(loose, strict)| strict == loose || strict == "NULL"));
        }
        let chains = by_name("russian", 0).unwrap().resolve(&analyse_russian(&text)).unwrap();
        prop_assert!(chains.iter().flatten().filter_map(|mention| mention.confidence).all(|p| (0.0..=1.0).contains(&p)));
    }
}

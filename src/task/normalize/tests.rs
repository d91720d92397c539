use proptest::prelude::*;
use unicode_normalization::UnicodeNormalization;

use super::*;
use crate::analyse::analyse;
use crate::document::{Depth, Language, Source};

fn join_content_words(text: &str, language: Language) -> String {
    let document = analyse(&Source::new("", text).in_language(language), Depth::Tokens).unwrap();
    let normalized = NormalizedText::new(&document);
    let forms = (0..document.tokens.len()).map(|token| normalized.get_form(token));
    forms.filter(|form| form.is_content()).map(|form| &*form.text).collect::<Vec<_>>().join(" ")
}

#[track_caller]
fn assert_content_words(language: Language, cases: &[(&str, &str)]) {
    for (text, expected) in cases {
        assert_eq!(join_content_words(text, language), *expected, "{text:?}");
    }
}

#[test]
fn normalized_text_equivalent_code_points_give_one_spelling() {
    assert_content_words(
        Language::English,
        &[
            ("a nai\u{308}ve E\u{301}clair", "naïve éclair"),
            ("the ﬁrst oﬃce of Ｔｏｋｙｏ™", "first office tokyo"),
            ("ma\u{ad}chine non‑stop", "machine non-stop"),
        ],
    );
    assert_content_words(Language::Russian, &[("Она\u{301} пила\u{301} чаи\u{306} и ѐла", "пила чай ела")]);
}

#[test]
fn normalized_text_line_end_hyphen_joins_words_and_keeps_compounds() {
    assert_content_words(
        Language::English,
        &[
            ("the con-\ntainer was man-\r\n  aged", "container managed"),
            ("a high-\nspeed Anglo-\nSaxon ship", "high speed anglo saxon ship"),
            ("a water-mill and a water-\nmill", "water mill water mill"),
            ("a non-linear or non-\nlinear model", "non-linear non-linear model"),
            ("first-\nand second-order", "first second order"),
            ("a tele\u{ad}\nscope", "telescope"),
            ("prices fell -\nsharply in 1990-\n1995", "prices fell sharply 1990 1995"),
        ],
    );
    assert_content_words(Language::Russian, &[("кто-\nто купил холо-\nдильник", "кто-то купил холодильник")]);
}

#[test]
fn normalized_text_names_with_numbers_or_symbols_are_single_words() {
    assert_content_words(
        Language::English,
        &[
            ("COVID-19 and IL-\n6 in 3-4 days", "covid-19 il-6 3 4 days"),
            ("F#, C++17 and C.", "f# c++ 17 c"),
            ("see issue#12", "see issue 12"),
        ],
    );
    assert_content_words(Language::Russian, &[("код на C++ и C#", "код c++ c#")]);
}

#[test]
fn normalized_text_acronyms_are_content_outside_headlines() {
    assert_content_words(
        Language::English,
        &[
            ("It gave us the US IT budget of the WHO", "gave US IT budget WHO"),
            ("ACME SAYS IT WILL RAISE PRICES", "acme says raise prices"),
            ("I did NOT go", "go"),
        ],
    );
}

#[test]
fn repair_text_changes_only_divided_and_unnormalized_words() {
    let repaired = repair_text("The ﬁrm's pro-\nduction isn't high-\nspeed.", Language::English).unwrap();
    assert_eq!(repaired, "The firm's production isn't high-\nspeed.");
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 200, rng_seed: prop::test_runner::RngSeed::Fixed(0), ..ProptestConfig::default() })]

    #[test]
    fn normalized_text_nfd_input_equals_nfc_input(text in "([a-céñüÅ]{3,5}|US|19|[-+#\u{ad}\n ]){0,10}") {
        let decomposed: String = text.nfd().collect();
        let [actual, expected] = [&decomposed, &text].map(|text| repair_text(text, Language::English).unwrap());
        prop_assert_eq!(actual, expected);
    }
}

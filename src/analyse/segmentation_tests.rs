//! Sentence boundaries, decomposed text and the general language profile.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use unicode_normalization::UnicodeNormalization;

use super::analyse;
use crate::document::{Depth, Document, Source, is_token_separator};

fn analyse_text(code: &str, text: &str, depth: Depth) -> Document {
    analyse(&Source::new("text", text).in_language(code.parse().unwrap()), depth).unwrap()
}

fn collect_forms(document: &Document) -> Vec<&str> {
    (0..document.tokens.len()).map(|token| document.form(token)).collect()
}

/// Checks that each of `cases`, in which `|` marks the boundaries, is split there.
#[track_caller]
fn assert_boundaries(code: &str, cases: &[&str]) {
    let mark_boundaries = |case: &&str| {
        let document = analyse_text(code, &case.replace('|', " "), Depth::Tokens);
        document.sentences.iter().map(|sentence| document.slice(sentence.span)).collect::<Vec<_>>().join("|")
    };
    assert_eq!(cases.iter().map(mark_boundaries).collect::<Vec<_>>(), cases);
}

#[test]
fn citation_number_after_full_stop_ends_the_sentence() {
    assert_boundaries(
        "en",
        &[
            "Glaciers are retreating.3|Summers melt them.4,7|Rivers depend on it.10-12|Farms suffer.",
            "The dose was halved.[1][2]|Nobody objected.¹²|It was called “safe.”5|Trials went on.",
            "This was shown by Lee et al.8|Others disagree (in part).9–11|We do not.",
            "Consent is defined in Art.7 GDPR and costs 2.5 Euro.",
        ],
    );
    assert_boundaries("ru", &["Ледники отступают.3,4|Реки мелеют."]);
}

#[test]
fn list_marker_stays_with_its_item() {
    assert_boundaries(
        "en",
        &[
            "1.) Open the valve.|2.) Wait a minute.|3.) Close the valve.",
            "1. Open the valve.|2. Wait a minute.|3. Close the valve.",
            "1) Open the valve.|2) Wait a minute.",
            "(a) Open the valve.|(b) Wait a minute.",
            "a. Open the valve.|b. Wait a minute.",
            "Do this: 1. Open the valve.|2. Wait a minute.",
            "The answer was 12.|Nobody knew it.",
        ],
    );
}

#[test]
fn reference_abbreviation_does_not_end_the_sentence() {
    assert_boundaries(
        "en",
        &[
            "The letter was excluded under Fed. R. Evid. 802.|The jury never saw it.",
            "See Hale v. Moss, 12 F. Supp. 2d 34 (9th Cir. 1998).|It cites 42 U.S.C. § 1983.",
            "It appeared in Proc. Natl. Acad. Sci. 12 and in J. Biol. Chem. 270.|Few read it.",
            "Rates are set by the Fed.|The banks follow.",
        ],
    );
    assert_boundaries("ru", &["Он живёт в мкр. Северный на просп. Мира.|Проф. Орлов живёт в дер. Ольховка."]);
}

#[test]
fn general_profile_splits_by_unicode_rules() {
    assert_boundaries("fr", &["M. Roux vend 2,5 kg\nde thé, etc. et du café.|Est-il cher ?|Non."]);
    assert_boundaries("hi", &["वह घर गया।|वह सो गया।"]);
    let document = analyse_text("fr", "L’eau qu'il boit", Depth::Trees);
    assert_eq!(collect_forms(&document), ["L’", "eau", "qu'", "il", "boit"]);
    assert_eq!((document.depth, document.pronoun(3).is_some()), (Depth::Tokens, true));
}

#[test]
fn decomposed_text_is_analysed_as_composed_text_with_original_offsets() {
    for (code, text) in [("ru", "Зоя нашла чайник. Её брат сидел с ней."), ("en", "É. Zoë left the café. She ran.")]
    {
        let decomposed_text: String = text.nfd().collect();
        let [composed, decomposed] = [text, &decomposed_text].map(|text| analyse_text(code, text, Depth::Trees));
        let describe = |document: &Document| -> Vec<_> {
            let tokens = document.tokens.iter().enumerate();
            tokens
                .map(|(index, token)| (document.lemma(index).to_owned(), token.pos, token.head, token.sentence))
                .collect()
        };
        assert_eq!(describe(&decomposed), describe(&composed));
        assert_eq!(decomposed.text, decomposed_text);
        let forms = collect_forms(&decomposed).into_iter().map(|form| form.nfc().collect::<String>());
        assert_eq!(forms.collect::<Vec<_>>(), collect_forms(&composed));
    }
}

#[test]
fn run_without_white_space_above_the_limit_is_one_token() {
    let run = "x;y.z/".repeat(11_000);
    for code in ["en", "ru", "fr"] {
        let document = analyse_text(code, &format!("Data: {run} ends."), Depth::Tokens);
        assert!(collect_forms(&document) == ["Data", ":", &run, "ends", "."], "{code}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 600, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn tokens_cover_every_visible_character(
        text in "([aAe12 .,:()\\[\\]'\"\n\u{301}\u{308}\u{323}\u{338}=е\u{1100}\u{1161}]|al\\.|Fed|\\. ){0,16}",
        code in prop::sample::select(vec!["en", "fr", "ru"]),
    ) {
        let document = analyse_text(code, &text, Depth::Tokens);
        prop_assert_eq!(collect_forms(&document).concat(), text.replace(is_token_separator, ""));
    }
}

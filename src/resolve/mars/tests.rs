use super::Indicator::*;
use super::Version::*;
use super::{Indicator, Mars, Version};
use crate::resolve::classic::tests::get_antecedent_text;

/// Asserts that `version` selects `expected_with`, and `expected_without` when `indicator` is disabled.
#[track_caller]
fn assert_indicator_decides(
    version: Version,
    indicator: Indicator,
    trees: &str,
    expected_with: &str,
    expected_without: &str,
) {
    let mut mars = Mars::new(version);
    assert_eq!(get_antecedent_text(&mars, trees), expected_with);
    mars.weights[indicator] = 0.0;
    assert_eq!(get_antecedent_text(&mars, trees), expected_without);
}

/// Asserts that `version` selects `expected`, and that the previous version selects `expected_previous`.
#[track_caller]
fn assert_version_differs(version: Version, trees: &str, expected: &str, expected_previous: &str) {
    assert_eq!(get_antecedent_text(&Mars::new(version), trees), expected);
    assert_eq!(
        get_antecedent_text(&Mars::new(if version == Mars06 { Mars02 } else { Mars98 }), trees),
        expected_previous
    );
}

const CUP_AND_PLATE: &str = "nsubj(we) took obj(det(the) cup) conj(cc(but) left obj(det(the) plate))";

#[test]
fn mars_with_equal_scores_selects_nearest_candidate() {
    assert_eq!(get_antecedent_text(&Mars::new(Mars98), &format!("{CUP_AND_PLATE} | nsubj(it) fell")), "the plate");
}

#[test]
fn first_noun_phrase_indicator_prefers_sentence_initial_candidate() {
    assert_indicator_decides(
        Mars98,
        FirstNounPhrase,
        "nsubj(det(the) cup) hit obj(det(the) plate) | nsubj(it) fell",
        "the cup",
        "the plate",
    );
}

#[test]
fn indicating_verb_indicator_prefers_object_of_listed_verb() {
    let trees = format!("{} | nsubj(it) fell", CUP_AND_PLATE.replace("took", "examined=examine"));
    assert_indicator_decides(Mars98, IndicatingVerb, &trees, "the cup", "the plate");
}

#[test]
fn reiteration_indicators_prefer_repeated_candidate() {
    let (cups, plates) = ("buy obj(cups=cup/NNS)", "buy obj(plates=plate/NNS)");
    assert_indicator_decides(
        Mars98,
        RepeatedOnce,
        &format!("{cups} | {CUP_AND_PLATE} | nsubj(it) fell"),
        "the cup",
        "the plate",
    );
    let trees = format!("{cups} | {cups} | {plates} | {CUP_AND_PLATE} | nsubj(it) fell");
    assert_indicator_decides(Mars98, RepeatedOften, &trees, "the cup", "the plate");
}

#[test]
fn collocation_indicator_prefers_candidate_with_same_verb_and_role() {
    let trees =
        "nsubj(you) press obj(det(the) key) conj(cc(and) turn obj(det(the) volume)) | press obj(it) advmod(again)";
    assert_indicator_decides(Mars98, Collocation, trees, "the key", "the volume");
}

#[test]
fn immediate_reference_indicator_prefers_object_of_conjoined_verb() {
    let trees = "nsubj(det(the) robot) lifts obj(det(the) lid) conj(cc(and) drops obj(it))";
    assert_indicator_decides(Mars98, ImmediateReference, trees, "the lid", "the robot");
}

#[test]
fn term_indicator_in_mars98_prefers_repeated_compound() {
    let trees = "buy obj(compound(toner) cartridges=cartridge/NNS) | buy obj(trays=tray/NNS) | \
        nsubj(we) took obj(det(the) compound(toner) cartridge) conj(cc(but) left obj(det(the) tray)) | nsubj(it) fell";
    assert_indicator_decides(Mars98, Term, trees, "the toner cartridge", "the tray");
}

#[test]
fn term_indicator_in_mars02_prefers_keyword() {
    let trees = format!("buy obj(compound(cup) holders/NNS) | {CUP_AND_PLATE} | nsubj(it) fell");
    assert_indicator_decides(Mars02, Term, &trees, "the cup", "the plate");
    assert_version_differs(Mars02, &trees, "the cup", "the plate");
}

#[test]
fn indefinite_indicator_penalises_indefinite_candidate() {
    assert_indicator_decides(
        Mars98,
        Indefinite,
        "nsubj(we) took obj(det(the) cup) conj(left obj(det(a) plate)) | nsubj(it) fell",
        "the cup",
        "a plate",
    );
}

#[test]
fn prepositional_indicator_penalises_object_of_preposition() {
    let trees = "nsubj(you) insert obj(det(the) cassette) obl(case(into) det(the) recorder) | nsubj(it) fits";
    assert_indicator_decides(Mars98, Prepositional, trees, "the cassette", "the recorder");
}

#[test]
fn distance_indicators_prefer_nearer_sentence() {
    let (cup, plate) = ("nsubj(det(the) cup) fell", "nsubj(we) took obj(det(the) plate)");
    assert_indicator_decides(
        Mars98,
        SameSentence,
        &format!("{cup} | {plate} advcl(mark(as) nsubj(it) shone)"),
        "the plate",
        "the cup",
    );
    let indefinite = "nsubj(we) sat obl(case(on) det(a) plate)";
    assert_indicator_decides(
        Mars98,
        OneSentenceBack,
        "nsubj(det(the) cup) fell | nsubj(we) took obj(det(a) plate) | nsubj(it) shone",
        "a plate",
        "the cup",
    );
    assert_indicator_decides(
        Mars98,
        TwoSentencesBack,
        &format!("nsubj(we) took obj(det(the) cup) | {indefinite} | nsubj(it) shone"),
        "a plate",
        "the cup",
    );
}

#[test]
fn candidate_window_in_mars02_extends_to_three_sentences() {
    let (cup, filler) = ("nsubj(det(the) cup) fell", "nsubj(we) sang");
    assert_version_differs(Mars02, &format!("{cup} | {filler} | {filler} | nsubj(it) shone"), "the cup", "");
    let trees = format!("{cup} | nsubj(we) took obj(det(the) plate) | {filler} | wash obj(it)");
    assert_indicator_decides(
        Mars02,
        ThreeSentencesBack,
        &trees.replace("wash obj(it)", "sit obl(case(on) it)"),
        "the plate",
        "the cup",
    );
}

#[test]
fn boost_pronoun_indicator_prefers_pronoun_candidate() {
    let trees = "nsubj(we) saw obj(him) conj(cc(and) met obj(Bill)) | nsubj(he) left";
    assert_indicator_decides(Mars02, BoostPronoun, trees, "him", "Bill");
    assert_version_differs(Mars02, trees, "him", "Bill");
}

#[test]
fn parallelism_indicator_prefers_candidate_with_same_role() {
    let trees = "nsubj(we) said ccomp(nsubj(det(the) cup) hit obj(det(the) plate)) | nsubj(it) fell";
    assert_indicator_decides(Mars02, Parallelism, trees, "the cup", "the plate");
}

#[test]
fn frequent_candidate_indicator_prefers_frequent_candidate() {
    let filler = "nsubj(we) sang | ".repeat(4);
    let trees = format!(
        "wash obj(det(the) cup) | dry obj(it) | buy obj(plates=plate/NNS) | {filler} {CUP_AND_PLATE} | nsubj(it) fell"
    );
    assert_indicator_decides(Mars02, FrequentCandidate, &trees, "the cup", "the plate");
}

#[test]
fn mars02_skips_non_nominal_it() {
    assert_version_differs(Mars02, "nsubj(det(the) cup) fell | nsubj(it) rained=rain", "", "the cup");
}

#[test]
fn mars02_rejects_candidate_with_animacy_mismatch() {
    assert_version_differs(
        Mars02,
        "nsubj(det(the) hammer) hit obj(det(the) doctor) | nsubj(she) fell",
        "the doctor",
        "the hammer",
    );
}

#[test]
fn mars02_rejects_coargument_of_pronoun() {
    assert_version_differs(Mars02, "nsubj(Bill) came | nsubj(Tom) thanked obj(him)", "Bill", "Tom");
}

#[test]
fn mars98_rejects_candidates_with_gender_or_number_mismatch() {
    let trees = "nsubj(Tom) gave iobj(Mary) obj(books/NNS) | nsubj(she) left";
    assert_eq!(get_antecedent_text(&Mars::new(Mars98), trees), "Mary");
}

#[test]
fn mars06_allows_singular_antecedent_for_they() {
    for (subject, text) in [
        ("det(the) committee", "the committee"),
        ("det(a) doctor", "a doctor"),
        ("det(every) boy", "every boy"),
        ("someone", "someone"),
        ("Acme:organization", "Acme"),
    ] {
        assert_version_differs(
            Mars06,
            &format!("buy obj(cups/NNS) | nsubj({subject}) said ccomp(nsubj(they) came)"),
            text,
            "cups",
        );
    }
    let boy = "buy obj(cups/NNS) | nsubj(det(the) boy) said ccomp(nsubj(they) came)";
    assert_eq!(get_antecedent_text(&Mars::new(Mars06), boy), "cups");
}

#[test]
fn selectional_preference_indicator_prefers_sentient_subject() {
    let trees =
        "nsubj(we) gave iobj(det(the) doctors=doctor/NNS) obj(det(the) cups=cup/NNS) | nsubj(they) complained=complain";
    assert_indicator_decides(Mars06, SelectionalPreference, trees, "the doctors", "the cups");
}

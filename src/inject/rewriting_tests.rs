//! `rewrite` and `substitute`, on texts in which `[words]1` marks a mention of chain 1.

use proptest::prelude::*;

use super::substitute::substitute_mentions;
use super::{Injection, KnownName, KnownNames, RewriteOptions, rewrite, rewrite_with};
use crate::analyse::analyse;
use crate::document::{Chains, Depth, Document, Source, Span};

fn parse_marked_text(markup: &str) -> (Document, Chains) {
    let (mut text, mut open, mut chains) = (String::new(), Vec::new(), vec![Vec::new(); 10]);
    let mut characters = markup.chars();
    while let Some(character) = characters.next() {
        match character {
            '[' => open.push(text.len()),
            ']' => {
                let chain = characters.next().and_then(|digit| digit.to_digit(10)).unwrap();
                chains[chain as usize].push(Span::new(open.pop().unwrap(), text.len()));
            }
            _ => text.push(character),
        }
    }
    (analyse(&Source::new("", text), Depth::Trees).unwrap(), Chains::new(chains))
}

/// Rewrites with first and second person included, so that their constraints are tested too.
fn rewrite_all_persons(markup: &str) -> String {
    rewrite_marked_text(markup, &RewriteOptions { all_persons: true, ..RewriteOptions::default() })
}

fn rewrite_marked_text(markup: &str, options: &RewriteOptions) -> String {
    let (document, chains) = parse_marked_text(markup);
    rewrite_with(&document, &chains, options).unwrap().source.text
}

fn substitute_marked_text(markup: &str) -> String {
    let (document, chains) = parse_marked_text(markup);
    substitute_mentions(&document, &chains).source.text
}

/// Asserts that each marked text, once rewritten, ends with the expected suffix.
#[track_caller]
fn assert_suffixes(cases: &[(&str, &str)]) {
    let results = cases.iter().map(|(markup, suffix)| (rewrite_all_persons(markup), suffix));
    let failures: Vec<_> = results.filter(|(text, suffix)| !text.ends_with(*suffix)).collect();
    assert!(failures.is_empty(), "{failures:#?}");
}

#[test]
fn rewrite_repairs_or_skips_ungrammatical_replacements() {
    assert_suffixes(&[
        ("[Acme Inc.]1 grew fast. Analysts like [it]1.", "Analysts like Acme Inc."),
        ("[James and Anna]1 came. Both of [them]1 ran.", "Both of them ran."),
        ("[The student]1 came. We need [his]1 or [her]1 laptop.", "We need his or her laptop."),
        ("[Ann]1 was here. [She]1's gone home.", "Ann has gone home."),
        ("[Ann]1 called. Do [you]1 want to come with [me]1?", "Do you want to come with me?"),
    ]);
}

#[test]
fn rewrite_adds_apostrophe_to_possessives() {
    assert_suffixes(&[
        ("[John]1 came back. We saw [his]1 house.", "We saw John's house."),
        ("[Mary]1 came back. We gave [her]1 [her]1 coat.", "We gave Mary Mary's coat."),
        ("[Mary]1 came back. We thanked [her]1 for the gift.", "We thanked Mary for the gift."),
        ("[Mary]1 came back. The coat was [hers]1.", "The coat was Mary's."),
        ("[The dogs]1 barked. [Their]1 owner woke.", "The dogs' owner woke."),
        ("[The children]1 slept. [Their]1 mother read.", "The children's mother read."),
        ("[James]1 didn’t come. [His]1 car broke down.", "James’s car broke down."),
        ("[John's]1 car broke down. [He]1 walked to [his]1 office.", "John walked to John's office."),
    ]);
}

#[test]
fn rewrite_expands_contractions() {
    assert_suffixes(&[
        ("[John]1 called. [He]1's late.", "John is late."),
        ("[John]1 called. [He]1’s been ill.", "John has been ill."),
        ("[John]1 called. [He]1's lost the key.", "John has lost the key."),
        ("[John]1 called. [He]1'd never seen snow.", "John had never seen snow."),
        ("[John]1 called. [He]1'd like a ticket.", "John would like a ticket."),
        ("[The girls]1 called. [They]1'll come if [they]1're free.", "The girls will come if the girls are free."),
    ]);
}

#[test]
fn rewrite_matches_capitalisation_of_position() {
    assert_suffixes(&[
        ("[The baker]1 came. We paid [him]1.", "We paid the baker."),
        ("We met [the baker]1. [He]1 smiled.", "The baker smiled."),
        ("We met [the baker]1. Ann said, \"[He]1 is kind.\"", "\"The baker is kind.\""),
        ("[Farmers]1 protested. Nobody heard [them]1.", "Nobody heard farmers."),
        ("[French farmers]1 protested. Nobody heard [them]1.", "Nobody heard French farmers."),
        ("[NASA]1 answered. We trust [it]1.", "We trust NASA."),
    ]);
}

#[test]
fn rewrite_inflects_verbs_to_agree_with_name() {
    assert_suffixes(&[
        ("[The team]1 won. [They]1 are happy.", "The team is happy."),
        (
            "[The team]1 won. [They]1've worked hard and [they]1 were lucky.",
            "The team has worked hard and the team was lucky.",
        ),
        ("[The team]1 won. [They]1 don't care.", "The team doesn't care."),
        (
            "[The team]1 won. [They]1 often watch films and carry flags.",
            "The team often watches films and carries flags.",
        ),
        ("[The team]1 won. [They]1 will come and go.", "The team will come and go."),
        ("[The team]1 won. Are [they]1 happy?", "Is the team happy?"),
        ("[The team]1 won. We let [them]1 go.", "We let the team go."),
        ("[Ann and Tom]1 won. [They]1 are happy.", "Ann and Tom are happy."),
        ("[The results]1 came. [It]1 shows a rise.", "The results show a rise."),
        ("[General Motors]1 grew. [It]1 makes cars.", "General Motors makes cars."),
    ]);
}

#[test]
fn rewrite_of_all_persons_requires_proper_name() {
    assert_suffixes(&[
        ("[I]1 lost [my]1 key.", "I lost my key."),
        ("[I]1 am [Mary Smith]1.", "I am Mary Smith."),
        ("Where are [you]1 going, [Mary]1?", "Where are you going, Mary?"),
        ("[Mary]1 spoke. [I]1 mean, it rained.", "I mean, it rained."),
        ("[The driver]1 said that [I]1 was late.", "that I was late."),
        (
            "[Mary]1 wrote: \"Today [I]1'm tired and [I]1 need [my]1 bed.\"",
            "\"Today Mary is tired and Mary needs Mary's bed.\"",
        ),
        ("Ask [Mary]1. Tom said that [you]1 have the key.", "that Mary has the key."),
        ("[Mary]1 wrote: \"[I]1 hurt [myself]1.\"", "\"I hurt myself.\""),
    ]);
}

#[test]
fn rewrite_skips_reflexives_and_fixed_expressions() {
    assert_suffixes(&[
        ("[John]1 fell. [He]1 hurt [himself]1.", "John hurt himself."),
        ("[John]1 is late, isn't [he]1?", "isn't he?"),
        (
            "We met [the man who lost [his]1 hat]1. [He]1 was cold.",
            "We met the man who lost his hat. The man was cold.",
        ),
    ]);
}

#[test]
fn rewrite_never_inserts_pronoun() {
    assert_eq!(rewrite_all_persons("[He]1 ate [his]1 favourite chocolate."), "He ate his favourite chocolate.");
    assert_eq!(rewrite_all_persons("[This]1 is good and [it]1 is cheap."), "This is good and it is cheap.");
    assert_eq!(rewrite_all_persons("[Someone]1 left [their]1 bag."), "Someone left their bag.");
    assert_eq!(
        rewrite_all_persons("When [he]1 came, [John]1 ate [his]1 cake."),
        "When John came, John ate John's cake."
    );
}

#[test]
fn rewrite_inserts_short_complete_names() {
    assert_suffixes(&[
        ("[The old baker, who lived in Leeds,]1 sold bread. [He]1 was proud.", ". The old baker was proud."),
        ("[A dog that Ann had found]1 barked. [It]1 was hungry.", ". The dog was hungry."),
        ("[John Smith (the]1 mayor) spoke. [He]1 was brief.", ". John Smith was brief."),
        ("John Smith [(the mayor]1) spoke. [He]1 was brief.", ". The mayor was brief."),
        ("[The Bank of England]1 acted. We trust [it]1.", "We trust the Bank of England."),
        ("[A lot of people]1 came. We fed [them]1.", "We fed a lot of people."),
        ("[The mayor]1 spoke. [He]1 was brief. We like [John Smith]1.", "John Smith was brief. We like John Smith."),
        ("[Every student]1 lost [his]1 book.", "Every student lost his book."),
        ("Prices [rose]1 again. [It]1 hurt.", "It hurt."),
    ]);
}

#[test]
fn rewrite_replaces_overlapping_mentions_once() {
    let family = "[John]1 loves [[his]1 parents]2. [They]2 live in Leeds.";
    assert_eq!(rewrite_all_persons(family), "John loves John's parents. John's parents live in Leeds.");
    assert_eq!(rewrite_all_persons("[John]1 met [Tom]2. [[He]1]2 smiled."), "John met Tom. John smiled.");
    assert_eq!(
        rewrite_all_persons("[The [old issue]1]1 is back. [It]1 is hard."),
        "The old issue is back. The old issue is hard."
    );
    assert_eq!(
        substitute_marked_text("[The [old issue]1]1 is back. [The [issue]1]1 is hard."),
        "The old issue is back. The old issue is hard."
    );
}

#[test]
fn substitute_inserts_longest_mention_everywhere() {
    assert_eq!(
        substitute_marked_text(
            "[The mayor of\nLeeds]1 spoke. We like [Smith]1 and [Smith's]1 dog. [He]1's proud of [his]1 town."
        ),
        "The mayor of\nLeeds spoke. We like the mayor of Leeds and the mayor of Leeds's dog. \
         The mayor of Leeds is proud of the mayor of Leeds's town."
    );
    assert_eq!(substitute_marked_text("[He]1 ate [his]1 cake."), "He ate his cake.");
}

#[test]
fn substitute_skips_mention_over_token_limit() {
    let markup = format!("[The {}dog]1 barked. [The dog]1 slept.{}", "big ".repeat(500), " [It]1 ran.".repeat(500));
    assert!(
        substitute_marked_text(&markup).ends_with("The dog ran.")
            && substitute_marked_text(&markup).len() < 2 * markup.len()
    );
}

#[test]
fn rewrite_parses_document_without_trees() {
    let (document, chains) = parse_marked_text("[Mary]1 left. We fed [her]1 dog.");
    let shallow = analyse(&Source::new("", document.text), Depth::Tokens).unwrap();
    assert_eq!(rewrite(&shallow, &chains).unwrap().source.text, "Mary left. We fed Mary's dog.");
}

#[test]
fn alignment_maps_spans_in_both_directions() {
    let (document, chains) = parse_marked_text("[Zoë]1 left. [She]1's ill. We fed [her]1 dog.");
    let super::Rewritten { source, alignment } = rewrite(&document, &chains).unwrap();
    let spans = || document.sentences.iter().map(|sentence| sentence.span);
    let sentences: Vec<_> = spans().map(|span| &source.text[alignment.to_rewritten(span).range()]).collect();
    assert_eq!(sentences, ["Zoë left.", "Zoë is ill.", "We fed Zoë's dog."]);
    assert!(spans().all(|span| alignment.to_original(alignment.to_rewritten(span)) == span));
}

#[test]
fn rewrite_skips_irreplaceable_pronouns() {
    let unchanged = [
        "[Lena]1 wrote: \"Today [I]1 need [my]1 bed.\"",
        "[The bank]1 dismissed Paul. [He]1 appealed.",
        "[Peter Holt]1 admires Lena. [She]1 is shy.",
        "[Paul]1 joined Lena at the gate. [They]1 left together.",
        "[The bell]1 rang. [It]1 was Lena.",
        "[Salt]1 keeps meat, but [it]1 is believed that few cooks know this.",
        "[The pump]1 runs on [its]1 own.",
        "[Lena]1 sang \"[She]1 Moved Through the Fair\" again.",
        "[Lena]1 was tired, so Paul walked [her]1 home.",
        "[The parser]1 is small. Open src/[it]1/main.rs now.",
        "[Pablo]1 habló: nunca [he]1 visto nada tan bonito.",
    ];
    for markup in unchanged {
        assert_eq!(rewrite_marked_text(markup, &RewriteOptions::default()), parse_marked_text(markup).0.text);
    }
    assert_suffixes(&[("[Bakers]1 weigh loaves before [they]1 wrap [them]1.", "before bakers wrap them.")]);
}

#[test]
fn rewrite_with_merged_people_inserts_the_nearest_name() {
    assert_suffixes(&[
        ("[Lena Holt]1 is a vet. [Lena Marsh]1 is a pilot. [She]1 flies.", "Lena Marsh flies."),
        ("[Peter Holt]1 is a vet. [Holt]1 retired. [He]1 sails.", "Peter Holt sails."),
        (
            "[The singer Peter Holt and the writer Lena Marsh]1 met. [They]1 argued.",
            "Peter Holt and Lena Marsh argued.",
        ),
    ]);
}

#[test]
fn rewrite_with_options_uses_preferred_forms_and_only_names() {
    let mut known_names = KnownNames::default();
    known_names.insert("lena  HOLT", KnownName { gender: None, preferred_form: Some("Dr Holt".to_owned()) });
    let options =
        RewriteOptions { named_entities_only: true, known_names: known_names.into(), ..RewriteOptions::default() };
    let markup = "[Lena Holt]1 bought [a boat]2. [Her]1 son painted [it]2.";
    assert_eq!(rewrite_marked_text(markup, &options), "Lena Holt bought a boat. Dr Holt's son painted it.");
}

#[test]
fn rewrite_with_confidences_drops_improbable_names_unless_the_threshold_is_zero() {
    let (document, chains) = parse_marked_text("[Lena Holt]1 is a vet. [She]1 lives in Leeds.");
    let rewrite_at = |link_confidence, min_confidence| {
        let mut mentions = chains.linked().next().unwrap().to_vec();
        mentions[1].confidence = Some(link_confidence);
        let options = RewriteOptions { min_confidence, ..RewriteOptions::default() };
        rewrite_with(&document, &Chains::new([mentions]), &options).unwrap().list_edits().count()
    };
    let default = super::DEFAULT_MIN_CONFIDENCE;
    assert_eq!([rewrite_at(0.99, default), rewrite_at(0.05, default), rewrite_at(0.05, 0.0)], [1, 0, 1]);
}

#[test]
fn placebo_edits_the_same_pronouns_with_other_names() {
    let (document, chains) = parse_marked_text("[Lena]1 met [Paul]2 in Leeds. [She]1 paid [him]2.");
    let placebo = Some(super::PlaceboSource { imitated_chains: &chains, seed: 0 });
    let input = super::InjectionInput {
        chains: &Chains::default(),
        task_depth: Depth::Tokens,
        rewrite_options: Default::default(),
        placebo,
    };
    let injected = Injection::Rewrite.apply_with_input(&document, &input).unwrap();
    let [subject, object] = [6, 8].map(|token| injected.document().form(token));
    assert!(["Paul", "Leeds"].contains(&subject) && ["Lena", "Leeds"].contains(&object), "{subject} {object}");
}

#[test]
fn evaluate_rewriting_matches_worked_example() {
    let (document, gold) =
        parse_marked_text("[Lena]1 met [Anna]2. [She]1 paid. [She]2 left. [Her]2 dog stayed. It rained.");
    let (_, predicted) = parse_marked_text("[Lena]1 met Anna. [She]1 paid. [She]1 left. Her dog stayed. It rained.");
    let counts = super::evaluate_rewriting(&document, &predicted, &super::GoldIndex::new(&document, &gold, true));
    assert_eq!((counts.compute_precision(), counts.compute_coverage()), (1.0 / 2.0, 1.0 / 3.0));
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 200, rng_seed: prop::test_runner::RngSeed::Fixed(0), ..ProptestConfig::default() })]

    /// Mentions may be empty, reversed, beyond the text, inside a character or across sentences.
    #[test]
    fn rewrite_with_any_chains_preserves_sentences_and_partitions_tokens(
        spans in prop::collection::vec(prop::collection::vec((0..130_usize, 0..20_usize), 0..6), 0..5),
        cut in 0..120_usize,
    ) {
        let (document, _) = parse_marked_text("Zoë and her 😀 dog (a pug) left. She's ill, isn't she? They'll see his sister's cats.\n\nI'm sure it was theirs.");
        let span = |&(start, length): &(usize, usize)| Span::new(start, (start + length).saturating_sub(2));
        let chains = Chains::new(spans.iter().map(|chain| chain.iter().map(span)));
        let rewritten = rewrite_with(&document, &chains, &RewriteOptions { all_persons: true, ..RewriteOptions::default() }).unwrap();
        let mut edited = document.text.clone();
        Vec::from_iter(rewritten.list_edits()).iter().rev().for_each(|edit| edited.replace_range(edit.span.range(), edit.replacement));
        prop_assert_eq!(&edited, &rewritten.source.text);
        for name in <Injection as strum::VariantNames>::VARIANTS {
            let injected = name.parse::<Injection>().unwrap().apply(&document, &chains, Depth::Tokens).unwrap();
            prop_assert_eq!(injected.document().sentences.len(), document.sentences.len());
            let cut = document.tokens[cut % document.tokens.len()].span.start as usize;
            let [before, after] = [Span::new(0, cut), Span::new(cut, document.text.len())].map(|span| injected.tokens_in(span));
            prop_assert_eq!((before.start, before.end, after.end), (0, after.start, injected.document().tokens.len()));
            injected.count_terms(Span::new(0, cut), |tokens, words| words.extend(tokens), |_, weight| assert!(weight > 0));
        }
    }
}

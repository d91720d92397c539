//! End-to-end tests of analysis with the built-in models.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::corpus::{GoldWord, Record, Store};
use crate::document::{EntityType, Pos, Relation, Span};

fn parse_text(text: &str) -> Document {
    analyse(&Source::new("text", text), Depth::Trees).unwrap()
}

fn collect_sentences(text: &str) -> Vec<String> {
    let document = parse_text(text);
    document
        .sentences
        .iter()
        .map(|sentence| document.slice(sentence.span).split_whitespace().collect::<Vec<_>>().join(" "))
        .collect()
}

#[test]
fn analyse_predicts_tags_lemmas_tree_and_entity_types() {
    let document = parse_text("Maria Lopez joined Microsoft after she left Spain.");
    let column = |format_cell: &dyn Fn(usize) -> String| {
        (0..document.tokens.len()).map(format_cell).collect::<Vec<_>>().join(" ")
    };
    assert_eq!(
        column(&|index| document.tokens[index].pos.to_string()),
        "PROPN PROPN VERB PROPN SCONJ PRON VERB PROPN PUNCT"
    );
    assert_eq!(column(&|index| document.lemma(index).to_owned()), "maria lopez join microsoft after she leave spain .");
    assert_eq!(column(&|index| document.tokens[index].head.to_string()), "2 0 2 2 6 6 2 6 2");
    assert_eq!(
        column(&|index| document.tokens[index].relation.to_string()),
        "nsubj flat root obj mark nsubj advcl obj punct"
    );
    let names = document.phrases.iter().filter(|phrase| phrase.pronoun().is_none()).map(|phrase| phrase.entity);
    assert_eq!(names.collect::<Vec<_>>(), [EntityType::Person, EntityType::Organization, EntityType::Place]);
}

#[test]
fn splitter_does_not_break_at_abbreviations_or_inside_dialogue() {
    let expected =
        ["Dr. Lee met Mr. J. Park in the U.S. on Jan. 5.", "“Are you well?” she asked.", "“I am.”", "He was not."];
    assert_eq!(collect_sentences(&expected.join(" ")), expected);
}

#[test]
fn splitter_breaks_after_headline_but_not_after_wrapped_line() {
    let text = "Council approves new bridge\nThe city council voted on Monday to build a bridge across the river near\n\
                Lambeth Palace, and work on it will start in the spring. The mayor said\nthat she was pleased.\n";
    let actual = collect_sentences(text);
    assert_eq!(
        (actual.len(), &*actual[0], &*actual[2]),
        (3, "Council approves new bridge", "The mayor said that she was pleased.")
    );
    assert_eq!(collect_sentences(&text.replace('\n', "\r\n")), actual);
}

#[test]
fn analyse_preserves_given_empty_sentences() {
    let given = vec![Span::new(0, 9), Span::new(10, 10), Span::new(10, 16)];
    let source = Source { sentences: Some(given), ..Source::new("text", "One. Two. Three.") };
    let document = analyse(&source, Depth::Trees).unwrap();
    assert_eq!(document.sentences.iter().map(|sentence| sentence.tokens.len()).collect::<Vec<_>>(), [4, 0, 2]);
}

#[test]
fn analyse_rejects_invalid_token_spans() {
    let source = Source { tokens: Some(vec![Span::new(0, 1)]), ..Source::new("text", "é") };
    assert!(analyse(&source, Depth::Tokens).unwrap_err().to_string().starts_with("text: token 0"));
}

#[test]
fn analyse_builds_one_tree_for_sentence_above_chunk_limit() {
    let text = "the cat saw it and ".repeat(150);
    let source = Source { sentences: Some(vec![Span::new(0, text.len())]), ..Source::new("text", &text) };
    assert_trees(&analyse(&source, Depth::Trees).unwrap());
    assert!(parse_text(&text).sentences.iter().all(|sentence| sentence.tokens.len() <= 400));
}

fn assert_trees(document: &Document) {
    for sentence in &document.sentences {
        let tokens = sentence.tokens.clone();
        let roots: Vec<usize> =
            tokens.clone().filter(|&index| document.tokens[index].relation == Relation::Root).collect();
        assert_eq!(roots.len(), 1);
        assert!(
            tokens
                .clone()
                .all(|index| document.ancestors(index).take(tokens.len()).last().unwrap_or(index) == roots[0])
        );
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 200, rng_seed: RngSeed::Fixed(1), ..Default::default() })]
    #[test]
    fn analyse_yields_same_tokens_at_every_depth_and_valid_trees(text in "((He|saw|the|U\\.S\\.|dog|\\PC{1,3})(| | |\\. |, |\n|\n\n|\")){0,30}") {
        let (shallow, deep) = (analyse(&Source::new("text", &text), Depth::Tokens).unwrap(), parse_text(&text));
        prop_assert_eq!(&shallow.sentences, &deep.sentences);
        prop_assert!(shallow.tokens.iter().map(|token| token.span).eq(deep.tokens.iter().map(|token| token.span)));
        assert_trees(&deep);
    }
}

/// Builds documents of sentences such as "the kav dorps a lim .", whose trees depend only on word order and articles.
fn build_synthetic_treebank() -> Vec<Record> {
    let document = |number: usize| {
        let mut record = Record::new(number.to_string(), "");
        let (mut tokens, mut sentences) = (Vec::new(), Vec::new());
        for index in 0..8 {
            let noun = |offset: usize| ["kav", "lim", "sut", "bex", "nor"][(number + index * offset) % 5];
            let (first, start) = (tokens.len() as u32, record.source.text.len());
            let words = [
                ("The", Pos::Det, 1, Relation::Det),
                (noun(1), Pos::Noun, 2, Relation::Nsubj),
                (["dorps", "zings"][index % 2], Pos::Verb, 2, Relation::Root),
                (noun(2), Pos::Noun, 2, Relation::Obj),
                ("|", Pos::Punct, 2, Relation::Punct),
            ];
            for (form, pos, head, relation) in words {
                tokens.push(Span::new(record.source.text.len(), record.source.text.len() + form.len()));
                record.source.text += &format!("{form} ");
                record.gold.syntax.push(GoldWord {
                    lemma: form.into(),
                    pos,
                    head: first + head,
                    relation,
                    ..GoldWord::default()
                });
            }
            sentences.push(Span::new(start, record.source.text.len() - 1));
        }
        (record.source.tokens, record.source.sentences) = (Some(tokens), Some(sentences));
        record
    };
    (0..20).map(document).collect()
}

#[test]
fn trained_splitter_and_parser_fit_synthetic_treebank() {
    let records = build_synthetic_treebank();
    let config = ParserTrainingConfig { epoch_count: 60, layer_count: 1, hidden_size: 16, seed: 0 };
    let network = train_parser(&Default::default(), &records[..15], config, &mut |_, _| Ok(())).unwrap();
    let analyser =
        EnglishAnalyser { splitter: Some(train_splitter(&records[..15], 0).unwrap()), network: Some(network) };
    let accuracy = analyser.evaluate_accuracy(&records[15..]).unwrap();
    assert_eq!(["sentences", "UPOS", "LAS"].map(|measure| accuracy.get_accuracy(measure)), [1.0; 3]);
}

#[test]
#[ignore = "needs the corpus mirror"]
fn analyser_meets_accuracy_thresholds_on_gum() {
    let test = Store::from_mirror_env().load("gum:test").unwrap();
    let accuracy = EnglishAnalyser::default().evaluate_accuracy(&test.records).unwrap();
    assert!(accuracy.get_accuracy("UPOS") >= 0.95 && accuracy.get_accuracy("LAS") >= 0.82, "{accuracy}");
    assert!(accuracy.get_accuracy("sentences") >= 0.85 && accuracy.get_accuracy("on one line") >= 0.85, "{accuracy}");
}

#[test]
fn deepen_analysis_equals_direct_analysis() {
    let source = Source::new("note", "Dr. Holt didn't sign the U.S. treaty.\n\n\"It's late,\" he said. They left");
    let deepened = super::deepen_analysis(&source, analyse(&source, Depth::Tokens).unwrap(), Depth::Trees).unwrap();
    let write_conllu = |document| crate::corpus::conllu::to_string(&document, &Default::default()).unwrap();
    assert_eq!(write_conllu(deepened), write_conllu(analyse(&source, Depth::Trees).unwrap()));
}

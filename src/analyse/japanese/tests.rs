use proptest::prelude::*;

use crate::analyse::analyse;
use crate::document::{Depth, Document, Language, Relation, Source};

fn build_japanese_source(text: &str) -> Source {
    Source::new("", text).in_language(Language::Japanese)
}

fn collect_forms(document: &Document) -> Vec<&str> {
    (0..document.tokens.len()).map(|token| document.form(token)).collect()
}

#[test]
#[ignore = "needs mecab-jumandic-utf8"]
fn segmentation_matches_mecab() {
    let by_mecab = [
        "新しい ミニバン が 発売 さ れた 。",
        "すもも も もも も もも の うち",
        "ズブロッカヌーボー を 3 本 、 Amazon で 買い ました 。",
        "彼女 は 鬱蒼と した 森 の 奥 へ 走って 行った 。",
    ];
    for words in by_mecab {
        assert_eq!(
            collect_forms(&analyse(&build_japanese_source(&words.replace(' ', "")), Depth::Tokens).unwrap()).join(" "),
            words
        );
    }
}

#[test]
#[ignore = "needs mecab-jumandic-utf8"]
fn parser_attaches_particle_across_parenthetical_and_includes_demonstrative_in_phrase() {
    let document =
        analyse(&build_japanese_source("潮汐力（ちょうせきりょく）は、この大きな湖の水を動かした。"), Depth::Trees)
            .unwrap();
    let find_index = |form| collect_forms(&document).iter().position(|item| *item == form).unwrap();
    let link =
        |form| (document.form(document.head(find_index(form)).unwrap()), document.tokens[find_index(form)].relation);
    assert_eq!(link("は"), (document.form(document.phrases[0].head), Relation::Case));
    assert_eq!([link("湖"), link("水")], [("水", Relation::Nmod), ("動かした", Relation::Obj)]);
    assert_eq!(document.lower(find_index("動かした")), "動かす");
    let phrases: Vec<&str> =
        document.phrases.iter().map(|item| document.slice(document.span_of(item.tokens.clone()))).collect();
    assert!(["潮汐力", "この大きな湖", "水"].iter().all(|phrase| phrases.contains(phrase)), "{phrases:?}");
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(0), ..ProptestConfig::with_cases(500) })]

    #[test]
    #[ignore = "needs mecab-jumandic-utf8"]
    fn analyse_preserves_characters_and_builds_trees_for_any_text(text in "(この|その|車|は|の|した|お|、|。|（|）|「|」|・|ア|1|\\.| |\n|\\PC){0,40}") {
        let document = analyse(&build_japanese_source(&text), Depth::Trees).unwrap();
        let remove_whitespace = |text: &str| text.replace(char::is_whitespace, "");
        prop_assert_eq!(remove_whitespace(&collect_forms(&document).concat()), remove_whitespace(&text));
        for sentence in &document.sentences {
            prop_assert_eq!(sentence.tokens.clone().filter(|&token| document.head(token).is_none()).count(), 1);
            prop_assert!(sentence.tokens.clone().all(|token| document.ancestors(token).nth(sentence.tokens.len()).is_none()));
        }
        let given = Source { tokens: Some(document.tokens.iter().map(|token| token.span).collect()), ..build_japanese_source(&text) };
        let reanalysed = analyse(&given, Depth::Tokens).unwrap();
        prop_assert_eq!((collect_forms(&reanalysed), &reanalysed.sentences), (collect_forms(&document), &document.sentences));
    }
}

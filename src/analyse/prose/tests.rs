use proptest::prelude::*;

use super::extract_prose;
use crate::analyse::analyse;
use crate::document::{Depth, Source, TextFormat};

/// Returns each sentence as its tokens, joined by spaces.
fn list_sentences(text: &str, text_format: TextFormat) -> Vec<String> {
    let document = analyse(&Source { text_format, ..Source::new("", text) }, Depth::Tokens).unwrap();
    let join_tokens =
        |tokens: std::ops::Range<usize>| tokens.map(|token| document.form(token)).collect::<Vec<_>>().join(" ");
    document.sentences.iter().map(|sentence| join_tokens(sentence.tokens.clone())).collect()
}

#[test]
fn analyse_markdown_keeps_only_prose_and_ends_sentences_at_blocks() {
    let text = "---\ntitle: It\n---\n# The *mill*\nSee [the map](https://example.org/it) and `x = it`\n\n- one wheel\n- two stones\n\n\
                | Part | Use |\n|---|---|\n| wheel | power |\n\n```\nit.run()\n```\n\n    it.stop()\n\n![It turns](a.png) Done<br>Next";
    let expected = [
        "The mill",
        "See the map and x = it",
        "one wheel",
        "two stones",
        "Part",
        "Use",
        "wheel",
        "power",
        "Done",
        "Next",
    ];
    assert_eq!(list_sentences(text, TextFormat::Markdown), expected);
}

#[test]
fn analyse_html_skips_scripts_comments_and_attributes() {
    let text = "<!DOCTYPE html><title>Mill</title><style>p > i {}</style><!-- it --><P title='a > it'>The <b>wheel</b>&nbsp;turns\
                <script>if (a<b) it()</script><ul><li>Use <code>it.<i>go</i></code><li>Café</ul><pre>it\n\n<pre>it</pre>it</pre>";
    assert_eq!(list_sentences(text, TextFormat::Html), ["Mill", "The wheel turns", "Use it.<i>go</i>", "Café"]);
}

#[test]
fn analyse_plain_text_recognises_fences_and_tags() {
    let text = "The mill stood<br /><br />Anna bought it\n\n~~~\nit = 1\n~~~\n\n    She mended it";
    assert_eq!(list_sentences(text, TextFormat::Plain), ["The mill stood", "Anna bought it", "She mended it"]);
}

#[test]
fn extract_prose_returns_none_for_newswire_and_formulas() {
    for text in [
        "Acme <ACM> and Bell <B> merged.",
        "``It is late,'' he said. ``Go.''",
        "a `fair' and `open' vote",
        "if a<b and c>d",
    ] {
        assert!(extract_prose(text, TextFormat::Plain).is_none(), "{text}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 300, rng_seed: prop::test_runner::RngSeed::Fixed(0), ..ProptestConfig::default() })]

    #[test]
    fn analyse_any_markup_gives_tokens_within_the_original(
        pieces in prop::collection::vec(prop::sample::select(vec![
            "<p>", "</p>", "<code>", "</code>", "<pre>", "<script>", "</script>", "<!--", "-->", "<", ">", "`", "```", "\n", "\r\n", "\n\n",
            "    ", "\t", "[", "](", ")", "![", "*", "|", "---", "# ", "&amp;", "&", "é", "It ", "ran. ", "😀", "\\", "<a href=\"", "\"",
        ]), 0..25),
    ) {
        for format in [TextFormat::Plain, TextFormat::Markdown, TextFormat::Html] {
            let sentences = list_sentences(&pieces.concat(), format);
            prop_assert!(sentences.iter().all(|sentence| !sentence.is_empty()));
        }
    }
}

use super::*;
use crate::analyse::analyse;
use crate::document::{Chains, Depth, Document, Mention, Source, Span};

fn analyse_tokens(text: &str) -> Document {
    analyse(&Source::new("<id>", text), Depth::Tokens).unwrap()
}

#[test]
fn renderers_mark_nested_mentions_with_confidence() {
    let her = Mention { span: Span::new(8, 11), confidence: Some(0.934) };
    let chains =
        Chains::new([vec![Span::new(0, 3).into(), her], vec![Span::new(8, 15).into(), Span::new(17, 19).into()]]);
    let document = analyse_tokens("Ann fed her dog.\tIt ate.\r\n");
    let plain = "[Ann]1 fed [[her]1:0.93 dog]2.\t[It]2 ate.\n";
    assert_eq!(terminal::render_chains(&document, &chains, false), plain);
    assert!(
        render_json_line(&document, &chains, None)
            .ends_with("\"confidences\":[[null,0.934],[null,null]],\"canonical_names\":[null,null]}\n")
    );
    let coloured = terminal::render_chains(&document, &chains, true);
    assert!(coloured != plain && console::strip_ansi_codes(&coloured) == plain);
    assert!(html::render_article(&document, &chains, &[]).contains("chain 1, confidence 0.93\">her</mark> dog</mark>"));
}

#[test]
fn renderers_escape_control_characters_and_html() {
    let document = analyse_tokens("<script>\u{1b}[2J");
    assert_eq!(terminal::render_chains(&document, &Chains::default(), true), "<script>\\u{1b}[2J\n");
    let page = html::render_article(&document, &Chains::default(), &[]);
    assert!(page.contains("&lt;script&gt;") && page.contains("&lt;id&gt;"));
}

#[test]
fn render_article_is_well_formed_for_crossing_mentions() {
    let page =
        html::render_article(&analyse_tokens("a b c"), &Chains::new([[Span::new(0, 3)], [Span::new(2, 5)]]), &[]);
    assert!(page.contains("chain 2\">b</mark></mark><mark data-chain=\"2\""), "{page}");
    assert_eq!(page.matches("<mark").count(), page.matches("</mark>").count());
}

#[test]
fn fuzzed_documents_render_and_round_trip_through_conll() {
    use crate::corpus::{conll, conllu, jsonl};

    let seeds = [
        r#"{"id": "a#1", "text": "Zoë's 語 ran.\r\n\r\nShe won.", "sentences": ["Zoë's 語 ran.", "", "She won."], "clusters": [[[0, 3], [16, 19]], [[1, 7]]]}"#,
        r#"{"sentences": ["A é.", "B c."], "tokens": ["A", "é. B", "c"], "clusters": [[[0, 1], [5, 8]]]}"#,
    ];
    crate::fuzz::run_fuzzer(&seeds, |bytes| {
        for record in jsonl::read_records(bytes, "in") {
            let record = record?;
            let (document, chains) = (analyse(&record.source, Depth::Tokens)?, record.gold.chains.unwrap_or_default());
            let rendered =
                terminal::render_chains(&document, &chains, false) + &html::render_article(&document, &chains, &[]);
            assert!(!rendered.contains(|character: char| character.is_control() && !matches!(character, '\n' | '\t')));
            let [conll_text, conllu_text] =
                [conll::to_string(&document, &chains)?, conllu::to_string(&document, &chains)?];
            for reread in conll::read_records(conll_text.as_bytes(), "out")
                .chain(conllu::read_records(conllu_text.as_bytes(), "out"))
            {
                let reread = reread.unwrap();
                assert_eq!(reread.source.tokens.unwrap().len(), document.tokens.len());
                assert_eq!(reread.gold.chains.unwrap().iter().count(), chains.iter().count());
            }
        }
        Ok(())
    });
}

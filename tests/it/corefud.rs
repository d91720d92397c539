//! Compatibility with the CoNLL reference scorer and the CorefUD scorer.

use std::collections::BTreeSet;

use serde_json::json;

use crate::support::TestDirectory;

const HEADER: &str = "# newdoc id = d\n# global.Entity = eid-etype-head-other\n# sent_id = s1\n";

/// Returns "The new owner of Fairview said he agreed" with the `Entity` value of each listed word number.
fn build_conllu(entities: &[(usize, &str)]) -> String {
    let row = |(form, number): (&str, usize)| {
        let marks = entities.iter().find(|(word, _)| *word == number);
        let misc = marks.map_or("_".to_owned(), |(_, marks)| format!("Entity={marks}"));
        format!("{number}\t{form}\t_\t_\t_\t_\t_\t_\t_\t{misc}\n")
    };
    HEADER.to_owned() + &"The new owner of Fairview said he agreed".split(' ').zip(1..).map(row).collect::<String>()
}

#[test]
fn score_matches_mentions_by_declared_heads() {
    let directory = TestDirectory::new();
    let pronoun = (7, "(e1--1)");
    directory.write("gold.key", build_conllu(&[(1, "(e1--3"), (5, "e1)"), pronoun]));
    // Mention recall under exact, head and partial matching.
    for (entities, expected) in [
        (vec![(3, "(e1--1)")], [0.5, 1.0, 1.0]),
        (vec![(2, "(e1--2"), (6, "e1)")], [0.5, 1.0, 0.5]),
        (vec![(1, "(e1--5"), (5, "e1)")], [1.0, 0.5, 1.0]),
        (vec![(2, "(e1--1"), (3, "e1)")], [0.5, 0.5, 1.0]),
        (vec![(4, "(e1--2"), (5, "e1)")], [0.5, 0.5, 0.5]),
        (vec![(1, "(e1[1/2]--2)"), (3, "(e1[2/2]--2)")], [0.5, 1.0, 1.0]),
    ] {
        directory.write("system.response", build_conllu(&[&entities[..], &[pronoun]].concat()));
        let actual = ["exact", "head", "partial"].map(|matching| {
            let result =
                directory.run_json(&format!("score --key gold.key --response system.response --matching {matching}"));
            result["mentions"]["recall"].as_f64().unwrap()
        });
        assert_eq!(actual, expected, "{entities:?}");
    }
    directory.write("system.response", build_conllu(&[(3, "(e1--2)")]));
    directory.assert_fails("score --key gold.key --response system.response", 1, &["line 6 declares head 2"]);
}

#[test]
fn score_with_span_in_two_chains_ignores_bracket_order() {
    let directory = TestDirectory::new();
    for (name, marks) in [("key", "(0)|(1)"), ("response", "(1)|(0)")] {
        directory.write(
            &format!("d.{name}"),
            format!("#begin document (d)\nBo {marks}\nsaw -\nhimself (1)\n\n#end document\n"),
        );
    }
    assert_eq!(directory.run_json("score --key d.key --response d.response")["conll"], 1.0);
}

#[test]
fn resolve_to_conll_keeps_the_document_header() {
    let directory = TestDirectory::new();
    directory.write("a.conll", "#begin document (novel_12); part 0\nBo -\nleft -\n\n#end document\n");
    let output = directory.run("resolve a.conll --resolver none --to conll", 0).stdout;
    assert_eq!(output.lines().next(), Some("#begin document (novel_12); part 0"));
}

#[test]
fn resolve_to_conllu_keeps_ids_multiword_tokens_and_empty_nodes() {
    let directory = TestDirectory::new();
    let rows = [("0.1", "#Gen"), ("1", "Vino"), ("2-3", "del"), ("2", "de"), ("3", "el"), ("4", "mar"), ("4.1", "_")];
    let body: String = rows.iter().map(|(id, form)| format!("{id}\t{form}\t_\t_\t_\t_\t_\t_\t_\t_\n")).collect();
    let input = format!("# newdoc\n# sent_id = first\n{body}\n# sent_id = second\n{body}\n");
    directory.write("a.conllu", &input);
    let select_compared = |text: &str| -> Vec<String> {
        let lines =
            text.lines().filter(|line| !["# text", "# global", "# newpar"].iter().any(|key| line.starts_with(key)));
        lines.map(|line| line.split('\t').take(2).collect::<Vec<_>>().join(" ")).collect()
    };
    for language in ["en", "es"] {
        let output =
            directory.run(&format!("resolve a.conllu --resolver none --to conllu --lang {language}"), 0).stdout;
        assert_eq!(select_compared(&output), select_compared(&input));
        assert!(output.contains("# text = Vino del mar\n"), "{output}");
    }
}

#[test]
fn resolve_to_conllu_generates_unique_sentence_ids_without_slashes() {
    let directory = TestDirectory::new();
    directory.write_records("a.jsonl", ["a/b", "a b", "a_b"].map(|id| json!({"id": id, "text": "Yes."})));
    directory.write_records("b.jsonl", [json!({"id": "a_b", "text": "No."})]);
    let output = directory.run("resolve a.jsonl b.jsonl --resolver none --to conllu", 0).stdout;
    let ids: BTreeSet<&str> = output.lines().filter_map(|line| line.strip_prefix("# sent_id = ")).collect();
    assert!(ids.len() == 4 && ids.iter().all(|id| !id.contains(['/', ' '])), "{ids:?}");
}

#[test]
fn score_accepts_own_conllu_of_text_with_invisible_characters() {
    let directory = TestDirectory::new();
    let text = "Ann\u{200e} left.\u{200b} She ran.";
    directory.write_records("a.jsonl", [json!({"id": "a", "text": text, "clusters": [[[0, 3], [12, 15]]]})]);
    let output = directory.run("resolve a.jsonl --resolver file:a.jsonl --to conllu", 0).stdout;
    assert!(output.contains("# text = Ann left.\n"), "{output}");
    directory.write("a.conllu", output);
    assert_eq!(directory.run_json("score --key a.jsonl --response a.conllu")["conll"], 1.0);
}

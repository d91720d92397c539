use super::read_records;
use crate::Result;
use crate::corpus::{Record, collect_mention_texts};
use crate::document::{EntityType, Pos, Relation, Tag};

/// Parses `lines`, each with the columns `ID FORM HEAD MISC` or with all ten columns.
fn parse_records(lines: &str) -> Result<Vec<Record>> {
    let expand_columns = |line: &str| match line.split(' ').collect::<Vec<_>>()[..] {
        _ if line.starts_with('#') => format!("{line}\n"),
        [id, form, head, misc] => format!("{id}\t{form}\t_\t_\t_\t_\t{head}\t_\t_\t{misc}\n"),
        _ => format!("{}\n", line.replace(' ', "\t")),
    };
    read_records(lines.lines().map(str::trim).map(expand_columns).collect::<String>().as_bytes(), "in.conllu").collect()
}

#[test]
fn read_records_rebuilds_text_from_space_after_and_newpar() {
    let records = parse_records(
        "# newpar
        1-2 Don't _ _
        1 Do 3 _
        2 n't 3 _
        3 go 0 SpaceAfter=No
        4 . 3 SpaceAfter=No

        1 Stay 0 _

        # newpar id = p2
        1 Here 0 _
        # newdoc id = second
        1 Bye 0 _",
    )
    .unwrap();
    let [first, second] = &records[..] else { panic!("two documents") };
    assert_eq!((&*first.source.id, &*second.source.id), ("in", "second"));
    assert_eq!(first.source.text, "Don't go. Stay\n\nHere");
    assert_eq!(first.slice_spans(first.source.tokens.as_ref().unwrap()), ["Do", "n't", "go", ".", "Stay", "Here"]);
    assert_eq!(first.slice_spans(first.source.sentences.as_ref().unwrap()), ["Don't go.", "Stay", "Here"]);
    assert_eq!(first.gold.syntax.iter().map(|word| word.head).collect::<Vec<_>>(), [2, 2, 2, 2, 4, 5]);
    assert_eq!(first.gold.chains, None);
}

#[test]
fn read_records_distributes_multiword_form_over_its_words() {
    let record = &parse_records("1-2 du _ _\n1 de _ _\n2 le _ _\n3-4 à _ _\n3 a _ _\n4 a _ _").unwrap()[0];
    assert_eq!(record.source.text, "du aa");
    assert_eq!(record.slice_spans(record.source.tokens.as_ref().unwrap()), ["d", "u", "a", "a"]);
    assert!(record.gold.syntax.is_empty());
}

#[test]
fn read_records_defaults_unknown_labels_and_assigns_entity_types_to_heads() {
    let record = &parse_records(
        "# global.Entity = GRP-etype-infstat
        # meta::summary1 = (human1) By a person.
        # meta::summary2 = (model) By a model.
        1 Her her PRON PRP$ _ 3 nmod:poss _ Entity=(1-animal-new(2-person-new)
        2 old old ADJ AFX _ 3 amod:odd _ _
        3 dog dog NOUN NN _ 0 root _ Entity=1)",
    )
    .unwrap()[0];
    let labels: Vec<_> =
        record.gold.syntax.iter().map(|word| (word.pos, word.tag, word.relation, word.entity)).collect();
    let expected = [
        (Pos::Pron, Tag::PrpPossessive, Relation::NmodPoss, Some(EntityType::Person)),
        (Pos::Adj, Tag::Other, Relation::Amod, Some(EntityType::None)),
        (Pos::Noun, Tag::Nn, Relation::Root, Some(EntityType::Animal)),
    ];
    assert_eq!(labels, expected);
    assert_eq!(record.gold.summaries, ["By a person."]);
}

#[test]
fn read_records_merges_discontinuous_mentions_and_drops_empty_ones() {
    let record = &parse_records(
        "0.1 _ _ Entity=(e3--1)
        1 A _ Entity=(e1[1/2]--2-a:b,c
        2 man _ Entity=e1[1/2])
        3 came _ _
        4 with _ Entity=(e1[2/2]--2
        5 his _ Entity=(e2--2(e1--1)
        6 dog _ Entity=e2)e1[2/2])
        6.1 _ _ Entity=(e2--1
        7 there _ Entity=e2)",
    )
    .unwrap()[0];
    assert_eq!(collect_mention_texts(record), [vec!["A man came with his dog", "his"], vec!["his dog", "there"]]);
}

#[test]
fn read_records_with_invalid_input_reports_line_and_cause() {
    for (lines, message) in [
        ("1 A 0 _\n2 b", "in.conllu:2: expected 10 tab-separated"),
        ("1 A 0 _\n1 B 0 _", "in.conllu:2: expected word 2"),
        ("1 A x _", "in.conllu:1: the head `x`"),
        ("1 A 2 _", "in.conllu:1: word 1 of the preceding sentence has an out-of-range head"),
        ("1 A 2 _\n2 B 1 _", "in.conllu:2: word 2 of the preceding sentence is in a dependency cycle"),
        ("1-2 AB _ _\n1 A 0 _", "in.conllu:2: the sentence ends inside"),
        ("1 A 0 Entity=e1)", "in.conllu:1: `e1)` closes a mention that was never opened"),
        ("1 A 0 Entity=(e1\n2 B 1 _", "in.conllu:2: the mention opened on line 1 is never closed"),
        ("1 A 0 Entity=(e1[1/2])", "in.conllu:1: a discontinuous mention is missing"),
        (
            &format!("1 A 0 Entity={}", "(1".repeat(1001)),
            "in.conllu:1: mention nesting depth exceeds the limit of 1000",
        ),
    ] {
        let error = parse_records(lines).unwrap_err().to_string();
        assert!(error.starts_with(message), "{error}");
    }
}

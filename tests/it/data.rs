//! `ablate data`.

use serde_json::{Value, json};

use crate::support::{TestDirectory, assert_contains, make_story};

#[test]
fn data_list_prints_status_and_licence() {
    let output = TestDirectory::new().run("data list", 0);
    assert_contains(&output.stdout, &["licence", "sample", "built in", "duc-ctr", "gum"]);
}

#[test]
fn data_fetch_unknown_dataset_lists_names_and_creates_no_cache() {
    let directory = TestDirectory::new();
    directory.assert_fails("data fetch cast", 2, &["`cast`", "usatoday-cnn"]);
    assert!(!directory.get_path("cache").exists());
}

fn check_dataset(directory: &TestDirectory, spec: &str) -> String {
    directory.run(&format!("data check {spec}"), 0).stdout.trim_end().to_owned()
}

#[test]
fn check_counts_splits_classes_terms_and_pairs() {
    let directory = TestDirectory::new();
    for name in ["news-train/sport/1", "news-train/sport/2", "news-train/testing/3", "news-test/testing/4"] {
        directory.write(&format!("news/{name}.txt"), "Text.");
    }
    assert_eq!(
        check_dataset(&directory, "news"),
        "Read news: 4 documents; splits train 3, test 1; 2 classes (sport 2, testing 2)."
    );
    directory.write("tables/news_train.csv", "text,terms\nA,a;b\nB,c\n");
    directory.write("tables/news_test.csv", "text,terms\nC,d;e;f\n");
    assert_eq!(
        check_dataset(&directory, "tables"),
        "Read tables: 3 documents; splits train 2, test 1; 2.0 terms a document."
    );
    directory.write("pairs.csv", "text,hypothesis,label\nA,B,yes\nC,D,no\nE,F,no\n");
    assert_eq!(
        check_dataset(&directory, "pairs.csv"),
        "Read pairs.csv: 3 documents; 3 pairs (entailed 1, not entailed 2)."
    );
}

#[test]
fn run_logs_summary_to_stderr_and_keeps_json_valid() {
    let directory = TestDirectory::new();
    directory.write_records("stories.jsonl", (0..3).map(make_story));
    let output = directory.run("--task summarise --dataset stories.jsonl --resolver none --json", 0);
    assert_contains(&output.stderr, &[&check_dataset(&directory, "stories.jsonl")]);
    output.stdout.parse::<Value>().unwrap();
}

#[test]
fn query_table_merges_rows_of_one_query_and_skips_rows_judged_zero() {
    let directory = TestDirectory::new();
    ["a", "b", "c"].iter().for_each(|name| directory.write(&format!("docs/{name}.txt"), "An otter swam."));
    directory.write(
        "docs/queries.csv",
        "query,document,relevance\notter,a,2\notter,b,1.0\notter,c,0\nswim,c,yes\nswim,a,-1\n",
    );
    let expected = "3 documents; 2 queries over 3 passages (1.5 relevant a query).";
    assert_eq!(check_dataset(&directory, "docs"), format!("Read docs: {expected}"));
    let export = directory.run("data export docs --to gold", 0).stdout;
    assert_eq!(
        export.lines().last().unwrap().parse::<Value>().unwrap()["queries"],
        json!([{"text": "swim", "relevant": [0]}])
    );
    directory.write("export.jsonl", export);
    assert_eq!(check_dataset(&directory, "export.jsonl"), format!("Read export.jsonl: {expected}"));

    directory.write("docs/queries.csv", "query_id,query,document\n1,otter,a\n2,otter,b\n");
    assert_contains(&check_dataset(&directory, "docs"), &["2 queries"]);
}

#[test]
fn invalid_query_table_stops_retrieval_even_if_summaries_exist() {
    let directory = TestDirectory::new();
    directory.write_records("docs/stories.jsonl", (0..3).map(make_story));
    for (table, message) in [
        ("query,document\nWho?,story9\n", "queries.csv:2: there is no document"),
        ("query,document,relevance\nWho?,story0,\n", "queries.csv:2: the relevance is ``"),
        ("query,document,rel\nWho?,story0,1\nWho?,story0,0\n", "queries.csv:3: an earlier row"),
        ("query,document\n", "no queries"),
        ("qeury,document\nWho?,story0\n", "no header row"),
    ] {
        directory.write("docs/queries.csv", table);
        directory.assert_fails("--task retrieve --dataset docs --resolver none", 1, &[message]);
        directory.assert_fails("--task cmd:sort --dataset docs --resolver none", 1, &[message]);
        directory.assert_fails("data export docs --to gold", 1, &[message]);
        assert_contains(&directory.run("data check docs", 1).stderr, &[message]);
    }
}

#[test]
fn name_that_is_also_a_path_is_an_error_unless_qualified_or_default() {
    let directory = TestDirectory::new();
    directory.write("sample/a.txt", "Text.");
    directory.assert_fails("data check sample", 2, &["`./sample`", "`builtin:sample`"]);
    directory.assert_fails("resolve sample", 2, &["`./sample`", "`builtin:sample`"]);
    directory.assert_fails("train en-it --dataset sample:train", 2, &["`./sample:train`"]);
    directory.assert_fails("data check builtin:smaple", 2, &["unknown dataset `smaple`"]);
    assert_eq!(check_dataset(&directory, "./sample"), "Read ./sample: 1 document.");
    assert_contains(
        &check_dataset(&directory, "builtin:sample"),
        &["Read sample: 30 documents", " classes (", "120 pairs"],
    );
    directory.write("tasks/a.toml", "task = 'summarise'\ndataset = 'sample'");
    for task in ["summarise", "tasks/a.toml"] {
        assert_eq!(directory.run_json(&format!("--task {task} --resolver none"))["dataset"], "sample");
    }
    directory.write("tasks/sample/a.txt", "Text.");
    directory.assert_fails("--task tasks/a.toml", 2, &["a.toml", "`./sample`"]);
}

#[test]
fn export_replaces_earlier_export_and_is_not_read_as_part_of_its_source() {
    let directory = TestDirectory::new();
    directory.write_records("three.jsonl", (0..3).map(make_story));
    directory.write_records("two.jsonl", (5..7).map(make_story));
    directory.run("data export three.jsonl --out texts", 0);
    directory.run("data export two.jsonl --out texts", 0);
    assert_eq!(check_dataset(&directory, "texts"), "Read texts: 2 documents.");
    directory.run("data export texts --out texts/copy", 0);
    assert_eq!(check_dataset(&directory, "texts"), "Read texts: 2 documents.");
    directory.assert_fails("data export texts --out ./texts", 2, &["directory of the dataset"]);
    directory.write("texts/story5.txt", "Edited.");
    directory.assert_fails("data export three.jsonl --out texts", 1, &["story5.txt", "edited"]);

    directory.run("data export three.jsonl --out splits/train", 0);
    directory.run("data export two.jsonl --out splits/test", 0);
    assert_eq!(check_dataset(&directory, "splits"), "Read splits: 5 documents; splits train 3, test 2.");
}

#[test]
fn result_of_another_kind_is_replaced_only_with_force() {
    let directory = TestDirectory::new();
    directory.write_records("data/stories.jsonl", (0..3).map(make_story));
    directory.write("scores.csv", "item,score\na,0.5\nb,0.25\n");
    let commands = [
        "--task summarise --dataset data --resolver none",
        "curve --task summarise --dataset data --resolver none --points 2 --draws 2",
        "--task all --dataset data --resolver none",
        "compare scores.csv scores.csv",
    ];
    let score = "score --key data --resolver none";
    directory.run(&format!("{score} --out data/out"), 0);
    for command in commands.into_iter().flat_map(|command| [command, score]) {
        let earlier_result = directory.read("data/out/result.json");
        directory.assert_fails(&format!("{command} --out data/out"), 1, &["result.json", "--force"]);
        assert_eq!(directory.read("data/out/result.json"), earlier_result);
        directory.run(&format!("{command} --out data/out --force"), 0);
        directory.run(&format!("{command} --out data/out"), 0);
    }
    assert_contains(&check_dataset(&directory, "data"), &["Read data: 3 documents"]);
}

#[test]
fn train_rejects_unknown_split_and_model_of_another_kind() {
    let directory = TestDirectory::new();
    let records = (0..4).map(make_story).zip(["train", "extra", "extra", "test2"]).map(|(mut record, split)| {
        record["split"] = split.into();
        record
    });
    directory.write_records("mine.jsonl", records);
    directory.assert_fails("train pair --dataset mine.jsonl", 1, &["2 document(s)", "`extra`", "mine.jsonl:extra"]);
    let train_pair = "train pair --dataset mine.jsonl:train,mine.jsonl:extra --epochs 1 --out mine.bin";
    directory.run(train_pair, 0);
    directory.run(train_pair, 0);
    let train_mars = "train mars-tuned --dataset sample --out mine.bin";
    directory.assert_fails(train_mars, 2, &["another kind", "--force"]);
    directory.run(&format!("{train_mars} --force"), 0);
    directory.assert_fails(train_pair, 2, &["another kind"]);
}

#[test]
fn read_options_with_builtin_dataset_give_a_warning() {
    let directory = TestDirectory::new();
    let stderr = directory.run("data check sample --column text=body --label-map a=b", 0).stderr;
    assert_contains(&stderr, &["--column does not apply to the built-in", "--label-map does not apply"]);
    assert!(!directory.run("data check sample", 0).stderr.contains("does not apply"));
}

#[test]
fn cache_inside_dataset_directory_is_not_read() {
    let directory = TestDirectory::new();
    directory.write("a.txt", "Text.");
    directory.write("cache/datasets/corpus/b.txt", "Cached text.");
    assert_contains(&directory.run("data check .", 0).stdout, &["1 document"]);
    assert_eq!(directory.run("resolve . --resolver none --to jsonl", 0).stdout.lines().count(), 1);
    assert_contains(&directory.run("resolve cache/datasets --resolver none --to jsonl", 0).stdout, &["Cached text."]);
}

//! Compressed and binary files, data frames, `--column` and `--label-map` give the result of the plain file.

use std::io::{Cursor, Read, Write};
use std::sync::Arc;

use flate2::Compression;
use flate2::read::GzEncoder;
use parquet::data_type::{ByteArray, ByteArrayType};
use parquet::file::writer::SerializedFileWriter;
use parquet::schema::parser::parse_message_type;
use serde_json::{Value, json};
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use crate::support::{TestDirectory, assert_contains};

const DOCUMENTS: &[&[&str]] = &[&["text", "label"], &["Zoë left.", "a"], &["Tom ran.", "b"]];
const JSONL: &str = "{\"text\": \"Zoë left.\", \"label\": \"a\"}\n{\"text\": \"Tom ran.\", \"label\": \"b\"}\n";

fn compress(bytes: impl AsRef<[u8]>) -> Vec<u8> {
    let mut compressed = Vec::new();
    GzEncoder::new(bytes.as_ref(), Compression::fast()).read_to_end(&mut compressed).unwrap();
    compressed
}

/// The first of `rows` is the header. The columns are binary, without the annotation for strings.
fn write_parquet(rows: &[&[&str]]) -> Vec<u8> {
    let fields: String = rows[0].iter().map(|name| format!("required binary {name};")).collect();
    let schema = Arc::new(parse_message_type(&format!("message table {{ {fields} }}")).unwrap());
    let mut writer = SerializedFileWriter::new(Vec::new(), schema, Arc::default()).unwrap();
    let mut row_group = writer.next_row_group().unwrap();
    for index in 0..rows[0].len() {
        let cells: Vec<ByteArray> = rows[1..].iter().map(|row| row[index].into()).collect();
        let mut column = row_group.next_column().unwrap().unwrap();
        column.typed::<ByteArrayType>().write_batch(&cells, None, None).unwrap();
        column.close().unwrap();
    }
    row_group.close().unwrap();
    writer.into_inner().unwrap()
}

fn write_workbook(sheets: &[(&str, &[&[&str]])]) -> Vec<u8> {
    const RELATIONSHIPS: &str = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    let mut add_member = |name: &str, xml: String| {
        archive.start_file(name, SimpleFileOptions::default()).unwrap();
        archive.write_all(xml.as_bytes()).unwrap();
    };
    let (mut listing, mut relationships) = (String::new(), String::new());
    for ((name, rows), id) in sheets.iter().zip(1..) {
        listing += &format!("<sheet name='{name}' sheetId='{id}' r:id='rId{id}'/>");
        relationships +=
            &format!("<Relationship Id='rId{id}' Type='{RELATIONSHIPS}/worksheet' Target='worksheets/{id}.xml'/>");
        let format_cell = |cell: &&str| match cell.parse::<f64>() {
            Ok(_) => format!("<c><v>{cell}</v></c>"),
            Err(_) => format!("<c t='inlineStr'><is><t>{cell}</t></is></c>"),
        };
        let format_row = |row: &&[&str]| format!("<row>{}</row>", row.iter().map(format_cell).collect::<String>());
        let data: String = rows.iter().map(format_row).collect();
        add_member(&format!("xl/worksheets/{id}.xml"), format!("<worksheet><sheetData>{data}</sheetData></worksheet>"));
    }
    let root = format!("<Relationship Id='rId1' Type='{RELATIONSHIPS}/officeDocument' Target='xl/workbook.xml'/>");
    add_member("_rels/.rels", format!("<Relationships>{root}</Relationships>"));
    add_member("xl/workbook.xml", format!("<workbook xmlns:r='{RELATIONSHIPS}'><sheets>{listing}</sheets></workbook>"));
    add_member("xl/_rels/workbook.xml.rels", format!("<Relationships>{relationships}</Relationships>"));
    archive.finish().unwrap().into_inner()
}

fn export_gold(directory: &TestDirectory, arguments: &str) -> Vec<Value> {
    let output = directory.run(&format!("data export {arguments} --to gold"), 0).stdout;
    output.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn export_key(directory: &TestDirectory, arguments: &str, key: &str) -> Value {
    export_gold(directory, arguments).iter().map(|document| document[key].clone()).collect()
}

#[test]
fn every_format_as_file_directory_or_stdin_matches_json_lines() {
    let directory = TestDirectory::new();
    directory.write("plain.jsonl", JSONL);
    let expected = export_gold(&directory, "plain.jsonl");
    let resolved = directory.run("resolve plain.jsonl --resolver none --to jsonl", 0).stdout;
    assert_contains(&resolved, &["\"confidences\":[]"]);
    let titled: &[&[&str]] = &[&["Text"], DOCUMENTS[0], DOCUMENTS[1], &[], DOCUMENTS[2]];
    for (name, bytes) in [
        ("a.jsonl.gz", compress(JSONL)),
        ("a.CSV.GZ", compress("text,label\nZoë left.,a\nTom ran.,b\n")),
        ("a.parquet", write_parquet(DOCUMENTS)),
        ("a.parquet.gz", compress(write_parquet(DOCUMENTS))),
        ("a.xlsx", write_workbook(&[("Notes", &[&["About"]]), ("Data", titled)])),
        ("a.json", r#"{"text":{"0":"Zo\u00eb left.","1":"Tom ran."},"label":{"0":"a","1":"b"}}"#.into()),
        ("a.txt", "__label__a Zoë left.\n\nTom ran.\t__label__b\n".into()),
    ] {
        let path = format!("{name}-directory/{name}");
        directory.write(&path, &bytes);
        for input in [&path, &format!("{name}-directory")] {
            assert_eq!(export_gold(&directory, input), expected, "{input}");
            assert_eq!(
                directory.run(&format!("resolve {input} --resolver none --to jsonl"), 0).stdout,
                resolved,
                "{input}"
            );
        }
        let mut command = directory.build_command();
        command
            .args(["resolve", "-", "--resolver=none", "--to=jsonl"])
            .args(name.contains("CSV").then_some("--from=csv"));
        command.write_stdin(bytes).assert().success().stdout(resolved.clone());
    }
}

#[test]
fn directory_of_compressed_texts_has_ids_without_extensions() {
    let directory = TestDirectory::new();
    directory.write("in/sport/1.txt.gz", compress("A."));
    directory.write("in/tech/2.txt", "B.");
    assert_eq!(export_key(&directory, "in", "id"), json!(["sport/1", "tech/2"]));
}

#[test]
fn workbook_with_several_tables_is_read_only_if_they_are_splits() {
    let directory = TestDirectory::new();
    directory.write("splits.xlsx", write_workbook(&[("Train", DOCUMENTS), ("test", DOCUMENTS)]));
    assert_eq!(export_key(&directory, "splits.xlsx", "split"), json!(["train", "train", "test", "test"]));
    directory.write("versions.xlsx", write_workbook(&[("Old", DOCUMENTS), ("New", DOCUMENTS)]));
    directory.assert_fails("data export versions.xlsx", 1, &["versions.xlsx", "`Old`, `New`"]);
}

#[test]
fn damaged_binary_file_fails_with_its_name_and_format() {
    let directory = TestDirectory::new();
    for (name, bytes, message) in [
        ("a.jsonl.gz", compress(JSONL), "gzip"),
        ("a.parquet", write_parquet(DOCUMENTS), "not a readable Parquet file"),
        ("a.xlsx", write_workbook(&[("Data", DOCUMENTS)]), "not a readable workbook"),
    ] {
        directory.write(name, &bytes[..bytes.len() / 2]);
        directory.assert_fails(&format!("data export {name}"), 1, &[name, message]);
    }
}

#[test]
fn column_option_replaces_the_default_column_in_every_format() {
    let directory = TestDirectory::new();
    directory.write("plain.jsonl", JSONL);
    let rows: &[&[&str]] = &[&["Body", "text", "topic"], &["Zoë left.", "x", "a"], &["Tom ran.", "y", "b"]];
    directory.write("a.csv", rows.iter().map(|row| row.join(",") + "\n").collect::<String>());
    directory.write("a.parquet", write_parquet(rows));
    directory.write("a.xlsx", write_workbook(&[("Data", rows)]));
    directory.write("a.json", r#"{"Body":{"0":"Zoë left.","1":"Tom ran."},"topic":{"0":"a","1":"b"}}"#);
    for name in ["a.csv", "a.parquet", "a.xlsx", "a.json"] {
        let actual = export_gold(&directory, &format!("{name} --column text=body,label=topic"));
        assert_eq!(actual, export_gold(&directory, "plain.jsonl"), "{name}");
        directory.assert_fails(&format!("data export {name} --column text=body --column label=topik"), 1, &["`topik`"]);
    }
    directory.assert_fails("data export a.csv --column txet=body", 2, &["`txet`", "text"]);
}

#[test]
fn compare_with_parquet_workbook_or_data_frame_matches_csv() {
    let directory = TestDirectory::new();
    let rows: &[&[&str]] = &[&["item", "f1"], &["a", "0.125"], &["b", "1"], &["c", "0.5"]];
    directory.write("without.csv", "item,f1\na,0\nb,0.5\nc,0.375\n");
    directory.write("with.parquet", write_parquet(rows));
    directory.write("with.xlsx", write_workbook(&[("Data", rows)]));
    directory.write("with.json.gz", compress(r#"{"item":{"0":"a","1":"b","2":"c"},"f1":{"0":0.125,"1":1.0,"2":0.5}}"#));
    for name in ["with.parquet", "with.xlsx", "with.json.gz"] {
        let report = directory.run_json(&format!("compare without.csv {name} --column score=f1"));
        crate::support::assert_near(&report["comparisons"][0]["delta"], 0.25, 1e-9);
    }
}

#[test]
fn integer_entailment_labels_need_a_map_from_the_flag_or_the_task_file() {
    let directory = TestDirectory::new();
    let make_pair = |index: usize| json!({"premise": format!("Ann sold {index} boats."), "hypothesis": "Ann sold boats.", "label": ([0, 2, -1][index % 3])});
    directory.write_records("a.jsonl", (0..3).map(make_pair));
    directory.assert_fails("--task entail --dataset a.jsonl", 1, &["a.jsonl:1", "--label-map"]);
    directory.assert_fails("data export a.jsonl --label-map 0=yes,1=no", 1, &["a.jsonl:2", "`2`"]);
    directory.run("resolve a.jsonl --resolver none", 0);
    let get_answers = |options: &str| -> Value {
        export_gold(&directory, &format!("a.jsonl {options}"))
            .iter()
            .map(|document| document["pairs"][0]["label"].clone())
            .collect()
    };
    assert_eq!(get_answers("--label-map 0=yes,2=no"), json!(["YES", "NO", null]));
    assert_eq!(get_answers("--label-map -1=no,0=no,2=yes"), json!(["NO", "YES", "NO"]));

    let make_story = |id| {
        let mut story = crate::support::make_story(id);
        (story["hypothesis"], story["label"]) = ("Maria signed.".into(), 0.into());
        story
    };
    directory.write_records("b.jsonl", (0..2).map(make_story));
    directory
        .write("b.toml", "task = 'summarise'\ndataset = 'b.jsonl'\nresolver = 'none'\nlabel-map = { 0 = 'yes' }\n");
    let get_signature = |options: &str| directory.run_json(&format!("--task b.toml {options}"))["signature"].clone();
    assert_eq!(get_signature(""), get_signature("--label-map 0=yes"));
    assert_ne!(get_signature(""), get_signature("--label-map 0=no"));
}

#[test]
fn decimal_labels_stay_distinct_only_if_they_are_codes() {
    let directory = TestDirectory::new();
    directory.write("codes/train.csv", "text,label\nA,345.0\nB,345.00\n");
    directory.write("codes/test.csv", "text,label\nC,345.0\n");
    assert_eq!(export_key(&directory, "codes", "labels"), json!([["345.0"], ["345.0"], ["345.00"]]));
    directory.write("floats.csv", "text,label\nA,1.0\nB,1\nC,NA\nD,2.0\n");
    assert_eq!(export_key(&directory, "floats.csv", "labels"), json!([["1"], ["1"], null, ["2"]]));
    assert_contains(&directory.run("data export floats.csv", 0).stderr, &["1 document(s) have a missing label"]);
    assert_eq!(
        export_key(&directory, "floats.csv --label-map NA=NA,1=one", "labels"),
        json!([["one"], ["one"], ["NA"], ["2"]])
    );
}

#[test]
fn score_with_predicted_clusters_ignores_the_gold_beside_them() {
    let directory = TestDirectory::new();
    let (gold, predicted) =
        (json!([[[0, 4], [14, 17]], [[9, 12], [26, 29]]]), json!([[[0, 4], [26, 29]], [[9, 12], [14, 17]]]));
    let text = "Anna met Tom. She thanked him.";
    directory.write_records(
        "both.jsonl",
        [json!({"id": "a", "text": text, "clusters": gold, "predicted_clusters": predicted})],
    );
    directory.write_records("named.jsonl", [json!({"id": "a", "text": text, "truth": gold, "guess": predicted})]);
    // MUC is 0, and B-cubed and CEAF are 50.
    assert_contains(&directory.run("score --key both.jsonl --response both.jsonl", 0).stdout, &["33.3"]);
    let command = "score --key named.jsonl --response named.jsonl --column clusters=truth";
    assert_contains(&directory.run(&format!("{command},predicted_clusters=guess"), 0).stdout, &["33.3"]);
    directory.assert_fails(command, 1, &["no chains"]);
    assert_contains(
        &directory.run("resolve both.jsonl --resolver file:both.jsonl --to jsonl", 0).stdout,
        &[&predicted.to_string()],
    );
    directory
        .write_records("null.jsonl", [json!({"id": "a", "text": text, "clusters": gold, "predicted_clusters": null})]);
    directory.assert_fails("score --key both.jsonl --response null.jsonl", 1, &["`predicted_clusters` must be"]);
}

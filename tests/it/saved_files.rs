//! Variants of an input file give the same result as the canonical file, or an error that names the cause.

use serde_json::json;

use crate::support::{TestDirectory, assert_contains};

const TEXT: &str = "Zoë left. She was late.\n\nA title\n\nTom ran\nhome.\n";
const CSV: &str = "id,text,label\n1,\"Zoë left, late.\",7\n2,Tom ran.,12\n";
const JSONL: &str = "{\"id\": \"1\", \"sentences\": [\"Zoë left.\", \"She ran.\"], \"clusters\": [[[0, 3], [10, 13]]], \
                     \"extract\": [1], \"label\": \"7\"}\n{\"id\": \"2\", \"text\": \"Tom ran.\"}\n";
const CONLL: &str = "#begin document (d)\n0\tZoë\t(0)\n1\tleft\t-\n\n0\tShe\t(0)\n\n#end document\n";
const CONLLU: &str =
    "# newdoc id = d\n1\tZoë\t_\t_\t_\t_\t_\t_\t_\tEntity=(e1)\n\n1\tShe\t_\t_\t_\t_\t_\t_\t_\tEntity=(e1)\n";
const XML: &str =
    "<corpus>\n<pair id=\"1\" entailment=\"YES\">\n<t>Zoë &amp; Tom left.</t><h>Zoë left.</h></pair>\n</corpus>\n";
const SCORES: &str = "item,score,group\n1,0.5,é\n2,-0.25,é\n3,1250.5,b\n";
const LABELS: &str = "item,gold,predicted\né,true,true\nb,1,true\nc,1,1\n";
const CHAINS: &str =
    "{\"id\": \"1\", \"clusters\": [[[0, 3], [10, 13]]]}\n{\"text\": \"Tom ran.\", \"clusters\": [], \"by\": \"é\"}\n";
const TASK: &str = "title = 'é'\ntask = 'summarise'\ndataset = 'clean/a.jsonl'\nresolver = 'none'\n[set]\nrate = 50\n";

/// The name and content of each canonical file, and a command that prints what was parsed from it.
const READERS: [(&str, &str, &str); 10] = [
    ("a.txt", TEXT, "resolve {} --resolver none --to conll"),
    ("a.csv", CSV, "data export {} --to gold"),
    ("a.jsonl", JSONL, "data export {} --to gold"),
    ("a.conll", CONLL, "data export {} --to gold"),
    ("a.conllu", CONLLU, "data export {} --to gold"),
    ("a.xml", XML, "data export {} --to gold"),
    ("scores.csv", SCORES, "compare clean/scores.csv {}"),
    ("labels.csv", LABELS, "compare clean/labels.csv {}"),
    ("chains.jsonl", CHAINS, "resolve clean/a.jsonl --resolver file:{} --to jsonl"),
    ("a.toml", TASK, "--task {}"),
];

struct ReaderFixture(TestDirectory);

impl ReaderFixture {
    fn new() -> Self {
        let directory = TestDirectory::new();
        READERS.iter().for_each(|(name, clean, _)| directory.write(&format!("clean/{name}"), clean));
        Self(directory)
    }

    /// Writes `content` to the file `name`, and returns the command that reads it.
    fn write_input(&self, name: &str, content: impl AsRef<[u8]>) -> String {
        self.0.write(name, content);
        find_reader(name).2.replace("{}", name)
    }

    fn run_reader(&self, name: &str, content: impl AsRef<[u8]>, options: &str) -> String {
        self.0.run(&format!("{} {options}", self.write_input(name, content)), 0).stdout
    }
}

fn find_reader(name: &str) -> (&str, &str, &str) {
    READERS.into_iter().find(|reader| reader.0 == name).unwrap()
}

fn encode_utf16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(bytes).collect()
}

#[test]
fn readers_accept_all_encodings_and_line_endings() {
    let files = ReaderFixture::new();
    for (name, clean, _) in READERS {
        let (expected, windows) =
            (files.run_reader(name, clean, ""), format!("\u{feff}{}", clean.replace('\n', "\r\n")));
        let padded = format!("\n{}\n \n\n", clean.trim_end());
        let content = [
            encode_utf16(&windows, u16::to_le_bytes),
            encode_utf16(&windows, u16::to_be_bytes),
            windows.into(),
            padded.into(),
        ];
        content.iter().for_each(|content| assert_eq!(files.run_reader(name, content, ""), expected, "{name}"));

        let latin: Vec<u8> = clean.chars().map(|character| character as u8).collect();
        assert_eq!(files.run_reader(name, &latin, "--encoding windows-1252"), expected, "{name}");
        files.0.assert_fails(&files.write_input(name, latin), 1, &[&format!("{name}:"), "--encoding"]);
        files.0.assert_fails(
            &files.write_input(name, encode_utf16(clean, u16::to_le_bytes)),
            1,
            &[&format!("{name}:1"), "byte-order mark"],
        );
    }
}

#[test]
fn readers_give_same_result_for_equivalent_syntax() {
    let files = ReaderFixture::new();
    let indented = serde_json::Deserializer::from_str(JSONL).into_iter::<serde_json::Value>();
    let indented: Vec<String> = indented.map(|value| format!("{:#}", value.unwrap())).collect();
    for (name, content) in [
        ("a.txt", &*TEXT.replace('\n', "\r")),
        ("a.csv", "My corpus;;\n\nLABEL; Text ;Id\n7;Zoë left, late.;1\n;;\n12;Tom ran.;2"),
        ("a.csv", "\tid\ttext\tlabel\r0\t1.0\tZoë left, late.\t7.0\r1\t2.0\tTom ran.\t12.00\r"),
        ("a.csv", "Text;;\n;;\nid;text;label\n1;Zoë left, late.;7\n2;Tom ran.;12"),
        ("a.csv", "|id|text|label|\n|--|:--|--:|\n|1|Zoë left, late.|7|\n|2|Tom ran.|12|\n"),
        ("a.jsonl", &JSONL.replace("\"1\"", "1.0").replace("\"7\"", "7").replace("\"id\"", "\"ID\"")),
        ("a.jsonl", &JSONL.replace("[10, 13]", "[10.0, 13.0]").replace("[1]", "1")),
        ("a.jsonl", &indented.join("\n")),
        ("a.jsonl", &format!("[{}]", indented.join(","))),
        ("a.conll", &CONLL.replace('\t', "   ").replace("#b", "# A title\n# b")),
        ("a.conllu", &format!("# A title\n\n\n{}", CONLLU.replace("\n\n", "\n\t\t\t\n\n"))),
        (
            "a.xml",
            "<C><PAIR Value='YES' ID='1'><H>Zoë left.</H><!-- x --><T><![CDATA[Zoë & Tom left.]]></T></PAIR></C>",
        ),
        ("scores.csv", "Run 2;;\nGroup;Score;Item\nb;1.250,5;3\n;;\né;−0,25;2\né;50 %;1\n"),
        ("scores.csv", "item\tscore\tgroup\n1.0\t0,500\té\n2.0\t-2,5E-01\té\n3.0\t1\u{a0}250,5\tb\n"),
        ("scores.csv", &format!("Results, May, 2024\n{SCORES}")),
        ("scores.csv", &format!("seed,1,b\n\n{SCORES}")),
        ("labels.csv", "item,gold,predicted\né,TRUE,True\nb,1.0,TRUE\nc,1.0,1.00\n"),
        ("chains.jsonl", &CHAINS.replace("\"1\"", "1.0").replace("[0, 3]", "[0.0, 3.0]")),
        ("a.toml", &TASK.replace("50", "['50']").replace("rate", "Rate")),
    ] {
        assert_eq!(files.run_reader(name, content, ""), files.run_reader(name, find_reader(name).1, ""), "{content}");
    }
}

#[test]
fn readers_reject_invalid_input_with_line_and_cause() {
    let files = ReaderFixture::new();
    let nested = json!({"text": "a".repeat(1002), "clusters": [(1..1002).map(|end| [0, end]).collect::<Vec<_>>()]});
    for (name, content, message) in [
        ("a.csv", "id,text\n1,\"A\nB\"\n2,C\n1,D", "a.csv:5: two documents have the id `1`; the first is on line 2"),
        ("a.csv", "text,terms\nA,\"['b', 'c\"", "a.csv:2: `terms` starts like a list, but is truncated"),
        ("a.jsonl", &JSONL.replace("\"label\"", "\"id\""), "the key `id` occurs twice"),
        (
            "chains.jsonl",
            &CHAINS.replace("\"by\"", "\"clusters\""),
            "chains.jsonl:2: not valid JSON: the key `clusters` occurs twice",
        ),
        (
            "a.xml",
            &format!("<!DOCTYPE corpus [<!ENTITY a 'b'>]>{XML}"),
            "a.xml:1: not valid XML: a file may not declare",
        ),
        ("a.xml", &("<a>".repeat(129) + &"</a>".repeat(129)), "elements nest deeper than the limit of 128"),
        ("a.csv", "PK\u{3}\u{4}\0\0", "a.csv:1: found a NUL character, so the file is binary"),
        ("a.jsonl", &JSONL.replace("\"2\"", "1"), "a.jsonl:2: two documents have the id `1`; the first is on line 1"),
        (
            "a.jsonl",
            "[\n{\"text\": \"a\"},\n\n{\"text\": \"a\", \"clusters\": [[[0, 2]]]}]",
            "a.jsonl:4: the span [0, 2]",
        ),
        ("a.jsonl", &JSONL.replace("[0, 3]", "[0.5, 3]"), "a.jsonl:1: `clusters` must be"),
        ("a.jsonl", &JSONL.replace("\"7\"", "NaN"), "is not JSON; write null"),
        ("a.jsonl", &JSONL.replace('\n', "\r"), "a.jsonl:1: CR line endings are not supported"),
        ("a.jsonl", &format!("{{\"a\": {}", "[".repeat(9999)), "nest deeper than the limit of 127"),
        ("a.jsonl", &nested.to_string(), "a.jsonl:1: mention nesting depth exceeds the limit of 1000"),
        ("a.jsonl", &json!({"id": "a".repeat(4097), "text": "a"}).to_string(), "a.jsonl:1: the id exceeds"),
        ("a.conll", &CONLL.repeat(2), "a.conll:8: two documents have the id `d`; the first is on line 1"),
        (
            "a.conll",
            &format!("#begin document\n{}", "a (1[1/2])\n".repeat(2000)),
            "a.conll:1002: mention nesting depth exceeds",
        ),
        ("a.conllu", &CONLLU.repeat(2), "a.conllu:5: two documents have the id `d`; the first is on line 1"),
        ("a.conllu", &CONLLU.replace('\n', "\r"), "a.conllu:1: CR line endings are not supported"),
        ("a.xml", &XML.replace("</corpus>", ""), "a.xml:3: not valid XML: the root node was opened but never closed"),
        ("a.xml", &XML.replace("amp", "own"), "a.xml:3: not valid XML"),
        ("a.xml", &XML.replace("Tom", "<b>Tom</b>"), "a.xml:2: there is an element inside <t>"),
        ("a.xml", &XML.repeat(2), "a.xml:5: not valid XML: unexpected content; a file has one root element"),
        ("a.xml", "<html>\n<p/></html>", "a.xml:2: expected entailment pairs"),
        ("a.xml", &"<a>".repeat(99_999), "a.xml:1: not valid XML: elements nest deeper than the limit of 128"),
        ("scores.csv", "1,0.5\nitem,score\n2,0.1", "scores.csv:1: found a data row above the header"),
        ("labels.csv", "b,1,1\nitem,gold,predicted\nc,1,x", "labels.csv:1: found a data row"),
        ("scores.csv", "item;score\n1;0,5\n2;1.250\n3;1", "scores.csv:3: the score `1.250` is ambiguous"),
        ("scores.csv", "item,score,group\n1,0,é\n2,0,\n3,0,b", "scores.csv:3: `group` is empty here but not on line 2"),
        ("scores.csv", &SCORES.replace("0.5,é", "nan,é"), "scores.csv:2: the score `nan` is not a number"),
        ("scores.csv", &format!("{SCORES}4,0,b"), "scores.csv:5: item `4` is missing"),
        (
            "chains.jsonl",
            &CHAINS.replace("13", "19"),
            "chains.jsonl:1: document `1`: the span [10, 19] exceeds the text length",
        ),
        (
            "chains.jsonl",
            &format!("{CHAINS}{{\"id\": 1, \"clusters\": []}}"),
            "chains.jsonl:3: document `1` has conflicting chains",
        ),
        ("a.toml", "task = 'terms'\ndataset = \"C:\\data\"", "in single quotes"),
        ("a.toml", "task = 'terms'\ndataset = \"C:\\Users\"", "in single quotes"),
        ("a.toml", "task = 'terms'\ndataset = \"C:\\news\"", "in single quotes"),
        ("a.toml", "task = 'terms'\nresolver = []", "resolver is an empty list"),
        ("a.toml", &format!("task = {}", "[".repeat(9999)), "a.toml:1: "),
        ("a.toml", &"# a\n".repeat(300_000), "limit of 1 MiB"),
    ] {
        files.0.assert_fails(&files.write_input(name, content), 1, &[message]);
    }
}

#[test]
fn readers_reject_oversized_file_before_reading() {
    let files = ReaderFixture::new();
    for name in ["a.txt", "a.csv", "a.xml", "scores.csv", "chains.jsonl"] {
        let command = files.write_input(name, "");
        // Its bytes are all NUL, which reading it would report first.
        std::fs::File::create(files.0.get_path(name)).unwrap().set_len((256 << 20) + 1).unwrap();
        files.0.assert_fails(&command, 1, &[name, "limit of 256 MiB"]);
        std::fs::remove_file(files.0.get_path(name)).unwrap();
    }
}

#[test]
fn readers_warn_about_altered_or_suspicious_input() {
    let files = ReaderFixture::new();
    let parts = CONLLU.replacen("e1", "e1[1/2]", 1).replace("(e1)", "(e1[2/2])");
    for (name, content, note) in [
        ("a.conllu", &*parts, "a.conllu: 1 discontinuous mention(s) were read as one span"),
        ("a.conllu", &CONLLU.replace("1\tShe", "0.1\t_"), "a.conllu: 1 mention(s) with only empty nodes were skipped"),
        ("a.csv", "text,label\nA,sport\nB,Sport", "a.csv:3: the labels `Sport` and `sport` count as two classes"),
        ("a.csv", "text,label\nA,x\n,y", "a.csv:3: 1 document(s) have no text"),
        ("chains.jsonl", &CHAINS.replace("[]", "[[null]]"), "chains.jsonl: 1 mention(s) that are null were skipped"),
    ] {
        assert_contains(&files.0.run(&files.write_input(name, content), 0).stderr, &[note]);
    }
    files.write_input("a.conllu", parts);
    assert_contains(&files.0.run("resolve a.conllu --resolver file:a.conllu", 0).stderr, &["1 discontinuous"]);
}

#[test]
fn export_and_resolve_skip_same_ignored_files() {
    let directory = TestDirectory::new();
    directory.write("in/a.txt", "A.");
    for ignored_file in [".DS_Store", "._a.txt", "Thumbs.db", "Desktop.ini", "~$a.txt", "__MACOSX/a.txt", ".git/a.txt"]
    {
        directory.write(&format!("in/{ignored_file}"), "\0");
    }
    #[cfg(unix)]
    std::os::unix::fs::symlink("nowhere", directory.get_path("in/.#a.txt")).unwrap();
    directory.write("set/README.txt", "About.");
    directory.write_records("set/data.jsonl", [json!({"id": "a", "text": "A."})]);
    for (command, expected) in [
        ("data export {}", "{\"id\":\"a\",\"text\":\"A.\"}\n"),
        ("resolve {} --resolver none --to rewritten", "{\"id\":\"a\",\"text\":\"A.\",\"edits\":[]}\n"),
    ] {
        let [texts, set] =
            ["in", "set"].map(|input_directory| directory.run(&command.replace("{}", input_directory), 0));
        assert_eq!([&*texts.stdout, &set.stdout], [expected; 2]);
        assert_eq!([texts.stderr, set.stderr], ["", "set: skipped 1 file(s) in other formats, such as README.txt\n"]);
    }
}

#[test]
fn resolve_stdin_detects_format_and_rejects_conflicting_ids() {
    let directory = TestDirectory::new();
    let resolve = |options: &[&str], input: &str| {
        let mut command = directory.build_command();
        let output = command.args(["resolve", "-", "--resolver=none", "--to=jsonl"]).args(options).write_stdin(input);
        let output = output.output().unwrap();
        String::from_utf8([output.stdout, output.stderr].concat()).unwrap()
    };
    let (first_line, second_line) = ("{\"id\": 1, \"text\": \"A\"}\n", "{\"id\": 1, \"text\": \"B\"}\n");
    let expected = resolve(&[], first_line);
    assert_eq!(resolve(&[], &format!("[\n{first_line}]")), expected);
    assert_eq!(resolve(&["--from=csv"], "id,text\n1,A"), expected);
    assert_eq!(resolve(&[], &format!("# generator = UDPipe\n{CONLLU}")), resolve(&[], CONLLU));
    for notes in ["# A title\n\nText.", "# Config\n{\n", "```json\n{\"a\": 1}\n```\nText."] {
        assert_contains(&resolve(&[], notes), &["\"id\":\"stdin\""]);
    }
    let error = "error: stdin:3: two documents have the id `1`; the first is on line 1\n";
    assert_eq!(resolve(&[], &[first_line, first_line, second_line].concat()), [&expected, &expected, error].concat());
}

#[test]
fn conll_output_with_control_characters_round_trips() {
    let directory = TestDirectory::new();
    directory.write_records("a.jsonl", [json!({"id": "a\0\nb", "text": "One\0two \0 \u{1b}[2J three\u{85}four."})]);
    for format in ["conll", "conllu"] {
        let written = directory.run(&format!("resolve a.jsonl --resolver none --to {format}"), 0).stdout;
        assert!(!written.contains(['\0', '\u{1b}', '\u{85}']), "{written}");
        directory.write(&format!("b.{format}"), written);
        assert_contains(&directory.run(&format!("data export b.{format}"), 0).stdout, &["\"a b\"", "One", "four"]);
    }
}

#[test]
fn signature_depends_on_file_chains_but_not_their_order() {
    let files = ReaderFixture::new();
    let signature = |chains: &str| {
        files.write_input("chains.jsonl", chains);
        files.0.run_json("--task summarise --dataset clean/a.jsonl --resolver file:chains.jsonl")["signature"].clone()
    };
    assert_eq!(signature(CHAINS), signature(&CHAINS.lines().rev().collect::<Vec<_>>().join("\r\n")));
    assert_ne!(signature(CHAINS), signature(&CHAINS.replace("[10, 13]", "[14, 17]")));
}

//! The HTML, Markdown and LaTeX of `--out`.

use serde_json::json;

use crate::support::{TestDirectory, assert_contains, make_story};

const RUN: &str = "--task summarise --dataset stories.jsonl --resolver gold --set rate=33 --set weighting=tf --out out";

#[test]
fn html_report_shows_verdict_controls_and_changed_links() {
    let directory = TestDirectory::new();
    directory.write_records("stories.jsonl", (0..12).map(make_story));
    directory.run(RUN, 0);
    let page = directory.read("out/report.html");
    let link = "<b>Maria</b> ×1: <mark>She</mark> signed the peace treaty.";
    assert_contains(&page, &["Yes: resolution helped", "class=\"forest\"", "<td>lead</td>", "story0", link]);
    assert!(!["<script", "src=", "href=", "url("].iter().any(|loads| page.contains(loads)));
    assert_contains(&directory.read("out/report.md"), &["| 0.00 | 100.00 | +100.00 |"]);
    assert_contains(&directory.read("out/report.tex"), &["\\toprule", "95\\% interval", "0.00 & 100.00 & +100.00 &"]);
}

#[test]
fn reports_escape_document_text_and_titles() {
    let directory = TestDirectory::new();
    let make_record = |id| {
        let mut story = make_story(id);
        story["id"] = json!(format!("<u>{id}"));
        story["sentences"][2] = json!("She signed the <>peace treaty&");
        story
    };
    directory.write_records("stories.jsonl", (0..12).map(make_record));
    directory.write(
        "a.toml",
        r"task = 'summarise'
                              title = '<u>R&D | 5% \input{x} $a_b$ 語'",
    );
    directory.run(&RUN.replacen("summarise", "a.toml", 1), 0);
    let page = directory.read("out/report.html");
    assert_contains(&page, &["&lt;&gt;peace treaty&amp;", "<strong>&lt;u&gt;0</strong>"]);
    assert!(!page.contains("<u>"));
    assert_contains(&directory.read("out/report.md"), &[r"# \<u\>R\&D \| 5% \\input{x} \$a\_b\$ 語"]);
    assert_contains(
        &directory.read("out/report.tex"),
        &[r"$<$u$>$R\&D $|$ 5\% \textbackslash{}input\{x\} \$a\_b\$ {[}U+8A9E]"],
    );
}

#[test]
fn compare_rejects_summary_row() {
    let directory = TestDirectory::new();
    for name in ["Total", "MEAN:", "Grand Total"] {
        ["a.csv", "b.csv"]
            .iter()
            .for_each(|file| directory.write(file, format!("item,score\nx,0.2\ny,0.4\n{name},0.6\n")));
        directory.assert_fails("compare a.csv b.csv", 1, &["a.csv:4", name, "summary"]);
    }
}

#[test]
fn curve_writes_html_plots_and_runs_as_table() {
    let directory = TestDirectory::new();
    directory.write_records("stories.jsonl", (0..12).map(make_story));
    directory.run(&format!("curve {}", RUN.replace("gold", "recent")), 0);
    assert_contains(
        &directory.read("out/report.html"),
        &["How good must the resolver be?", "<svg", "<td>gold:0.5</td>"],
    );
    assert_contains(&directory.read("out/report.tex"), &["gold:0.5 &"]);

    directory.write("tasks/mine.toml", "task = 'summarise'\ndataset = '../stories.jsonl'\n[table]\ncurve = true");
    directory.run("tables mine", 0);
    assert_contains(
        &directory.read("results/mine.md"),
        &["(mine.svg)", "| gold:0.5 |", "ablate curve --task summarise"],
    );
    assert!(directory.read("results/mine.svg").starts_with("<svg"));
    directory.run("tables mine --check --threads 1", 0);
}

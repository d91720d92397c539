//! Results on real corpora, which are found through `ABLATE_MIRROR`.

use std::collections::BTreeMap;

use rand::SeedableRng;
use rand::seq::IndexedRandom;

use crate::support::{TestDirectory, assert_near, get_rows};

#[test]
#[ignore = "needs duc-ctr"]
fn summarise_duc_baseline_matches_python_implementation() {
    let report = TestDirectory::new().run_json("--task summarise --dataset duc-ctr:test --resolver none");
    assert_eq!(get_rows(&report).len(), 4);
    for (row, expected) in get_rows(&report).iter().zip([0.3294, 0.4348, 0.3244, 0.4292]) {
        assert_near(&row["without"], expected, 0.015);
        assert_near(&row["n"], 172.0, 0.0);
    }
    assert_near(&report["controls"][0]["score"], 0.3707, 0.0001);
    assert_near(&report["controls"][1]["score"], 0.4430, 0.0001);
}

#[test]
#[ignore = "needs duc-ctr"]
fn lead_control_rouge_matches_rouge_score_package() {
    let options = "--resolver none --set rate=15 --set metric=rouge1 --set rouge-stemmer=porter,none";
    let report = TestDirectory::new().run_json(&format!("--task summarise --dataset duc-ctr:test {options}"));
    assert_near(&report["controls"][0]["score"], 0.4014510056382934, 1e-9);
    assert_near(&report["controls"][1]["score"], 0.38779150748849767, 1e-9);
}

#[test]
#[ignore = "needs gum"]
fn summarise_gum_with_gold_chains_changes_scores() {
    let report =
        TestDirectory::new().run_json("--task summarise --dataset gum:test --resolver gold --set metric=rouge1,rouge2");
    assert_eq!(get_rows(&report).len(), 8);
    assert!(get_rows(&report).iter().all(|row| row["changed"].as_u64() > Some(0)));
}

#[test]
#[ignore = "needs fairytaleqa"]
fn jackknife_interval_of_readme_result_is_as_wide_as_cluster_bootstrap() {
    let directory = TestDirectory::new();
    let report = directory
        .run_json("--task retrieve --dataset fairytaleqa:train --set inject=carry --set metric=mrr --out results");
    let mut totals_by_story: BTreeMap<String, (f64, f64)> = BTreeMap::new();
    for line in csv::Reader::from_path(directory.get_path("results/items.csv")).unwrap().deserialize() {
        let line: BTreeMap<String, String> = line.unwrap();
        if line["resolver"] == "fast" {
            let (difference_sum, query_count) = totals_by_story.entry(line["group"].clone()).or_default();
            *difference_sum += line["with"].parse::<f64>().unwrap() - line["without"].parse::<f64>().unwrap();
            *query_count += 1.0;
        }
    }
    let stories: Vec<(f64, f64)> = totals_by_story.into_values().collect();
    let mut rng = rand_pcg::Pcg64::seed_from_u64(0);
    let sample_delta = |_| {
        let sample: Vec<_> = stories.iter().map(|_| stories.choose(&mut rng).unwrap()).collect();
        sample.iter().map(|story| story.0).sum::<f64>() / sample.iter().map(|story| story.1).sum::<f64>()
    };
    let mut deltas: Vec<f64> = (0..10_000).map(sample_delta).collect();
    deltas.sort_by(f64::total_cmp);

    let row = &get_rows(&report)[0];
    assert!(row["test"] == "cluster-jackknife" && row["groups"] == stories.len(), "{row}");
    let width_ratio = (row["ci"][1].as_f64().unwrap() - row["ci"][0].as_f64().unwrap()) / (deltas[9749] - deltas[250]);
    assert!((width_ratio - 1.0).abs() < 0.15, "the ratio of widths is {width_ratio}");
}

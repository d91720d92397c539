//! Runs one job through the library API, so that `benches/compare.py` can compare its time with the command's.

use std::hint::black_box;
use std::path::Path;

use ablate::analyse::analyse;
use ablate::corpus::{Store, conll, conllu, jsonl};
use ablate::document::{Depth, Language};
use ablate::experiment::{CurveSweep, Experiment, compare_files};
use ablate::study::{Scoring, Setup, Study};
use ablate::{Error, Result, inject, resolve, stats};
use rayon::prelude::*;

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let store = Store::from_env()?;
    let experiment = |task: &str, resolver: &str, dataset: &str| Experiment {
        dataset: dataset.into(),
        resolvers: vec![resolver.into()],
        ..Experiment::new(task)
    };
    let output = match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["analyse", dataset_path] => map_sources(&store, dataset_path, Language::English, |source| {
            Ok(analyse(source, Depth::Trees)?.tokens.len().to_string())
        })?,
        ["resolve", resolver, language, format, dataset_path] => {
            resolve_dataset(&store, resolver, language.parse()?, format, dataset_path)?
        }
        ["read", dataset_path] => store.load(dataset_path)?.records.iter().map(jsonl::record_to_string).collect(),
        ["task", task, resolver, dataset_path] => experiment(task, resolver, dataset_path).run(&store)?.to_json(),
        ["curve", task, dataset_path] => {
            experiment(task, "mars06", dataset_path).curve(&store, CurveSweep::default())?.to_json()
        }
        ["score", key, response] => {
            Scoring { responses: vec![store.load(response)?], ..Scoring::default() }.run(store.load(key)?)?.to_json()
        }
        ["compare", without, with] => {
            compare_files(Path::new(without), Path::new(with), &[], stats::DEFAULT_MARGIN, 0)?.to_json()
        }
        ["study", study, ref rest @ ..] => {
            let dataset = rest.last().map(|&dataset_path| dataset_path.to_owned());
            let resolvers = rest.iter().rev().skip(1).map(|&name| name.to_owned()).collect();
            Study::named(study)?.run(&Setup { store, dataset, resolvers, gaze: None, seed: 0 })?.to_json()
        }
        _ => return Err(Error::Usage("run `python benches/compare.py`, which names the jobs".into())),
    };
    black_box(output);
    Ok(())
}

fn resolve_dataset(
    store: &Store,
    resolver: &str,
    language: Language,
    format: &str,
    dataset_path: &str,
) -> Result<String> {
    let resolver = resolve::by_name(resolver, 0)?;
    map_sources(store, dataset_path, language, |source| {
        let has_script_mismatch = language.detect_other_script(&source.text).is_some();
        let document = &analyse(source, resolver.depth())?;
        let chains = &if has_script_mismatch { Default::default() } else { resolver.resolve(document)? };
        match format {
            "conllu" => conllu::to_string(document, chains),
            "conll" => conll::to_string(document, chains),
            "rewritten" => Ok(inject::rewrite(document, chains)?.source.text),
            _ => Ok(jsonl::to_string(document, chains)),
        }
    })
}

fn map_sources(
    store: &Store,
    dataset_path: &str,
    language: Language,
    job: impl Fn(&ablate::document::Source) -> Result<String> + Sync,
) -> Result<String> {
    store.load(dataset_path)?.in_language(language).records.par_iter().map(|record| job(&record.source)).collect()
}

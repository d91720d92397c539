//! Runs with different contexts share one process.

use std::sync::{Arc, Barrier, Mutex};
use std::{fs, thread};

use ablate::corpus::Store;
use ablate::document::{Chains, Depth, Document, Source};
use ablate::experiment::{Arm, Experiment};
use ablate::resolve::Resolver;
use ablate::stream::resolve_sources;
use ablate::{Context, Error, Result, task};

use crate::support::TestDirectory;

/// The bytes of the text are `cafйs` in windows-1251 and `cafés` in windows-1252.
const LEGACY_RECORD: &[u8] = b"{\"id\": \"a\", \"text\": \"caf\xe9s\", \"terms\": [\"caf\\u00e9s\"]}\n";

/// Records each text, and waits until the other run has also reached its resolver.
struct SynchronisedResolver {
    barrier: Arc<Barrier>,
    texts: Arc<Mutex<Vec<String>>>,
    on_release: Box<dyn Fn() + Send + Sync>,
}

impl Resolver for SynchronisedResolver {
    fn resolve(&self, document: &Document) -> Result<Chains> {
        self.texts.lock().unwrap().push(document.text.clone());
        self.barrier.wait();
        (self.on_release)();
        Ok(Chains::default())
    }
}

#[test]
fn concurrent_experiments_use_their_own_encoding_and_store_and_one_is_cancelled() {
    let directory = TestDirectory::new();
    let dataset_path = directory.get_path("legacy.jsonl");
    fs::write(&dataset_path, LEGACY_RECORD).unwrap();
    let (barrier, texts) = (Arc::new(Barrier::new(2)), Arc::new(Mutex::new(Vec::new())));
    let run_experiment = |encoding: &str, cancels: bool| {
        let mut context = Context::default().with_threads(1)?;
        context.read_options.set_encoding(encoding)?;
        context.store_options.cache_directory = Some(directory.get_path(encoding));
        let (store, token) = (Store::new(&context), context.cancellation.clone());
        assert!(store.get_dataset_directory("sample")?.starts_with(directory.get_path(encoding)));
        let on_release = Box::new(move || {
            if cancels {
                token.cancel();
            }
        });
        let resolver = SynchronisedResolver { barrier: Arc::clone(&barrier), texts: Arc::clone(&texts), on_release };
        let dataset = store.load(dataset_path.to_str().unwrap())?;
        Experiment::new("terms").run_in(
            &context,
            task::by_name("terms")?,
            dataset,
            &[Arm::of_resolver("own", resolver)],
        )
    };
    let (finished, cancelled) = thread::scope(|scope| {
        let cancelled = scope.spawn(|| run_experiment("windows-1251", true));
        (run_experiment("windows-1252", false), cancelled.join().unwrap())
    });
    assert_eq!(finished.unwrap().documents, Some(1));
    assert!(matches!(cancelled, Err(Error::Cancelled)));
    let mut texts = texts.lock().unwrap().clone();
    texts.sort();
    assert_eq!(texts, ["cafés", "cafйs"]);
}

#[test]
fn experiment_run_reports_lost_mentions_in_notes() {
    let directory = TestDirectory::new();
    let (dataset_path, chains_path) = (directory.get_path("data.jsonl"), directory.get_path("chains.jsonl"));
    fs::write(&dataset_path, r#"{"id": "a", "text": "Anna left. She ran.", "terms": ["Anna"]}"#).unwrap();
    fs::write(&chains_path, r#"{"id": "a", "clusters": [[[0, 4], null, [11, 14]]]}"#).unwrap();
    let experiment = Experiment {
        dataset: dataset_path.display().to_string(),
        resolvers: vec![format!("file:{}", chains_path.display())],
        ..Experiment::new("terms")
    };
    // Runs twice, to check that the warning is not limited to the first run of a process.
    for _ in 0..2 {
        let notes = experiment.run(&Context::default()).unwrap().notes;
        assert!(notes.iter().any(|note| note.contains("1 mention(s) that are null")), "{notes:?}");
    }
}

#[test]
fn resolve_sources_on_endless_input_keeps_order_and_ends_when_cancelled() {
    let context = Context::default().with_threads(2).unwrap();
    let sources = (0..).map(|index: usize| Ok(Source::new(index.to_string(), "A word.")));
    let resolver = ablate::resolve::by_name("none", 0).unwrap().into();
    let mut ids =
        resolve_sources(&context, resolver, sources, Depth::Tokens, Default::default(), |document, _| Ok(document.id));
    assert!(ids.by_ref().take(50).map(Result::unwrap).eq((0..50).map(|index| index.to_string())));
    context.cancellation.cancel();
    assert!(matches!(ids.last(), Some(Err(Error::Cancelled))));
}

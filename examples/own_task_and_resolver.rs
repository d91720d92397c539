//! A resolver and a task of your own, each one trait: `cargo run --example own_task_and_resolver`.

use ablate::Result;
use ablate::corpus::Store;
use ablate::document::{Chains, Depth, Document, Mention, Pos};
use ablate::experiment::{Arm, Experiment};
use ablate::inject::{Injected, WHOLE_TEXT};
use ablate::resolve::Resolver;
use ablate::task::{Item, Outcomes, Selection, Settings, Task, Trial, Values, is_stop_word};

/// Links each "he" and "she" to the last proper noun before it.
struct LastName;

impl Resolver for LastName {
    fn resolve(&self, document: &Document) -> Result<Chains> {
        let mentions: Vec<Mention> = document.tokens.iter().map(|token| token.span.into()).collect();
        let (mut name, mut links) = (None, Vec::new());
        for (index, token) in document.tokens.iter().enumerate() {
            if token.pos == Pos::Propn {
                name = Some(index);
            } else if matches!(document.lower(index), "he" | "she") {
                links.extend(name.map(|name| (name, index)));
            }
        }
        Ok(Chains::from_links(&mentions, links))
    }

    // It reads no trees, so it asks for none.
    fn depth(&self) -> Depth {
        Depth::Tags
    }
}

/// Asks whether a document's most frequent word is part of one of its key terms.
struct Topic;

impl Task for Topic {
    fn name(&self) -> &str {
        "topic"
    }

    fn metrics(&self) -> &[&'static str] {
        &["accuracy"]
    }

    fn select(&self, selection: &mut Selection, _: &[Settings], _: &[&str]) -> Result<()> {
        selection.require("`terms`", |record| !record.gold.terms.is_empty())
    }

    // The same code serves every arm: chains only change what `occurrences` yields.
    fn run(&self, trial: &Trial, arm: &[Injected]) -> Result<Vec<Outcomes>> {
        let correct = trial.records.iter().zip(arm).map(|(record, injected)| {
            let terms = record.gold.terms.join(" ").to_lowercase();
            commonest_word(injected).is_some_and(|word| terms.split(' ').any(|part| part == word))
        });
        let items = trial.records.iter().map(|record| Item::independent(&record.source.id)).collect();
        Ok(vec![Outcomes { items, values: Values::Correct(correct.collect()) }])
    }
}

fn commonest_word<'a>(injected: &'a Injected) -> Option<&'a str> {
    let mut words: Vec<&str> = Vec::new();
    injected.count_named_terms(
        WHOLE_TEXT,
        |tokens, terms| terms.extend(tokens.map(|token| injected.document().lower(token))),
        |word, weight| words.extend(std::iter::repeat_n(word, weight as usize)),
    );
    words.retain(|word| word.starts_with(char::is_alphabetic) && !is_stop_word(injected.document().language, word));
    words.sort_unstable();
    words.chunk_by(PartialEq::eq).max_by_key(|same| same.len()).map(|same| same[0])
}

fn main() -> Result<()> {
    let dataset = Store::from_env()?.load("sample")?;
    let arms = [Arm::of_resolver("last-name", LastName), Arm::named("gold", 0)?];
    let report = Experiment::new(Topic.name()).run_with(&Topic, dataset, &arms)?;
    print!("{}", report.to_text(false));
    Ok(())
}

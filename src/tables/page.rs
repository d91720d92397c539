//! Renders the pages of `results/`.

use super::catalogue::{TableDefinition, TableKind};
use crate::Result;
use crate::corpus::Store;
use crate::corpus::spec::{find_manifest, strip_builtin_prefix};
use crate::experiment::Experiment;
use crate::report::Report;
use crate::report::markdown::{escape_markdown, join_blocks, render_code_block};
use crate::stats::DEFAULT_MARGIN;
use crate::study::{Setup, TIMING_TABLE_NAME};

pub(super) const INDEX_FILE_NAME: &str = "README.md";

/// Runs `table` and returns the content of each of its files.
pub(super) fn render_files(table: &TableDefinition, store: &Store) -> Result<Vec<String>> {
    match &table.kind {
        TableKind::Task { experiment, description, sweep: None } => {
            let report = experiment.run(store)?;
            Ok(vec![report.to_markdown() + &render_provenance(table, experiment, description, &report, false)])
        }
        TableKind::Task { experiment, description, sweep: Some(sweep) } => {
            let curve = experiment.curve(store, *sweep)?;
            let page = curve.to_markdown(&table.get_plot_name())
                + &render_provenance(table, experiment, description, &curve.report, true);
            Ok(vec![page, curve.to_svg()])
        }
        TableKind::Study(study) => {
            let setup = Setup { store: store.clone(), dataset: None, resolvers: Vec::new(), gaze: None, seed: 0 };
            let mut findings = study.run(&setup)?;
            findings.tables.retain(|table| table.name != TIMING_TABLE_NAME);
            Ok(vec![findings.to_markdown()])
        }
    }
}

/// Renders the sections on the corpus, the published results and the command that reproduces `report`.
fn render_provenance(
    table: &TableDefinition,
    experiment: &Experiment,
    description: &str,
    report: &Report,
    is_curve: bool,
) -> String {
    let (dataset, command) =
        (strip_builtin_prefix(&experiment.dataset), if is_curve { "ablate curve" } else { "ablate" });
    let resolvers = report.resolvers.iter().map(|arm| &*arm.resolver);
    let resolvers: Vec<&str> =
        is_curve.then_some("gold degraded to each accuracy").into_iter().chain(resolvers).collect();
    let source = find_manifest(dataset).map_or(String::new(), |manifest| {
        format!(" {} Credit: {}", format_sentence(&manifest.description), format_sentence(&manifest.credit))
    });
    let published = if report.comparisons.iter().all(|format_row| format_row.paper.is_none()) {
        "Published figures: none for these rows."
    } else {
        "Published figures: the column \"paper\" gives the scores without and with resolution on the publication's \
         own corpus and resolver."
    };
    let facts = [format!("Corpus: {dataset}.{source}"), format!("Chains: {}.", resolvers.join(", ")), published.into()];
    let parts = [
        "\n## Corpus and resolver".to_owned(),
        escape_markdown(description),
        facts.map(|fact| format!("- {}", escape_markdown(&fact))).join("\n"),
        format!(
            "## Command\n\n`ablate tables {}` writes this page from the results of:",
            table.external_path.as_ref().unwrap_or(&table.name)
        ),
        render_code_block(&format!("{command} {}", format_options(experiment))),
    ];
    join_blocks(parts.iter().map(String::as_str))
}

fn format_sentence(text: &str) -> String {
    format!("{}.", text.trim().trim_end_matches('.'))
}

/// Returns the command-line options that reproduce `experiment`, quoted for a POSIX shell.
fn format_options(experiment: &Experiment) -> String {
    let Experiment {
        task, dataset, additional_datasets, language, resolvers, names, baseline, set, seed, margin, ..
    } = experiment;
    let mut options = vec![("task", task.clone()), ("dataset", strip_builtin_prefix(dataset).to_owned())];
    options.extend(additional_datasets.iter().map(|dataset| ("dataset", strip_builtin_prefix(dataset).to_owned())));
    options.extend((*language != Default::default()).then(|| ("lang", language.code().to_owned())));
    options.extend((!resolvers.is_empty()).then(|| ("resolver", resolvers.join(","))));
    options.extend((!names.is_empty()).then(|| ("names", names.join(","))));
    options.extend(baseline.iter().map(|baseline| ("baseline", baseline.clone())));
    options.extend(set.iter().map(|(key, values)| ("set", format!("{key}={}", values.join(",")))));
    options.extend((*margin != DEFAULT_MARGIN).then(|| ("margin", ((100.0 * margin) as f32).to_string())));
    options.extend((*seed != 0).then(|| ("seed", seed.to_string())));
    let quote_value = |value: &str| {
        let is_plain = value.chars().all(|character| character.is_alphanumeric() || "-_.,:=/@+".contains(character));
        if is_plain { value.to_owned() } else { format!("'{}'", value.replace('\'', r"'\''")) }
    };
    options.iter().map(|(name, value)| format!("--{name} {}", quote_value(value))).collect::<Vec<_>>().join(" ")
}

/// Renders the list of `tables`, with a link to each page for which `exists` returns true.
pub(super) fn render_index(tables: &[TableDefinition], exists: impl Fn(&str) -> bool) -> String {
    let format_row = |table: &TableDefinition| {
        let (name, page) = (escape_markdown(&table.name), table.get_page_name());
        let name = if exists(&page) { format!("[{name}]({page})") } else { format!("{name} (not made yet)") };
        let argument = table.external_path.as_ref().or(table.slow.then_some(&table.name));
        let argument_suffix = argument.map(|argument| format!(" {argument}")).unwrap_or_default();
        format!("| {name} | {} | `ablate tables{argument_suffix}` |\n", escape_markdown(&table.title))
    };
    "# Results\n\n\
     Each page is computed from a file in `tasks/` or by a study, and gives its command and signature.\n\
     `ablate tables --check` computes the quick ones again and fails on any difference.\n\n\
     | table | what it shows | made by |\n| --- | --- | --- |\n"
        .to_owned()
        + &tables.iter().map(format_row).collect::<String>()
}

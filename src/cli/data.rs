//! `ablate data`: the named datasets.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;
use serde_json::json;

use super::output::{log_warning, print_stdout};
use crate::analyse::analyse;
use crate::corpus::spec::find_manifest;
use crate::corpus::{Manifest, Record, Store, jsonl, list_manifests, split};
use crate::document::{Depth, Sentence};
use crate::report::{OutputDirectory, escape_control_characters, render_plain_table};
use crate::{Context, Error, Result};

#[derive(clap::Subcommand)]
pub(super) enum DataCommand {
    /// List the datasets, or describe the named ones with their licence and credit
    List {
        /// Datasets to describe
        #[arg(value_name = "NAME")]
        names: Vec<String>,
    },
    /// Print the terms of datasets, and download them into the cache
    Fetch {
        /// Names from `ablate data list`
        #[arg(value_name = "NAME", required = true)]
        names: Vec<String>,
    },
    /// Load datasets and summarise their documents, splits, classes, queries and terms
    Check {
        /// Named datasets, or paths of files or directories
        #[arg(value_name = "NAME[:SPLIT]|PATH", required = true)]
        names: Vec<String>,
    },
    /// Print the texts of datasets as JSON Lines, for an external resolver
    Export {
        /// Named datasets, or paths of files or directories
        #[arg(value_name = "NAME[:SPLIT]|PATH", required = true)]
        names: Vec<String>,
        /// The format of each output line
        #[arg(long, value_name = "FORMAT", ignore_case = true, default_value = "jsonl")]
        to: ExportFormat,
        /// Write a .txt file for each document to this directory instead
        #[arg(long, value_name = "DIR", conflicts_with = "to")]
        out: Option<PathBuf>,
    },
}

#[derive(Clone, Copy, clap::ValueEnum)]
pub(super) enum ExportFormat {
    /// `id` and `text`
    Jsonl,
    /// The input of e2e-coref: sentences of tokens
    E2e,
    /// The text with all its gold annotation; not for a resolver
    Gold,
}

impl ExportFormat {
    fn format_record(self, record: &Record) -> Result<String> {
        let source = &record.source;
        Ok(match self {
            Self::Jsonl => format!("{}\n", json!({"id": source.id, "text": source.text})),
            Self::Gold => jsonl::record_to_string(record),
            Self::E2e => {
                let document = analyse(source, Depth::Tokens)?;
                let forms = |sentence: &Sentence| sentence.tokens.clone().map(|token| document.form(token)).collect();
                let sentences: Vec<Vec<&str>> =
                    document.sentences.iter().filter(|sentence| !sentence.tokens.is_empty()).map(forms).collect();
                let speakers: Vec<_> = sentences.iter().map(|sentence| vec!["-"; sentence.len()]).collect();
                // e2e-coref reads the first two characters of the key as the genre.
                let key = format!("nw/{}", source.id);
                let line = json!({"id": source.id, "doc_key": key, "sentences": sentences, "speakers": speakers, "clusters": []});
                format!("{line}\n")
            }
        })
    }
}

impl DataCommand {
    pub(super) fn execute(self, context: &Context) -> Result<()> {
        let store = Store::new(context);
        match self {
            Self::List { names } if names.is_empty() => print_stdout(&render_dataset_table(&store)),
            Self::List { names } => {
                find_manifests(&names)?.into_iter().try_for_each(|manifest| print_stdout(&describe_dataset(manifest)))
            }
            Self::Fetch { names } => find_manifests(&names)?.into_iter().try_for_each(|manifest| {
                print_stdout(&describe_dataset(manifest))?;
                let directory = store.fetch(&manifest.name)?;
                log_warning(&format!("{} is in {}", manifest.name, directory.display()));
                Ok(())
            }),
            Self::Check { names } => names.iter().try_for_each(|name| {
                let dataset = store.load(name)?;
                dataset.notes.iter().for_each(|text| log_warning(text));
                print_stdout(&escape_control_characters(&format!("{}\n", dataset.summarize())))?;
                dataset.query_error.map_or(Ok(()), |message| Err(Error::Data(message)))
            }),
            Self::Export { names, to, out } => {
                let mut records = Vec::new();
                for name in &names {
                    out.iter().try_for_each(|output_directory| check_distinct_from_input(output_directory, name))?;
                    let dataset = store.load(name)?;
                    dataset.notes.iter().for_each(|text| log_warning(text));
                    if let (ExportFormat::Gold, Some(message)) = (to, dataset.query_error) {
                        return Err(Error::Data(message));
                    }
                    records.extend(dataset.records);
                }
                match out {
                    Some(directory) => write_texts(records, &OutputDirectory::new(directory)),
                    None => records.iter().try_for_each(|record| print_stdout(&to.format_record(record)?)),
                }
            }
        }
    }
}

/// Fails if `output_directory` is the directory of the dataset `spec`, whose texts would be duplicated.
fn check_distinct_from_input(output_directory: &Path, spec: &str) -> Result<()> {
    let input = Path::new(split::parse_split_suffix(spec).map_or(spec, |(path, _)| path));
    if input.canonicalize().is_ok_and(|input| output_directory.canonicalize().is_ok_and(|output| output == input)) {
        return Err(Error::Usage(format!("--out is the directory of the dataset {spec}; choose another")));
    }
    Ok(())
}

/// Writes each of `records` to a file named after its id, sanitised for all file systems. The `file:` resolver matches
/// documents by text, not by file name.
fn write_texts(records: Vec<Record>, directory: &OutputDirectory) -> Result<()> {
    const MAX_FILE_STEM_CHARS: usize = 100;
    let (mut names, mut used_stems) = (Vec::new(), FxHashSet::default());
    for (record, number) in records.iter().zip(1..) {
        let sanitize =
            |character: char| if character.is_ascii_alphanumeric() || character == '-' { character } else { '_' };
        let mut stem: String = record.source.id.chars().take(MAX_FILE_STEM_CHARS).map(sanitize).collect();
        stem.extend(is_windows_device_name(&stem).then_some('_'));
        names.push(if used_stems.insert(stem.to_lowercase()) {
            format!("{stem}.txt")
        } else {
            format!("{stem}.{number}.txt")
        });
    }
    let texts = records.into_iter().map(|record| record.source.text);
    directory.write_export(&names.iter().map(String::as_str).zip(texts).collect::<Vec<_>>())
}

/// Returns whether `stem` is a reserved device name on Windows, with any extension.
fn is_windows_device_name(stem: &str) -> bool {
    matches!(
        stem.to_ascii_lowercase().as_bytes(),
        b"con" | b"prn" | b"aux" | b"nul" | [b'c', b'o', b'm', b'0'..=b'9'] | [b'l', b'p', b't', b'0'..=b'9']
    )
}

/// Returns the manifest of each of `names`, so that an invalid name is reported before any download starts.
fn find_manifests(names: &[String]) -> Result<Vec<&'static Manifest>> {
    names.iter().map(|name| find_manifest(name)).collect()
}

fn render_dataset_table(store: &Store) -> String {
    let row = |manifest: &Manifest| {
        let state = match manifest.get_size_bytes() {
            None => "built in",
            Some(_) if store.is_fetched(&manifest.name) => "at hand",
            Some(_) if manifest.open => "on first use",
            Some(_) => "needs fetch",
        };
        let size = manifest.get_size_bytes().map_or(String::new(), |bytes| format!("{:.1}", bytes as f64 / 1e6));
        let licence = if manifest.open { "open" } else { "restricted" };
        vec![
            manifest.name.clone(),
            state.into(),
            size,
            licence.into(),
            manifest.splits.join(","),
            manifest.tasks.join(","),
        ]
    };
    let header = ["name", "state", "MB", "licence", "splits", "for"].map(String::from).to_vec();
    let rows: Vec<_> = [header].into_iter().chain(list_manifests().iter().map(row)).collect();
    render_plain_table(&rows, |column| column == 2).join("\n")
        + "\n\nFor a dataset's contents, terms and credit: ablate data list NAME\n"
}

fn describe_dataset(manifest: &Manifest) -> String {
    let Manifest { name, description, .. } = manifest;
    let source = manifest.format_url().map_or(String::new(), |url| format!("  source:  {url}\n"));
    let size = manifest.describe_size().map_or(String::new(), |size| format!("  size:    {size}\n"));
    format!("{name}: {description}\n{}\n{source}{size}", manifest.format_licence_terms())
}

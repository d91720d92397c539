//! `ablate resolve`: prints the coreference chains of input texts.

use std::io::{self, BufWriter, ErrorKind, IsTerminal, Write};
use std::path::PathBuf;
use std::sync::{Arc, mpsc};

use clap::builder::{PossibleValuesParser, TypedValueParser};

use crate::corpus::Format;
use crate::document::Language;
use crate::inject::{DEFAULT_MIN_CONFIDENCE, KnownNames, RewriteOptions};
use crate::report::escape_for_stdout;
use crate::resolve::{self, Resolver};
use crate::stream::{
    DocumentInput, OrderedResults, OutputFormat, RenderedDocument, Renderer, append_input_metadata, resolve_sources,
};
use crate::{Context, Error, Result};

#[derive(clap::Args)]
pub(super) struct ResolveArgs {
    /// Files, directories, named datasets, or `-` for standard input
    #[arg(value_name = "FILE", required = true)]
    inputs: Vec<PathBuf>,
    #[arg(long, value_name = "R", help = format!("One of {}, japanese, russian, events, R+events, file:PATH, cmd:COMMAND [default: {}, or that of --lang]", resolve::NAMES.join(", "), resolve::DEFAULT))]
    resolver: Option<String>,
    /// The language of the text, as an ISO 639 code; en, ja and ru have built-in resolvers
    #[arg(long, value_name = "CODE", default_value = "en")]
    lang: Language,
    /// The format of the input [default: inferred from the file extension, or else from the first line]
    #[arg(long, value_name = "FORMAT", ignore_case = true, value_parser = make_format_parser())]
    from: Option<Format>,
    /// The format of the output
    #[arg(long, value_name = "FORMAT", ignore_case = true, default_value = "text")]
    to: OutputFormat,
    /// Show each pronoun's candidates, the filters that rejected them and each factor's score (text, jsonl, html)
    #[arg(long)]
    explain: bool,
    #[command(flatten)]
    rewriting: RewriteArgs,
    /// A table of your own names, with the columns name, gender (he, she, it or they) and preferred
    #[arg(long, value_name = "FILE")]
    known_names: Option<PathBuf>,
    /// The random seed
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
}

#[derive(clap::Args, Default, PartialEq)]
struct RewriteArgs {
    #[arg(long, value_name = "P", help = format!("With --to rewritten, the minimum probability for inserting a name; 0 inserts all [default: {DEFAULT_MIN_CONFIDENCE}]"))]
    min_confidence: Option<f32>,
    /// With --to rewritten, also replace first- and second-person pronouns
    #[arg(long)]
    all_persons: bool,
    /// With --to rewritten, insert only proper names, and no descriptions
    #[arg(long)]
    named_entities_only: bool,
}

impl RewriteArgs {
    fn to_options(&self, format: OutputFormat, known_names: Arc<KnownNames>) -> Result<RewriteOptions> {
        if format != OutputFormat::Rewritten && *self != Self::default() {
            return Err(Error::Usage(
                "--min-confidence, --all-persons and --named-entities-only need --to rewritten".to_owned(),
            ));
        }
        let min_confidence = self.min_confidence.unwrap_or(DEFAULT_MIN_CONFIDENCE);
        if !(0.0..=1.0).contains(&min_confidence) {
            return Err(Error::Usage(format!("--min-confidence must be from 0 to 1, but is {min_confidence}")));
        }
        let Self { all_persons, named_entities_only, .. } = *self;
        Ok(RewriteOptions { min_confidence, all_persons, named_entities_only, known_names })
    }
}

fn make_format_parser() -> impl TypedValueParser<Value = Format> {
    PossibleValuesParser::new(Format::ALL.iter().map(|format| format.name())).try_map(|name| {
        Format::ALL.iter().copied().find(|format| format.name().eq_ignore_ascii_case(&name)).ok_or("unknown format")
    })
}

impl ResolveArgs {
    pub(super) fn execute(self, context: &Context) -> Result<()> {
        let Self { inputs, to, explain, lang, .. } = self;
        if explain && !to.supports_explanations() {
            return Err(Error::Usage("--explain requires --to text, jsonl or html".to_owned()));
        }
        let known_names = self.known_names.map(|path| KnownNames::read(context, &path)).transpose()?;
        let known_names = Arc::new(known_names.unwrap_or_default());
        let rewrite_options = self.rewriting.to_options(to, Arc::clone(&known_names))?;
        let name = self.resolver.as_deref().unwrap_or(resolve::get_default_name(lang));
        let resolver: Arc<dyn Resolver> = resolve::load_resolver(context, name, self.seed)?.into();
        resolve::check_language_support(name, &*resolver, lang)?;
        let DocumentInput { is_single_text: is_one_text, sources } =
            DocumentInput::open_all(context, inputs, self.from)?;
        // The rest of each record bypasses the resolver, which must not see gold annotation.
        let (record_sender, records) = mpsc::channel();
        let sources = sources.map(move |input| {
            let (source, record) = input?;
            // After an error nobody receives any more.
            let _ = record_sender.send(record);
            Ok(source.in_language(lang))
        });
        let (is_terminal, colour) = (io::stdout().is_terminal(), console::colors_enabled());
        let renderer = Renderer {
            format: to,
            is_single_text: is_one_text,
            is_terminal,
            colour,
            rewrite_options,
            context: context.clone(),
        };
        let outputs = resolve_sources(
            context,
            Arc::clone(&resolver),
            sources,
            to.get_required_depth(),
            known_names,
            move |document, chains| {
                let explanations = explain.then(|| resolve::explain_chains(&*resolver, &document, &chains));
                renderer.render(&document, &chains, explanations.transpose()?.as_deref())
            },
        );
        let to_text = |output| match (output, records.recv().expect("each output follows its record")) {
            (RenderedDocument::Text(line), record) if to == OutputFormat::Jsonl => {
                append_input_metadata(line, &record, &context.read_options)
            }
            (RenderedDocument::Text(text), _) => text,
            (RenderedDocument::Record(rewritten), record) => {
                rewritten.to_json_line(record, context.read_options.get_column("text"))
            }
        };
        match print_outputs(outputs, to_text, to.get_header_and_footer(lang)) {
            // A broken pipe, as caused by `head`, is not an error.
            Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
            print_result => print_result.map_err(Error::io("standard output"))?,
        }
    }
}

/// Prints `outputs` up to the first error. The outer error is that of standard output, and the inner one a document's.
fn print_outputs(
    mut outputs: OrderedResults<RenderedDocument>,
    to_text: impl Fn(RenderedDocument) -> String,
    (header, footer): (String, &str),
) -> io::Result<Result<()>> {
    let mut stdout = BufWriter::new(io::stdout().lock());
    stdout.write_all(header.as_bytes())?;
    // A failed flush leaves the buffer full, so the next write reports the error.
    while let Some(output) = outputs.next_or_notify(|| drop(stdout.flush())) {
        match output {
            Ok(output) => stdout.write_all(escape_for_stdout(&to_text(output)).as_bytes())?,
            Err(error) => return stdout.flush().map(|()| Err(error)),
        }
    }
    stdout.write_all(footer.as_bytes())?;
    stdout.flush().map(Ok)
}

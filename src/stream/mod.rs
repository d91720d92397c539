//! Resolves any number of documents in constant memory, as `ablate resolve` does.
//!
//! ```
//! use ablate::Context;
//! use ablate::document::{Depth, Source};
//! use ablate::stream::resolve_sources;
//!
//! let sources = ["Anna left. She was tired.", "Nothing here."].map(|text| Ok(Source::new("note", text)));
//! let resolver = ablate::resolve::by_name("fast", 0)?.into();
//! let (context, known_names) = (Context::from_env(), Default::default());
//! let chain_counts = resolve_sources(&context, resolver, sources.into_iter(), Depth::Tokens, known_names, |_, chains| {
//!     Ok(chains.linked().count())
//! });
//! assert_eq!(chain_counts.collect::<Result<Vec<_>, _>>()?, [1, 0]);
//! # Ok::<(), ablate::Error>(())
//! ```

mod inputs;
mod language_check;
mod ordered;
mod record;
mod render;

use std::sync::Arc;

pub use self::inputs::{DocumentInput, InputRecords, SourceStream};
use self::language_check::validate_stream_language;
pub use self::ordered::OrderedResults;
pub use self::record::RewrittenRecord;
pub(crate) use self::record::append_input_metadata;
pub use self::render::{OutputFormat, RenderedDocument, Renderer};
use crate::analyse::analyse;
use crate::document::{Chains, Depth, Document, Source};
use crate::inject::KnownNames;
use crate::resolve::{Resolver, is_script_supported};
use crate::{Context, Result};

/// Analyses each of `sources` to at least `min_depth`, resolves it, and yields `convert` of the document and its chains.
/// The resolver sees the genders of `known_names`. The work runs ahead of the consumer on the thread pool of `context`.
pub fn resolve_sources<T: Send + 'static>(
    context: &Context,
    resolver: Arc<dyn Resolver>,
    sources: impl Iterator<Item = Result<Source>> + Send + 'static,
    min_depth: Depth,
    known_names: Arc<KnownNames>,
    convert: impl Fn(Document, Chains) -> Result<T> + Send + Sync + 'static,
) -> OrderedResults<T> {
    let sources: SourceStream = match resolver.language() {
        Some(_) => Box::new(validate_stream_language(context.clone(), sources)),
        None => Box::new(sources),
    };
    let depth = resolver.depth().max(min_depth);
    let analyse_source = move |source: Source| {
        let mut document = analyse(&source, depth)?;
        known_names.annotate(&mut document);
        Ok(document)
    };
    if let Some(resolver) = resolver.as_streaming() {
        let documents = OrderedResults::start(context, sources, analyse_source);
        let resolved = resolver.resolve_stream(Box::new(documents));
        return OrderedResults::start(context, resolved, move |(document, chains)| convert(document, chains));
    }
    OrderedResults::start(context, sources, move |source| {
        let document = analyse_source(source)?;
        let chains =
            if is_script_supported(&*resolver, &document) { resolver.resolve(&document)? } else { Chains::default() };
        convert(document, chains)
    })
}

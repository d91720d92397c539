//! `cmd:COMMAND`: a process that reads `{id, text}` lines and answers each with `{id, clusters}`.

use std::sync::{Mutex, PoisonError};

use rustc_hash::{FxHashMap, FxHashSet};

use super::session::{CommandSession, ResolverRequest, compute_input_digest};
use crate::context::Progress;
use crate::document::{Chains, Depth, Document};
use crate::resolve::loader::ResolverLoader;
use crate::resolve::resolver::{Resolver, Stream, StreamingResolver};
use crate::{Context, Error, Result};

struct CommandResolver {
    context: Context,
    command_line: String,
    /// The responses to earlier batches, by input digest, so that the tasks of one run share them.
    responses: Mutex<FxHashMap<u128, Chains>>,
}

/// Loads `cmd:COMMAND`. No process is started until a document needs one.
pub(in crate::resolve) fn load_resolver(loader: &mut ResolverLoader) -> Result<Box<dyn Resolver>> {
    let command_line = loader.take_option().unwrap_or_default().trim().to_owned();
    if command_line.is_empty() {
        return Err(Error::Usage("`cmd:` requires a command, as in 'cmd:python resolver.py'".into()));
    }
    Ok(Box::new(CommandResolver { context: loader.context.clone(), command_line, responses: Mutex::default() }))
}

impl Resolver for CommandResolver {
    fn resolve(&self, document: &Document) -> Result<Chains> {
        let progress = Context::default().start_progress("", 1);
        Ok(self.resolve_batch(&[document], &progress)?.remove(0))
    }

    fn resolve_batch(&self, documents: &[&Document], progress: &Progress) -> Result<Vec<Chains>> {
        let mut responses = self.responses.lock().unwrap_or_else(PoisonError::into_inner);
        let digests: Vec<u128> = documents.iter().map(|document| compute_input_digest(document)).collect();
        let mut requested = FxHashSet::default();
        let requests: Vec<_> = std::iter::zip(documents, &digests)
            .filter(|&(_, digest)| !responses.contains_key(digest) && requested.insert(digest))
            .map(|(document, &digest)| Ok((ResolverRequest::new(document), digest)))
            .collect();
        progress.advance(documents.len() - requests.len())?;
        // A command that fails after its last response must not add any response to the cache.
        let new_responses = CommandSession::new(&self.context, &self.command_line, Box::new(requests.into_iter()))
            .map(|response| progress.finish_step(response?))
            .collect::<Result<Vec<_>>>()?;
        responses.extend(new_responses);
        Ok(digests.iter().map(|digest| responses[digest].clone()).collect())
    }

    fn as_streaming(&self) -> Option<&dyn StreamingResolver> {
        Some(self)
    }

    fn depth(&self) -> Depth {
        Depth::Tokens
    }
}

impl StreamingResolver for CommandResolver {
    fn resolve_stream(&self, documents: Stream<Document>) -> Stream<(Document, Chains)> {
        let requests = documents.map(|document| document.map(|document| (ResolverRequest::new(&document), document)));
        Box::new(CommandSession::new(&self.context, &self.command_line, Box::new(requests)))
    }
}

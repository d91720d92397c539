//! One run of a `cmd:` resolver. A writer thread sends every document without waiting for a response and then closes
//! the command's input, so the command may buffer its output, work in batches and respond in any order.

use std::collections::VecDeque;
use std::io::Write;
use std::process::ChildStdin;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender};
use std::{iter, thread};

use rustc_hash::FxHashMap;
use serde_json::json;
use xxhash_rust::xxh3::{xxh3_64, xxh3_128_with_seed};

use super::content::align_chains;
use crate::corpus::external::{ReadDiagnostics, from_json};
use crate::corpus::json;
use crate::corpus::jsonl::CodePointIndex;
use crate::document::{Chains, Document, Span};
use crate::process::{OutputCache, Process};
use crate::resolve::resolver::Stream;
use crate::{Context, Result};

const MAX_CONSECUTIVE_BLANK_LINES: usize = 100_000;
const MAX_EXCERPT_CHARACTERS: usize = 80;

/// The data that is sent to the command for one document.
pub(super) struct ResolverRequest {
    id: String,
    text: String,
    digest: u128,
}

impl ResolverRequest {
    pub(super) fn new(document: &Document) -> Self {
        Self { id: document.id.clone(), text: document.text.clone(), digest: compute_input_digest(document) }
    }

    fn load_cached_chains(&self, cache: Option<&OutputCache>) -> Option<Chains> {
        cache?.load_output(self.digest, |bytes| CodePointIndex::new(&self.text).read_chains_from_json(bytes))
    }
}

/// Returns a hash of the id and the text of `document`.
pub(super) fn compute_input_digest(document: &Document) -> u128 {
    xxh3_128_with_seed(document.text.as_bytes(), xxh3_64(document.id.as_bytes()))
}

/// A request that was sent or found in the cache, with the caller's `payload`.
struct PendingRequest<T> {
    request: ResolverRequest,
    payload: T,
    chains: Option<Chains>,
}

/// Yields the payload and the chains of each request, in the order of the requests. It ends after the first error.
pub(super) struct CommandSession<T> {
    context: Context,
    command_line: String,
    cache: Option<Arc<OutputCache>>,
    state: SessionState<T>,
}

enum SessionState<T> {
    /// Every request so far was in the cache.
    NotStarted(Stream<(ResolverRequest, T)>),
    Running(Box<ResponseReader<T>>),
    Finished,
}

impl<T: Send + 'static> CommandSession<T> {
    pub(super) fn new(context: &Context, command_line: &str, requests: Stream<(ResolverRequest, T)>) -> Self {
        let cache = OutputCache::open(context, command_line).map(Arc::new);
        Self {
            context: context.clone(),
            command_line: command_line.to_owned(),
            cache,
            state: SessionState::NotStarted(requests),
        }
    }

    fn read_next(&mut self) -> Result<Option<(T, Chains)>> {
        let mut reader = match std::mem::replace(&mut self.state, SessionState::Finished) {
            SessionState::Finished => return Ok(None),
            SessionState::Running(reader) => reader,
            SessionState::NotStarted(mut requests) => {
                let Some((request, payload)) = requests.next().transpose()? else { return Ok(None) };
                if let Some(chains) = request.load_cached_chains(self.cache.as_deref()) {
                    self.state = SessionState::NotStarted(requests);
                    return Ok(Some((payload, chains)));
                }
                self.start_process(Box::new(iter::once(Ok((request, payload))).chain(requests)))?
            }
        };
        Ok(reader.read_next()?.inspect(|_| self.state = SessionState::Running(reader)))
    }

    fn start_process(&self, requests: Stream<(ResolverRequest, T)>) -> Result<Box<ResponseReader<T>>> {
        let (process, stdin) = Process::start(&self.context, &self.command_line, &[])?;
        let ((sender, submitted), cache) = (mpsc::channel(), self.cache.clone());
        // The thread is not joined, because after an error it may block on input indefinitely.
        thread::spawn(move || write_requests(requests, cache.as_deref(), &sender, stdin));
        Ok(Box::new(ResponseReader {
            context: self.context.clone(),
            cache: self.cache.clone(),
            process,
            submitted,
            pending: VecDeque::new(),
            yielded_count: 0,
            unanswered: FxHashMap::default(),
            last_response: None,
        }))
    }
}

impl<T: Send + 'static> Iterator for CommandSession<T> {
    type Item = Result<(T, Chains)>;

    fn next(&mut self) -> Option<Self::Item> {
        self.read_next().transpose()
    }
}

/// Passes each of `requests` to the reader, and then writes it to `stdin` unless it is in `cache`.
fn write_requests<T>(
    requests: Stream<(ResolverRequest, T)>,
    cache: Option<&OutputCache>,
    sender: &Sender<Result<PendingRequest<T>>>,
    mut stdin: ChildStdin,
) {
    let mut id_counts = FxHashMap::<u64, usize>::default();
    for request in requests {
        let (mut request, payload) = match request {
            Ok(request) => request,
            Err(error) => return drop(sender.send(Err(error))),
        };
        // Responses are matched by id, so a duplicate id gets a suffix.
        while let count @ 2.. =
            *id_counts.entry(xxh3_64(request.id.as_bytes())).and_modify(|count| *count += 1).or_insert(1)
        {
            request.id += &format!("#{count}");
        }
        let chains = request.load_cached_chains(cache);
        let line = chains.is_none().then(|| format!("{}\n", json!({"id": request.id, "text": request.text})));
        if sender.send(Ok(PendingRequest { request, payload, chains })).is_err() {
            return;
        }
        // If the command has stopped reading, the reader reports the first request that has no response.
        let _ = stdin.write_all(line.unwrap_or_default().as_bytes());
    }
}

/// Matches the lines that the process prints to the entries that the writer thread submits.
struct ResponseReader<T> {
    context: Context,
    cache: Option<Arc<OutputCache>>,
    process: Process,
    submitted: Receiver<Result<PendingRequest<T>>>,
    pending: VecDeque<Result<PendingRequest<T>>>,
    yielded_count: usize,
    /// The index of each unanswered request among all requests, by its id.
    unanswered: FxHashMap<String, usize>,
    /// Cached only after another response or a successful exit, so that a failed run is never complete in the cache.
    last_response: Option<(u128, String)>,
}

impl<T> ResponseReader<T> {
    fn read_next(&mut self) -> Result<Option<(T, Chains)>> {
        if self.pending.is_empty() {
            let Ok(entry) = self.submitted.recv() else { return self.finish_process().map(|()| None) };
            self.add_entry(entry);
        }
        while let Some(Ok(PendingRequest { chains: None, request, .. })) = self.pending.front() {
            let message = format!("ended without a response for document `{}`", request.id);
            let line = self.read_nonblank_line()?.ok_or_else(|| self.process.terminate_with_error(&message))?;
            // An entry is submitted before it is written, so the one that `line` answers has arrived.
            while let Ok(entry) = self.submitted.try_recv() {
                self.add_entry(entry);
            }
            self.accept_response(&line).map_err(|message| self.process.terminate_with_error(&message))?;
        }
        self.yielded_count += 1;
        Ok(self.pending.pop_front().transpose()?.and_then(|entry| Some((entry.payload, entry.chains?))))
    }

    fn add_entry(&mut self, entry: Result<PendingRequest<T>>) {
        if let Ok(PendingRequest { chains: None, request, .. }) = &entry {
            self.unanswered.insert(request.id.clone(), self.yielded_count + self.pending.len());
        }
        self.pending.push_back(entry);
    }

    fn read_nonblank_line(&mut self) -> Result<Option<Vec<u8>>> {
        for _ in 0..MAX_CONSECUTIVE_BLANK_LINES {
            let mut line = Vec::new();
            if !self.process.read_line(&mut line, Span::MAX_TEXT_BYTES)? {
                return Ok(None);
            }
            let content = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&line).trim_ascii();
            if !content.is_empty() {
                return Ok(Some(content.to_vec()));
            }
        }
        Err(self.process.terminate_with_error(&format!("printed {MAX_CONSECUTIVE_BLANK_LINES} blank lines in a row")))
    }

    fn accept_response(&mut self, line: &[u8]) -> Result<(), String> {
        let value = json::parse_value(line).map_err(|error| {
            let excerpt = make_excerpt(line);
            if error.is_data() {
                return format!("in the response `{excerpt}`, {error}");
            }
            format!("printed `{excerpt}`, which is not one line of JSON; messages belong on standard error")
        })?;
        let (id, content, losses) = from_json(value)?;
        let id = id.ok_or_else(|| format!("the response `{}` has no `id`", make_excerpt(line)))?;
        ReadDiagnostics::format_warnings(iter::once(losses), &id).for_each(|message| self.context.warn(&message));
        let entry =
            self.unanswered.remove(&id).and_then(|index| self.pending[index - self.yielded_count].as_mut().ok());
        let entry =
            entry.ok_or_else(|| format!("sent a response for document `{id}`, which has no pending request"))?;
        let ResolverRequest { text, digest, .. } = &entry.request;
        let chains = align_chains(&content, text).map_err(|message| format!("document `{id}`: {message}"))?;
        let response = self.cache.as_ref().map(|_| (*digest, CodePointIndex::new(text).write_chains_as_json(&chains)));
        entry.chains = Some(chains);
        self.store_last_response();
        self.last_response = response;
        Ok(())
    }

    fn finish_process(&mut self) -> Result<()> {
        if let Some(line) = self.read_nonblank_line()? {
            return Err(self
                .process
                .terminate_with_error(&format!("printed `{}` after its last response", make_excerpt(&line))));
        }
        self.process.wait_for_success()?;
        self.store_last_response();
        Ok(())
    }

    fn store_last_response(&mut self) {
        if let Some((cache, (digest, clusters))) = self.cache.as_ref().zip(self.last_response.take()) {
            cache.store_output(digest, clusters.as_bytes());
        }
    }
}

fn make_excerpt(line: &[u8]) -> String {
    String::from_utf8_lossy(line).chars().take(MAX_EXCERPT_CHARACTERS).collect()
}

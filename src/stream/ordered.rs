//! A parallel map over a stream, with results in order and few items in memory.

use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, TryRecvError};
use std::thread::{self, JoinHandle};

use crate::{Context, Error, Result};

/// The maximum number of unconsumed results per thread.
const MAX_PENDING_ITEMS_PER_THREAD: usize = 4;

/// The results of a stream, in input order. Iteration ends after the first error. Dropping it stops the producer.
pub struct OrderedResults<T> {
    pending: Option<Receiver<Receiver<Result<T>>>>,
    producer: Option<JoinHandle<()>>,
}

impl<T: Send + 'static> OrderedResults<T> {
    /// Starts applying `work` to each of `items` on the thread pool of `context`.
    pub(super) fn start<I: Send + 'static>(
        context: &Context,
        items: impl Iterator<Item = Result<I>> + Send + 'static,
        work: impl Fn(I) -> Result<T> + Send + Sync + 'static,
    ) -> Self {
        let (sender, pending) = mpsc::sync_channel(MAX_PENDING_ITEMS_PER_THREAD * context.thread_count());
        let (context, work) = (context.clone(), Arc::new(work));
        // The thread is not scoped, so that an error or a drop does not block on pending input.
        let producer = thread::spawn(move || {
            for item in items {
                let ((result_sender, result_receiver), work) = (mpsc::sync_channel(1), Arc::clone(&work));
                if sender.send(result_receiver).is_err() {
                    return;
                }
                let item = context.cancellation.check().and(item);
                context.spawn(move || drop(result_sender.send(item.and_then(&*work))));
            }
        });
        Self { pending: Some(pending), producer: Some(producer) }
    }

    /// Like [`Iterator::next`], but calls `before_blocking` before it blocks. A writer flushes in that callback, so
    /// that a client that sends one line receives its response.
    pub fn next_or_notify(&mut self, mut before_blocking: impl FnMut()) -> Option<Result<T>> {
        let result = match receive_item(self.pending.as_ref()?, &mut before_blocking) {
            Some(receiver) => Some(receive_item(&receiver, &mut before_blocking).expect("every job sends a result")),
            None => self
                .producer
                .take()?
                .join()
                .err()
                .map(|_| Err(Error::Data("the input reader thread panicked".to_owned()))),
        };
        if !matches!(result, Some(Ok(_))) {
            self.pending = None;
        }
        result
    }
}

impl<T: Send + 'static> Iterator for OrderedResults<T> {
    type Item = Result<T>;

    fn next(&mut self) -> Option<Result<T>> {
        self.next_or_notify(|| ())
    }
}

fn receive_item<T>(receiver: &Receiver<T>, before_blocking: &mut impl FnMut()) -> Option<T> {
    match receiver.try_recv() {
        Err(TryRecvError::Empty) => {
            before_blocking();
            receiver.recv().ok()
        }
        received => received.ok(),
    }
}

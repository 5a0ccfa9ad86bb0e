//! Cuts a batch into parts, which the calling thread and its helpers take in turn.

use std::sync::{Mutex, MutexGuard, PoisonError};

use knn_metrics::{Error, Float, Points, Result};

use crate::internal::{Engine, Receiver};
use crate::workspace::Workspace;
use crate::{Neighbor, Sink};

/// Caps the copy that a part makes of its queries when the metric transforms them.
const PART_BYTES: usize = 4 << 20;

/// Up to this many, short batches got faster on a busy machine. More only cost locality.
const PARTS_PER_THREAD: usize = 4;

pub(crate) fn run<F: Float>(
    engine: &dyn Engine<F>,
    queries: &Points<F>,
    k: usize,
    sink: impl Sink<F>,
) -> Result<()> {
    let (len, columns) = (queries.len(), queries.dimension());
    let sizes = engine.part_sizes(k);
    let threads = match len / sizes.fewest {
        0 | 1 => 1,
        worthwhile => worthwhile.min(rayon::current_num_threads()),
    };
    let most = sizes.most.min(PART_BYTES.div_ceil(columns * size_of::<F>()));
    // Several parts for each thread let one that is held up, or starts late, do less of the work.
    let for_balance =
        (PARTS_PER_THREAD * threads).min(len / sizes.most.div_ceil(8).max(sizes.fewest));
    let parts = len.div_ceil(most).max(if threads > 1 { for_balance } else { 1 });
    let parts = parts.max(1).next_multiple_of(threads);
    let queue =
        Mutex::new(Queue { next: 0, part_len: len.div_ceil(parts), sink: Some(sink), error: None });

    let work = || {
        let mut workspace = Workspace::default();
        while let Some((first, sink)) = take_part(&queue) {
            let part = &queries.values()[first * columns..][..sink.queries() * columns];
            if let Err(error) = workspace.answer(engine, part, first, k, &mut ToSink(sink)) {
                lock(&queue).fail(first, error);
            }
        }
    };
    if threads == 1 {
        work();
    } else {
        // The caller works too. It is already running, where a helper may take a while to wake.
        rayon::in_place_scope(|scope| {
            (1..threads).for_each(|_| scope.spawn(|_| work()));
            work();
        });
    }
    lock(&queue).error.take().map_or(Ok(()), |(_, error)| Err(error))
}

/// The queries that no thread has taken yet.
struct Queue<S> {
    next: usize,
    part_len: usize,
    sink: Option<S>,
    /// The error of the earliest part that failed, and its first query.
    error: Option<(usize, Error)>,
}

impl<S> Queue<S> {
    fn fail(&mut self, first: usize, error: Error) {
        self.sink = None;
        if self.error.as_ref().is_none_or(|(earliest, _)| first < *earliest) {
            self.error = Some((first, error));
        }
    }
}

fn lock<S>(queue: &Mutex<Queue<S>>) -> MutexGuard<'_, Queue<S>> {
    queue.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The number of the next part's first query, and its sink.
fn take_part<F, S: Sink<F>>(queue: &Mutex<Queue<S>>) -> Option<(usize, S)> {
    let mut queue = lock(queue);
    let sink = queue.sink.take().filter(|sink| sink.queries() > 0)?;
    let (first, len) = (queue.next, queue.part_len.min(sink.queries()));
    let (part, rest) = sink.split_at(len);
    (queue.next, queue.sink) = (first + len, Some(rest));
    Some((first, part))
}

struct ToSink<S>(S);

impl<F: Float, S: Sink<F>> Receiver<F> for ToSink<S> {
    fn receive(&mut self, query: usize, neighbors: &mut Vec<Neighbor<F>>) {
        self.0.put(query, neighbors);
    }

    fn prefetch(&self, query: usize) {
        self.0.prefetch(query);
    }
}

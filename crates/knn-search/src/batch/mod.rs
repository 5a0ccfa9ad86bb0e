//! Cuts a batch into parts, which the calling thread and its helpers take in turn.

pub(crate) mod answer;
pub(crate) mod count;
pub(crate) mod gather;
mod room;
pub(crate) mod workspace;

use std::ops::Range;
use std::sync::{Mutex, MutexGuard, PoisonError};

use knn_core::{Error, Result, interrupt};

use crate::engine::{Engine, PartSizes};
use crate::threads::on_threads;
pub use count::cover_stored;
use workspace::Workspace;

/// Caps the copy that a part makes of its queries when the metric transforms them.
const PART_BYTES: usize = 4 << 20;

/// Up to this many, short batches got faster on a busy machine. More only cost locality.
const PARTS_PER_THREAD: usize = 4;

/// What `queries` queries write to, and how to divide it between parts.
pub(crate) struct Batch<O> {
    pub(crate) queries: usize,
    pub(crate) output: O,
    pub(crate) split_at: fn(O, usize) -> (O, O),
}

impl<'a, T> Batch<&'a mut [T]> {
    /// One query for each of `output`.
    pub(crate) fn over(output: &'a mut [T]) -> Self {
        Self { queries: output.len(), output, split_at: <[T]>::split_at_mut }
    }
}

impl<O: Send> Batch<O> {
    /// Calls `answer` with each part's queries and output.
    pub(crate) fn run(
        self,
        engine: &dyn Engine,
        sizes: PartSizes,
        answer: impl Fn(&mut Workspace, Range<usize>, O) -> Result<()> + Sync,
    ) -> Result<()> {
        let query_bytes = engine.store().space().columns() * size_of::<f64>();
        let (threads, part_len) = divide(self.queries, sizes, query_bytes);
        let Self { queries, output, split_at } = self;
        let queue = Mutex::new(Queue { rest: 0..queries, output: Some(output), error: None });
        on_threads(threads, &|_| {
            let mut workspace = Workspace::default();
            while let Some((part, output)) = take_part(&queue, part_len, split_at) {
                if let Err(error) =
                    interrupt::poll().and_then(|()| answer(&mut workspace, part.clone(), output))
                {
                    lock(&queue).fail(part.start, error);
                }
            }
        });
        lock(&queue).error.take().map_or(Ok(()), |(_, error)| Err(error))
    }
}

/// The threads for `len` queries, and the queries in a part.
fn divide(len: usize, sizes: PartSizes, query_bytes: usize) -> (usize, usize) {
    let threads = match len / sizes.fewest {
        0 | 1 => 1,
        worthwhile => worthwhile.min(rayon::current_num_threads()),
    };
    let most = sizes.most.min(PART_BYTES.div_ceil(query_bytes));
    // Several parts for each thread let one that is held up, or starts late, do less of the work.
    let for_balance =
        (PARTS_PER_THREAD * threads).min(len / sizes.most.div_ceil(8).max(sizes.fewest));
    let parts = len.div_ceil(most).max(if threads > 1 { for_balance } else { 1 });
    (threads, len.div_ceil(parts.max(1).next_multiple_of(threads)))
}

/// The queries that no thread has taken yet.
struct Queue<O> {
    rest: Range<usize>,
    output: Option<O>,
    /// The error of the earliest part that failed, and its first query.
    error: Option<(usize, Error)>,
}

impl<O> Queue<O> {
    fn fail(&mut self, first: usize, error: Error) {
        self.output = None;
        if self.error.as_ref().is_none_or(|(earliest, _)| first < *earliest) {
            self.error = Some((first, error));
        }
    }
}

pub(crate) fn lock<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}

fn take_part<O>(
    queue: &Mutex<Queue<O>>,
    part_len: usize,
    split_at: fn(O, usize) -> (O, O),
) -> Option<(Range<usize>, O)> {
    let mut queue = lock(queue);
    let output = queue.output.take().filter(|_| !queue.rest.is_empty())?;
    let part = queue.rest.start..queue.rest.end.min(queue.rest.start + part_len);
    let (output, rest) = split_at(output, part.len());
    (queue.rest.start, queue.output) = (part.end, Some(rest));
    Some((part, output))
}

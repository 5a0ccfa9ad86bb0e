//! Runs work without the GIL, on threads that exist in this process, until Ctrl-C.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::num::NonZero;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, LazyLock, Mutex, OnceLock, PoisonError};
use std::time::{Duration, Instant};
use std::{env, process, thread};

use knn_index::Result;
use knn_search::internal::interrupt;
use pyo3::exceptions::{PyKeyboardInterrupt, PyRuntimeError};
use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::errors::{carried, to_python};

/// Between two looks for a signal. A look takes the GIL, which a busy thread may keep for 5 ms.
const SIGNAL_INTERVAL: Duration = Duration::from_millis(100);

/// The process that rayon's global pool belongs to, unless it failed to start. Threads do not survive
/// a fork, so a child that used it would wait for ever.
static FIRST_PROCESS: LazyLock<Option<u32>> = LazyLock::new(|| {
    // With no limit rayon starts it on first need, which spares a small job half a millisecond.
    if let limit @ 1.. = usual_threads() {
        ThreadPoolBuilder::new().num_threads(limit).build_global().ok()?;
    }
    Some(process::id())
});

/// The other pools, by process and size. None is ever dropped: to drop an ancestor's would signal
/// threads that do not exist here. The lock is taken under the GIL, so no fork finds it held.
static POOLS: Mutex<BTreeMap<(u32, usize), Arc<ThreadPool>>> = Mutex::new(BTreeMap::new());

/// scikit-learn's `n_jobs`.
#[derive(Clone, Copy, FromPyObject)]
pub(crate) struct Jobs(pub(crate) Option<isize>);

impl Jobs {
    pub(crate) const ALL: Self = Self(None);
    pub(crate) const ONE: Self = Self(Some(1));

    /// The size of its pool, where 0 is the usual size.
    fn threads(self) -> usize {
        match self.0 {
            None | Some(-1 | 0) => 0,
            Some(jobs @ 1..) => jobs.unsigned_abs().min(cores()),
            Some(jobs) => (cores() + 1).saturating_sub(jobs.unsigned_abs()).max(1),
        }
    }

    pub(crate) fn run<R: Send>(
        self,
        py: Python<'_>,
        work: impl FnOnce() -> Result<R> + Send,
    ) -> PyResult<R> {
        // Through `dyn`, so that what follows is compiled once.
        let (mut work, mut result) = (Some(work), None);
        self.run_once(py, &mut || result = work.take().map(|work| work()))?;
        result.expect("the work has run").map_err(to_python)
    }

    fn run_once(self, py: Python<'_>, work: &mut (dyn FnMut() + Send)) -> PyResult<()> {
        let (process, threads) = (process::id(), self.threads());
        if threads == 0 && *FIRST_PROCESS == Some(process) {
            py.detach(|| on_this_thread(work));
            return Ok(());
        }
        let pool = pool(process, threads)?;
        py.detach(|| in_pool(&pool, work))
    }
}

fn cores() -> usize {
    // Asking reads several files.
    static CORES: LazyLock<usize> =
        LazyLock::new(|| thread::available_parallelism().map_or(1, NonZero::get));
    *CORES
}

/// Within the limit by which joblib shares cores between its workers. 0 leaves it to rayon.
fn usual_threads() -> usize {
    let limits = env::var("OMP_NUM_THREADS").unwrap_or_default();
    let outermost = limits.split(',').next().and_then(|limit| limit.trim().parse().ok());
    outermost.map_or(0, |limit: usize| limit.min(cores()))
}

fn pool(process: u32, threads: usize) -> PyResult<Arc<ThreadPool>> {
    let mut pools = POOLS.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(pool) = pools.get(&(process, threads)) {
        return Ok(Arc::clone(pool));
    }
    let size = if threads == 0 { usual_threads() } else { threads };
    let pool = ThreadPoolBuilder::new().num_threads(size).build();
    let pool = Arc::new(pool.map_err(|error| PyRuntimeError::new_err(error.to_string()))?);
    pools.insert((process, threads), Arc::clone(&pool));
    Ok(pool)
}

fn check_signals() -> PyResult<()> {
    Python::try_attach(|py| py.check_signals()).unwrap_or(Ok(()))
}

/// The caller takes its share of a batch, and looks for signals between the parts.
fn on_this_thread(work: &mut (dyn FnMut() + Send)) {
    let last_look = Cell::new(Instant::now());
    let check = move || {
        if last_look.get().elapsed() < SIGNAL_INTERVAL {
            return Ok(());
        }
        last_look.set(Instant::now());
        check_signals().map_err(carried)
    };
    interrupt::watching(check, work);
}

/// The caller only waits, and tells the pool of any signal.
fn in_pool(pool: &ThreadPool, work: &mut (dyn FnMut() + Send)) -> PyResult<()> {
    let (stop, (running, ended)) = (Arc::new(OnceLock::new()), mpsc::channel::<()>());
    let seen = Arc::clone(&stop);
    let check =
        move || seen.get().map_or(Ok(()), |()| Err(carried(PyKeyboardInterrupt::new_err(()))));
    pool.in_place_scope(|scope| {
        scope.spawn(move |_| {
            let _until_it_ends = running;
            interrupt::watching(check, work);
        });
        while ended.recv_timeout(SIGNAL_INTERVAL) == Err(RecvTimeoutError::Timeout) {
            check_signals().inspect_err(|_| _ = stop.set(()))?;
        }
        Ok(())
    })
}

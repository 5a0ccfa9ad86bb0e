//! Progress on standard error. It shows only on a terminal, and only once work has taken a while.

use std::io::{IsTerminal, Read};
use std::sync::mpsc::{RecvTimeoutError, Sender, channel};
use std::thread::JoinHandle;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

/// Work that is over sooner than this would only make the line flicker.
const PATIENCE: Duration = Duration::from_millis(400);

/// A spinner, or a bar once it has a length. Dropping it clears the line.
pub(crate) struct Progress {
    bar: ProgressBar,
    /// The thread that waits to show it, which gives up when the sender is dropped.
    waiting: Option<(Sender<()>, JoinHandle<()>)>,
}

impl Progress {
    pub(crate) fn new(doing: &'static str) -> Self {
        let bar = ProgressBar::hidden()
            .with_message(doing)
            .with_style(style("{spinner} {msg} {elapsed}"));
        let waiting = std::io::stderr().is_terminal().then(|| {
            let ((sender, receiver), bar) = (channel(), bar.clone());
            let wait = move || {
                if receiver.recv_timeout(PATIENCE) == Err(RecvTimeoutError::Timeout) {
                    bar.set_draw_target(ProgressDrawTarget::stderr());
                    bar.enable_steady_tick(Duration::from_millis(120));
                }
            };
            Some((sender, std::thread::Builder::new().spawn(wait).ok()?))
        });
        Self { bar, waiting: waiting.flatten() }
    }

    pub(crate) fn set(&self, done: usize, all: usize) {
        self.measure(all as u64);
        self.bar.set_position(done as u64);
    }

    /// Follows how much of `bytes` has been read.
    pub(crate) fn reading<R: Read>(&self, bytes: R, length: u64) -> impl Read + use<R> {
        self.measure(length);
        self.bar.wrap_read(bytes)
    }

    /// Hides the progress line while `print` writes.
    pub(crate) fn aside<T>(&self, print: impl FnOnce() -> T) -> T {
        self.bar.suspend(print)
    }

    fn measure(&self, length: u64) {
        self.bar.set_length(length);
        self.bar.set_style(style("{spinner} {msg} {wide_bar} {percent}% {elapsed}"));
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        if let Some((sender, thread)) = self.waiting.take() {
            drop(sender);
            let _ = thread.join();
        }
        self.bar.finish_and_clear();
    }
}

pub(crate) fn during<T>(doing: &'static str, work: impl FnOnce() -> T) -> T {
    let _progress = Progress::new(doing);
    work()
}

fn style(template: &str) -> ProgressStyle {
    ProgressStyle::with_template(template).expect("the templates are well formed")
}

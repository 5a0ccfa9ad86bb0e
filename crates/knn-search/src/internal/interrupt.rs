//! Lets the thread that starts a batch stop it between two parts, as Ctrl-C in Python needs.

use std::cell::RefCell;
use std::rc::Rc;

use knn_metrics::Result;

type Check = Rc<dyn Fn() -> Result<()>>;

thread_local! {
    static CHECK: RefCell<Option<Check>> = const { RefCell::new(None) };
}

/// Runs `work`. A batch that it starts on this thread ends with the first error from `check`.
pub fn watching<R>(check: impl Fn() -> Result<()> + 'static, work: impl FnOnce() -> R) -> R {
    struct Restore(Option<Check>);

    impl Drop for Restore {
        fn drop(&mut self) {
            CHECK.set(self.0.take());
        }
    }

    let _outer = Restore(CHECK.replace(Some(Rc::new(check))));
    work()
}

/// The error to stop with, if this thread is [`watching`] for one and it has come.
pub fn check() -> Result<()> {
    // A check may itself search, so it is not called under the borrow.
    CHECK.with_borrow(Clone::clone).map_or(Ok(()), |check| check())
}

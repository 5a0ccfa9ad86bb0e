//! An index's arrays, whether they were built here or lie in a file.

use std::fmt;
use std::ops::Deref;
use std::sync::Arc;

/// A slice that keeps its owner alive. Reading it costs the same whatever the owner is.
pub struct Array<T> {
    values: *const [T],
    _owner: Arc<dyn Send + Sync>,
}

impl<T> Array<T> {
    pub fn new(owner: impl Deref<Target = [T]> + Send + Sync + 'static) -> Self {
        let owner = Arc::new(owner);
        Self { values: &**owner, _owner: owner }
    }
}

impl<T> Deref for Array<T> {
    type Target = [T];

    #[inline(always)]
    #[allow(unsafe_code)]
    fn deref(&self) -> &[T] {
        // SAFETY: the slice was borrowed from the owner, which the `Arc` keeps in one place, lets
        // nothing borrow mutably, and drops no sooner than `self`.
        unsafe { &*self.values }
    }
}

#[allow(unsafe_code)]
// SAFETY: it is a `&[T]`, and an owner that is `Send`.
unsafe impl<T: Sync> Send for Array<T> {}

#[allow(unsafe_code)]
// SAFETY: it is a `&[T]`, and an owner that is `Sync`.
unsafe impl<T: Sync> Sync for Array<T> {}

impl<T> fmt::Debug for Array<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "[_; {}]", self.len())
    }
}

//! Ends the command with one line and a status of 1 when memory runs out.
//!
//! The library returns an error when a large allocation fails. The crates that it uses to read and
//! draw do not, so without this allocator Rust would abort.

use std::alloc::{GlobalAlloc, Layout, System};
use std::io::Write;
use std::sync::Mutex;

#[global_allocator]
static ALLOCATOR: Allocator = Allocator;

/// The remedy to suggest. The thread that ends the command keeps the lock, so that no other thread
/// prints.
static REMEDY: Mutex<Option<&str>> = Mutex::new(None);

struct Allocator;

/// Suggests `remedy` if memory runs out during `work`.
pub(crate) fn with_remedy<T>(remedy: &'static str, work: impl FnOnce() -> T) -> T {
    let set = |remedy| REMEDY.lock().map(|mut slot| *slot = remedy).ok();
    set(Some(remedy));
    let done = work();
    set(None);
    done
}

#[inline]
fn granted(memory: *mut u8) -> *mut u8 {
    if memory.is_null() { run_out() } else { memory }
}

/// Prints the error and exits, without allocating.
#[cold]
fn run_out() -> ! {
    let remedy = REMEDY.lock();
    let text = remedy.as_ref().ok().and_then(|remedy| **remedy);
    let text = text.unwrap_or("allow more, or use fewer rows, columns or --threads");
    let _ = writeln!(std::io::stderr(), "error: there is not enough memory: {text}");
    std::process::exit(1)
}

// SAFETY: each method passes its arguments on to the system's allocator, and returns what that does.
#[allow(unsafe_code)]
unsafe impl GlobalAlloc for Allocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller keeps the same contract.
        granted(unsafe { System.alloc(layout) })
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller keeps the same contract.
        granted(unsafe { System.alloc_zeroed(layout) })
    }

    unsafe fn realloc(&self, memory: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: the caller keeps the same contract.
        granted(unsafe { System.realloc(memory, layout, size) })
    }

    unsafe fn dealloc(&self, memory: *mut u8, layout: Layout) {
        // SAFETY: the caller keeps the same contract.
        unsafe { System.dealloc(memory, layout) }
    }
}

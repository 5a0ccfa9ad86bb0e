//! Room for a point or two, without an allocation each time.

use std::cell::RefCell;
use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};

use bytemuck::Pod;

thread_local! {
    static FREE: RefCell<Vec<Vec<u64>>> = const { RefCell::new(Vec::new()) };
}

/// Some values that may hold anything at first. Its memory goes back to the thread for the next.
pub struct Buffer<T> {
    words: Vec<u64>,
    len: usize,
    element: PhantomData<T>,
}

impl<T: Pod> Buffer<T> {
    #[inline]
    pub fn new(len: usize) -> Self {
        let mut words =
            FREE.try_with(|free| free.borrow_mut().pop()).ok().flatten().unwrap_or_default();
        if words.len() < len {
            words.resize(len, 0);
        }
        Self { words, len, element: PhantomData }
    }
}

impl<T> Drop for Buffer<T> {
    #[inline]
    fn drop(&mut self) {
        // A thread that is ending has no list to give it back to.
        let _ = FREE.try_with(|free| free.borrow_mut().push(std::mem::take(&mut self.words)));
    }
}

impl<T: Pod> Deref for Buffer<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        &bytemuck::cast_slice(&self.words)[..self.len]
    }
}

impl<T: Pod> DerefMut for Buffer<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [T] {
        &mut bytemuck::cast_slice_mut(&mut self.words)[..self.len]
    }
}

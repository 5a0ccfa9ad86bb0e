//! Allocation: large arrays that fail gently and are quick to touch, and scratch that is reused.

use std::ops::{Deref, DerefMut};

use bytemuck::{Pod, Zeroable};
use knn_metrics::{Error, Result};
use memmap2::MmapMut;

const CACHE_LINE: usize = 64;
const HUGE_PAGE: usize = 2 << 20;

/// `rows * width` zeros, or an error if they do not fit.
pub fn zeroed_vec<T: Zeroable>(rows: usize, width: usize) -> Result<Vec<T>> {
    let allocated = rows.checked_mul(width).and_then(|len| bytemuck::try_zeroed_vec(len).ok());
    let bytes = rows as u128 * width as u128 * size_of::<T>() as u128;
    #[allow(unused_mut, reason = "only Linux takes the advice")]
    let mut values = allocated.ok_or(Error::OutOfMemory { bytes })?;
    #[cfg(target_os = "linux")]
    prefer_huge_pages(&mut values);
    Ok(values)
}

/// Room for `capacity` values, or an error if they do not fit.
pub(crate) fn reserved_vec<T>(capacity: usize) -> Result<Vec<T>> {
    let (mut values, bytes) = (Vec::new(), capacity as u128 * size_of::<T>() as u128);
    values.try_reserve_exact(capacity).or(Err(Error::OutOfMemory { bytes }))?;
    #[cfg(target_os = "linux")]
    prefer_huge_pages(values.spare_capacity_mut());
    Ok(values)
}

/// Faulting in small pages takes longer than building a tree in them.
#[cfg(target_os = "linux")]
#[allow(unsafe_code)]
fn prefer_huge_pages<T>(values: &mut [T]) {
    let start = values.as_mut_ptr().cast::<u8>();
    let skip = start.addr().next_multiple_of(HUGE_PAGE) - start.addr();
    let whole = size_of_val(values).saturating_sub(skip) / HUGE_PAGE * HUGE_PAGE;
    if whole > 0 {
        // SAFETY: the range lies inside `values`, and this advice changes how it is paged, never
        // what it holds. A kernel that refuses leaves it as it was.
        unsafe { libc::madvise(start.wrapping_add(skip).cast(), whole, libc::MADV_HUGEPAGE) };
    }
}

/// A fixed array that starts on a cache line, so that no vector load straddles two.
pub struct Aligned<T> {
    padded: Vec<T>,
    start: usize,
}

impl<T: Pod> Aligned<T> {
    /// `rows * width` zeros.
    pub fn zeroed(rows: usize, width: usize) -> Result<Self> {
        let len = rows.saturating_mul(width);
        let mut padded: Vec<T> = zeroed_vec(len.saturating_add(CACHE_LINE / size_of::<T>()), 1)?;
        let start = padded.as_ptr().addr().wrapping_neg() % CACHE_LINE / size_of::<T>();
        padded.truncate(start + len);
        Ok(Self { padded, start })
    }
}

impl<T> Deref for Aligned<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        &self.padded[self.start..]
    }
}

impl<T> DerefMut for Aligned<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [T] {
        &mut self.padded[self.start..]
    }
}

/// Runs `work` on `len` zeros that start on a cache line, and are freed straight afterwards.
pub(crate) fn with_temporary<T: Pod, R>(
    len: usize,
    work: impl FnOnce(&mut [T]) -> Result<R>,
) -> Result<R> {
    let bytes = len * size_of::<T>();
    // One huge page is ready in the time that 32 small ones take, and any excess is soon given
    // back. A larger allocation is mostly huge pages anyway, and the heap may have some to reuse.
    if !(HUGE_PAGE / 8..2 * HUGE_PAGE).contains(&bytes) {
        return work(&mut Aligned::zeroed(len, 1)?);
    }
    let mut pages = MmapMut::map_anon(bytes.next_multiple_of(HUGE_PAGE) + HUGE_PAGE)
        .or(Err(Error::OutOfMemory { bytes: bytes as u128 }))?;
    #[cfg(target_os = "linux")]
    prefer_huge_pages(&mut pages);
    let start = pages.as_ptr().addr().wrapping_neg() % HUGE_PAGE;
    work(bytemuck::cast_slice_mut(&mut pages[start..][..bytes]))
}

/// The first `count` of `items`, which grows if it has fewer.
#[inline(always)]
pub(crate) fn grown_to<T: Default>(items: &mut Vec<T>, count: usize) -> &mut [T] {
    #[cold]
    fn grow<T: Default>(items: &mut Vec<T>, count: usize) {
        items.resize_with(count, T::default);
    }
    if items.len() < count {
        grow(items, count);
    }
    &mut items[..count]
}

//! Memory on the GPU that is kept from one search to the next.

use std::sync::Arc;

use bytemuck::Pod;
use cudarc::driver::{CudaSlice, CudaStream, DevicePtr};
use knn_core::Result;
use knn_core::memory::zeroed_vec;

use crate::error::from_driver;

/// Bytes on the GPU. Each copy is ordered on the buffer's stream.
pub(crate) struct Buffer(CudaSlice<u8>);

impl Buffer {
    pub(crate) fn zeroed(stream: &Arc<CudaStream>, bytes: usize) -> Result<Self> {
        stream.alloc_zeros(bytes.max(1)).map(Self).map_err(from_driver)
    }

    pub(crate) fn len(&self) -> usize {
        self.0.len()
    }

    pub(crate) fn address(&self) -> u64 {
        self.0.device_ptr(self.0.stream()).0
    }

    /// Makes it at least so long, and gives its address. If it grows, its contents are lost.
    pub(crate) fn reserve(&mut self, bytes: usize) -> Result<u64> {
        if self.len() < bytes {
            *self = Self::zeroed(self.0.stream(), bytes)?;
        }
        Ok(self.address())
    }

    /// Makes it start with `values`, and gives its address.
    pub(crate) fn upload(&mut self, values: &[impl Pod]) -> Result<u64> {
        let address = self.reserve(size_of_val(values))?;
        self.write_at(0, bytemuck::cast_slice(values)).map(|()| address)
    }

    /// The driver has read `bytes` by the time that this returns, since they are not pinned.
    pub(crate) fn write_at(&mut self, start: usize, bytes: &[u8]) -> Result<()> {
        let stream = Arc::clone(self.0.stream());
        stream.memcpy_htod(bytes, &mut self.0.slice_mut(start..)).map_err(from_driver)
    }

    /// Its first `len` values, once the stream's work is done.
    pub(crate) fn download<T: Pod>(&self, len: usize) -> Result<Vec<T>> {
        let mut values = zeroed_vec(len, 1)?;
        let bytes: &mut [u8] = bytemuck::cast_slice_mut(&mut values);
        self.0.stream().memcpy_dtoh(&self.0.slice(..bytes.len()), bytes).map_err(from_driver)?;
        self.wait().map(|()| values)
    }

    /// Waits for the stream's work.
    pub(crate) fn wait(&self) -> Result<()> {
        self.0.stream().synchronize().map_err(from_driver)
    }
}

//! Brute force on a GPU.

use std::fmt;

use knn_core::{CudaParams, Result};
use knn_search::engine::{Engine, HasEngine};
use knn_search::scan::Scan;
use knn_search::scan::accelerated::{Accelerated, Accelerator};
use knn_search::store::{Embedded, Store};

pub(crate) struct Cuda {
    pub(crate) engine: Accelerated,
    pub(crate) params: CudaParams,
}

impl Cuda {
    pub(crate) fn new(scan: Scan, params: CudaParams) -> Result<Self> {
        let accelerator = accelerator(scan.store(), params)?;
        Ok(Self { engine: Accelerated { scan, accelerator }, params })
    }
}

#[cfg(feature = "cuda")]
fn accelerator(store: &Store, params: CudaParams) -> Result<Box<dyn Accelerator>> {
    Ok(Box::new(knn_cuda::CudaPrefilter::new(store, params)?))
}

#[cfg(not(feature = "cuda"))]
fn accelerator(_: &Store, _: CudaParams) -> Result<Box<dyn Accelerator>> {
    Err(knn_core::Error::Gpu { cause: "knn was built without its cuda feature".to_owned() })
}

impl HasEngine for Cuda {
    fn engine(&self) -> &dyn Engine {
        &self.engine
    }

    fn build_alike(&self, points: &Embedded) -> Result<Box<dyn HasEngine>> {
        Ok(Box::new(Self::new(Scan::build(points)?, self.params)?))
    }
}

impl fmt::Debug for Cuda {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let store = self.engine.store();
        write!(f, "Cuda({} × {})", store.total_rows(), store.space().columns())
    }
}

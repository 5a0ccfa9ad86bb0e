//! Says what went wrong with the GPU, in knn's error type.

use std::fmt::Display;

use cudarc::driver::DriverError;
use cudarc::driver::sys::CUresult;
use knn_core::Error;

pub(crate) fn gpu_error(cause: impl Display) -> Error {
    Error::Gpu { cause: cause.to_string() }
}

pub(crate) fn from_driver(error: DriverError) -> Error {
    match (error.0, error.error_string()) {
        (CUresult::CUDA_ERROR_NOT_INITIALIZED, _) => gpu_error(
            "CUDA does not work in a process that was forked after using it: spawn the process",
        ),
        (_, Ok(text)) => gpu_error(text.to_string_lossy()),
        (code, Err(_)) => gpu_error(format_args!("{code:?}")),
    }
}

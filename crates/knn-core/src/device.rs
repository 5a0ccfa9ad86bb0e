//! Where a search runs.

use std::fmt;
use std::str::FromStr;

use crate::{Error, Result};

/// Where a search runs. The choice changes speed, never answers.
///
/// It parses from, and displays as, `cpu`, `cuda`, or `cuda:1` for the second GPU.
#[derive(Clone, Copy, Debug, Default, Eq, PartialEq)]
#[non_exhaustive]
pub enum Device {
    /// The processor.
    #[default]
    Cpu,
    /// An NVIDIA GPU, with the processor measuring the few points that it cannot rule out.
    Cuda(CudaParams),
}

/// Which NVIDIA GPU to use, and how much of its memory.
#[derive(Clone, Copy, Debug, Default, Eq, PartialEq)]
pub struct CudaParams {
    /// The GPU's number, from 0.
    pub ordinal: usize,
    /// The most bytes of points to keep on it; by default all its free memory but 1 GiB. The other
    /// points are copied to it again for each batch of queries.
    pub memory_limit: Option<usize>,
}

impl fmt::Display for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Cpu => f.pad("cpu"),
            Self::Cuda(CudaParams { ordinal: 0, .. }) => f.pad("cuda"),
            Self::Cuda(CudaParams { ordinal, .. }) => f.pad(&format!("cuda:{ordinal}")),
        }
    }
}

impl FromStr for Device {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let ordinal = match name.to_ascii_lowercase().as_str() {
            "cpu" => return Ok(Self::Cpu),
            "cuda" => Some(0),
            other => other.strip_prefix("cuda:").and_then(|number| number.parse().ok()),
        };
        let requirement = "cpu, cuda, or cuda with a GPU's number, as in cuda:1";
        let ordinal = ordinal
            .ok_or_else(|| Error::parameter("the device", format_args!("{name:?}"), requirement))?;
        Ok(Self::Cuda(CudaParams { ordinal, memory_limit: None }))
    }
}

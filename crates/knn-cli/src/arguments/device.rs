//! Where to search.

use clap::Args;
use knn::Device;

#[derive(Args)]
pub(crate) struct DeviceArgs {
    /// cpu, cuda for an NVIDIA GPU, or cuda:1 for the second. It changes speed, never answers
    #[arg(long = "device", value_name = "NAME", default_value = "cpu")]
    pub(crate) name: Device,
}

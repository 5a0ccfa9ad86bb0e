//! Saved files.

mod atomic;
mod damage;
mod forge;
mod round_trip;
mod version_1;

//! The scan's layout in a file: the prefilter's codes, if it has any.

use knn_core::memory::Array;
use knn_core::range::check_finite;
use knn_core::{Error, Result};
use knn_file::{Reader, Writer};

use super::Scan;
use super::codes::{CodeSize, Codes};
use super::scaling::{Scaling, byte_offset};
use crate::save::Layout;
use crate::store::Store;

impl Layout for Scan {
    const ALGORITHM: &str = "brute";
    const NAME: &str = "scan 1";

    fn write<'a>(&'a self, file: &mut Writer<'a>) {
        if let Some(Codes { scaling, bytes, roundings, .. }) = &self.codes {
            file.record("layout/gain", scaling.gain);
            file.array("layout/origin", &scaling.origin);
            file.array("layout/roundings", roundings);
            bytes.iter().for_each(|bytes| file.array("layout/codes", bytes));
        }
    }

    fn read(store: Store, file: &mut Reader) -> Result<Self> {
        let in_order = !file.is_verified() || store.rows[..store.len()].is_sorted();
        Error::check_sound(in_order, "its rows are out of order")?;
        let space = store.space();
        let Some(gain) = file.optional::<f64>("layout/gain")? else {
            return Ok(Self { store, codes: None });
        };
        let origin: Vec<f64> = file.table("layout/origin", 1, space.dimension())?.to_vec();
        let sound = gain > 0.0 && gain <= f64::MAX && check_finite(&origin, 1, 0).is_ok();
        Error::check_sound(sound, "its prefilter's scale is not finite")?;
        let CodeSize { blocks, words, block_bytes } = CodeSize::of(space, store.len());
        let byte_offset = byte_offset(store.blocks.view());
        // A query's bias is summed from such an origin, and must not overflow.
        let fits = |offset| {
            origin.iter().all(|value| (0.0..=255.0).contains(&(value + f64::from(offset))))
        };
        Error::check_sound(byte_offset.is_none_or(fits), "its prefilter's origin is not a byte")?;
        let bytes = byte_offset.is_none().then(|| file.table("layout/codes", blocks, block_bytes));
        let codes = Codes {
            scaling: Scaling { origin, gain, byte_offset },
            words,
            bytes: bytes.transpose()?.map(Array::new),
            roundings: Array::new(file.table("layout/roundings", blocks, 1)?),
        };
        Ok(Self { store, codes: Some(codes) })
    }
}

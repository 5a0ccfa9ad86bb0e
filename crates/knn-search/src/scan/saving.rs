//! The scan's layout in a file: the prefilter's codes, if it has any.

use knn_core::range::check_finite;
use knn_core::{Error, Float, Result};
use knn_file::{Reader, Writer};

use super::Scan;
use super::codes::{CodeSize, Codes};
use super::scaling::Scaling;
use crate::save::Layout;
use crate::store::{Array, Store};

impl<F: Float> Layout<F> for Scan<F> {
    const ALGORITHM: &str = "brute";
    const NAME: &str = "scan 1";

    fn write<'a>(&'a self, file: &mut Writer<'a>) {
        if let Some(Codes { scaling, bytes, roundings, .. }) = &self.codes {
            file.record("layout/gain", scaling.gain.to_f64());
            file.array("layout/origin", &scaling.origin);
            file.array("layout/roundings", roundings);
            file.array("layout/codes", bytes);
        }
    }

    fn read(store: Store<F>, file: &mut Reader) -> Result<Self> {
        let in_order = !file.is_verified() || store.rows.is_sorted();
        Error::check_sound(in_order, "its rows are out of order")?;
        let space = store.space();
        let Some(gain) = file.optional("layout/gain")?.map(F::from_f64) else {
            return Ok(Self { store, codes: None });
        };
        let origin = file.table("layout/origin", 1, space.dimension())?.to_vec();
        let sound = gain > F::ZERO && gain <= F::MAX && check_finite(&origin, 1, 0).is_ok();
        Error::check_sound(sound, "its prefilter's scale is not finite")?;
        let CodeSize { blocks, words, block_bytes } = CodeSize::of(space, store.len());
        let codes = Codes {
            scaling: Scaling { origin, gain },
            words,
            bytes: Array::new(file.table("layout/codes", blocks, block_bytes)?),
            roundings: Array::new(file.table("layout/roundings", blocks, 1)?),
        };
        Ok(Self { store, codes: Some(codes) })
    }
}

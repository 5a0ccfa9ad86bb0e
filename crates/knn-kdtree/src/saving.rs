//! A KD-tree in a file.

use std::marker::PhantomData;

use knn_core::memory::Array;
use knn_core::simd::LANES;
use knn_core::{Float, Result};
use knn_file::{Kind, Load, Reader, Save, Writer};
use knn_search::save;
use knn_search::store::Store;
use knn_search::tree::{Limits, SavedBounds};

use crate::boxes::{Boxes, fits_f32};
use crate::{KdTree, KdTreeParams, SplitAxis};

impl SavedBounds for Boxes {
    const ALGORITHM: &str = "kd";
    const LAYOUT: &str = "boxes 1";

    fn write<'a>(&'a self, file: &mut Writer<'a>) {
        file.array("layout/boxes", self.bytes());
    }

    fn read(store: &Store, nodes: usize, file: &mut Reader) -> Result<Self> {
        KdTreeParams::check_metric(store.space())?;
        let (name, width) = ("layout/boxes", 2 * LANES * store.space().dimension());
        Ok(match fits_f32(store.space(), store.scalar_type()) {
            true => Self::F32(Array::new(file.table(name, nodes, width)?)),
            false => Self::F64(Array::new(file.table(name, nodes, width)?)),
        })
    }
}

impl<F: Float> Save for KdTree<F> {
    fn describe<'a>(&'a self, file: &mut Writer<'a>) -> Result<()> {
        self.params.limits.write(file);
        match self.params.axis {
            SplitAxis::WidestSpread => {}
            SplitAxis::Cyclic => file.record("tuning/cyclic axis", ()),
            SplitAxis::Random { seed } => file.record("tuning/random axis", seed),
        }
        save::save(&self.tree, file)
    }
}

impl<F: Float> Load for KdTree<F> {
    fn restore(file: &mut Reader) -> Result<Self> {
        file.expect_kind(Kind::Index)?;
        Self::restore_within(file)
    }
}

impl<F: Float> KdTree<F> {
    /// The tree in `file`, which may be a model's.
    #[doc(hidden)]
    pub fn restore_within(file: &mut Reader) -> Result<Self> {
        let axis = match file.optional("tuning/random axis")? {
            Some(seed) => SplitAxis::Random { seed },
            None if file.has("tuning/cyclic axis") => SplitAxis::Cyclic,
            None => SplitAxis::WidestSpread,
        };
        let params = KdTreeParams { limits: Limits::read(file)?, axis };
        let tree = save::load::<F, _>(file, |points| Ok(params.build_embedded::<F>(points)?.tree))?;
        Ok(Self { tree, params, float: PhantomData })
    }
}

#[cfg(feature = "serde")]
knn_file::serde_as_file!([F: Float] KdTree<F>);

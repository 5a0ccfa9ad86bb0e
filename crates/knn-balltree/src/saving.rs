//! A ball tree in a file.

use knn_core::memory::Array;
use knn_core::simd::LANES;
use knn_core::{Float, Result, ScalarType};
use knn_file::{Kind, Load, Reader, Save, Writer};
use knn_search::save;
use knn_search::store::{Blocks, Store};
use knn_search::tree::{Limits, SavedBounds};

use crate::balls::Balls;
use crate::{BallTree, BallTreeParams};

impl SavedBounds for Balls {
    const ALGORITHM: &str = "ball";
    const LAYOUT: &str = "balls 1";

    fn write<'a>(&'a self, file: &mut Writer<'a>) {
        file.array("layout/centres", self.centres.bytes());
        file.array("layout/radii", &self.radii);
    }

    fn read(store: &Store, nodes: usize, file: &mut Reader) -> Result<Self> {
        let space = store.space();
        BallTreeParams::check_metric(space)?;
        let centres = Array::new(file.array("layout/centres")?);
        let radii = Array::new(file.table("layout/radii", nodes, LANES)?);
        Ok(Self::around(
            space,
            Blocks::from_bytes(space, ScalarType::F64, nodes * LANES, centres)?,
            radii,
        ))
    }
}

impl<F: Float> Save for BallTree<F> {
    fn describe<'a>(&'a self, file: &mut Writer<'a>) -> Result<()> {
        self.params.limits.write(file);
        let BallTreeParams {
            seed,
            rebalance,
            choose_leaf_size,
            merge_overlapping,
            nearest_first,
            ..
        } = self.params;
        file.record("tuning/seed", seed);
        file.record(
            "tuning/optimisations",
            (rebalance, choose_leaf_size, merge_overlapping, nearest_first),
        );
        save::save(&self.tree, file)
    }
}

impl<F: Float> Load for BallTree<F> {
    fn restore(file: &mut Reader) -> Result<Self> {
        file.expect_kind(Kind::Index)?;
        Self::restore_within(file)
    }
}

impl<F: Float> BallTree<F> {
    /// The tree in `file`, which may be a model's.
    #[doc(hidden)]
    pub fn restore_within(file: &mut Reader) -> Result<Self> {
        let (limits, seed) =
            (Limits::read(file)?, file.optional("tuning/seed")?.unwrap_or_default());
        let (rebalance, choose_leaf_size, merge_overlapping, nearest_first) =
            file.optional("tuning/optimisations")?.unwrap_or((true, true, false, true));
        let params = BallTreeParams {
            limits,
            seed,
            rebalance,
            choose_leaf_size,
            merge_overlapping,
            nearest_first,
        };
        Ok(params.around(save::load::<F, _>(file, |points| {
            Ok(params.build_embedded::<F>(points)?.tree)
        })?))
    }
}

#[cfg(feature = "serde")]
knn_file::serde_as_file!([F: Float] BallTree<F>);

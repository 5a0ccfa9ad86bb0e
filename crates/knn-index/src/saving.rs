//! Any index in a file.

use std::marker::PhantomData;

use knn_core::{Float, Result};
use knn_file::{Kind, Load, Reader, Save, Writer};
use knn_search::save;
use knn_search::scan::Scan;

use crate::{Algorithm, BruteForce, Index};

impl<F: Float> Save for BruteForce<F> {
    fn describe<'a>(&'a self, file: &mut Writer<'a>) -> Result<()> {
        save::save(&self.0, file)
    }
}

impl<F: Float> Load for BruteForce<F> {
    fn restore(file: &mut Reader) -> Result<Self> {
        file.expect_kind(Kind::Index)?;
        Self::restore_within(file)
    }
}

impl<F: Float> BruteForce<F> {
    fn restore_within(file: &mut Reader) -> Result<Self> {
        Ok(Self(save::load::<F, _>(file, Scan::build)?, PhantomData))
    }
}

impl<F: Float> Save for Index<F> {
    fn describe<'a>(&'a self, file: &mut Writer<'a>) -> Result<()> {
        each_kind!(self, index => index.describe(file))
    }
}

impl<F: Float> Load for Index<F> {
    fn restore(file: &mut Reader) -> Result<Self> {
        file.expect_kind(Kind::Index)?;
        Self::restore_within(file)
    }
}

impl<F: Float> Index<F> {
    /// The index in `file`, which may be a model's.
    #[doc(hidden)]
    pub fn restore_within(file: &mut Reader) -> Result<Self> {
        match file.contents().index.algorithm.parse() {
            Ok(Algorithm::BruteForce) => Ok(BruteForce::<F>::restore_within(file)?.into()),
            #[cfg(feature = "kdtree")]
            Ok(Algorithm::KdTree(_)) => Ok(crate::KdTree::<F>::restore_within(file)?.into()),
            #[cfg(feature = "balltree")]
            Ok(Algorithm::BallTree(_)) => Ok(crate::BallTree::<F>::restore_within(file)?.into()),
            // Every index gives the same answers, so one that this build lacks can be replaced.
            _ => save::rebuild::<F, _>(file, |points| Self::build(points, Algorithm::default())),
        }
    }
}

#[cfg(feature = "serde")]
knn_file::serde_as_file!([F: Float] BruteForce<F>);
#[cfg(feature = "serde")]
knn_file::serde_as_file!([F: Float] Index<F>);

//! A regressor in a file.

use knn_core::memory::Array;
use knn_core::{Error, Float, Result};
use knn_file::{Kind, Reader, Save, Writer};
use knn_index::Search;

use super::loadable;
use crate::base::Base;
use crate::regression::check_fallback;
use crate::targets::check_targets;
use crate::values::Targets;
use crate::{Average, Extent, Regressor, Weights};

fn kind<E: Extent>() -> Kind {
    if E::IS_RADIUS { Kind::RadiusRegressor } else { Kind::Regressor }
}

impl<F: Float, E: Extent> Save for Regressor<F, E> {
    fn describe<'a>(&'a self, file: &mut Writer<'a>) -> Result<()> {
        self.base.describe(self.extent, file)?;
        file.kind(kind::<E>());
        file.record("outputs", self.targets.outputs);
        file.record("median", self.targets.average == Average::Median);
        file.optional("fallback", self.targets.fallback);
        file.array("targets", &self.targets.values);
        Ok(())
    }
}

impl<F: Float, E: Extent> Regressor<F, E> {
    pub(crate) fn restore_with(file: &mut Reader, weights: Option<Weights>) -> Result<Self> {
        file.expect_kind(kind::<E>())?;
        let (base, extent) = Base::<F>::restore(file, weights)?;
        let (outputs, fallback) = (file.record("outputs")?, file.optional("fallback")?);
        Error::check_sound(outputs > 0, "it has no outputs")?;
        check_fallback(fallback)?;
        let values = Array::new(file.table("targets", base.index.len(), outputs)?);
        check_targets(&values)?;
        let average = if file.record("median")? { Average::Median } else { Average::Mean };
        Ok(Self { base, extent, targets: Targets { values, outputs, average, fallback } })
    }
}

loadable!([F: Float, E: Extent] Regressor<F, E>);

#[cfg(feature = "serde")]
knn_file::serde_as_file!([F: Float, E] Regressor<F, E>);

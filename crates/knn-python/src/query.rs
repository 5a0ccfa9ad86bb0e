//! What Python asks of a batch of queries.

use std::borrow::Cow;

use knn_index::Request;
use knn_models::TrainingSet;
use numpy::PyReadonlyArray1;
use pyo3::prelude::*;

use crate::arrays::optional;
use crate::errors::to_python;

/// The k nearest or those within the radii, of the rows that the mask allows.
#[derive(FromPyObject)]
pub(crate) struct Wanted<'py>(
    pub(crate) Option<usize>,
    pub(crate) Option<PyReadonlyArray1<'py, f64>>,
    pub(crate) Option<PyReadonlyArray1<'py, bool>>,
);

/// [`Wanted`], in an index's own rows.
pub(crate) struct Terms<'a> {
    k: Option<usize>,
    /// One for all queries, or one for each.
    radii: &'a [f64],
    mask: Option<Cow<'a, [bool]>>,
}

impl Wanted<'_> {
    pub(crate) fn terms(&self, set: Option<TrainingSet>) -> PyResult<Terms<'_>> {
        let radii = optional(&self.1)?.unwrap_or_default();
        let mask = match (optional(&self.2)?, set) {
            (Some(mask), Some(set)) => Some(set.to_index_mask(mask).map_err(to_python)?),
            (mask, _) => mask.map(Cow::Borrowed),
        };
        Ok(Terms { k: self.0, radii, mask })
    }
}

impl Terms<'_> {
    pub(crate) fn request(&self) -> Request<'_, f64> {
        let request = match (self.k, self.radii) {
            (Some(k), _) => Request::nearest(k),
            (None, &[radius]) => Request::within(radius),
            (None, radii) => Request::within_each(radii),
        };
        self.mask.as_ref().map_or(request, |mask| request.mask(mask))
    }
}

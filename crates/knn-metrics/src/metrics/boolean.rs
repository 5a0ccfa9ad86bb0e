//! The metrics between rows of booleans, in which any value but 0 is true.

use knn_core::simd::{Lanes, for_each_group};
use knn_core::vectorized;

use super::share;
use crate::Result;

/// The numbers of columns that are true in both rows, in one of them only, and in neither.
struct Counts {
    both: f64,
    first: f64,
    second: f64,
    neither: f64,
}

impl Counts {
    fn of(a: &[f64], b: &[f64]) -> Self {
        let [both, in_a, in_b] = vectorized!(simd => {
            let zero = Lanes::splat(simd, 0.0);
            let [mut both, mut in_a, mut in_b] = [zero; 3];
            for_each_group(simd, [a, b], #[inline(always)] |a, b| {
                let (a, b) = (a.abs(), b.abs());
                both = both.count_where_less(zero, a.min(b));
                in_a = in_a.count_where_less(zero, a);
                in_b = in_b.count_where_less(zero, b);
            });
            [both.reduce_sum(), in_a.reduce_sum(), in_b.reduce_sum()]
        });
        let (first, second) = (in_a - both, in_b - both);
        Self { both, first, second, neither: a.len() as f64 - both - first - second }
    }

    fn differing(&self) -> f64 {
        self.first + self.second
    }
}

fn disagreement(against: f64, agreeing: f64) -> f64 {
    share(against, against + agreeing)
}

macro_rules! boolean_metrics {
    ($($(#[$doc:meta])+ $name:ident: |$counts:ident| $distance:expr;)+) => {$(
        $(#[$doc])+
        ///
        /// Any value but 0 is true.
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
        pub struct $name;

        impl $name {
            pub(crate) fn measure(a: &[f64], b: &[f64]) -> Result<f64> {
                let $counts = Counts::of(a, b);
                Ok($distance)
            }
        }
    )+};
}

boolean_metrics! {
    /// Among the columns that are true in either row, the share that differ.
    Jaccard: |n| disagreement(n.differing(), n.both);
    /// Like [`Jaccard`], but a column that is true in both rows counts twice.
    Dice: |n| disagreement(n.differing(), 2.0 * n.both);
    /// Like [`Jaccard`], but a column that differs counts twice.
    SokalSneath: |n| disagreement(2.0 * n.differing(), n.both);
    /// The share of all columns that differ, where those count twice.
    RogersTanimoto: |n| disagreement(2.0 * n.differing(), n.both + n.neither);
    /// The share of columns that are not true in both rows.
    RussellRao: |n| disagreement(n.differing() + n.neither, n.both);
    /// 1 minus Yule's coefficient of association, from 0 to 2.
    Yule: |n| 2.0 * disagreement(n.first * n.second, n.both * n.neither);
}

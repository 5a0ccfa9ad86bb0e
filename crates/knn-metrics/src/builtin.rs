//! The one list of the built-in metrics, by which every interface parses, prints and saves them.

use std::fmt;
use std::str::FromStr;

use crate::space::Space;
use crate::{
    Error, Float, Haversine, Mahalanobis, Metric, Minkowski, Result, WeightedMinkowski, metrics,
};

macro_rules! impl_metric {
    ($type:ty, |$this:pat_param| $builtin:expr) => {
        impl<F: Float> Metric<F> for $type {
            fn distance(&self, a: &[F], b: &[F]) -> Result<F> {
                let $this = self;
                Space::builtin($builtin, a.len())?.distance(a, b)
            }
            fn obeys_triangle_inequality(&self) -> bool {
                let $this = self;
                BuiltinMetric::obeys_triangle_inequality(&$builtin)
            }
            fn builtin(&self) -> Option<BuiltinMetric> {
                let $this = self;
                Some($builtin)
            }
        }
    };
}

/// Declares everything that lists the metrics, from the type and name of those with no parameters.
macro_rules! builtin_metrics {
    ($($plain:ident $name:literal,)+) => {
        /// Any built-in metric, with its parameters.
        #[derive(Clone, Debug, PartialEq)]
        #[allow(missing_docs, reason = "each is the metric of that name")]
        pub enum BuiltinMetric {
            $($plain,)+
            Minkowski(Minkowski),
            WeightedMinkowski(WeightedMinkowski),
            Haversine(Haversine),
            Mahalanobis(Mahalanobis),
        }

        /// A metric as a user types it: by its name in any letter case, or as `minkowski:P`.
        ///
        /// ```
        /// use knn_metrics::MetricName;
        ///
        /// assert_eq!("Jaccard".parse::<MetricName>()?, MetricName::Jaccard);
        /// assert_eq!("minkowski:3".parse::<MetricName>()?.to_string(), "minkowski:3");
        /// # Ok::<(), knn_metrics::Error>(())
        /// ```
        #[derive(Clone, Copy, Debug, PartialEq)]
        #[non_exhaustive]
        #[allow(missing_docs, reason = "each is the metric of that name")]
        pub enum MetricName {
            $($plain,)+
            Minkowski(Minkowski),
            /// Latitude and longitude in degrees, and kilometres out.
            Haversine,
            /// With the covariance of the points.
            Mahalanobis,
        }

        impl BuiltinMetric {
            /// Those that have no parameters.
            pub const PLAIN: &[Self] = &[$(Self::$plain),+];

            /// Its name in files, which leaves out the parameters.
            pub fn name(&self) -> &'static str {
                match self {
                    $(Self::$plain => $name,)+
                    Self::Minkowski(_) => "minkowski",
                    Self::WeightedMinkowski(_) => "weighted minkowski",
                    Self::Haversine(_) => "haversine",
                    Self::Mahalanobis(_) => "mahalanobis",
                }
            }
        }

        impl MetricName {
            /// Whether columns can be scaled without spoiling it.
            #[doc(hidden)]
            pub fn takes_scaling(self) -> bool {
                match self {
                    $(Self::$plain => BuiltinMetric::$plain.refusal_of_scaling().is_none(),)+
                    Self::Minkowski(_) => true,
                    Self::Haversine | Self::Mahalanobis => false,
                }
            }

            /// The metric itself. Only Mahalanobis looks at `points`.
            #[cfg(feature = "nalgebra")]
            pub fn fitted_to<'a, F: Float>(
                self,
                points: impl crate::IntoPoints<'a, F>,
            ) -> Result<std::sync::Arc<dyn Metric<F>>> {
                Ok(std::sync::Arc::new(match self {
                    $(Self::$plain => BuiltinMetric::$plain,)+
                    Self::Minkowski(metric) => metric.simplest(),
                    Self::Haversine => BuiltinMetric::Haversine(Haversine::EARTH_KM),
                    Self::Mahalanobis => BuiltinMetric::Mahalanobis(Mahalanobis::estimate(points)?),
                }))
            }
        }

        impl fmt::Display for MetricName {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                match self {
                    $(Self::$plain => f.pad($name),)+
                    Self::Minkowski(metric) => write!(f, "minkowski:{}", metric.p()),
                    Self::Haversine => f.pad("haversine"),
                    Self::Mahalanobis => f.pad("mahalanobis"),
                }
            }
        }

        impl FromStr for MetricName {
            type Err = Error;

            fn from_str(text: &str) -> Result<Self> {
                let names = concat!(
                    $($name, ", ",)+ "minkowski:P with P above 0, mahalanobis or haversine"
                );
                match text.to_lowercase().as_str() {
                    $($name => Ok(Self::$plain),)+
                    "haversine" => Ok(Self::Haversine),
                    "mahalanobis" => Ok(Self::Mahalanobis),
                    other => other
                        .strip_prefix("minkowski:")
                        .and_then(|p| Minkowski::new(p.parse().ok()?).ok())
                        .map(Self::Minkowski)
                        .ok_or_else(|| Error::parameter("the metric", text, names)),
                }
            }
        }

        $(impl_metric!(metrics::$plain, |_| BuiltinMetric::$plain);)+
    };
}

builtin_metrics! {
    Euclidean "euclidean",
    SquaredEuclidean "sqeuclidean",
    Manhattan "manhattan",
    Cosine "cosine",
    Correlation "correlation",
    Chebyshev "chebyshev",
    Hamming "hamming",
    Canberra "canberra",
    BrayCurtis "braycurtis",
    Jaccard "jaccard",
    Dice "dice",
    RogersTanimoto "rogerstanimoto",
    RussellRao "russellrao",
    SokalSneath "sokalsneath",
    Yule "yule",
}

impl_metric!(Minkowski, |this| this.simplest());
impl_metric!(WeightedMinkowski, |this| BuiltinMetric::WeightedMinkowski(this.clone()));
impl_metric!(Haversine, |this| BuiltinMetric::Haversine(*this));
impl_metric!(Mahalanobis, |this| BuiltinMetric::Mahalanobis(this.clone()));
impl_metric!(BuiltinMetric, |this| this.clone());

impl BuiltinMetric {
    /// The metric of that name, if it has no parameters.
    #[doc(hidden)]
    pub fn plain(name: &str) -> Option<Self> {
        Self::PLAIN.iter().find(|plain| plain.name() == name).cloned()
    }

    /// If scaling the columns would spoil this metric, what an error says that a scaling must be.
    #[doc(hidden)]
    pub fn refusal_of_scaling(&self) -> Option<&'static str> {
        use BuiltinMetric::*;
        match self {
            Haversine(_) | Mahalanobis(_) => {
                Some("none under haversine or Mahalanobis, which have units of their own")
            }
            Jaccard | Dice | RogersTanimoto | RussellRao | SokalSneath | Yule => {
                Some("none under a boolean metric, since scaling would change which values are 0")
            }
            Euclidean | SquaredEuclidean | Manhattan | Cosine | Correlation | Chebyshev
            | Hamming | Canberra | BrayCurtis | Minkowski(_) | WeightedMinkowski(_) => None,
        }
    }

    pub(crate) fn obeys_triangle_inequality(&self) -> bool {
        use BuiltinMetric::*;
        match self {
            Minkowski(metric) => metric.p() >= 1.0,
            WeightedMinkowski(metric) => metric.p() >= 1.0,
            Euclidean | Manhattan | Chebyshev | Hamming | Canberra | Jaccard | Haversine(_)
            | Mahalanobis(_) => true,
            SquaredEuclidean | Cosine | Correlation | BrayCurtis | Dice | RogersTanimoto
            | RussellRao | SokalSneath | Yule => false,
        }
    }
}

#[allow(clippy::derivable_impls, reason = "the list cannot mark one variant")]
impl Default for MetricName {
    fn default() -> Self {
        Self::Euclidean
    }
}

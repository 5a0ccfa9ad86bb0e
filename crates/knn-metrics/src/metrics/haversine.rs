//! Great-circle distance, from the chord between unit vectors.

use std::f64::consts::{FRAC_PI_2, PI};

use crate::{Error, Result};

/// The great-circle distance between points given as latitude, then longitude.
///
/// ```
/// use knn_metrics::{Haversine, Metric};
///
/// let (london, paris) = ([51.5074, -0.1278], [48.8566, 2.3522]);
/// let kilometres: f64 = Haversine::EARTH_KM.distance(&london, &paris)?;
/// assert_eq!(kilometres.round(), 344.0);
/// # Ok::<(), knn_metrics::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Haversine {
    degrees: bool,
    radius: f64,
}

impl Haversine {
    /// Degrees in, kilometres out, on a sphere of the Earth's mean radius.
    pub const EARTH_KM: Self = Self { degrees: true, radius: 6371.0088 };

    /// Radians in, radians out.
    pub const UNIT_SPHERE: Self = Self { degrees: false, radius: 1.0 };

    /// The same input units on a sphere of another radius, whose unit the distances take.
    pub fn with_radius(self, radius: f64) -> Result<Self> {
        // Within this range no distance overflows or underflows an f32.
        if !(1e-9..=1e30).contains(&radius) {
            return Err(Error::parameter("radius", radius, "between 1e-9 and 1e30"));
        }
        Ok(Self { radius, ..self })
    }

    /// Whether it takes degrees, and the radius.
    #[doc(hidden)]
    pub fn units(self) -> (bool, f64) {
        (self.degrees, self.radius)
    }

    /// Writes the unit vector that points at `place`, which is number `row` of its table.
    #[inline]
    pub(crate) fn to_unit_vector(self, row: usize, place: &[f64], out: &mut [f64]) -> Result<()> {
        let (pole, limit, to_radians) = if self.degrees {
            (90.0, "90 degrees", PI / 180.0)
        } else {
            (FRAC_PI_2, "π/2 radians", 1.0)
        };
        let latitude = place[0];
        // A pole that was ever held or converted in f32 may lie a rounding or two beyond itself.
        if latitude.abs() > pole * (1.0 + 2.0 * f64::from(f32::EPSILON)) {
            return Err(Error::Latitude { row, value: latitude, limit });
        }
        let (z, ring) = libm::sincos(latitude.clamp(-pole, pole) * to_radians);
        let (y, x) = libm::sincos(place[1] * to_radians);
        out.copy_from_slice(&[ring * x, ring * y, z]);
        Ok(())
    }

    /// The inverse of [`Haversine::arc`], up to half the way round.
    pub(crate) fn squared_chord(self, arc: f64) -> f64 {
        (2.0 * libm::sin(arc / (2.0 * self.radius))).powi(2)
    }

    /// The arc over a chord of the unit sphere.
    #[inline]
    pub(crate) fn arc(self, squared_chord: f64) -> f64 {
        2.0 * self.radius * libm::asin((squared_chord.sqrt() / 2.0).min(1.0))
    }
}

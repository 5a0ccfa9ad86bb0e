//! A range of values, and round numbers within it.

/// Below this, steps between ticks would be subnormal.
const SMALLEST_SPAN: f64 = 1e-300;
/// A span that is a smaller share of its values than this is rounding noise.
const SMALLEST_SHARE: f64 = 1e-14;
/// Room at each end, as a share of the span, so that the frame cuts no marker.
const MARGIN: f64 = 0.05;
/// Steps are rounded up from this share of the span, which leaves from 3 to 9 ticks.
const STEPS: f64 = 8.0;

/// A finite range that is never empty. Its arithmetic halves the values first, because the span
/// itself may overflow.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Axis {
    low: f64,
    high: f64,
    whole: bool,
}

pub(crate) struct Tick {
    pub(crate) fraction: f64,
    pub(crate) label: String,
}

impl Axis {
    /// From the least to the greatest of at least one finite value.
    pub(crate) fn spanning(values: impl Iterator<Item = f64>) -> Self {
        let (low, high) =
            values.fold((f64::MAX, f64::MIN), |(low, high), v| (low.min(v), high.max(v)));
        let (axis, size) = (Self { low, high, whole: false }, low.abs().max(high.abs()));
        if axis.half_span() > SMALLEST_SPAN.max(size * SMALLEST_SHARE) {
            axis
        } else {
            axis.widened(if size > 10.0 * SMALLEST_SPAN { size / 10.0 } else { 1.0 })
        }
    }

    pub(crate) fn with_margins(self) -> Self {
        self.widened(2.0 * MARGIN * self.half_span())
    }

    /// The same range, with ticks only at whole numbers.
    pub(crate) fn whole(self) -> Self {
        Self { whole: true, ..self }
    }

    /// Where `value` lies, from 0 to 1.
    pub(crate) fn fraction(self, value: f64) -> f64 {
        (value / 2.0 - self.low / 2.0) / self.half_span()
    }

    /// The inverse of [`Self::fraction`].
    pub(crate) fn value(self, fraction: f64) -> f64 {
        self.low * (1.0 - fraction) + self.high * fraction
    }

    /// The multiples of 1, 2 or 5 times a power of ten.
    pub(crate) fn ticks(self) -> Vec<Tick> {
        let least = (self.half_span() / STEPS * 2.0).max(if self.whole { 1.0 } else { 0.0 });
        let power = least.log10().floor() as i32;
        let (digit, power) = [(1, power), (2, power), (5, power)]
            .into_iter()
            .find(|&(digit, power)| decimal(digit, power) >= least)
            .unwrap_or((1, power + 1));
        let step = decimal(digit, power);
        ((self.low / step).ceil() as i64..=(self.high / step).floor() as i64)
            .map(|multiple| decimal(multiple * digit, power))
            .map(|value| Tick { fraction: self.fraction(value), label: label(value, power) })
            .collect()
    }

    fn half_span(self) -> f64 {
        self.high / 2.0 - self.low / 2.0
    }

    fn widened(self, by: f64) -> Self {
        Self { low: (self.low - by).max(f64::MIN), high: (self.high + by).min(f64::MAX), ..self }
    }
}

/// `digits` times ten to a `power`. Parsing rounds only once, where multiplying could give
/// 0.30000000000000004.
fn decimal(digits: i64, power: i32) -> f64 {
    format!("{digits}e{power}").parse().expect("this is the syntax of a float")
}

fn label(value: f64, power: i32) -> String {
    let label = match power {
        -5..=5 => format!("{value:.*}", (-power).max(0) as usize),
        _ if value == 0.0 => "0".to_owned(),
        _ => format!("{value:e}"),
    };
    label.replace('-', "−")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn labels(axis: Axis) -> String {
        axis.ticks().into_iter().map(|tick| tick.label).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn ticks_are_round_at_every_scale() {
        for (ends, expected) in [
            ([-0.11, 0.52], "−0.1 0.0 0.1 0.2 0.3 0.4 0.5"),
            ([0.0, 0.0], "−1.0 −0.5 0.0 0.5 1.0"),
            ([0.9e-200, 4.1e-200], "1e−200 1.5e−200 2e−200 2.5e−200 3e−200 3.5e−200 4e−200"),
            ([f64::MIN, f64::MAX], "−1.5e308 −1e308 −5e307 0 5e307 1e308 1.5e308"),
        ] {
            assert_eq!(labels(Axis::spanning(ends.into_iter())), expected);
        }
    }

    #[test]
    fn a_whole_axis_has_no_fractions() {
        assert_eq!(labels(Axis::spanning([1.0, 3.0].into_iter()).with_margins().whole()), "1 2 3");
    }
}

//! Round limits and ticks for a range of values.

/// Larger magnitudes are not drawn and smaller ranges count as one value, so that nothing here overflows.
const MAX_MAGNITUDE: f64 = 1e100;
/// This gives at most six labels, which fit on a phone.
const MAX_STEPS: f64 = 5.0;
/// The axis ends are rounded to this many subdivisions per step, because whole steps can leave half a plot
/// empty.
const SUBDIVISIONS: i64 = 5;

/// False for NaN and the infinities too.
pub(crate) fn is_drawable(value: f64) -> bool {
    value.abs() <= MAX_MAGNITUDE
}

/// An axis with a tick at each multiple of `step`. Its ends, `first` and `last`, are in subdivisions of a step.
pub(crate) struct Axis {
    first: i64,
    last: i64,
    step: f64,
}

pub(crate) struct Tick {
    pub percent: f64,
    pub label: String,
}

impl Axis {
    /// The values must be drawable.
    pub fn covering(values: impl Iterator<Item = f64>) -> Self {
        let (mut low, mut high) = values
            .map(|value| (value, value))
            .reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))
            .unwrap_or((0.0, 1.0));
        if high - low <= (high.abs() * 1e-9).max(1.0 / MAX_MAGNITUDE) {
            let margin = (high.abs() / 100.0).max(1.0);
            (low, high) = (low - margin, high + margin);
        }
        let min_step = (high - low) / MAX_STEPS;
        let power = 10_f64.powf(min_step.log10().floor());
        let factor = [1.0, 2.0, 5.0]
            .into_iter()
            .find(|factor| factor * power >= min_step);
        let step = factor.unwrap_or(10.0) * power;
        Self {
            first: (low / step * SUBDIVISIONS as f64).floor() as i64,
            last: (high / step * SUBDIVISIONS as f64).ceil() as i64,
            step,
        }
    }

    /// Returns the position of `value` on the axis, from 0 to 100, rounded to two decimals.
    pub fn to_percent(&self, value: f64) -> f64 {
        let subdivisions = value / self.step * SUBDIVISIONS as f64;
        let fraction = (subdivisions - self.first as f64) / (self.last - self.first) as f64;
        (fraction * 1e4).round() / 100.0
    }

    /// Returns the ticks from low to high.
    pub fn ticks(&self) -> Vec<Tick> {
        let decimals = (-(self.step * 1.01).log10().floor()).max(0.0) as usize;
        let tick = |subdivisions: i64| {
            let value = (subdivisions / SUBDIVISIONS) as f64 * self.step;
            let label = if (1e-9..1e9).contains(&self.step) {
                format!("{value:.decimals$}")
            } else {
                format!("{value:.2e}")
            };
            let percent = self.to_percent(value);
            Tick { percent, label }
        };
        let whole_steps =
            (self.first..=self.last).filter(|subdivisions| subdivisions % SUBDIVISIONS == 0);
        whole_steps.map(tick).collect()
    }
}

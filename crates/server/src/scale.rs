//! A range of numbers with round ends, cut into round steps: a chart's axis, or a histogram's bins.

#[derive(Clone, Copy, Debug)]
pub struct Scale {
    /// The lower end, in steps from zero.
    first: f64,
    step: f64,
    pub steps: usize,
}

impl Scale {
    /// Finer steps would be lost in the four decimals that scores are shown with.
    pub const FINEST_FOR_SCORES: f64 = 0.001;

    /// The narrowest scale that holds all `values` in about `wanted` steps, none smaller than `finest`.
    pub fn covering(values: impl IntoIterator<Item = f64>, wanted: u32, finest: f64) -> Self {
        let ends = values.into_iter().map(|value| (value, value));
        let (low, high) =
            ends.reduce(|(low, high), (value, _)| (low.min(value), high.max(value))).unwrap_or((0.0, 1.0));
        // The last bound keeps steps from vanishing beside huge values.
        let rough = ((high - low) / f64::from(wanted)).max(finest).max(high.abs() * 1e-6);
        let power = 10_f64.powf(rough.log10().floor());
        let round = [1.0, 2.0, 5.0].into_iter().find(|digit| digit * power >= rough * (1.0 - SLACK));
        let step = round.unwrap_or(10.0) * power;
        let last = (high / step - SLACK).ceil();
        let first = (low / step + SLACK).floor();
        // A lone round value ends the scale, so that a perfect score has nothing above it.
        let first = if first < last || high == 0.0 { first } else { last - 1.0 };
        Self { first, step, steps: ((last - first) as usize).max(1) }
    }

    /// Where step `index` starts.
    pub fn edge(&self, index: usize) -> f64 {
        self.label(index).parse().unwrap_or_default()
    }

    /// The same, with as many decimals as the steps need.
    pub fn label(&self, index: usize) -> String {
        let decimals = (-self.step.log10() - SLACK).ceil() as usize;
        format!("{:.decimals$}", (self.first + index as f64) * self.step + 0.0)
    }

    /// 0 at the lower end, and 1 at the upper.
    pub fn share(&self, value: f64) -> f64 {
        ((value / self.step - self.first) / self.steps as f64).clamp(0.0, 1.0)
    }

    /// The step that holds a value. Only the last one includes its upper edge.
    pub fn step_of(&self, value: f64) -> usize {
        ((value / self.step - self.first + SLACK) as usize).min(self.steps - 1)
    }
}

/// Keeps a round value on its edge, as 0.3 / 0.1 falls just short of 3.
const SLACK: f64 = 1e-9;

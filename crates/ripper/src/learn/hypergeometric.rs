//! Hypergeometric sampling, which draws many rows without replacement at once.

use instances::SeededRng;
use rand::RngExt;

pub struct Hypergeometric {
    ln_factorials: Vec<f64>,
}

impl Hypergeometric {
    /// Prepares for populations of up to `max_population`.
    pub fn new(max_population: usize) -> Self {
        let mut sum = 0.0;
        let ln_factorial = |number: usize| {
            sum += (number.max(1) as f64).ln();
            sum
        };
        Self {
            ln_factorials: (0..=max_population).map(ln_factorial).collect(),
        }
    }

    /// How many of `marked` items are among `drawn` that are picked at random from `population`.
    pub fn draw(
        &self,
        population: usize,
        marked: usize,
        drawn: usize,
        random: &mut SeededRng,
    ) -> usize {
        let unmarked = population - marked;
        let (min, max) = (drawn.saturating_sub(unmarked), drawn.min(marked));
        if min == max {
            return min;
        }
        if marked == 1 {
            return usize::from(random.random_range(0..population) < drawn);
        }
        // P(hits + 1) / P(hits), as a numerator and a denominator.
        let probability_ratio = |hits: usize| {
            (
                (marked - hits) as f64 * (drawn - hits) as f64,
                (hits + 1) as f64 * (unmarked + hits + 1 - drawn) as f64,
            )
        };
        // Inversion outwards from the mode takes about as many steps as the standard deviation.
        let mode = ((drawn as u64 + 1) * (marked as u64 + 1) / (population as u64 + 2)) as usize;
        let at_mode = (self.ln_choose(marked, mode) + self.ln_choose(unmarked, drawn - mode)
            - self.ln_choose(population, drawn))
        .exp();
        let mut residual = random.random::<f64>() - at_mode;
        let (mut low, mut at_low, mut high, mut at_high) = (mode, at_mode, mode, at_mode);
        while residual >= 0.0 && (low > min || high < max) {
            if high < max {
                let (numerator, denominator) = probability_ratio(high);
                at_high *= numerator / denominator;
                high += 1;
                residual -= at_high;
                if residual < 0.0 {
                    return high;
                }
            }
            if low > min {
                low -= 1;
                let (numerator, denominator) = probability_ratio(low);
                at_low *= denominator / numerator;
                residual -= at_low;
                if residual < 0.0 {
                    return low;
                }
            }
        }
        mode
    }

    fn ln_choose(&self, from: usize, chosen: usize) -> f64 {
        self.ln_factorials[from] - self.ln_factorials[chosen] - self.ln_factorials[from - chosen]
    }
}

//! The figures of Canisius, Van den Bosch and Daelemans (2005).

/// One corpus's row of each table.
pub struct Paper {
    pub corpus: &'static str,
    /// F and the half-width of its 90% interval, by system.
    pub scores: &'static [(&'static str, f64, f64)],
    /// Percent agreement of Learned 2 with the vote, with and without a majority.
    pub agreement: [f64; 2],
    /// Its figures for the CRF could not be read, so only the order that its text states is given.
    pub crf_order: &'static str,
}

pub const MED: Paper = Paper {
    corpus: "MED",
    scores: &[
        ("baseline", 64.7, 0.95),
        ("handcrafted", 67.5, 1.09),
        ("learned1", 66.7, 0.88),
        ("learned2", 67.7, 1.07),
        ("cmm", 59.7, 1.07),
        ("memm", 60.3, 1.13),
    ],
    agreement: [99.16, 30.80],
    crf_order: "above CMM and MEMM, below MBL",
};

pub const GENIA: Paper = Paper {
    corpus: "GENIA",
    scores: &[
        ("baseline", 55.7, 1.14),
        ("handcrafted", 60.1, 1.01),
        ("learned1", 58.9, 1.11),
        ("learned2", 60.4, 1.12),
        ("cmm", 59.9, 1.04),
        ("memm", 56.1, 1.11),
    ],
    agreement: [97.89, 29.46],
    crf_order: "best of the four",
};

impl Paper {
    /// The F of `system` less that of `minus`, if the paper has both.
    pub fn compute_difference(&self, system: &str, minus: &str) -> Option<f64> {
        Some(self.score(system)?.0 - self.score(minus)?.0)
    }

    pub fn score(&self, system: &str) -> Option<(f64, f64)> {
        self.scores
            .iter()
            .find(|score| score.0 == system)
            .map(|&(_, f, half_width)| (f, half_width))
    }
}

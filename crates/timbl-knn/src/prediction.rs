//! The result types of classification.

use instances::Symbol;
use serde::{Deserialize, Serialize};

/// Each class that has a vote, with its votes.
pub type ClassVotes = Vec<(Symbol, f64)>;

/// A model's class for one row.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Prediction {
    /// The winning class.
    pub class: Symbol,
    /// The distance to the nearest training row.
    pub distance: f64,
}

/// Which fields of an [`Answer`] are filled. Each level includes the previous one and is slower.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Detail {
    /// All fields except `votes` and `shells`.
    Class,
    /// The votes, and the shells with their class counts.
    Votes,
    /// The training rows in each shell.
    Neighbours,
}

/// The predicted class of one row, with the votes and neighbours that determined it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Answer {
    /// The winning class.
    pub class: Symbol,
    /// The distance to the nearest training row. If a tree node gave the class, the total weight of
    /// the unmatched features.
    pub distance: f64,
    /// Whether the first vote was tied.
    pub tied: bool,
    /// The number of features that the tree matched. For IB1 and IB2, the number of features.
    pub depth: usize,
    /// False if an inner tree node gave the class.
    pub is_leaf: bool,
    /// The votes that chose the class, in the classes' order of first appearance in training.
    pub votes: ClassVotes,
    /// The k nearest shells, plus the next one after a tie. Empty if a tree node gave the class.
    pub shells: Vec<Shell>,
    /// The number of shells counted in `votes`. The extra shell counts only if it broke the tie.
    pub n_voting: usize,
}

/// All training rows at one distance from a query.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Shell {
    /// The distance.
    pub distance: f64,
    /// The number of rows of each class.
    pub counts: Vec<(Symbol, u32)>,
    /// The rows' indices in the training data, ascending.
    pub rows: Vec<usize>,
}

impl Answer {
    /// The `class` and `distance` fields.
    pub fn prediction(&self) -> Prediction {
        Prediction {
            class: self.class,
            distance: self.distance,
        }
    }
}

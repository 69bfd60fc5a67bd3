//! The options of training, as every front end passes them.

use iob_io::Scheme;
use windowing::Resources;

use super::{CorrectionSettings, Features};

/// What a user asked for. What is `None` gets a default that suits the rest and the corpus, and an
/// option of another learner is an error. With nothing chosen, it is [`Recipe::default_for`](crate::Recipe::default_for) with
/// column taggers.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Choices {
    /// `crf`, `memm`, `cmm`, `mbl` or `boost`.
    pub learner: Option<String>,
    /// The feature templates.
    pub features: Option<Features>,
    /// Gazetteers and word clusters. Templates are added for any that none names.
    pub resources: Resources,
    /// The scheme that chunks are learned in.
    pub scheme: Option<Scheme>,
    /// Attributes that occur fewer times are left out; not for `mbl`.
    pub min_count: Option<u32>,
    /// Decides all samples, folds and orders.
    pub seed: u64,
    /// Whether [`train`](Self::train) first [tunes](crate::Recipe::tune) the learner.
    pub tune: bool,
    /// NTPC on top of the learner.
    pub correction: Option<CorrectionSettings>,
    /// Leaves out the taggers that predict feature columns for running text.
    pub no_column_taggers: bool,
    /// Learns only the outermost layer of nested spans.
    pub flat: bool,
    /// For `crf`, `memm` and `cmm`: `stochastic`, `lbfgs`, `perceptron` or `passive-aggressive`.
    pub algorithm: Option<String>,
    /// For `lbfgs`: the strength of L1 regularisation.
    pub c1: Option<f64>,
    /// For `lbfgs`: the strength of L2 regularisation.
    pub c2: Option<f64>,
    /// For `crf`, `memm` and `cmm`: the most iterations or passes.
    pub iterations: Option<usize>,
    /// For `cmm` and `boost`: the number of earlier labels that are features.
    pub history: Option<usize>,
    /// For `cmm`: the partial labellings that the search keeps.
    pub beam_width: Option<usize>,
    /// For `boost`: the number of stumps.
    pub rounds: Option<usize>,
    /// For `mbl`: the number of nearest distances that vote.
    pub k: Option<usize>,
    /// For `mbl`: `overlap`, `mvdm`, `jeffrey` or `jensen-shannon`.
    pub metric: Option<String>,
    /// For `mbl`: `none`, `gain-ratio`, `information-gain`, `chi-squared` or `shared-variance`.
    pub weighting: Option<String>,
    /// For `mbl`: `none`, `inverse-distance`, `inverse-linear` or `exponential:ALPHA`.
    pub decay: Option<String>,
    /// For `mbl`: rarer values are compared by overlap.
    pub min_frequency: Option<u32>,
    /// For `mbl`: the odd number of labels in a class.
    pub ngram: Option<usize>,
    /// For `mbl`: `viterbi`, `middle`, `vote` (or `handcrafted`), `learned1` or `learned2`.
    pub combination: Option<String>,
    /// For `viterbi`: what each `O` costs. A higher value trades precision for recall.
    pub outside_penalty: Option<f64>,
}

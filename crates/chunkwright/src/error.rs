/// Why a pipeline stopped.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The observer asked to stop.
    #[error("cancelled")]
    Cancelled,
    /// There is not one predicted label for each token.
    #[error("{tokens} tokens came with {labels} predicted labels")]
    Length {
        /// The number of tokens.
        tokens: usize,
        /// The number of labels.
        labels: usize,
    },
    /// The input has fewer columns than the model reads, or has gold labels in place of a feature.
    #[error("{}", self.describe(spell_plainly))]
    Columns {
        /// The token and feature columns that the model reads.
        needed: usize,
        /// The input, and the numbers of columns that it has and that the model reads.
        message: String,
        /// `None` if the model cannot predict the missing columns; `message` then says why.
        hint: Option<Hint>,
    },
    /// An option's value is unknown or out of range, or does not suit the other options.
    #[error("{}", self.describe(spell_plainly))]
    Choice {
        /// What is wrong.
        message: String,
        /// The option, and the values that it can take.
        hint: Hint,
    },
    /// A corpus is too large in some way, or too small, for training.
    #[error("{}", self.describe(spell_plainly))]
    Limit {
        /// The quantity and its limit.
        message: String,
        /// An option that may bring the corpus within the limit.
        hint: Option<Hint>,
    },
    /// A token was asked for that the corpus does not have.
    #[error("{0}")]
    NoSuchToken(String),
    /// Correction rules are for another kind of labels than the tagger gives.
    #[error("the rules are for {rules}, but the model gives {model}")]
    RuleKind {
        /// `chunks` or `plain labels`.
        rules: &'static str,
        /// The other of the two.
        model: &'static str,
    },
    /// A model cannot be trained further in this way.
    #[error("cannot add to this model: {0}")]
    Extension(&'static str),
    /// Saved parts of a model do not fit each other.
    #[error("{0}")]
    Inconsistent(&'static str),
    /// A corpus does not suit the job.
    #[error(transparent)]
    Corpus(#[from] iob_io::Error),
    /// The features cannot be computed.
    #[error(transparent)]
    Features(#[from] windowing::Error),
    /// The instances cannot be built or split.
    #[error(transparent)]
    Instances(#[from] instances::Error),
    /// The memory-based learner failed.
    #[error(transparent)]
    Memory(#[from] timbl_knn::Error),
    /// A log-linear model failed.
    #[error(transparent)]
    Loglinear(#[from] loglinear::Error),
    /// The network over word vectors failed.
    #[error(transparent)]
    Network(#[from] window_network::Error),
    /// Boosting failed.
    #[error(transparent)]
    Boosting(#[from] adaboost_mh::Error),
    /// The search for settings failed.
    #[error(transparent)]
    Tuning(#[from] progressive_sampling::Error),
    /// Class n-grams cannot be combined.
    #[error(transparent)]
    Combination(#[from] combine::Error),
    /// Correction rules cannot be learned or applied.
    #[error(transparent)]
    Correction(#[from] ntpc::Error),
    /// Labels cannot be scored.
    #[error(transparent)]
    Scoring(#[from] bootstrap_eval::Error),
    /// A model file cannot be read or written.
    #[error(transparent)]
    File(#[from] crate::file::Error),
    /// A part of a model cannot be packed or unpacked.
    #[error("the model is {0}")]
    Part(#[from] crate::file::Fault),
}

/// An option that would resolve an error. Each front end spells its name in its own way.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Hint {
    /// The option's plain name, such as `beam-width`.
    pub option: String,
    /// The words that follow it, such as `with 1 or more`.
    pub usage: String,
}

impl Hint {
    pub(crate) fn new(option: impl Into<String>, usage: impl Into<String>) -> Self {
        Self {
            option: option.into(),
            usage: usage.into(),
        }
    }
}

impl Error {
    /// The whole message, with each option's plain name as `spell` writes it, such as `--beam-width`.
    pub fn describe(&self, spell: impl Fn(&str) -> String) -> String {
        let (message, hint) = match self {
            Self::Columns { message, hint, .. } | Self::Limit { message, hint } => {
                (message, hint.as_ref())
            }
            Self::Choice { message, hint } => (message, Some(hint)),
            _ => {
                return (self.corpus_error())
                    .map_or_else(|| self.to_string(), |cause| cause.describe(spell));
            }
        };
        match hint {
            Some(Hint { option, usage }) => format!("{message}; use {} {usage}", spell(option)),
            None => message.clone(),
        }
    }

    /// The error of reading or checking a corpus that this one wraps, at any depth.
    pub fn corpus_error(&self) -> Option<&iob_io::Error> {
        match self {
            Self::Corpus(cause)
            | Self::Features(windowing::Error::Corpus(cause))
            | Self::Correction(
                ntpc::Error::Corpus(cause)
                | ntpc::Error::Windowing(windowing::Error::Corpus(cause)),
            ) => Some(cause),
            _ => None,
        }
    }

    /// Whether a setting is invalid, as opposed to the data.
    pub fn is_invalid_option(&self) -> bool {
        matches!(
            self,
            Self::Choice { .. }
                | Self::Loglinear(loglinear::Error::Setting { .. })
                | Self::Memory(timbl_knn::Error::ZeroK | timbl_knn::Error::Decay)
                | Self::Combination(combine::Error::Setting { .. })
                | Self::Boosting(adaboost_mh::Error::Range { .. })
                | Self::Correction(ntpc::Error::Settings(_))
                | Self::Features(windowing::Error::NgramSize(_))
        )
    }
}

fn spell_plainly(option: &str) -> String {
    format!("the option `{option}`")
}

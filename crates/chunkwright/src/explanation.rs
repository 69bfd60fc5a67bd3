//! Why a token got its label, as data and as text.

use std::fmt;

use windowing::Value;

use serde::{Deserialize, Serialize};

/// The most entries in each list of an explanation.
pub(crate) const MAX_LISTED: usize = 5;

/// Why one token got its label. It prints as a few lines of text.
///
/// `label`, `gold` and `corrections` are in the scheme of the corpus. The other labels are in the
/// scheme that the learner works in, which may be another.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Explanation {
    /// The words of its sentence.
    pub tokens: Vec<String>,
    /// Its index among them, from 0.
    pub token_idx: usize,
    /// The line that it was read from.
    pub line: usize,
    /// What the whole pipeline gives it.
    pub label: String,
    /// Its label in the corpus, if there is one.
    pub gold: Option<String>,
    /// What the learner gave it, before any rule.
    pub choice: String,
    /// The most probable labels, best first. A learner chooses a whole sequence, so its choice
    /// need not be the first.
    pub candidates: Vec<Candidate>,
    /// The label that features are weighed against: the gold one if the learner missed it, or else
    /// the runner-up.
    pub rival: Option<String>,
    /// The features that favour `choice` most.
    pub features_for: Vec<WeightedFeature>,
    /// The features that favour `rival` most. Their weights are negative.
    pub features_against: Vec<WeightedFeature>,
    /// How the lead of `choice` over `rival` divides, if word vectors or the rest of the document have a share in it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub lead: Option<Lead>,
    /// The memory-based learner's nearest training tokens.
    pub neighbours: Vec<Neighbour>,
    /// Its predicted n-grams that cover the token.
    pub votes: Vec<NgramVote>,
    /// Under joint decoding, the leading n-grams of each window that covers the token.
    pub shares: Vec<NgramShare>,
    /// The learned rule that made one label of those, if it has such rules.
    pub combiner_rule: Option<String>,
    /// The correction rules that changed the label, in order.
    pub corrections: Vec<FiredRule>,
    /// The layer of spans that it is about; 0 is the outermost.
    #[serde(default)]
    pub layer: usize,
    /// The same token in each inner layer that reads it: one in or beside a span that may have spans inside.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub inner: Vec<Explanation>,
}

/// A label that a token could have had.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Candidate {
    /// The label.
    pub label: String,
    /// Its probability, or its share of the votes.
    pub probability: f64,
}

/// A feature with its weight.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct WeightedFeature {
    /// In the notation of rules, such as `lower_-1=in`. `ne_-1` is the label before.
    pub feature: String,
    /// What it adds to a label's score, or to its lead over another.
    pub weight: f64,
}

/// The parts of one label's lead over another, in the units of [`WeightedFeature::weight`].
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Lead {
    /// From all features, and from the neighbouring labels.
    pub features: f64,
    /// From the network over word vectors, if the model has one.
    pub vectors: Option<f64>,
    /// From the labels of the same text elsewhere in the document, if they count here.
    pub document: Option<f64>,
}

/// A token of the training data.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Neighbour {
    /// How far its window is from that of the explained token.
    pub distance: f64,
    /// The labels around it, with `None` outside its sentence.
    pub ngram: Vec<Option<String>>,
    /// The words of its sentence.
    pub tokens: Vec<String>,
    /// Its index among them, from 0.
    pub token_idx: usize,
}

/// The n-gram of labels that was predicted at one token.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct NgramVote {
    /// The index of that token in the sentence, from 0.
    pub token_idx: usize,
    /// The labels, with `None` outside the sentence.
    pub ngram: Vec<Option<String>>,
    /// The one among them that falls on the explained token.
    pub label: Option<String>,
    /// The distance to its nearest neighbour, which settles ties.
    pub distance: f64,
}

/// An n-gram's share of the votes at one token.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct NgramShare {
    /// The index of that token in the sentence, from 0.
    pub token_idx: usize,
    /// The labels, with `None` outside the sentence.
    pub ngram: Vec<Option<String>>,
    /// From 0 to 1.
    pub share: f64,
    /// Whether the decoded labelling has this n-gram there.
    pub is_decoded: bool,
}

/// A label that a correction rule changed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FiredRule {
    /// The token's index: in its sentence in an explanation, and in its part in a stream.
    pub token_idx: usize,
    /// The rule's number in its file, from 1.
    pub number: usize,
    /// The rule as its file has it.
    pub rule: String,
    /// The label before.
    pub from: String,
    /// The label after.
    pub to: String,
    /// (corrections + 1) / (corrections + errors + 2), or 1 if the rule has no counts.
    pub confidence: f64,
}

/// The words shown on each side of a token.
const CONTEXT: usize = 6;

impl fmt::Display for Explanation {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.layer {
            0 => writeln!(
                out,
                "line {}: {}",
                self.line,
                excerpt(&self.tokens, self.token_idx)
            )?,
            layer => writeln!(out, "in inner layer {layer}:")?,
        }
        write!(out, "label: {}", text(&self.label))?;
        match &self.gold {
            Some(gold) if *gold != self.label => writeln!(out, " (gold: {})", text(gold))?,
            _ => writeln!(out)?,
        }
        if self.choice != self.label {
            writeln!(out, "the learner chose: {}", text(&self.choice))?;
        }
        let likely = self
            .candidates
            .iter()
            .filter(|candidate| candidate.probability >= 0.0005);
        let likely = likely.map(|one| format!("{} {:.3}", text(&one.label), one.probability));
        writeln!(out, "candidates: {}", Vec::from_iter(likely).join(", "))?;
        if let Some(rival) = &self.rival {
            if let Some(lead) = self.lead {
                let parts = [
                    ("features", Some(lead.features)),
                    ("vectors", lead.vectors),
                    ("document", lead.document),
                ];
                let parts = parts
                    .iter()
                    .filter_map(|&(name, score)| Some(format!("{name} {:+.3}", score?)));
                writeln!(
                    out,
                    "lead over {}: {}",
                    text(rival),
                    Vec::from_iter(parts).join(", ")
                )?;
            }
            write_features(out, &self.choice, rival, &self.features_for)?;
            write_features(out, rival, &self.choice, &self.features_against)?;
        }
        if !self.neighbours.is_empty() {
            writeln!(out, "nearest training tokens:")?;
        }
        for neighbour in &self.neighbours {
            let words = excerpt(&neighbour.tokens, neighbour.token_idx);
            writeln!(
                out,
                "  {:.3}  {}  {words}",
                neighbour.distance,
                ngram(&neighbour.ngram)
            )?;
        }
        if !self.shares.is_empty() {
            writeln!(out, "n-gram shares (* is decoded):")?;
            for window in self.shares.chunk_by(|a, b| a.token_idx == b.token_idx) {
                let word = self.tokens.get(window[0].token_idx).map(String::as_str);
                let shares = window.iter().map(|one| {
                    let marker = if one.is_decoded { "*" } else { "" };
                    format!("{marker}{} {:.2}", ngram(&one.ngram), one.share)
                });
                writeln!(
                    out,
                    "  at {}: {}",
                    Value(word),
                    Vec::from_iter(shares).join(", ")
                )?;
            }
        } else if self.votes.len() > 1 {
            writeln!(out, "n-gram votes:")?;
            for vote in &self.votes {
                let word = self.tokens.get(vote.token_idx).map(String::as_str);
                let (label, ngram) = (Value(vote.label.as_deref()), ngram(&vote.ngram));
                writeln!(
                    out,
                    "  {label} from {ngram} at {} (distance {:.3})",
                    Value(word),
                    vote.distance
                )?;
            }
        }
        if let Some(rule) = &self.combiner_rule {
            writeln!(out, "combiner rule: {rule}")?;
        }
        for fired in &self.corrections {
            let (from, to) = (text(&fired.from), text(&fired.to));
            writeln!(
                out,
                "rule {} changed {from} to {to}: {}",
                fired.number, fired.rule
            )?;
        }
        self.inner.iter().try_for_each(|inner| inner.fmt(out))
    }
}

fn write_features(
    out: &mut fmt::Formatter<'_>,
    favoured: &str,
    other: &str,
    features: &[WeightedFeature],
) -> fmt::Result {
    if !features.is_empty() {
        writeln!(out, "for {} over {}:", text(favoured), text(other))?;
    }
    let mut features = features.iter();
    features.try_for_each(|one| writeln!(out, "  {:.3}  {}", one.weight.abs(), one.feature))
}

/// The words around a token, which stands in brackets.
fn excerpt(tokens: &[String], token_idx: usize) -> String {
    let show = |(idx, token): (usize, &String)| match idx.abs_diff(token_idx) {
        0 => Some(format!("[{}]", text(token))),
        1..=CONTEXT => Some(text(token).to_string()),
        distance => (distance == CONTEXT + 1).then(|| "...".to_owned()),
    };
    Vec::from_iter(tokens.iter().enumerate().filter_map(show)).join(" ")
}

fn ngram(labels: &[Option<String>]) -> String {
    Vec::from_iter(
        labels
            .iter()
            .map(|label| Value(label.as_deref()).to_string()),
    )
    .join("|")
}

fn text(text: &str) -> Value<'_> {
    Value(Some(text))
}

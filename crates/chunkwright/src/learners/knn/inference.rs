//! The memory-based learner's confidences and explanations.

use std::ops::Range;

use combine::Distribution;
use instances::{Groups, Rows, Schema, Symbol};
use loglinear::Workspace;
use timbl_knn::{Answer, Detail, Prediction};

use super::KnnModel;
use crate::explanation::MAX_LISTED;
use crate::learners::adapter::{DistributionVisitor, ExplainedToken, Inference};
use crate::learners::confidence::LabelDistribution;
use crate::score::names;
use crate::{Combination, Error, Explanation, Neighbour, NgramShare, NgramVote};

/// The most n-grams of one window that an explanation lists.
const MAX_LISTED_SHARES: usize = 3;

pub(super) struct KnnInference<'a> {
    model: &'a KnnModel,
    rows: Rows,
    predictions: Vec<Prediction>,
    distributions: Vec<Distribution>,
    labels: Vec<Symbol>,
}

impl Inference for KnnInference<'_> {
    fn labels(&self) -> &[Symbol] {
        &self.labels
    }

    fn visit_distribution(
        &self,
        tokens: Range<usize>,
        _: &mut Workspace,
        visit: DistributionVisitor<'_>,
    ) -> Result<(), Error> {
        let sentence = &self.distributions[tokens];
        if let Some(decoder) = &self.model.decoder {
            let posterior = decoder.compute_posterior(sentence)?;
            return visit(&LabelDistribution::from_ngrams(sentence.len(), &posterior));
        }
        let shares = (0..sentence.len()).map(|idx| self.model.compute_vote_shares(sentence, idx));
        visit(&LabelDistribution::independent(shares.collect()))
    }

    fn explain(
        &self,
        token: &ExplainedToken<'_>,
        explanation: &mut Explanation,
    ) -> Result<(), Error> {
        let (model, sentence) = (self.model, &self.predictions[token.sentence.clone()]);
        explanation.neighbours =
            self.list_neighbours(token.row(), &explanation.tokens[token.token_idx])?;
        for (token_idx, position) in model.list_voters(token.token_idx, sentence.len()) {
            let Prediction { class, distance } = sentence[token_idx];
            let ngram = model.name_ngram(model.ngram(class));
            explanation.votes.push(NgramVote {
                token_idx,
                label: ngram[position].clone(),
                ngram,
                distance,
            });
            if model.decoder.is_some() {
                (explanation.shares).extend(self.list_shares(&token.sentence, token_idx));
            }
        }
        if let Some(combiner) = &model.data.combiner {
            let predictions = sentence.iter().copied().collect();
            let whole = Groups::from_lengths([sentence.len()]);
            let fired =
                combiner.find_matching_rules(&model.task.overlapping(&predictions, &whole)?)?;
            explanation.combiner_rule = combiner
                .rules(model.task.labels())
                .into_iter()
                .nth(fired[token.token_idx]);
        }
        Ok(())
    }
}

impl<'a> KnnInference<'a> {
    pub fn new(model: &'a KnnModel, rows: Rows, sentences: &Groups) -> Result<Self, Error> {
        let answers = (model.knn).answer_batch(&rows, &Schema::default(), Detail::Votes)?;
        let predictions = Vec::from_iter(answers.iter().map(Answer::prediction));
        let distributions = Vec::from_iter(answers.into_iter().map(|answer| answer.votes));
        let labels = match &model.decoder {
            Some(decoder) => decoder.decode(&distributions, sentences)?,
            None => model.combine(&predictions.iter().copied().collect(), sentences)?,
        };
        Ok(Self {
            model,
            rows,
            predictions,
            distributions,
            labels,
        })
    }

    /// The training tokens nearest to `row`, whose token is `word`.
    fn list_neighbours(&self, row: usize, word: &str) -> Result<Vec<Neighbour>, Error> {
        let model = self.model;
        let answer =
            (model.knn).answer(self.rows.row(row), &Schema::default(), Detail::Neighbours)?;
        let nearest = answer.shells.into_iter().flat_map(|mut shell| {
            // Among equally near tokens, those with the same word are listed first.
            shell.rows.sort_by_key(|&row| model.word(row) != word);
            shell.rows.into_iter().map(move |row| (row, shell.distance))
        });
        let describe_neighbour = |(row, distance)| {
            let (tokens, token_idx) = model.find_sentence(row);
            let ngram = model.name_ngram(model.ngram(model.task.instances().classes()[row]));
            Neighbour {
                distance,
                ngram,
                tokens,
                token_idx,
            }
        };
        Ok(nearest.take(MAX_LISTED).map(describe_neighbour).collect())
    }

    /// The n-grams with the most votes at `token_idx` of `sentence`, and the decoded one.
    fn list_shares(&self, sentence: &Range<usize>, token_idx: usize) -> Vec<NgramShare> {
        let (model, n) = (self.model, self.model.task.ngrams.n());
        let labels = &self.labels[sentence.clone()];
        let get_label = |position: usize| labels.get(position.checked_sub(n / 2)?).copied();
        let decoded = Vec::from_iter((token_idx..token_idx + n).map(get_label));
        let votes = &self.distributions[sentence.start + token_idx];
        let total = votes.iter().map(|&(_, weight)| weight).sum::<f64>();
        let voted = votes.iter().filter(|&&(_, weight)| weight > 0.0);
        let mut shares =
            Vec::from_iter(voted.map(|&(class, weight)| (model.ngram(class), weight / total)));
        shares.sort_by(|first, second| second.1.total_cmp(&first.1));
        let decoded_rank = shares.iter().position(|&(ngram, _)| ngram == decoded);
        let decoded_share = decoded_rank.map_or(0.0, |rank| shares[rank].1);
        shares.truncate(MAX_LISTED_SHARES);
        if decoded_rank.is_none_or(|rank| rank >= MAX_LISTED_SHARES) {
            shares.push((&decoded, decoded_share));
        }
        let describe_share = |(ngram, share): (&[Option<Symbol>], f64)| NgramShare {
            token_idx,
            ngram: model.name_ngram(ngram),
            share,
            is_decoded: ngram == decoded,
        };
        shares.into_iter().map(describe_share).collect()
    }
}

impl KnnModel {
    /// Each label's share of the neighbours' votes, with equal weight for each n-gram over the token.
    fn compute_vote_shares(&self, sentence: &[Distribution], token_idx: usize) -> Vec<f64> {
        let mut shares = vec![0.0; self.task.labels().len()];
        for (voter, position) in self.list_voters(token_idx, sentence.len()) {
            let votes = &sentence[voter];
            let total: f64 = votes.iter().map(|&(_, weight)| weight).sum();
            for &(class, weight) in votes.iter().filter(|_| total > 0.0) {
                if let Some(label) = self.ngram(class)[position] {
                    shares[label as usize] += weight / total;
                }
            }
        }
        let total = shares.iter().sum::<f64>().max(f64::MIN_POSITIVE);
        shares.iter().map(|share| share / total).collect()
    }

    fn name_ngram(&self, ngram: &[Option<Symbol>]) -> Vec<Option<String>> {
        let get_name =
            |label: &Option<Symbol>| self.task.labels().name((*label)?).map(str::to_owned);
        ngram.iter().map(get_name).collect()
    }

    /// The labels of a class, with `None` outside the sentence.
    fn ngram(&self, class: Symbol) -> &[Option<Symbol>] {
        let ngrams = &self.task.ngrams;
        &ngrams.table()[class as usize * ngrams.n()..][..ngrams.n()]
    }

    /// The tokens of a sentence of `len` whose n-grams vote on the label of `token_idx`, each
    /// with that label's position in its n-gram.
    fn list_voters(&self, token_idx: usize, len: usize) -> impl Iterator<Item = (usize, usize)> {
        let middle = self.task.ngrams.n() / 2;
        let reach = match self.combination {
            Combination::Middle => 0,
            _ => middle,
        };
        (token_idx.saturating_sub(reach)..len.min(token_idx + reach + 1))
            .map(move |voter| (voter, middle + token_idx - voter))
    }

    /// The word of a training token.
    fn word(&self, row: usize) -> &str {
        self.data
            .word_names
            .name(self.data.words[row])
            .unwrap_or_default()
    }

    /// The words of the training sentence that holds `row`, and the row's position in it.
    fn find_sentence(&self, row: usize) -> (Vec<String>, usize) {
        let mut sentences = self.task.sentences.iter();
        let rows = sentences.find(|rows| row < rows.end).unwrap_or(row..row);
        let words = names(&self.data.word_names, &self.data.words[rows.clone()]);
        (words.map(str::to_owned).collect(), row - rows.start)
    }
}

//! Explaining the label of a token.

use instances::Symbol;
use iob_io::{Corpus, Sentence};
use loglinear::Workspace;
use windowing::{AttributeNames, pieces};

use crate::explanation::MAX_LISTED;
use crate::label_encoder::LabelEncoder;
use crate::learners::{ExplainedToken, Inference};
use crate::{Candidate, Error, Explanation, FiredRule, Tagger};

impl Tagger {
    /// Explains the label that [`tag`](Self::tag) gives one token. Both indices count from 0.
    ///
    /// # Errors
    /// As for `tag`, and if there is no such token.
    pub fn explain(
        &self,
        corpus: &Corpus,
        sentence_idx: usize,
        token_idx: usize,
    ) -> Result<Explanation, Error> {
        let mut explanations = self.explain_all(corpus, &[(sentence_idx, token_idx)])?;
        Ok(explanations.swap_remove(0))
    }

    /// [`explain`](Self::explain) for each pair of a sentence and a token in it. Tokens that follow
    /// each other share most of the work.
    ///
    /// # Errors
    /// As for `explain`.
    pub fn explain_all(
        &self,
        corpus: &Corpus,
        positions: &[(usize, usize)],
    ) -> Result<Vec<Explanation>, Error> {
        positions
            .iter()
            .try_for_each(|&position| check_position(corpus, position))?;
        let (pieces, gold_layer_count) = (pieces(corpus), corpus.n_layers());
        let piece_of = |sentence_idx| pieces.partition_point(|piece| piece.end <= sentence_idx);
        let mut explanations = Vec::with_capacity(positions.len());
        for positions in positions.chunk_by(|a, b| piece_of(a.0) == piece_of(b.0)) {
            // Features read nothing beyond a token's piece.
            let sentences = pieces[piece_of(positions[0].0)].clone();
            let piece = corpus.select(sentences.clone())?;
            let piece = &self.ensure_feature_columns(&piece)?;
            let inference = self.base.infer(piece)?;
            let names = self.base.encoder.recover_names(piece)?;
            let mut labels = self.base.write(piece, inference.labels());
            let fired = self.correct(piece, &mut labels)?;
            for &(sentence_idx, token_idx) in positions {
                let sentence = piece.sentence(sentence_idx - sentences.start);
                let row = sentence.token_range().start + token_idx;
                let fired = fired.iter().filter(|rule| rule.token_idx == row).cloned();
                explanations.push(Explanation {
                    label: labels[row].to_string(),
                    corrections: fired.map(|rule| FiredRule { token_idx, ..rule }).collect(),
                    ..self.explain_choice(&*inference, (piece, &names), sentence, token_idx)?
                });
            }
            let indices = positions
                .iter()
                .map(|position| position.0 - sentences.start);
            let added = indices.rev().zip(explanations.iter_mut().rev());
            self.explain_inner_layers(piece, &labels, gold_layer_count, added)?;
        }
        Ok(explanations)
    }

    fn explain_choice(
        &self,
        inference: &dyn Inference,
        (corpus, names): (&Corpus, &AttributeNames<'_>),
        sentence: Sentence<'_>,
        token_idx: usize,
    ) -> Result<Explanation, Error> {
        let (labelling, rows) = (&self.base.labelling, sentence.token_range());
        let name = |label| labelling.name(label).to_owned();
        let choice = inference.labels()[rows.start + token_idx];
        let marginals = inference.with_distribution(
            rows.clone(),
            &mut Workspace::default(),
            |distribution| Ok(distribution.marginals(token_idx)),
        )?;
        let mut ranked = Vec::from_iter((0..).zip(marginals));
        ranked.sort_by(|a: &(Symbol, f64), b| b.1.total_cmp(&a.1));
        let rival = find_learned_gold(labelling, sentence, token_idx)
            .into_iter()
            .chain(ranked.iter().map(|&(label, _)| label))
            .find(|&label| label != choice);
        let candidates = ranked
            .iter()
            .take(MAX_LISTED)
            .filter(|(_, probability)| *probability > 0.0);
        let mut explanation = Explanation {
            tokens: sentence.column(0).map(str::to_owned).collect(),
            token_idx,
            line: sentence.line(token_idx),
            gold: sentence.labels().nth(token_idx).map(str::to_owned),
            choice: name(choice),
            candidates: Vec::from_iter(candidates.map(|&(label, probability)| Candidate {
                label: name(label),
                probability,
            })),
            rival: rival.map(name),
            ..Explanation::default()
        };
        let token = ExplainedToken {
            sentence: rows,
            token_idx,
            rival,
            labelling,
            names,
            encoder: &self.base.encoder,
            corpus,
        };
        inference.explain(&token, &mut explanation)?;
        Ok(explanation)
    }
}

/// A token's gold label as the model would write it, if it has one and the model knows it.
fn find_learned_gold(
    labelling: &LabelEncoder,
    sentence: Sentence<'_>,
    token_idx: usize,
) -> Option<Symbol> {
    let gold = sentence.labels().nth(token_idx)?;
    let Some(schemes) = labelling.schemes else {
        return labelling.vocabulary.get(gold);
    };
    let labels = schemes.learned.encode(&sentence.spans(), sentence.len());
    labelling.vocabulary.get(&labels[token_idx])
}

fn check_position(corpus: &Corpus, (sentence_idx, token_idx): (usize, usize)) -> Result<(), Error> {
    let cause = match corpus.n_sentences() {
        n if sentence_idx >= n => format!("no such sentence: there are {n}"),
        _ => match corpus.sentence(sentence_idx).len() {
            n if token_idx >= n => format!("no such token: its sentence has {n}"),
            _ => return Ok(()),
        },
    };
    Err(Error::NoSuchToken(format!("{}: {cause}", corpus.name())))
}

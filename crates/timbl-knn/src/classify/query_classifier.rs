//! IB1 classification of one query: search, vote, and vote again with k + 1 after a tie.

use crate::index::query::Query;
use crate::search::instance_base::{InstanceBase, SearchResult};
use crate::search::tile::TileResult;
use crate::vote::{ShellCounts, Tally, TieBreak, VoteResult, compute_vote_weight};
use crate::{
    Algorithm, Answer, Detail, Options, Shell, Shortcut, SimdLevel, Summary, Training, Vote,
};

/// One thread's buffers.
#[derive(Default)]
pub(crate) struct Workspace {
    result: SearchResult,
    pub tile: Option<Box<TileResult>>,
    tally: Tally,
    /// The stored rows that equal the query.
    exact_matches: Vec<u32>,
    /// The votes of the first and of the second round.
    votes: [Vec<(u32, f64)>; 2],
}

/// Classifies one `query` under several [`Vote`] settings, reusing one neighbour search.
pub(crate) struct QueryClassifier<'a> {
    pub options: &'a Options,
    pub training: &'a Training,
    pub summary: &'a Summary,
    pub class_frequencies: &'a [u32],
    pub instructions: SimdLevel,
    pub instance_base: &'a InstanceBase,
    pub query: Query<'a>,
    pub shortcut: Shortcut,
    /// The class of the training row that is left out.
    pub left_out_class: Option<u32>,
    pub request: Request<'a>,
    /// The tile that has searched for the query, and the query's lane in it.
    pub tile: Option<(&'a TileResult, usize)>,
}

/// The answers that are required for each query.
#[derive(Clone, Copy)]
pub(crate) struct Request<'a> {
    pub votes: &'a [Vote],
    pub detail: Detail,
    /// Whether [`Answer::shells`] is filled.
    pub has_shells: bool,
}

impl<'a> Request<'a> {
    pub fn new(votes: &'a [Vote], detail: Detail) -> Self {
        Self {
            votes,
            detail,
            has_shells: detail >= Detail::Votes,
        }
    }

    pub fn find_max_k(&self) -> Option<usize> {
        self.votes.iter().map(|vote| vote.k).max()
    }
}

impl QueryClassifier<'_> {
    /// Calls `emit` with the answer for each vote of the request, in order.
    pub fn classify(&self, workspace: &mut Workspace, emit: &mut dyn FnMut(Answer)) {
        let Some(mut n_searched) = self.request.find_max_k() else {
            return;
        };
        let is_found = self.tile.is_some_and(|(tile, lane)| {
            (self.instance_base).read_lane(
                &self.query,
                n_searched,
                tile,
                lane,
                &mut workspace.result,
            )
        });
        if !is_found {
            self.search(n_searched, workspace);
        }
        self.find_exact_matches(workspace);
        for vote in self.request.votes {
            let is_shortcut = !workspace.exact_matches.is_empty()
                && (self.shortcut == Shortcut::Always || vote.k == 1);
            let n_first = if is_shortcut { 1 } else { vote.k };
            let first = self.tally_votes(vote, is_shortcut, n_first, 0, workspace);
            let searches_all = matches!(
                self.options.algorithm,
                Algorithm::Ib1 | Algorithm::Ib2 { .. }
            );
            let may_widen = !is_shortcut || (searches_all && self.shortcut == Shortcut::AtOne);

            let (mut class, mut round, mut n_voting, mut n_reported) =
                (first.class, 0, n_first, n_first);
            if first.tied && may_widen {
                // Ties are rare, so the extra shell is searched for on demand.
                n_reported = n_first.saturating_add(1);
                if n_reported > n_searched {
                    n_searched = n_reported;
                    self.search(n_searched, workspace);
                }
                let second = self.tally_votes(vote, is_shortcut, n_reported, 1, workspace);
                if !second.tied {
                    (class, round, n_voting) = (second.class, 1, n_reported);
                }
            }

            let symbols = &self.summary.classes;
            let mut answer = Answer {
                class: symbols[class as usize],
                distance: workspace.result.shells[0].distance,
                tied: first.tied,
                depth: self.query.row.len(),
                is_leaf: true,
                n_voting: n_voting.min(workspace.result.shells.len()),
                ..Answer::default()
            };
            if self.request.detail >= Detail::Votes {
                answer.votes = workspace.votes[round]
                    .iter()
                    .map(|&(class, votes)| (symbols[class as usize], votes))
                    .collect();
            }
            if self.request.has_shells {
                answer.shells = self.build_shells(is_shortcut, n_reported, workspace);
            }
            emit(answer);
        }
    }

    fn search(&self, k: usize, workspace: &mut Workspace) {
        self.instance_base.search(
            &self.query,
            k,
            self.request.detail,
            self.instructions,
            &mut workspace.result,
        );
    }

    /// Compares symbols, because distance 0 does not imply equality: a value group can have several
    /// values, and a weight can be 0.
    fn find_exact_matches(&self, workspace: &mut Workspace) {
        workspace.exact_matches.clear();
        if self.shortcut != Shortcut::Never {
            let (rows, features) = (self.training.instances.rows(), &self.summary.order);
            workspace
                .exact_matches
                .extend(
                    workspace
                        .result
                        .zero_distance_rows
                        .iter()
                        .filter(|&&stored| {
                            let row = rows.row(self.instance_base.store.first_row(stored));
                            features
                                .iter()
                                .all(|&feature| row[feature] == self.query.row[feature])
                        }),
                );
        }
    }

    /// Runs one voting round over the `n_shells` nearest shells. If `is_shortcut`, the exact
    /// matches replace the first shell.
    fn tally_votes(
        &self,
        vote: &Vote,
        is_shortcut: bool,
        n_shells: usize,
        round: usize,
        workspace: &mut Workspace,
    ) -> VoteResult {
        let Workspace {
            result,
            tally,
            exact_matches,
            votes,
            ..
        } = workspace;
        let (store, training) = (&self.instance_base.store, self.training);
        for (idx, shell) in result.shells.iter().enumerate().take(n_shells) {
            let vote_weight = compute_vote_weight(vote.decay, &result.shells, idx, n_shells);
            if !is_shortcut || idx > 0 {
                tally.add(&shell.counts, vote_weight);
                continue;
            }
            for &stored in exact_matches.iter() {
                let counts = self.query.scope.counts(store, stored);
                let weight = match &training.exemplar_weights {
                    // The class's vote is its exemplar weight, regardless of the row's frequency.
                    Some(weights) if round == 0 => {
                        weights[store.first_row(stored)] / f64::from(counts[0].count)
                    }
                    _ => 1.0,
                };
                tally.add(counts, weight);
            }
            if round > 0 {
                // Weigh the totals, because added rows can spread a class over several stored rows.
                let counts = Vec::from_iter(tally.drain_counts());
                tally.add(&counts, vote_weight);
            }
        }
        votes[round].clear();
        votes[round].extend(tally.drain());
        let seed = self.options.tie_seed;
        TieBreak::new(
            self.class_frequencies,
            self.left_out_class,
            seed,
            self.query.row,
        )
        .select_winner(votes[round].iter().copied())
    }

    fn build_shells(
        &self,
        is_shortcut: bool,
        n_shells: usize,
        workspace: &mut Workspace,
    ) -> Vec<Shell> {
        let Workspace {
            result,
            tally,
            exact_matches,
            ..
        } = workspace;
        let mut shells = Vec::new();
        if is_shortcut {
            exact_matches.iter().for_each(|&stored| {
                tally.add(
                    self.query.scope.counts(&self.instance_base.store, stored),
                    1.0,
                )
            });
            let counts = ShellCounts {
                distance: 0.0,
                counts: tally.drain_counts().collect(),
                neighbour_range: 0..0,
            };
            shells.push(self.build_shell(&counts, exact_matches.iter().copied()));
        }
        for counts in result.shells.iter().take(n_shells).skip(shells.len()) {
            shells.push(
                self.build_shell(
                    counts,
                    result.neighbours[counts.neighbour_range.clone()]
                        .iter()
                        .map(|&(_, stored)| stored),
                ),
            );
        }
        shells
    }

    fn build_shell(&self, counts: &ShellCounts, stored: impl Iterator<Item = u32>) -> Shell {
        let symbols = &self.summary.classes;
        let mut rows = Vec::new();
        if self.request.detail == Detail::Neighbours {
            rows.extend(
                stored
                    .flat_map(|stored| self.query.scope.members(&self.instance_base.store, stored)),
            );
            rows.sort_unstable();
        }
        Shell {
            distance: counts.distance,
            counts: counts
                .counts
                .iter()
                .map(|entry| (symbols[entry.class as usize], entry.count))
                .collect(),
            rows,
        }
    }
}

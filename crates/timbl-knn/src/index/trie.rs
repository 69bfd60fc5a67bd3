//! The training rows as a trie over the features in order of weight, for IGTREE and the TRIBLs.

use std::ops::Range;

use instances::{Rows, Symbol};

use crate::Algorithm;
use crate::statistics::class_counts::{ClassCount, TrainingClasses};
use crate::util::jagged_array::JaggedArray;
use crate::vote::{Tally, TieBreak, VoteResult};

pub(crate) struct Trie {
    /// The root is at index 0. A node's children are contiguous, sorted by value.
    nodes: Vec<Node>,
    counts: JaggedArray<ClassCount>,
    /// The training row indices, ordered so that each node's are contiguous.
    pub rows: Vec<u32>,
    /// The number of levels below the root.
    pub height: usize,
    is_pruned: bool,
}

/// The training rows that share the feature values on the path from the root.
pub(crate) struct Node {
    value: Symbol,
    /// The most frequent class.
    pub class: u32,
    /// Whether another class is as frequent.
    pub tied: bool,
    pub rows: Range<u32>,
    children: Range<u32>,
    /// Whether a descendant has a different `class`.
    pub is_inner: bool,
}

/// The deepest node that matches a row.
pub(crate) struct TrieMatch<'a> {
    pub node: &'a Node,
    pub counts: &'a [ClassCount],
    pub depth: usize,
}

impl Trie {
    pub fn new(
        training_rows: &Rows,
        classes: &TrainingClasses,
        features: &[usize],
        algorithm: Algorithm,
        seed: Option<u64>,
    ) -> Self {
        let n_rows = training_rows.len() as u32;
        let mut trie = Self {
            nodes: Vec::new(),
            counts: JaggedArray::new(),
            rows: (0..n_rows).collect(),
            height: match algorithm {
                Algorithm::Tribl { levels } => levels,
                _ => features.len(),
            },
            is_pruned: algorithm == Algorithm::IgTree,
        };
        let (mut tally, mut keys) = (Tally::default(), Vec::new());
        trie.add_node(0, 0..n_rows, classes, seed, &mut tally);
        let mut level = 0..1;
        for &feature in &features[..trie.height] {
            for parent in level.clone() {
                let Range { mut start, end } = trie.nodes[parent].rows;
                // A single-class node's subtree would be pruned, and `find_longest_match` compares
                // a single row directly.
                if end - start == 1 || (trie.is_pruned && trie.counts[parent].len() == 1) {
                    continue;
                }
                let rows = &mut trie.rows[start as usize..end as usize];
                keys.clear();
                keys.extend(
                    rows.iter()
                        .map(|&row| (training_rows.row(row as usize)[feature], row)),
                );
                keys.sort_unstable_by_key(|&(value, _)| value);
                rows.iter_mut()
                    .zip(&keys)
                    .for_each(|(row, key)| *row = key.1);
                let first_child = trie.nodes.len() as u32;
                for run in keys.chunk_by(|a, b| a.0 == b.0) {
                    trie.add_node(
                        run[0].0,
                        start..start + run.len() as u32,
                        classes,
                        seed,
                        &mut tally,
                    );
                    start += run.len() as u32;
                }
                trie.nodes[parent].children = first_child..trie.nodes.len() as u32;
            }
            level = level.end..trie.nodes.len();
        }
        for idx in (0..trie.nodes.len()).rev() {
            let node = &trie.nodes[idx];
            trie.nodes[idx].is_inner = trie
                .children(node)
                .iter()
                .any(|child| child.survives_pruning(node));
        }
        trie
    }

    /// Descends from the root while the values of `row` match, in the order of `features`.
    pub fn find_longest_match(
        &self,
        row: &[Symbol],
        training_rows: &Rows,
        features: &[usize],
    ) -> TrieMatch<'_> {
        let (mut idx, mut depth) = (0, 0);
        for &feature in &features[..self.height] {
            let node = &self.nodes[idx];
            if node.children.is_empty() {
                let only_row = self.rows[node.rows.start as usize] as usize;
                if self.is_pruned || training_rows.row(only_row)[feature] != row[feature] {
                    break;
                }
            } else {
                let children = self.children(node);
                match children.binary_search_by_key(&row[feature], |child| child.value) {
                    Ok(child_idx)
                        if !self.is_pruned || children[child_idx].survives_pruning(node) =>
                    {
                        idx = node.children.start as usize + child_idx;
                    }
                    _ => break,
                }
            }
            depth += 1;
        }
        TrieMatch {
            node: &self.nodes[idx],
            counts: &self.counts[idx],
            depth,
        }
    }

    fn children(&self, node: &Node) -> &[Node] {
        &self.nodes[node.children.start as usize..node.children.end as usize]
    }

    fn add_node(
        &mut self,
        value: Symbol,
        rows: Range<u32>,
        classes: &TrainingClasses,
        seed: Option<u64>,
        tally: &mut Tally,
    ) {
        let entry = |&row: &u32| ClassCount {
            class: classes.of_row[row as usize],
            count: 1,
        };
        match &self.rows[rows.start as usize..rows.end as usize] {
            [row] => self.counts.push([entry(row)]),
            rows => {
                rows.iter().for_each(|row| tally.add(&[entry(row)], 1.0));
                self.counts.push(tally.drain_counts());
            }
        }
        let idx = self.nodes.len();
        let votes = self.counts[idx]
            .iter()
            .map(|entry| (entry.class, f64::from(entry.count)));
        let VoteResult { class, tied } =
            TieBreak::new(&classes.frequencies, None, seed, &[idx as u32]).select_winner(votes);
        self.nodes.push(Node {
            value,
            class,
            tied,
            rows,
            children: 0..0,
            is_inner: false,
        });
    }
}

impl Node {
    /// IGTREE prunes a node if it and all its descendants have the class of `parent`.
    fn survives_pruning(&self, parent: &Self) -> bool {
        self.is_inner || self.class != parent.class
    }
}

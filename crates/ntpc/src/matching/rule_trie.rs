//! Finds the rules that match a span, with a trie that merges common prefixes of conditions.
//!
//! The time per span depends on the number of nodes visited, and hardly on the number of rules.

use instances::{FastMap, Symbol, UNKNOWN};
use smallvec::SmallVec;

use crate::matching::context::{Condition, MatchContext};
use crate::symbols::operand::{Column, ResolvedOperand};

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct RuleTrie {
    /// The root comes first.
    nodes: Vec<Node>,
    /// Maps a branch ID and the value of its operand to a child node.
    children: FastMap<(u32, Symbol), u32>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
struct Node {
    /// The rules whose last condition leads here.
    rules: Vec<usize>,
    /// The operands that longer rules test next, each with its branch ID.
    branches: Vec<(usize, u32)>,
}

impl RuleTrie {
    /// Takes the index and the conditions of each rule.
    pub(crate) fn new<'a>(
        operands: &[ResolvedOperand],
        rules: impl Iterator<Item = (usize, &'a [Condition])>,
    ) -> Self {
        let (mut nodes, mut children) = (vec![Node::default()], FastMap::default());
        let (mut branches, mut path) = (FastMap::default(), Vec::new());
        for (rule_idx, conditions) in rules {
            conditions.clone_into(&mut path);
            // Properties are precomputed, so test them before atoms, which may be computed on demand.
            path.sort_by_key(|&(operand_idx, _)| {
                !matches!(operands[operand_idx].column, Column::Property(_))
            });
            let mut node_idx = 0;
            for &(operand_idx, symbol) in &path {
                let new_branch = branches.len() as u32;
                let branch = *branches.entry((node_idx, operand_idx)).or_insert_with(|| {
                    nodes[node_idx].branches.push((operand_idx, new_branch));
                    new_branch
                });
                node_idx = *children.entry((branch, symbol)).or_insert_with(|| {
                    nodes.push(Node::default());
                    nodes.len() as u32 - 1
                }) as usize;
            }
            nodes[node_idx].rules.push(rule_idx);
        }
        Self { nodes, children }
    }

    /// Calls `visit(rule_idx, target_idx)` once for each match, in target order.
    pub(crate) fn for_each_match(
        &self,
        context: &MatchContext<'_>,
        mut visit: impl FnMut(usize, usize),
    ) {
        let mut stack = SmallVec::<u32, 32>::new();
        for target_idx in 0..context.targets.list.len() {
            stack.push(0);
            while let Some(node_idx) = stack.pop() {
                let node = &self.nodes[node_idx as usize];
                node.rules
                    .iter()
                    .for_each(|&rule_idx| visit(rule_idx, target_idx));
                for &(operand_idx, branch) in &node.branches {
                    let first = stack.len();
                    context.any(operand_idx, target_idx, |symbol| {
                        // A range or a span may hold a value more than once.
                        if symbol != UNKNOWN
                            && let Some(child) = self.children.get(&(branch, symbol))
                            && !stack[first..].contains(child)
                        {
                            stack.push(*child);
                        }
                        false
                    });
                }
            }
        }
    }
}

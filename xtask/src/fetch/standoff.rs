//! Maps the entities of a brat standoff file to another copy of its text.

use std::ops::Range;

use anyhow::{Context, Result};
use similar::{Algorithm, DiffOp, capture_diff_slices};

pub struct Entity<'a> {
    pub kind: &'a str,
    /// Positions among the other copy's characters.
    pub span: Range<usize>,
}

/// Finds the entities that `annotations` marks in `text` among `characters`: the same text
/// without its spaces, and possibly with different punctuation.
pub fn align_entities<'a>(
    annotations: &'a str,
    text: &str,
    characters: &[char],
) -> Result<Vec<Entity<'a>>> {
    let positions = align(text, characters);
    let align_line = |line: &'a str| -> Result<Entity<'a>> {
        let (kind, offsets) = parse_line(line).context("expected `ID<tab>TYPE START END`")?;
        let mut found = positions
            .get(offsets)
            .context("the offsets are not in the text")?
            .iter()
            .flatten();
        let first = found.next().context("the entity is not among the tokens")?;
        let last = found.next_back().unwrap_or(first);
        Ok(Entity {
            kind,
            span: *first..last + 1,
        })
    };
    (1..)
        .zip(annotations.lines())
        .map(|(number, line)| align_line(line).with_context(|| format!("line {number}")))
        .collect()
}

fn parse_line(line: &str) -> Option<(&str, Range<usize>)> {
    let mut fields = line.split('\t').nth(1)?.split(' ');
    let (kind, start, end) = (fields.next()?, fields.next()?, fields.next()?);
    Some((kind, start.parse().ok()?..end.parse().ok()?))
}

/// For each character of `text`, its position in `characters`, if it has one.
fn align(text: &str, characters: &[char]) -> Vec<Option<usize>> {
    let (offsets, visible): (Vec<usize>, Vec<char>) = text
        .chars()
        .enumerate()
        .filter(|(_, character)| !character.is_whitespace())
        .unzip();
    let mut positions = vec![None; text.chars().count()];
    for operation in capture_diff_slices(Algorithm::Myers, &visible, characters) {
        if let DiffOp::Equal {
            old_index,
            new_index,
            len,
        } = operation
        {
            for step in 0..len {
                positions[offsets[old_index + step]] = Some(new_index + step);
            }
        }
    }
    positions
}

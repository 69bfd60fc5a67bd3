//! Classifies a batch of queries in parallel, in a cache-friendly order.

use rayon::prelude::*;

use crate::Error;
use crate::util::simd::LANES;

/// The number of consecutive queries in one parallel task, which fill a tile.
const QUERIES_PER_TASK: usize = LANES;

/// Calls `classify` with tasks of query indices, for each of which it pushes `n_lists` results.
/// Returns `n_lists` lists, each in query order. Queries run in the order of `locality_key`, so that
/// those of a task are similar and read the same blocks.
pub(crate) fn classify_in_parallel<T: Clone + Default + Send>(
    n_queries: usize,
    n_lists: usize,
    locality_key: impl Fn(usize) -> usize + Sync,
    classify: impl Fn(&[usize], &mut Vec<T>) -> Result<(), Error> + Sync,
) -> Result<Vec<Vec<T>>, Error> {
    let queries = (0..n_queries)
        .into_par_iter()
        .with_min_len(QUERIES_PER_TASK);
    let mut order: Vec<_> = queries.map(|query| (locality_key(query), query)).collect();
    order.sort_unstable();
    let order: Vec<usize> = order.into_iter().map(|(_, query)| query).collect();

    // Search costs vary by a factor of 100, so keep the tasks small enough for work stealing.
    let tasks = order.par_chunks(QUERIES_PER_TASK).with_max_len(4);
    let tasks = tasks.map(|task| {
        let mut results = Vec::with_capacity(task.len() * n_lists);
        classify(task, &mut results)?;
        Ok(results)
    });
    let tasks: Vec<_> = tasks
        .collect::<Vec<_>>()
        .into_iter()
        .collect::<Result<_, Error>>()?;
    let mut results = tasks.into_iter().flatten();
    let mut lists = vec![vec![T::default(); n_queries]; n_lists];
    for query in order {
        for (list, result) in lists.iter_mut().zip(&mut results) {
            list[query] = result;
        }
    }
    Ok(lists)
}

//! Classifies a batch of rows, by tiles where they are faster than single searches.

use instances::{Rows, Schema};

use crate::classify::batch::classify_in_parallel;
use crate::classify::query_classifier::{Request, Workspace};
use crate::index::query::{Query, Scope};
use crate::search::instance_base::InstanceBase;
use crate::{Algorithm, Answer, Error, Model, Vote};

impl Model {
    /// Returns, for each vote of `request`, `convert` of each row's answer.
    pub(super) fn classify_batch<T: Clone + Default + Send>(
        &self,
        rows: &Rows,
        schema: &Schema,
        request: Request<'_>,
        convert: impl Fn(Answer) -> T + Sync,
    ) -> Result<Vec<Vec<T>>, Error> {
        request.votes.iter().try_for_each(Vote::validate)?;
        if !rows.is_empty() {
            self.check_width(rows.width())?;
        }
        if let Some(retrained) = self.find_retrained(rows.len(), schema)? {
            return retrained.classify_batch(rows, schema, request, convert);
        }
        let min_tile_size = (self.instance_base.as_ref())
            .filter(|_| self.options.algorithm == Algorithm::Ib1)
            .and_then(|instance_base| instance_base.plan_tiles(rows.len()));
        let locality_key = |idx| {
            (self.instance_base.as_ref()).map_or(0, |instance_base| {
                instance_base.compute_locality_key(rows.row(idx), schema)
            })
        };
        classify_in_parallel(
            rows.len(),
            request.votes.len(),
            locality_key,
            |task, results| {
                let emit = &mut |answer| results.push(convert(answer));
                self.with_workspace(|workspace| match &self.instance_base {
                    Some(instance_base) if min_tile_size.is_some_and(|min| task.len() >= min) => {
                        self.classify_tile(
                            instance_base,
                            &rows.select(task),
                            schema,
                            request,
                            workspace,
                            emit,
                        )
                    }
                    _ => task.iter().try_for_each(|&idx| {
                        self.classify_row(rows.row(idx), schema, request, workspace, emit)
                    }),
                })
            },
        )
    }

    /// Calls `emit` with the answers for each of up to 64 `rows`, in order.
    fn classify_tile(
        &self,
        instance_base: &InstanceBase,
        rows: &Rows,
        schema: &Schema,
        request: Request<'_>,
        workspace: &mut Workspace,
        emit: &mut dyn FnMut(Answer),
    ) -> Result<(), Error> {
        let Some(k) = request.find_max_k() else {
            return Ok(());
        };
        let queries = rows
            .iter()
            .map(|row| instance_base.encode_query(row, schema));
        let queries: Vec<_> = queries.collect::<Result<_, _>>()?;
        let queries = Vec::from_iter(queries.iter().map(|values| &values[..]));
        let mut tile = workspace.tile.take().unwrap_or_default();
        instance_base.search_tile(&queries, k, self.instructions, &mut tile);
        for (lane, (row, values)) in rows.iter().zip(queries).enumerate() {
            let query = Query {
                row,
                values,
                scope: Scope::All,
            };
            let mut classifier = self.create_classifier(instance_base, query, request);
            classifier.tile = Some((&tile, lane));
            classifier.classify(workspace, emit);
        }
        workspace.tile = Some(tile);
        Ok(())
    }
}

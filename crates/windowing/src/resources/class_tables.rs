//! The tables behind the steps `cluster(NAME)` and `vectorclass`.

use std::collections::BTreeMap;
use std::sync::Arc;

use iob_io::{Corpus, Matching};
use serde::{Deserialize, Serialize};
use word_vectors::WordClasses;

use crate::error::Error;
use crate::resources::{Clusters, Resources, get_resource};
use crate::template::source::{Source, Transform};

/// A tracker's copy of the word classes that its sources read.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct ClassTables {
    pub clusters: BTreeMap<String, Clusters>,
    pub vector_classes: Option<Arc<WordClasses>>,
}

impl ClassTables {
    pub fn new(
        sources: &[Source],
        resources: &Resources,
        matching: Matching,
    ) -> Result<Self, Error> {
        let mut tables = Self::default();
        for transform in list_transforms(sources) {
            match transform {
                Transform::Cluster(name) if !tables.clusters.contains_key(name) => {
                    let table = get_resource(&resources.clusters, "cluster table", name)?;
                    tables
                        .clusters
                        .insert(name.clone(), table.with_matching(matching));
                }
                Transform::VectorClass if tables.vector_classes.is_none() => {
                    let vectors = resources.vectors.as_ref().ok_or(Error::MissingVectors)?;
                    tables.vector_classes = Some(WordClasses::new(vectors).into());
                }
                _ => {}
            }
        }
        Ok(tables)
    }

    /// Fits the vector classes to the words of `corpus`, unless an earlier corpus has decided them.
    pub fn fit_vector_classes(&mut self, corpus: &Corpus, matching: Matching) {
        if let Some(classes) = self
            .vector_classes
            .as_mut()
            .filter(|classes| !classes.is_fitted())
        {
            let words = corpus.sentences().flat_map(|sentence| sentence.column(0));
            let words = Vec::from_iter(words.map(|word| matching.apply(word)));
            Arc::make_mut(classes).fit(words.iter().map(AsRef::as_ref));
        }
    }

    /// Whether it has a valid table for each step of `sources` that reads one.
    pub fn covers(&self, sources: &[Source]) -> bool {
        list_transforms(sources).all(|transform| match transform {
            Transform::Cluster(name) => self.clusters.get(name).is_some_and(Clusters::is_valid),
            Transform::VectorClass => self.vector_classes.is_some(),
            _ => true,
        })
    }
}

fn list_transforms(sources: &[Source]) -> impl Iterator<Item = &Transform> {
    sources
        .iter()
        .flat_map(Source::parts)
        .flat_map(|part| &part.transforms)
}

//! Training the inner layers of a tagger, each on the gold spans of the layer outside it.

use std::fmt::Write;

use iob_io::{Corpus, Scheme, Segmenter};
use windowing::{Resources, Window, split_marked_segments};

use crate::file::LazyDecoded;
use crate::tagger::BaseTagger;
use crate::tagger::layers::{
    InnerLayer, LayerScope, TokenWindow, find_overlapping, label_windows, list_layer_spans,
    merge_windows,
};
use crate::{Error, Observer, Recipe, Source, Tagger};

const OUTER_TEMPLATES: &str = include_str!("../../templates/inner-layer.txt");

/// A window has this many tokens beyond those that an inner span can cover. Chosen on GermEval's development set.
const CONTEXT_TOKENS: usize = 2;

/// An inner span that crosses the edge of an outer one widens the windows by at most this many tokens.
const MAX_OVERHANG: usize = 16;

impl Tagger {
    /// A layer for each level of nesting in `corpus` or in `earlier`, whose layers learn from `corpus` too.
    ///
    /// A level that `corpus` lacks is taken as not annotated, and stays as it is. A new layer reads gazetteers and
    /// clusters only if `resources` are given.
    pub(super) fn learn_inner_layers(
        &self,
        earlier: &[InnerLayer],
        corpus: &Corpus,
        resources: Option<&Resources>,
        observer: Observer<'_>,
    ) -> Result<Vec<InnerLayer>, Error> {
        let Some(scheme) = self.scheme() else {
            return Ok(Vec::new());
        };
        let (annotated_count, mut layers) = (corpus.n_layers() - 1, Vec::new());
        for depth in 1..=annotated_count.max(earlier.len()) {
            let earlier = earlier.get(depth - 1);
            let mut scope =
                earlier.map_or_else(|| self.create_scope(), |layer| layer.scope.clone());
            let tagger = match earlier {
                Some(layer) if depth > annotated_count => layer.tagger.decode()?,
                _ => {
                    widen_scope(&mut scope, corpus, depth);
                    let examples = build_examples(&scope, corpus, (depth, scheme))?;
                    match earlier {
                        Some(layer) => layer.get_tagger()?.extend(&examples, observer)?,
                        None => {
                            let recipe =
                                self.make_layer_recipe(corpus, &examples, resources.is_some())?;
                            train_layer(
                                &recipe,
                                &examples,
                                resources.unwrap_or(&Resources::default()),
                                observer,
                            )?
                        }
                    }
                }
            };
            layers.push(InnerLayer::new(scope, &tagger)?);
        }
        Ok(layers)
    }

    fn create_scope(&self) -> LayerScope {
        LayerScope {
            outer_types: Default::default(),
            margin: CONTEXT_TOKENS,
            outer_column: self.recipe().features.n_columns().max(1),
        }
    }

    /// Its own recipe, with templates for the outer labels and without those that look beyond a sentence.
    fn make_layer_recipe(
        &self,
        corpus: &Corpus,
        examples: &Corpus,
        has_resources: bool,
    ) -> Result<Recipe, Error> {
        let mut recipe = Recipe {
            correction: None,
            column_taggers: false,
            // A window is too short to tell its case from, and a network would need another copy of the vectors.
            caseless_sentences: false,
            document_pass: false,
            network: None,
            ..self.recipe().clone()
        };
        // The default number of passes and the count threshold depend on the size of the data.
        if [Recipe::default_for, Recipe::with_vectors_for]
            .iter()
            .any(|make_recipe| make_recipe(corpus).learner == recipe.learner)
        {
            let default = Recipe::default_for(examples);
            (recipe.learner, recipe.min_count) =
                (default.learner, recipe.min_count.min(default.min_count));
        }
        let (names, outer_column) = (recipe.features.names(), examples.n_columns() - 1);
        let mut text = names.to_string();
        for template in recipe.features.templates() {
            let line = names.template(template);
            let reads_resource = line.contains("gazetteer(") || line.contains("cluster(");
            let reads_document = template
                .atoms()
                .iter()
                .any(|atom| atom.source().reads_document());
            if !reads_document
                && !line.contains("vectorclass")
                && (has_resources || !reads_resource)
            {
                _ = writeln!(text, "{line}");
            }
        }
        let outer = format!("column{outer_column}");
        _ = writeln!(text, "{outer}_-1\n{outer}_0\n{outer}_1");
        // The memory-based learner weighs each template as a whole, and gains nothing from conjunctions.
        if !recipe.learner.adapter().keeps_examples() {
            text += &OUTER_TEMPLATES.replace("outer_", &format!("{outer}_"));
        }
        recipe.features = text.parse::<Window>()?;
        Ok(recipe)
    }
}

fn train_layer(
    recipe: &Recipe,
    examples: &Corpus,
    resources: &Resources,
    observer: Observer<'_>,
) -> Result<Tagger, Error> {
    let base = BaseTagger::train(recipe, examples, resources, observer)?;
    let replay: Option<LazyDecoded<_>> = base.build_replay_data(examples)?;
    Ok(Tagger {
        sources: vec![Source::of(examples)],
        replays: Vec::from_iter(replay),
        base,
        correctors: Vec::new(),
        columns: Vec::new(),
        segmenter: Segmenter::default(),
        inner_layers: Vec::new(),
    })
}

/// Extends `scope` to the spans at `depth` of `corpus`.
fn widen_scope(scope: &mut LayerScope, corpus: &Corpus, depth: usize) {
    for sentence in corpus.sentences() {
        let outer = sentence.layer_spans(depth - 1);
        for inner in sentence.layer_spans(depth) {
            for span in &outer[find_overlapping(&outer, inner.start..inner.end)] {
                scope.outer_types.insert(span.kind.to_owned());
                let overhang = span
                    .start
                    .saturating_sub(inner.start)
                    .max(inner.end.saturating_sub(span.end));
                scope.margin = scope
                    .margin
                    .max(CONTEXT_TOKENS + overhang.min(MAX_OVERHANG));
            }
        }
    }
}

/// The labelled windows of `corpus`, in the documents that decide which values are rare in `corpus`.
fn build_examples(
    scope: &LayerScope,
    corpus: &Corpus,
    layer: (usize, Scheme),
) -> Result<Corpus, Error> {
    let outer = list_layer_spans(corpus, layer.0 - 1);
    let mut windows = scope.find_windows(corpus, &outer);
    // Windows that all come from one document would be divided into segments, in which its rare values could pass for
    // common ones. So the first and the last document each give at least one token.
    let last_idx = corpus.n_sentences() - 1;
    let token_count = corpus.sentence(last_idx).len();
    windows.insert(
        0,
        TokenWindow {
            sentence_idx: 0,
            tokens: 0..1,
        },
    );
    windows.push(TokenWindow {
        sentence_idx: last_idx,
        tokens: token_count - 1..token_count,
    });
    merge_windows(&mut windows);

    let mut documents = Vec::from_iter(corpus.marked_documents());
    if documents.len() == 1 {
        documents = split_marked_segments(corpus);
    }
    let find_document = |window: &TokenWindow| {
        documents.partition_point(|sentences| sentences.end <= window.sentence_idx)
    };
    let grouped = Vec::from_iter(windows.chunk_by(|a, b| find_document(a) == find_document(b)));
    label_windows(
        &scope.build_input(corpus, &outer, &grouped)?,
        corpus,
        &windows,
        layer,
    )
}

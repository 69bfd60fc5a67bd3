//! Renders `Cases` as an HTML form that filters them by kind and by type.

use std::collections::BTreeMap;

use askama::Template;

use crate::document::cases::{Case, Cases};

/// Radio buttons and style rules do the filtering, so that the page needs no script.
#[derive(Template)]
#[template(path = "cases.html")]
pub(crate) struct CaseFilter<'a> {
    list: &'a Cases,
    /// A CSS class is a facet's name and the value's index, so that no user text is in a selector.
    facets: [(&'static str, BTreeMap<&'a str, FilterOption>); 2],
}

#[derive(Default)]
struct FilterOption {
    index: usize,
    n_cases: usize,
}

impl<'a> CaseFilter<'a> {
    pub(crate) fn new(list: &'a Cases) -> Self {
        let choices = |values: &mut dyn Iterator<Item = &'a String>| {
            let mut choices = BTreeMap::<_, FilterOption>::new();
            values.for_each(|value| choices.entry(value.as_str()).or_default().n_cases += 1);
            (0..)
                .zip(choices.values_mut())
                .for_each(|(index, choice)| choice.index = index);
            choices
        };
        let kinds = choices(&mut list.cases.iter().map(|case| &case.kind));
        let types = choices(&mut list.cases.iter().flat_map(|case| &case.types));
        Self {
            list,
            facets: [("kind", kinds), ("type", types)],
        }
    }

    fn classes(&self, case: &Case) -> String {
        let values = [std::slice::from_ref(&case.kind), &case.types];
        let classes = self
            .facets
            .iter()
            .zip(values)
            .flat_map(|((name, choices), values)| {
                values
                    .iter()
                    .map(move |value| format!(" {name}-{}", choices[value.as_str()].index))
            });
        classes.collect()
    }
}

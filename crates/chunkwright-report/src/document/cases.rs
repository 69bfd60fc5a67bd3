//! Annotated passages, such as tagging errors in their sentences.

/// A list of cases, such as a tagger's errors.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Cases {
    /// What the cases are.
    pub caption: String,
    /// The cases, in reading order.
    pub cases: Vec<Case>,
}

/// One passage with one or more annotations, such as gold and predicted.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Case {
    /// The category of the case, by which the HTML page can filter.
    pub kind: String,
    /// The types concerned, each once. A page can filter by these too.
    pub types: Vec<String>,
    /// Its location in the input, such as `line 12`.
    pub location: String,
    /// The name and the text runs of each annotation.
    pub annotations: Vec<(String, Vec<TextRun>)>,
}

/// A run of text with an optional label. Adjacent runs are separated by a space.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct TextRun {
    /// The words.
    pub text: String,
    /// The label, if the run is a labelled span.
    pub label: Option<String>,
}

impl Cases {
    /// Formats each annotation as one line, with `[text label]` for a labelled run.
    pub(crate) fn format_lines(&self) -> Vec<String> {
        let run = |TextRun { text, label }: &TextRun| {
            label
                .as_ref()
                .map_or_else(|| text.clone(), |label| format!("[{text} {label}]"))
        };
        let mut lines = Vec::new();
        for case in &self.cases {
            for (name, runs) in &case.annotations {
                let text: Vec<_> = runs.iter().map(run).collect();
                lines.push(format!(
                    "{}, {}, {name}: {}",
                    case.location,
                    case.kind,
                    text.join(" ")
                ));
            }
        }
        lines
    }
}

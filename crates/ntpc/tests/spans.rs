//! Compares span rules with a reference that searches the whole document for each span.

mod common;

use common::*;
use instances::create_rng;
use iob_io::{Scheme, Span};
use ntpc::{Counts, Mode, Settings};
use proptest::{prop_assert_eq, proptest};
use rand::RngExt;
use windowing::Value;

const IOB2: Option<Scheme> = Some(Scheme::Iob2);
const MOVES: [&str; 8] = [
    "start-1", "end+1", "start+1", "end-1", "start-2", "end+2", "start+2", "end-2",
];
const OPERANDS: [&str; 15] = [
    "span.type",
    "span.origin",
    "span.text",
    "span.size",
    "doc.type",
    "doc.votes",
    "doc.same",
    "doc.longer",
    "doc.shorter",
    "doc.move",
    "word_0",
    "word:[-2,-1]",
    "word_1",
    "first.word_1",
    "last.word_0",
];

#[derive(Clone, Debug)]
struct Target<'a> {
    sentence_idx: usize,
    words: &'a [String],
    span: Span<'a>,
    origin: &'static str,
}

impl<'a> Target<'a> {
    fn text(&self) -> &'a [String] {
        &self.words[self.span.start..self.span.end]
    }

    fn moved(&self, action: &str) -> Option<(usize, usize)> {
        let Span {
            mut start,
            mut end,
            kind,
        } = self.span;
        let edge = if action.starts_with("start") {
            &mut start
        } else {
            &mut end
        };
        *edge = edge.checked_add_signed(action[action.len() - 2..].parse().unwrap())?;
        (kind != "O" && start < end && end <= self.words.len()).then_some((start, end))
    }

    fn values(&self, operand: &str, document: &[Self]) -> Vec<String> {
        let Span { start, end, kind } = self.span;
        let words = |positions: Vec<usize>| {
            positions
                .into_iter()
                .filter_map(|position| self.words.get(position).cloned())
                .collect()
        };
        let twins = Vec::from_iter(document.iter().filter(|other| other.text() == self.text()));
        let votes = |other: &str| {
            twins.iter().filter(|twin| twin.span.kind == other).count() - usize::from(other == kind)
        };
        let usual = twins
            .iter()
            .rev()
            .map(|twin| twin.span.kind)
            .filter(|other| votes(other) > 0);
        let first_seen = |other: &str| twins.iter().position(|twin| twin.span.kind == other);
        let usual = usual.max_by_key(|&other| {
            (
                votes(other),
                other == kind,
                std::cmp::Reverse(first_seen(other)),
            )
        });
        let holds = |whole: &[String], part: &[String]| {
            if whole.len() > part.len() {
                whole
                    .windows(part.len())
                    .filter(|&window| window == part)
                    .count()
            } else {
                0
            }
        };
        let related = |count: &dyn Fn(&Self) -> usize| {
            let total = |kind| {
                document
                    .iter()
                    .filter(|other| other.span.kind == kind)
                    .map(count)
                    .sum::<usize>()
            };
            match TYPES.map(total) {
                [0, 0] => "-",
                // The order of a tie is left open here.
                [a, b] if a == b => "tie",
                [a, b] => TYPES[usize::from(b > a)],
            }
        };
        let few = |count: usize| ["0", "1", "2", "3+"][count.min(3)];
        let is_chunk = |(start, end)| {
            document
                .iter()
                .any(|other| other.span.kind != "O" && other.text() == &self.words[start..end])
        };
        let value = match operand {
            "word_0" => return self.text().to_vec(),
            "word:[-2,-1]" => return words(vec![start.wrapping_sub(2), start.wrapping_sub(1)]),
            "word_1" => return words(vec![end]),
            "first.word_1" => return words(vec![start + 1]),
            "last.word_0" => return words(vec![end - 1]),
            "span.text" => &self.text().join(" "),
            "span.type" => kind,
            "span.origin" => self.origin,
            "span.size" => few(end - start),
            "doc.type" => usual.unwrap_or("-"),
            "doc.votes" => few(usual.map_or(0, votes)),
            "doc.same" => few(votes(kind)),
            "doc.longer" => related(&|other| holds(other.text(), self.text())),
            "doc.shorter" => related(&|other| holds(self.text(), other.text())),
            _ => MOVES
                .into_iter()
                .find(|action| self.moved(action).is_some_and(is_chunk))
                .unwrap_or("-"),
        };
        vec![value.to_owned()]
    }
}

fn find_targets_reference(document: &[Sentence]) -> Vec<Target<'_>> {
    let texts = document.iter().flat_map(|sentence| {
        spans(&sentence.predicted)
            .into_iter()
            .map(|span| &sentence.words[span.start..span.end])
    });
    let texts = Vec::from_iter(texts);
    let mut targets = Vec::new();
    for (
        sentence_idx,
        Sentence {
            words, predicted, ..
        },
    ) in document.iter().enumerate()
    {
        let is_outside =
            |start: usize, end: usize| predicted[start..end].iter().all(|label| label == "O");
        let echo = |start: usize| {
            (start + 1..=words.len())
                .rfind(|&end| is_outside(start, end) && texts.contains(&&words[start..end]))
        };
        let is_capital = |idx: usize| {
            idx < words.len()
                && predicted[idx] == "O"
                && words[idx].starts_with(char::is_uppercase)
                && echo(idx).is_none()
        };
        let mut start = 0;
        while start < words.len() {
            let outside = |end| Span {
                start,
                end,
                kind: "O",
            };
            let (span, origin) = match (
                spans(predicted)
                    .into_iter()
                    .find(|span| span.start == start),
                echo(start),
            ) {
                (Some(span), _) => (span, "predicted"),
                (_, Some(end)) => (outside(end), "echo"),
                _ => (
                    outside((start..).find(|&idx| !is_capital(idx)).unwrap()),
                    "capitals",
                ),
            };
            start = span.end.max(start + 1);
            targets.extend((span.start < span.end).then_some(Target {
                sentence_idx,
                words,
                span,
                origin,
            }));
        }
    }
    targets
}

type Rule = (Vec<(&'static str, String)>, String);

fn apply_reference<'a>(list: &'a [Rule], document: &'a [Sentence]) -> Vec<Vec<Span<'a>>> {
    let targets = find_targets_reference(document);
    let mut result = Vec::from_iter(document.iter().map(|sentence| spans(&sentence.predicted)));
    let mut reserved = Vec::new();
    for (conditions, action) in list {
        for target in targets.iter().filter(|target| {
            conditions
                .iter()
                .all(|(operand, value)| target.values(operand, &targets).contains(value))
        }) {
            let mut new = target.span;
            if let Some(kind) = action.strip_prefix("type=") {
                new.kind = kind;
            } else if let Some((start, end)) = target.moved(action) {
                (new.start, new.end) = (start, end);
                for other in spans(&document[target.sentence_idx].predicted) {
                    if other != target.span && other.start < end && start < other.end {
                        (new.start, new.end) = (new.start.min(other.start), new.end.max(other.end));
                    }
                }
            }
            let region = new.start.min(target.span.start)..new.end.max(target.span.end);
            if new != target.span
                && region
                    .clone()
                    .all(|idx| !reserved.contains(&(target.sentence_idx, idx)))
            {
                let spans = &mut result[target.sentence_idx];
                spans.retain(|span| !region.contains(&span.start));
                spans.extend(Some(new).filter(|span| span.kind != "O"));
                spans.sort();
                reserved.extend(region.map(|idx| (target.sentence_idx, idx)));
            }
        }
    }
    result
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn apply_matches_reference_and_adds_no_invalid_transition(seed: u64) {
        let random = &mut create_rng(seed);
        let scheme = choose_scheme(random).unwrap_or(Scheme::Iob2);
        let sentences = random_sentences(random, Some(scheme), 16);
        let documents = Vec::from_iter(sentences.chunk_by(|_, next| !next.starts_document));
        let targets = Vec::from_iter(documents.iter().map(|document| find_targets_reference(document)));
        let has_tie = |operand| targets.iter().any(|targets| targets.iter().any(|target| target.values(operand, targets) == ["tie"]));
        let probes = Vec::from_iter(OPERANDS.into_iter().filter(|&operand| !has_tie(operand)));
        // Each rule is made to fit some span.
        let mut list: Vec<Rule> = Vec::new();
        for targets in targets.iter().filter(|targets| !targets.is_empty()).cycle().take(6) {
            let target = &targets[random.random_range(0..targets.len())];
            let conditions = (0..2).filter_map(|_| {
                let operand = probes[random.random_range(0..probes.len())];
                Some((operand, target.values(operand, targets).pop()?))
            });
            let conditions = Vec::from_iter(conditions);
            let action = if random.random() { pick(random, &MOVES) } else { pick(random, &["type=O", "type=P", "type=Q"]) };
            list.extend((!conditions.is_empty()).then_some((conditions, action)));
        }
        let lines = list.iter().map(|(conditions, action)| {
            let conditions = conditions.iter().map(|(operand, value)| format!("{operand}={} ", Value(Some(value))));
            format!("{}=> {action}\n", String::from_iter(conditions))
        });
        let (corrected, _) = apply(&rules("spans", Some(scheme), &String::from_iter(lines)), &sentences);

        let expected = documents.iter().flat_map(|document| apply_reference(&list, document));
        for ((sentence, corrected), expected) in sentences.iter().zip(corrected).zip(expected) {
            // IO merges the chunks that touch.
            let expected = scheme.encode(&expected, corrected.len());
            prop_assert_eq!(spans(&corrected), spans(&expected));
            assert_no_new_invalid_transitions(scheme, &sentence.predicted, &corrected);
        }
    }
}

/// A document in which a new name is tagged as a person twice, and once as `predicted`.
fn document(name_idx: usize, gold: &str, predicted: &str) -> Vec<Sentence> {
    let words = format!("Name{name_idx} ran");
    let mut sentences = vec![sentence(&words, "B-P O", "B-P O"); 2];
    sentences[0].starts_document = true;
    sentences.push(sentence(&words, gold, predicted));
    sentences.push(sentence(&format!("Firm{name_idx} ran"), "B-Q O", "B-Q O"));
    sentences
}

fn with_template(template: &str) -> Settings {
    Settings {
        templates: Some(template.parse().unwrap()),
        ..Settings::new(Mode::Spans)
    }
}

#[test]
fn a_rule_learns_from_the_document_and_may_make_errors() {
    let gold = |idx| if idx < 3 { "B-Q O" } else { "B-P O" };
    let sentences = Vec::from_iter((0..40).flat_map(|idx| document(idx, gold(idx), "B-Q O")));
    let learned = learn(&with_template("span.type doc.type"), &sentences);
    let rule = learned.get(0).unwrap();
    assert_eq!(
        (learned.len(), rule.to_string()),
        (1, "span.type=Q doc.type=P => type=P".to_owned())
    );
    assert_eq!(
        rule.counts(),
        Some(Counts {
            corrections: 37,
            errors: 3
        })
    );
    let (corrected, _) = apply(&learned, &document(99, "B-P O", "B-Q O"));
    assert_eq!(corrected[2..], [["B-P", "O"], ["B-Q", "O"]]);
}

#[test]
fn the_built_in_templates_add_drop_and_move_spans() {
    for (gold, predicted) in [
        ("B-P O", "O O"),
        ("O O", "O B-Q"),
        ("B-P O", "B-P I-P"),
        ("B-P I-P", "B-P B-Q"),
    ] {
        let sentences = Vec::from_iter((0..30).flat_map(|idx| document(idx, gold, predicted)));
        let learned = learn(&Settings::new(Mode::Spans), &sentences);
        assert_eq!(
            apply(&learned, &document(99, gold, predicted)).0[2].join(" "),
            gold,
            "{learned}"
        );
    }
}

#[test]
fn rule_supported_by_one_document_is_rejected() {
    let error = sentence("Ajax won", "B-Q O", "B-P O");
    let n_rules = |n_documents: usize| {
        let mut sentences = Vec::new();
        for idx in 0..30 {
            sentences.extend(document(idx, "B-P O", "B-P O"));
            sentences.extend(vec![
                error.clone();
                if idx < n_documents {
                    30 / n_documents
                } else {
                    0
                }
            ]);
        }
        learn(&with_template("span.text"), &sentences).len()
    };
    assert_eq!((n_rules(1), n_rules(30)), (0, 1));
}

#[test]
fn caution_rejects_rule_with_marginal_precision() {
    let gold = |idx| if idx % 5 < 2 { "B-Q O" } else { "B-P O" };
    let sentences = Vec::from_iter((0..100).flat_map(|idx| document(idx, gold(idx), "B-Q O")));
    let n_rules = |caution| {
        learn(
            &Settings {
                caution,
                ..with_template("span.type doc.type")
            },
            &sentences,
        )
        .len()
    };
    assert_eq!([0.0, 3.0].map(n_rules), [1, 0]);
}

#[test]
fn plain_labels_are_retyped_one_token_at_a_time() {
    let sentences = vec![sentence("to run S", "PART VERB S", "PART NOUN S"); 40];
    let learned = learn(&Settings::new(Mode::Spans), &sentences);
    assert_eq!(learned.scheme(), None);
    assert_eq!(apply(&learned, &sentences).0, [["PART", "VERB", "S"]; 40]);
}

#[test]
fn document_properties_are_scoped_to_a_segment() {
    let list = rules("spans", IOB2, "span.origin=echo => type=P");
    let last_label = |n_between| {
        let mut sentences = vec![sentence("a", "O", "O"); n_between + 2];
        sentences[0] = sentence("ada", "O", "B-P");
        sentences[n_between + 1] = sentence("ada", "O", "O");
        apply(&list, &sentences).0.concat().pop().unwrap()
    };
    assert_eq!(
        [windowing::SEGMENT_TOKENS - 2, windowing::SEGMENT_TOKENS - 1].map(last_label),
        ["B-P", "O"]
    );
}

#[test]
fn words_read_on_demand_give_the_same_changes() {
    let list = rules(
        "spans",
        IOB2,
        "first.captype=need-firstupper suffix1_1=a => type=O\ncaptype_-1=noneed-firstupper => type=P\nlower.prefix2:[1,2]=ad => end+1\nshape=Xx word_1=<pad> => type=Q",
    );
    let mut dense = random_sentences(&mut create_rng(3), IOB2, 100);
    dense.push(sentence("( Bo ada", "O O O", "O B-P O"));
    // A long document without spans makes them sparse.
    let [words, outside] = ["a", "O"].map(|cell| [cell; 2000].join(" "));
    let filler = Sentence {
        starts_document: true,
        ..sentence(&words, &outside, &outside)
    };
    let changes = apply(&list, &dense).1.changes;
    assert!((0..list.len()).all(|idx| changes.iter().any(|change| change.rule_idx == idx)));
    assert_eq!(
        apply(&list, &[dense, vec![filler]].concat()).1.changes,
        changes
    );
}

#[test]
fn progress_callback_cancels_learning() {
    let (corpus, predicted) = build(&random_sentences(&mut create_rng(5), IOB2, 30));
    for mode in [Mode::Tokens, Mode::Spans] {
        let mut n_calls = 0;
        let outcome =
            Settings::new(mode).fit_with(&corpus, &predicted, &Default::default(), |_| {
                n_calls += 1;
                std::ops::ControlFlow::Break(())
            });
        assert!(matches!(outcome, Err(ntpc::Error::Cancelled)) && n_calls == 1);
    }
}

#[test]
fn rules_are_independent_of_thread_count() {
    let mut sentences = random_sentences(&mut create_rng(5), IOB2, 300);
    sentences.extend((0..30).flat_map(|idx| document(idx, "B-P O", "B-Q O")));
    for mode in [Mode::Tokens, Mode::Spans] {
        let settings = Settings {
            tau_min: 2,
            ..Settings::new(mode)
        };
        let [one, three] = [1, 3].map(|n_threads| {
            let pool = rayon::ThreadPoolBuilder::new()
                .num_threads(n_threads)
                .build()
                .unwrap();
            pool.install(|| learn(&settings, &sentences))
        });
        assert!(!one.is_empty());
        assert_eq!(one, three);
    }
}

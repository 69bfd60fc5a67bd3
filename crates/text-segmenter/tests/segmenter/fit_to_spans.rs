//! Fitting to raw text with spans.

use text_segmenter::{Segmenter, Spacing};

use crate::{fit_to_marked, split_text};

#[test]
fn spans_that_fit_the_fixed_rules_change_nothing() {
    assert_eq!(
        fit_to_marked(&["[Ann Lee] saw a well-known [B12] case."]),
        Segmenter::default()
    );
    assert_eq!(fit_to_marked(&[]), Segmenter::default());
}

#[test]
fn span_edges_split_tokens_in_the_same_context() {
    let segmenter = fit_to_marked(&["Ward:[East] Age:[41]years, by [Vidal]Phone. Sex: [M]."]);
    assert_eq!(
        split_text(&segmenter, "Town:Leeds 7weeks OrtizMail well-known Sex: F."),
        ["Town : Leeds 7 weeks Ortiz Mail well-known Sex : F ."]
    );
}

#[test]
fn one_stray_edge_does_not_split_a_common_context() {
    let mut texts = vec!["a long-term plan"; 200];
    texts.push("a [flu]-like illness");
    assert_eq!(
        split_text(&fit_to_marked(&texts), "well-known"),
        ["well-known"]
    );
}

#[test]
fn korean_particles_are_split_from_names() {
    let segmenter = fit_to_marked(&["[서울]에서 [민수]가 왔다"]);
    assert_eq!(split_text(&segmenter, "부산에"), ["부 산 에"]);
}

#[test]
fn a_stop_inside_spans_ends_no_sentence() {
    let segmenter =
        fit_to_marked(&["Vive en [Avda. Mayor]. Trabaja en [Avda. Norte]. Tiene un perro."]);
    assert_eq!(
        split_text(&segmenter, "Va a Avda. Sur. Luego vuelve."),
        ["Va a Avda . Sur .", "Luego vuelve ."]
    );
}

#[test]
fn line_breaks_follow_the_spans() {
    let address = fit_to_marked(&["To:\n[4 Mill Lane\nLeeds]\nThanks"]);
    assert_eq!(
        split_text(&address, "9 Elm Road\nYork\n\nBye"),
        ["9 Elm Road York", "Bye"]
    );
    assert_eq!(address.classify_inner_gap("\n"), Spacing::Line);

    let wrapped = "she asked about the old\nwall again.";
    let forms = fit_to_marked(&["Name: [Ann]\nTown: [York]"; 30]);
    assert_eq!(split_text(&forms, wrapped).len(), 2);
    assert_eq!(split_text(&Segmenter::default(), wrapped).len(), 1);
    assert_eq!(
        Segmenter::default().classify_inner_gap("\n"),
        Spacing::Space
    );
}

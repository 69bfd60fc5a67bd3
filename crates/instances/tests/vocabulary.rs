//! Saved vocabularies.

use instances::Vocabulary;

#[test]
fn reserved_symbols_survive_saving() {
    let mut vocabulary = Vocabulary::default();
    vocabulary.reserve("<pad>");
    for name in ["één", "", "<pad>"] {
        vocabulary.intern(name);
    }
    vocabulary.reserve("end");
    let saved = serde_json::to_string(&vocabulary).unwrap();
    assert_eq!(saved, r#"["<pad>één<pad>end",[5,5,0,5,3],[0,4]]"#);
    let loaded: Vocabulary = serde_json::from_str(&saved).unwrap();
    assert_eq!(loaded, vocabulary);
    let symbols = ["één", "", "<pad>", "end"].map(|name| loaded.get(name));
    assert_eq!(symbols, [Some(1), Some(2), Some(3), None]);
}

#[test]
fn corrupt_vocabularies_are_rejected() {
    for saved in [
        r#"["ab",[1],[]]"#,
        r#"["ab",[1,2],[]]"#,
        r#"["é",[1,1],[]]"#,
        r#"["aa",[1,1],[]]"#,
        r#"["ab",[1,1],[2]]"#,
        r#"["ab",[1,1],[1,0]]"#,
    ] {
        let error = serde_json::from_str::<Vocabulary>(saved).unwrap_err();
        assert!(error.to_string().contains("corrupt"), "{saved}: {error}");
    }
}

//! Templates, then the gazetteer `g`, then the cluster table `c`.

#![no_main]

use chunkwright_fuzz::{files, sentences};
use windowing::{Clusters, Encoder, Gazetteer, HeldOut, Resources, Window};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let [templates, gazetteer, clusters] = files(input).map(str::as_bytes);
    let resources = Resources {
        vectors: None,
        gazetteers: Gazetteer::from_bytes("g", gazetteer)
            .map(|list| [("g".into(), list)].into())
            .unwrap_or_default(),
        clusters: Clusters::from_bytes("c", clusters)
            .map(|table| [("c".into(), table)].into())
            .unwrap_or_default(),
    };
    let Ok(window) = Window::from_bytes("templates", templates) else {
        return;
    };
    assert_eq!(window.to_string().parse::<Window>().unwrap(), window);
    let corpus = sentences();
    if let Ok(mut encoder) = Encoder::new(&window, &resources)
        && encoder.learn_sparse(&corpus, HeldOut::default(), 1).is_ok()
    {
        let rows = encoder.encode_sparse(&corpus).unwrap();
        assert_eq!(rows.len(), corpus.n_tokens());
        assert!(
            rows.attributes()
                .iter()
                .all(|&attribute| encoder.attribute_name(attribute).is_some())
        );
    }
});

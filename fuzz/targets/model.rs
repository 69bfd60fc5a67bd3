//! A model file whose length and checksum are right, whatever its payload.

#![no_main]

use chunkwright::Tagger;
use chunkwright_fuzz::sentences;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Some((header, payload)) = input.split_at_checked(28) else {
        assert!(Tagger::from_reader(input).is_err());
        return;
    };
    let header = [&header[..16], &(payload.len() as u64).to_le_bytes()].concat();
    let checksum = crc32fast::hash(&[&header, payload].concat()).to_le_bytes();
    let Ok(tagger) = Tagger::from_reader(&[&header, &checksum[..], payload].concat()[..]) else {
        return;
    };
    let corpus = sentences();
    if let Ok(labels) = tagger.tag(&corpus) {
        assert_eq!(labels.len(), corpus.n_tokens());
    }
    let _ = (
        tagger.tag_spans(&corpus),
        tagger.predict_columns(&corpus),
        tagger.summary(),
    );
    Tagger::from_reader(&tagger.to_bytes().unwrap()[..]).unwrap();
});

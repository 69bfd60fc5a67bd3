//! Reading text files and model directories, and what the reduced table keeps.

use std::io::Write;

use rand::RngExt;
use word_vectors::{PieceCounts, WordClasses, WordVectors};

const WIDTH: usize = 20;

/// Random rows in two clusters: those at even indices, and those at odd ones.
fn generate_rows(row_count: usize) -> Vec<[f32; WIDTH]> {
    let mut random = instances::create_rng(1);
    let generate_row = |idx: usize| {
        std::array::from_fn(|column| {
            5.0 + f32::from(column % 2 == idx % 2) + random.random_range(-0.5..0.5)
        })
    };
    (0..row_count).map(generate_row).collect()
}

fn format_lines(words: &[impl AsRef<str>]) -> String {
    let lines = words.iter().zip(generate_rows(words.len()));
    String::from_iter(lines.map(|(word, row)| {
        format!(
            "{} {}\n",
            word.as_ref(),
            row.map(|value| value.to_string()).join(" ")
        )
    }))
}

fn read(bytes: impl AsRef<[u8]>) -> Result<WordVectors, String> {
    WordVectors::read_text("v.txt", bytes.as_ref()).map_err(|error| error.to_string())
}

fn compute_vector(vectors: &WordVectors, word: &str) -> ([f32; WIDTH], PieceCounts) {
    let mut vector = [0.0; WIDTH];
    let counts = vectors.write_vector(word, &mut vector);
    (vector, counts)
}

#[test]
fn similar_rows_stay_similar_and_share_a_class() {
    let words = Vec::from_iter((0..600).map(|idx| format!("w{idx}x")));
    let text = format_lines(&words);
    let read_on = |thread_count| {
        rayon::ThreadPoolBuilder::new()
            .num_threads(thread_count)
            .build()
            .unwrap()
            .install(|| read(&text).unwrap())
    };
    let vectors = read_on(1);
    assert_eq!(
        (vectors.piece_count(), vectors.dimension(), &read_on(3)),
        (600, WIDTH, &vectors)
    );
    let (mut classes, (first, _)) = (WordClasses::new(&vectors), compute_vector(&vectors, "w0x"));
    classes.fit(words[..300].iter().map(String::as_str));
    let find_class = |word: &str| {
        let mut class = String::new();
        classes.write_class(word, &mut class);
        class
    };
    for (idx, word) in words.iter().enumerate() {
        let (vector, _) = compute_vector(&vectors, word);
        assert_eq!(vector[0] * first[0] > 0.1, idx % 2 == 0, "{word}");
        assert_eq!(
            find_class(word)[..1] == find_class("W0X")[..1],
            idx % 2 == 0,
            "{word}"
        );
    }
    assert_eq!(
        (compute_vector(&vectors, "ß").0, &*find_class("ß")),
        ([0.0; WIDTH], "")
    );

    let mut bytes = postcard::to_stdvec(&vectors).unwrap();
    assert_eq!(
        postcard::from_bytes::<WordVectors>(&bytes).unwrap(),
        vectors
    );
    // The dimension stands before the two bytes of the table's length.
    let dimension_idx = bytes.len() - 600 * WIDTH - 3;
    bytes[dimension_idx] += 1;
    assert!(postcard::from_bytes::<WordVectors>(&bytes).is_err());
}

#[test]
fn text_files_read_alike_however_they_are_saved() {
    let text = format_lines(&["the", "Río", "river", "3", "#"]);
    let mut gzip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    gzip.write_all(text.as_bytes()).unwrap();
    let variants = [
        format!("5 {WIDTH}\n{text}").into_bytes(),
        format!(
            "\u{feff}2000000 {WIDTH}\r\n{}\r\n",
            text.replace('\n', " \r\n")
        )
        .into_bytes(),
        text.replace(' ', "\t").trim_end().into(),
        text.replace('í', "i\u{301}").into_bytes(),
        (text.clone() + &format_lines(&[". . .", " "])).into_bytes(),
        format!("\u{feff}{text}")
            .encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect(),
        gzip.finish().unwrap(),
    ];
    for (idx, bytes) in variants.iter().enumerate() {
        assert_eq!(read(bytes), Ok(read(&text).unwrap()), "variant {idx}");
    }
    let counts = compute_vector(&read(&text).unwrap(), "theRío").1;
    assert_eq!(
        counts,
        PieceCounts {
            written: 2,
            lower_case: 1,
            capitalised: 0
        }
    );
}

#[test]
fn invalid_text_files_name_the_line_and_the_cause() {
    let cases: [(&[u8], &str); 9] = [
        (b"", "v.txt: there are no word vectors"),
        (b"a 1 2\nb 1 2\n", "v.txt: all the vectors are equal"),
        (b"a 1 2 3\n\nb 1 2", "v.txt:3: expected 3 numbers, found 2"),
        (b"a 1 2\nb 1 2 3\n", "v.txt:2: expected 2 numbers, found 3"),
        (b"a 1 2\nb 0,5 2\n", "v.txt:2: `0,5` is not a finite number"),
        (b"a 1 2\nb nan 2\n", "v.txt:2: `nan` is not a finite number"),
        (b"a,1,2\nb,3,4\n", "v.txt:1: a vector has 0 numbers"),
        (
            b"2 2\na \0\0\x80\x3f\0\0\0\x40\n",
            "v.txt:2: this is binary data",
        ),
        (
            b"a 1 2\rb 3 4\r",
            "v.txt:1: lines end in a carriage return alone",
        ),
    ];
    for (bytes, expected) in cases {
        let message = read(bytes).unwrap_err();
        assert!(message.starts_with(expected), "{message}");
    }
    let endless = WordVectors::read_text("v.txt", std::io::repeat(b'a'));
    assert!(
        endless
            .unwrap_err()
            .to_string()
            .contains("longer than 1 MiB")
    );
}

#[cfg(feature = "transformers")]
mod transformers {
    use std::fs;
    use std::path::Path;

    use safetensors::Dtype;
    use safetensors::tensor::TensorView;
    use serde_json::{Value, json};

    use super::*;

    fn write_tokenizer(directory: &Path, [normalizer, splitter, decoder, model]: [Value; 4]) {
        let tokenizer = json!({
            "version": "1.0", "truncation": null, "padding": null, "added_tokens": [], "post_processor": null,
            "normalizer": normalizer, "pre_tokenizer": splitter, "decoder": decoder, "model": model,
        });
        fs::write(directory.join("tokenizer.json"), tokenizer.to_string()).unwrap();
    }

    fn write_weights(path: &Path, table_name: &str, dtype: Dtype, row_count: usize) {
        let to_bytes = |&value: &f32| match dtype {
            Dtype::F16 => half::f16::from_f32(value).to_le_bytes().to_vec(),
            Dtype::BF16 => half::bf16::from_f32(value).to_le_bytes().to_vec(),
            _ => value.to_le_bytes().to_vec(),
        };
        let bytes = Vec::from_iter(
            generate_rows(row_count)
                .as_flattened()
                .iter()
                .flat_map(to_bytes),
        );
        let other = TensorView::new(Dtype::F32, vec![1, 2], &[0; 8]).unwrap();
        let table = TensorView::new(dtype, vec![row_count, WIDTH], &bytes).unwrap();
        fs::write(
            path,
            safetensors::serialize(
                [("a.position_embeddings.weight", other), (table_name, table)],
                None,
            )
            .unwrap(),
        )
        .unwrap();
    }

    fn number_tokens(tokens: &[&str]) -> Value {
        Value::from_iter(tokens.iter().copied().zip(0..))
    }

    fn create_word_piece() -> [Value; 4] {
        [
            json!({"type": "BertNormalizer", "clean_text": true, "handle_chinese_chars": true, "strip_accents": null, "lowercase": true}),
            json!({"type": "BertPreTokenizer"}),
            json!({"type": "WordPiece", "prefix": "##", "cleanup": true}),
            json!({"type": "WordPiece", "unk_token": "[UNK]", "continuing_subword_prefix": "##", "max_input_chars_per_word": 100,
                "vocab": number_tokens(&["a", "[UNK]", "read", "er", "reader", "##er"])}),
        ]
    }

    #[test]
    fn each_kind_of_tokenizer_gives_initial_and_continuing_pieces() {
        let metaspace = json!({"type": "Metaspace", "replacement": "▁", "prepend_scheme": "always", "split": true});
        let scored =
            ["▁a", "<unk>", "▁read", "▁er", "▁reader", "er"].map(|token| json!([token, -1.0]));
        let unigram = [
            Value::Null,
            metaspace.clone(),
            metaspace,
            json!({"type": "Unigram", "unk_id": 1, "vocab": scored}),
        ];
        // A byte-level vocabulary must have a character for each byte.
        let alphabet = Vec::from_iter(
            ('!'..='~')
                .chain('¡'..='¬')
                .chain('®'..='Ń')
                .filter(|&one| one != 'a')
                .map(String::from),
        );
        let tokens = Vec::from_iter(
            ["a", "<s>", "Ġread", "Ġer", "Ġreader", "er"]
                .into_iter()
                .chain(alphabet.iter().map(String::as_str)),
        );
        let byte_level = json!({"type": "ByteLevel", "add_prefix_space": false, "trim_offsets": true, "use_regex": true});
        let bpe = [
            Value::Null,
            byte_level.clone(),
            byte_level,
            json!({"type": "BPE", "vocab": number_tokens(&tokens), "merges": ["e r"]}),
        ];
        let cases = [
            (
                create_word_piece(),
                "bert.embeddings.word_embeddings.weight",
                Dtype::F32,
                "RÉADERER",
            ),
            (unigram, "shared.weight", Dtype::BF16, "readerer"),
            (bpe, "wte.weight", Dtype::F16, "readerer"),
        ];
        for (tokenizer, table_name, dtype, word) in cases {
            let directory = tempfile::tempdir().unwrap();
            write_tokenizer(directory.path(), tokenizer);
            write_weights(
                &directory.path().join("model.safetensors"),
                table_name,
                dtype,
                300,
            );
            let vectors = WordVectors::read(directory.path()).unwrap();
            let count_pieces = |word| compute_vector(&vectors, word).1.written;
            assert_eq!(
                [word, "reader", "erer"].map(count_pieces),
                [2, 1, 2],
                "{table_name}"
            );
            let [own, other] = ["read", "er"].map(|other| {
                compute_vector(&vectors, other).0[0] * compute_vector(&vectors, "reader").0[0]
            });
            assert!(own > 0.0 && other < 0.0, "{table_name}");
        }
    }

    #[test]
    fn shards_are_followed_and_incomplete_directories_are_errors() {
        let directory = tempfile::tempdir().unwrap();
        let (path, shard) = (directory.path(), directory.path().join("shard-2"));
        let expect_error = |part: &str| {
            let message = WordVectors::read(path).unwrap_err().to_string();
            assert!(message.contains(part), "{message}");
        };
        let write_index = |shard: &str| {
            let index = json!({"weight_map": {"lm_head.weight": "shard-1", "model.embed_tokens.weight": shard}});
            fs::write(path.join("model.safetensors.index.json"), index.to_string()).unwrap();
        };
        expect_error("there is no tokenizer.json");
        write_tokenizer(path, create_word_piece());
        expect_error("there is no model.safetensors");
        write_index("../shard-2");
        expect_error("is not a file name");
        write_index("shard-2");
        fs::write(&shard, "version 1\noid sha256:00\nsize 5\n").unwrap();
        expect_error("git lfs pull");
        write_weights(&shard, "classifier.weight", Dtype::F32, 6);
        expect_error("there is no embedding table");
        write_weights(&shard, "model.embed_tokens.weight", Dtype::F32, 5);
        expect_error("6 tokens, but the embedding table has 5 rows");
        write_weights(&shard, "model.embed_tokens.weight", Dtype::F32, 6);
        assert_eq!(WordVectors::read(path).unwrap().piece_count(), 6);
        let bytes = fs::read(&shard).unwrap();
        fs::write(&shard, &bytes[..bytes.len() - 20]).unwrap();
        expect_error("truncated");
    }
}

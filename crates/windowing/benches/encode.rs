//! Windows, the rich recipe and class trigrams for 100,000 tokens with a long tail of rare words.

use criterion::{Criterion, Throughput};
use instances::create_rng;
use iob_io::CorpusBuilder;
use rand::RngExt;
use windowing::{ClassNgrams, Encoder, HeldOut, Labels, Resources, Window, sentence_groups};

fn main() {
    let mut random = create_rng(1);
    let mut builder = CorpusBuilder::new("bench");
    for _ in 0..4_000 {
        for _ in 0..25 {
            let rank = 20_000_f64.powf(random.random()) as usize;
            let (word, tag) = (format!("w{rank}"), format!("T{}", rank % 40));
            let label = ["O", "O", "O", "B-DNA", "B-protein"][rank % 5];
            builder.push_token(&[&word, &tag], Some(label)).unwrap();
        }
        builder.end_sentence();
    }
    let corpus = builder.finish().unwrap();
    let window = Window::symmetric([0, 1], 3);
    let (encoder, _) = Encoder::fit(&window, &corpus).unwrap();
    let (labels, sentences) = (Labels::new(&corpus).unwrap(), sentence_groups(&corpus));
    let learn_rich = || {
        let mut rich = Encoder::new(&Window::rich(2), &Resources::default()).unwrap();
        let rows = rich.learn_sparse(&corpus, HeldOut::default(), 1).unwrap();
        (rich, rows)
    };
    let (rich, _) = learn_rich();
    let one_by_one =
        Vec::from_iter((0..corpus.n_sentences()).map(|idx| corpus.select([idx]).unwrap()));

    let mut criterion = Criterion::default().configure_from_args();
    criterion
        .benchmark_group("windowing")
        .throughput(Throughput::Elements(corpus.n_tokens() as u64))
        .bench_function("fit", |bencher| {
            bencher.iter(|| Encoder::fit(&window, &corpus).unwrap());
        })
        .bench_function("encode", |bencher| {
            bencher.iter(|| encoder.encode(&corpus).unwrap());
        })
        .bench_function("rich_learn", |bencher| bencher.iter(learn_rich))
        .bench_function("rich_encode", |bencher| {
            bencher.iter(|| rich.encode_sparse(&corpus).unwrap());
        })
        .bench_function("rich_by_sentence", |bencher| {
            let rows = || {
                one_by_one
                    .iter()
                    .map(|one| rich.encode_sparse(one).unwrap().len())
            };
            bencher.iter(|| rows().sum::<usize>());
        })
        .bench_function("class_trigrams", |bencher| {
            bencher.iter(|| ClassNgrams::new(3, &labels.symbols, &sentences).unwrap());
        });
    criterion.final_summary();
}

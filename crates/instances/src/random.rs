use rand::SeedableRng;

/// The generator behind every seeded choice. Its output is the same on every platform.
pub type SeededRng = rand::rngs::ChaCha8Rng;

/// A generator that depends only on `seed`.
pub fn create_rng(seed: u64) -> SeededRng {
    SeededRng::seed_from_u64(seed)
}

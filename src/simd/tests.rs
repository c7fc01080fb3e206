//! Each kernel that the CPU has gives what the scalar one does.

use std::array::from_fn;

use fastrand::Rng;

use super::{HALVES, LANES, LINE, Lanes, SHORTS, Scalar, Simd, WIDTH, with_widest_simd};
use crate::output::write_only;
use crate::testing::on_each_path;

/// Mostly near the places where a signed or a narrower comparison would go wrong.
fn word(rng: &mut Rng) -> u64 {
    let edges = [0, 1 << 15, 1 << 31, 1 << 63, f64::INFINITY.to_bits(), rng.u64(..)];
    edges[rng.usize(..edges.len())].wrapping_add_signed(rng.i64(-2..=2))
}

fn ordered<T: Ord + Copy>(a: T, b: T) -> (T, T) {
    (a.min(b), a.max(b))
}

/// What every kernel makes of the inputs that a seed gives.
fn results<S: Simd>(simd: S, seed: u64) -> Vec<(&'static str, Vec<u64>)> {
    let rng = &mut Rng::with_seed(seed);
    let mut keys: [u64; WIDTH] = from_fn(|_| word(rng));
    let line: [u64; LINE] = from_fn(|_| word(rng));
    let halves: [u32; HALVES] = from_fn(|_| word(rng) as u32);
    let shorts: [u16; SHORTS] = from_fn(|_| word(rng) as u16);
    let (a, b, bits, position) = (word(rng), word(rng), rng.u16(..), rng.usize(..WIDTH));

    let at_most = simd.at_most(&keys, a);
    keys.sort_unstable();
    let (words, halves_range, shorts_range) =
        (ordered(a, b), ordered(a as u32, b as u32), ordered(a as u16, b as u16));
    let tests = vec![
        at_most.into(),
        simd.rank(&keys, a) as u64,
        simd.rank_half(keys.first_chunk().unwrap(), a) as u64,
        simd.within(&line, words.0, words.1).into(),
        simd.halves_within(&halves, halves_range.0, halves_range.1).into(),
        simd.shorts_within(&shorts, shorts_range.0, shorts_range.1),
    ];

    let (mut shifted_in, mut shifted_out) = (keys, keys);
    simd.shift_in(&mut shifted_in, position, a);
    simd.shift_out(&mut shifted_out, position);
    let mut compressed = [0; LINE];
    simd.compress(&line, bits as u8, &mut compressed);
    let compressed = compressed[..(bits as u8).count_ones() as usize].to_vec();
    let mut widened = vec![0; rng.usize(..=HALVES)];
    simd.widen(&halves, a as u32, write_only(&mut widened));
    let mut kept = [0; HALVES];
    simd.compress_halves(&halves, bits, &mut kept);

    let (x, y) = (simd.load(line.first_chunk().unwrap()), simd.load(line.last_chunk().unwrap()));
    let (partial, present) = simd.load_partial(&line[..rng.usize(..=LANES)]);
    let finite = simd.splat(!(1 << 62));
    let lanes = [
        partial,
        present,
        x.and(y),
        x.xor(simd.splat(a)),
        x.add(y),
        x.upper_halves(),
        x.and(finite).add_f64(y.and(finite)),
        x.equal(y),
        x.greater(y).select(x, y),
        x.rotate(position % LANES),
    ];
    vec![
        ("comparisons", tests),
        ("shift_in", shifted_in.into()),
        ("shift_out", shifted_out.into()),
        ("compress", compressed),
        ("widen", widened),
        (
            "compress_halves",
            kept[..bits.count_ones() as usize].iter().map(|&it| it.into()).collect(),
        ),
        ("lanes", lanes.into_iter().flat_map(Lanes::to_array).collect()),
        ("has_nan", vec![x.has_nan().into()]),
    ]
}

#[test]
fn kernels_agree_with_the_scalar_ones() {
    on_each_path(|| {
        for seed in 0..2000 {
            assert_eq!(
                with_widest_simd!(simd => results(simd, seed)),
                results(Scalar, seed),
                "{seed}"
            );
        }
    });
}

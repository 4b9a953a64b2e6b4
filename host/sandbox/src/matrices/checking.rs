//! Compares products with the schoolbook's. For the fuzz target `matrices`, and for tests.

use super::product::{Layout, Numbers, Product};

/// Sizes at the edges of vectors, tiles and integers.
const SIZES: [u32; 16] = [
    0,
    1,
    2,
    3,
    7,
    16,
    17,
    33,
    65,
    257,
    513,
    1025,
    1 << 16,
    1 << 30,
    1 << 31,
    u32::MAX,
];
const MAX_NUMBERS: u64 = 1 << 16;
const MAX_MULTIPLICATIONS: u64 = 1 << 20;
/// Bits that no product of the numbers used here has.
const ODD_NAN: u32 = 0xffa3_0201;

/// The first bytes choose the shapes, and the rest the numbers. Says whether there was a product to compare.
pub fn compare(data: &[u8]) -> bool {
    let Some((&[flags, rows, depth, columns, lefts, rights], seed @ [_, ..])) =
        data.split_first_chunk()
    else {
        return false;
    };
    let flag = |bit: u8| flags >> bit & 1 == 1;
    let size = |byte: u8| SIZES[usize::from(byte % 16)];
    let numbers = if flag(0) {
        Numbers::Integers
    } else {
        Numbers::Floats
    };
    // Floats are small whole numbers, so that the order of their sums does not matter.
    let number = |index: usize| seed[index % seed.len()].wrapping_add((index / 97) as u8);
    let float = |index: usize| match number(index) {
        0x80 if flag(1) => f32::from_bits(ODD_NAN),
        byte => byte.cast_signed().into(),
    };
    let factor = |rows: u32, columns: u32, choice: u8| {
        let mut layout = Layout {
            rows,
            columns,
            by_columns: choice & 1 == 1,
            stride: 0,
        };
        let [lines, length] = layout.as_stored([rows, columns]);
        layout.stride = length
            .wrapping_add([0, 0, 1, 5, 0, 0, u32::MAX, 1 << 31][usize::from(choice >> 1 & 7)]);
        let needed =
            u64::from(lines.saturating_sub(1)) * u64::from(layout.stride) + u64::from(length);
        let count = needed
            .min(MAX_NUMBERS)
            .saturating_sub((choice >= 240).into()) as usize;
        // Where the list starts, so that some are not aligned.
        let start = usize::from(choice >> 4 & 1);
        let mut bytes = vec![0; start];
        match numbers {
            Numbers::Floats => bytes.extend((0..count).flat_map(|it| float(it).to_le_bytes())),
            Numbers::Integers => bytes.extend((0..count).map(number)),
        }
        let fits = layout.stride >= length && (lines == 0 || length == 0 || needed <= count as u64);
        (layout, bytes, start, fits)
    };
    let [rows, depth, columns] = [rows, depth, columns].map(size);
    let (left, lefts, left_start, left_fits) = factor(rows, depth, lefts);
    let (right, rights, right_start, right_fits) = factor(depth, columns, rights);
    let product = Product::of(
        numbers,
        (left, &lefts[left_start..]),
        (right, &rights[right_start..]),
    );
    assert_eq!(
        product.is_ok(),
        left_fits && right_fits,
        "{left:?} {right:?}"
    );
    let work = |it: &Product| (it.bytes() / 4).saturating_mul(depth.max(1).into());
    let Some(product) = product.ok().filter(|it| work(it) <= MAX_MULTIPLICATIONS) else {
        return false;
    };
    let Ok(result) = product.compute(|_| Ok::<_, std::convert::Infallible>(()));
    assert_eq!(result.len() as u64, product.bytes());
    let at = |layout: Layout, place: [usize; 2]| {
        let [line, along] = layout.as_stored(place);
        line * layout.stride as usize + along
    };
    for (index, found) in result.as_chunks().0.iter().enumerate() {
        let (row, column) = (index / columns as usize, index % columns as usize);
        let pairs = (0..depth as usize).map(|it| (at(left, [row, it]), at(right, [it, column])));
        let is_right = match numbers {
            Numbers::Integers => {
                let terms =
                    pairs.map(|(a, b)| i32::from(number(a)) * i32::from(number(b).cast_signed()));
                i32::from_le_bytes(*found) == terms.fold(0, i32::wrapping_add)
            }
            Numbers::Floats => {
                let sum: f64 = pairs.map(|(a, b)| f64::from(float(a) * float(b))).sum();
                let slack = if depth > 1024 { f64::from(depth) } else { 0.0 };
                match sum.is_nan() {
                    true => u32::from_le_bytes(*found) == 0x7fc0_0000,
                    false => (f64::from(f32::from_le_bytes(*found)) - sum).abs() <= slack,
                }
            }
        };
        assert!(
            is_right,
            "{numbers:?} {left:?} {right:?} at {row}, {column}"
        );
    }
    !result.is_empty()
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng, rngs::ChaCha20Rng};

    use super::*;

    #[test]
    fn products_are_the_schoolbooks_and_bad_shapes_are_refused() {
        let mut random = ChaCha20Rng::seed_from_u64(0);
        let compared = (0..1_500).filter(|_| compare(&random.random::<[u8; 32]>()));
        assert!(compared.count() > 150);
    }

    #[test]
    fn the_largest_bytes_do_not_saturate() {
        let line = |rows, columns| Layout {
            rows,
            columns,
            by_columns: false,
            stride: columns,
        };
        let (lefts, rights) = ([255; 4_099], [(-127i8).cast_unsigned(); 4_099]);
        let product = Product::of(
            Numbers::Integers,
            (line(1, 4_099), &lefts),
            (line(4_099, 1), &rights),
        );
        let result = product.unwrap().compute(|_| Ok::<_, ()>(()));
        assert_eq!(result.unwrap(), (255 * -127 * 4_099i32).to_le_bytes());
    }
}

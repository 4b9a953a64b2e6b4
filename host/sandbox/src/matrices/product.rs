//! Checks the shapes of a product, and computes it a tile at a time.

use std::ops::Range;

use gemm_common::{Parallelism, pulp::Arch};
use wasmtime::component::{ComponentType, Lift};

/// A tile takes about a millisecond, and so the clock is never far away. Rows left over are shared
/// among the tiles, since each tile of rows reads the whole right factor.
const TILE_ROWS: usize = 256;
const TILE_COLUMNS: usize = 512;
/// A float holds a sum of this many products of bytes exactly. So integers take the same kernel, which,
/// unlike the integer instructions of older CPUs, never saturates.
const TILE_DEPTH: usize = 512;
const MULTIPLICATIONS_PER_FUEL: usize = 16;
const CANONICAL_NAN: u32 = 0x7fc0_0000;

#[derive(Clone, Copy, Debug, ComponentType, Lift)]
#[component(record)]
pub struct Layout {
    pub rows: u32,
    pub columns: u32,
    #[component(name = "by-columns")]
    pub by_columns: bool,
    pub stride: u32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Numbers {
    Floats,
    Integers,
}

#[derive(Clone, Copy)]
enum Element {
    Float,
    Unsigned,
    Signed,
}

impl Element {
    fn size(self) -> usize {
        match self {
            Self::Float => 4,
            Self::Unsigned | Self::Signed => 1,
        }
    }

    /// With the widest vectors that the CPU has.
    fn convert(self, bytes: &[u8], floats: &mut [f32]) {
        let floats = floats.iter_mut();
        Arch::new().dispatch(
            #[inline(always)]
            || match self {
                Self::Float => (floats.zip(bytes.as_chunks().0))
                    .for_each(|(to, it)| *to = f32::from_le_bytes(*it)),
                Self::Unsigned => floats.zip(bytes).for_each(|(to, it)| *to = f32::from(*it)),
                Self::Signed => floats
                    .zip(bytes)
                    .for_each(|(to, it)| *to = f32::from(it.cast_signed())),
            },
        );
    }
}

/// Its layout lies within its bytes.
struct Factor<'a> {
    layout: Layout,
    element: Element,
    bytes: &'a [u8],
}

/// Floats, and the steps from one row to the next and from one column to the next.
#[derive(Clone, Copy)]
struct Tile<'a> {
    values: &'a [f32],
    shape: [usize; 2],
    steps: [usize; 2],
}

impl<'a> Factor<'a> {
    fn of(
        side: &str,
        element: Element,
        (layout, bytes): (Layout, &'a [u8]),
    ) -> Result<Self, String> {
        let Layout {
            rows,
            columns,
            stride,
            ..
        } = layout;
        let [lines, length] = layout.as_stored([rows, columns]).map(u64::from);
        let count = (bytes.len() / element.size()) as u64;
        if u64::from(stride) < length {
            return Err(format!(
                "the {side} matrix has lines of {length} numbers, and a stride of only {stride}"
            ));
        }
        // Of 32 bits each, these cannot overflow.
        if lines * length > 0 && (lines - 1) * u64::from(stride) + length > count {
            return Err(format!(
                "the {side} matrix, {rows} by {columns} with a stride of {stride}, reaches past its {count} numbers"
            ));
        }
        Ok(Self {
            layout,
            element,
            bytes,
        })
    }

    /// In place where it holds aligned floats, and else converted into `room`. The ranges are not empty.
    fn tile<'b>(&'b self, ranges: [Range<usize>; 2], room: &'b mut Vec<f32>) -> Tile<'b> {
        let shape = ranges.each_ref().map(|range| range.len());
        let [lines, along] = self.layout.as_stored(ranges);
        let (size, stride) = (self.element.size(), self.layout.stride as usize);
        let [start, end] = [(lines.start, along.start), (lines.end - 1, along.end)]
            .map(|(line, place)| (line * stride + place) * size);
        let bytes = &self.bytes[start..end];
        let (values, stride) = match (self.element, bytemuck::try_cast_slice(bytes)) {
            (Element::Float, Ok(floats)) if cfg!(target_endian = "little") => (floats, stride),
            _ => {
                room.resize(lines.len() * along.len(), 0.0);
                for (line, floats) in bytes
                    .chunks(stride * size)
                    .zip(room.chunks_mut(along.len()))
                {
                    self.element.convert(line, floats);
                }
                (&room[..], along.len())
            }
        };
        Tile {
            values,
            shape,
            steps: self.layout.as_stored([stride, 1]),
        }
    }
}

impl Layout {
    /// Turns what is said of rows and columns into what is said of lines and the places along them, and back.
    pub fn as_stored<T>(&self, [first, second]: [T; 2]) -> [T; 2] {
        match self.by_columns {
            true => [second, first],
            false => [first, second],
        }
    }
}

/// Two factors that fit each other.
pub struct Product<'a> {
    numbers: Numbers,
    left: Factor<'a>,
    right: Factor<'a>,
}

impl<'a> Product<'a> {
    pub fn of(
        numbers: Numbers,
        left: (Layout, &'a [u8]),
        right: (Layout, &'a [u8]),
    ) -> Result<Self, String> {
        let (columns, rows) = (left.0.columns, right.0.rows);
        if columns != rows {
            return Err(format!(
                "the left matrix has {columns} columns, and the right one {rows} rows"
            ));
        }
        let elements = match numbers {
            Numbers::Floats => [Element::Float; 2],
            Numbers::Integers => [Element::Unsigned, Element::Signed],
        };
        Ok(Self {
            numbers,
            left: Factor::of("left", elements[0], left)?,
            right: Factor::of("right", elements[1], right)?,
        })
    }

    /// Of the result. The tiles take 3 MiB at most beside it.
    pub fn bytes(&self) -> u64 {
        let count = u64::from(self.left.layout.rows) * u64::from(self.right.layout.columns);
        count.saturating_mul(4)
    }

    /// `pay` gets the price in fuel of each step before it is taken. There must be memory for [`Self::bytes`].
    pub fn compute<E>(&self, mut pay: impl FnMut(u64) -> Result<(), E>) -> Result<Vec<u8>, E> {
        let (left, right) = (self.left.layout, self.right.layout);
        let [rows, depth, width] = [left.rows, left.columns, right.columns].map(|it| it as usize);
        pay(self.bytes() / 4)?;
        let mut result = vec![0; self.bytes() as usize];
        if result.is_empty() || depth == 0 {
            return Ok(result);
        }
        let [mut lefts, mut rights, mut part] = [const { Vec::new() }; 3];
        for rows in pieces(rows, rows.div_ceil((rows / TILE_ROWS).max(1))) {
            for depth in pieces(depth, TILE_DEPTH) {
                let left = self.left.tile([rows.clone(), depth.clone()], &mut lefts);
                for columns in pieces(width, TILE_COLUMNS) {
                    let (m, k, n) = (rows.len(), depth.len(), columns.len());
                    pay((m * k * n / MULTIPLICATIONS_PER_FUEL + m * k + k * n) as u64)?;
                    let right = (self.right).tile([depth.clone(), columns.clone()], &mut rights);
                    multiply(left, right, &mut part);
                    for (row, part) in rows.clone().zip(part.chunks(n)) {
                        let sums = &mut result.as_chunks_mut().0[row * width..][columns.clone()];
                        self.add(sums, part);
                    }
                }
            }
        }
        Ok(result)
    }

    fn add(&self, sums: &mut [[u8; 4]], part: &[f32]) {
        let pairs = sums.iter_mut().zip(part);
        match self.numbers {
            Numbers::Floats => pairs.for_each(|(sum, part)| {
                let new = f32::from_le_bytes(*sum) + part;
                *sum = if new.is_nan() {
                    CANONICAL_NAN
                } else {
                    new.to_bits()
                }
                .to_le_bytes();
            }),
            Numbers::Integers => pairs.for_each(|(sum, part)| {
                // SAFETY: it is a sum of at most `TILE_DEPTH` products of bytes, and so fits. With `as`,
                // which saturates, the loop is not vectorised.
                let part = unsafe { part.to_int_unchecked() };
                *sum = i32::from_le_bytes(*sum).wrapping_add(part).to_le_bytes();
            }),
        }
    }
}

fn pieces(length: usize, most: usize) -> impl Iterator<Item = Range<usize>> {
    (0..length)
        .step_by(most)
        .map(move |start| start..length.min(start + most))
}

impl Tile<'_> {
    fn transposed(mut self) -> Self {
        self.shape.reverse();
        self.steps.reverse();
        self
    }

    fn is_within_its_values(&self) -> bool {
        let ([rows, columns], [down, across]) = (self.shape, self.steps);
        (rows - 1) * down + (columns - 1) * across < self.values.len()
    }
}

/// Leaves the product in `out`, by rows, with the widest vectors that the CPU has.
fn multiply(left: Tile, right: Tile, out: &mut Vec<f32>) {
    let (rows, columns) = (left.shape[0], right.shape[1]);
    out.resize(rows * columns, 0.0);
    // The kernel's vectors run down its first factor. Where they would cross the lines of a large one, it is three times slower.
    let (first, second, steps) = match right.steps[1] == 1 || rows >= columns {
        true => (right.transposed(), left.transposed(), [1, columns]),
        false => (left, right, [columns, 1]),
    };
    let fits = first.shape[1] == second.shape[0];
    assert!(fits && first.is_within_its_values() && second.is_within_its_values());
    let [steps, firsts, seconds] =
        [steps, first.steps, second.steps].map(|it| it.map(usize::cast_signed));
    // SAFETY: it reads only the places that were just checked, and writes the `rows * columns` numbers of `out`.
    #[rustfmt::skip]
    unsafe {
        gemm_f32::gemm::f32::get_gemm_fn()(
            first.shape[0], second.shape[1], first.shape[1],
            out.as_mut_ptr(), steps[1], steps[0], false,
            first.values.as_ptr(), firsts[1], firsts[0],
            second.values.as_ptr(), seconds[1], seconds[0],
            0.0, 1.0, false, false, false, Parallelism::None,
        );
    };
}

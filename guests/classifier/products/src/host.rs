//! Products of rten's matrices, through the host's `matrices`.

use std::mem::MaybeUninit;

use agent::handler::matrices::{self, Layout};
use bytemuck::{Pod, cast_slice};
use rten_tensor::{AssumeInit, Layout as _, Matrix, MatrixLayout, prelude::*};

use crate::GemmResult;

wit_bindgen::generate!({ path: "../../../wit", world: "matrix-products" });

/// A matrix, and the zero points of its rows if it is on the left, or else of its columns.
pub type Factor<'a, T> = (Matrix<'a, T>, Option<&'a [T]>);

/// Writes the product times a number. The result has the product's size.
pub type Multiply<L, R, O> =
    for<'a> fn(&'a mut [MaybeUninit<O>], Factor<L>, Factor<R>, f32) -> GemmResult<&'a mut [O]>;

pub fn floats<'a>(
    out: &'a mut [MaybeUninit<f32>],
    (left, _): Factor<f32>,
    (right, _): Factor<f32>,
    scale: f32,
) -> GemmResult<&'a mut [f32]> {
    let product = handed_over(left, |left, lefts| {
        handed_over(right, |right, rights| {
            matrices::multiply(left, lefts, right, rights)
        })
    })?;
    Ok(fill(out, &product, |it| scale * f32::from_le_bytes(it)))
}

/// Zero points are taken out afterwards, by the sums of the left's rows and the right's columns.
pub fn integers<'a>(
    out: &'a mut [MaybeUninit<i32>],
    (left, left_zeros): Factor<u8>,
    (right, right_zeros): Factor<i8>,
    _: f32,
) -> GemmResult<&'a mut [i32]> {
    let (rows, depth, columns) = (left.rows(), left.cols(), right.cols());
    // A last row of ones has the host add up the columns.
    let mut lefts = left.to_vec();
    lefts.resize((rows + 1) * depth, 1);
    let product = handed_over(right, |right, rights| {
        matrices::multiply_integers(by_rows(rows + 1, depth), &lefts, right, rights)
    })?;
    let (product, sums) = product.split_at(4 * out.len());
    let sums = Vec::from_iter(sums.as_chunks().0.iter().map(|it| i32::from_le_bytes(*it)));
    let zero = |column: usize| right_zeros.map_or(0, |it| i32::from(it[column]));
    let right_zeros = Vec::from_iter((0..columns).map(zero));
    let product = product.as_chunks().0;
    assert!(out.len() == rows * columns && sums.len() == columns);
    for index in 0..rows {
        let zero = left_zeros.map_or(0, |it| i32::from(it[index]));
        let own = lefts[index * depth..][..depth].iter();
        let own = own.map(|it| i32::from(*it)).sum::<i32>() - zero * depth as i32;
        let row = &mut out[index * columns..][..columns];
        let product = &product[index * columns..][..columns];
        for at in 0..columns {
            row[at]
                .write(i32::from_le_bytes(product[at]) - zero * sums[at] - right_zeros[at] * own);
        }
    }
    // SAFETY: the rows cover `out`, and each has been written whole.
    Ok(unsafe { out.assume_init() })
}

fn by_rows(rows: usize, columns: usize) -> Layout {
    Layout {
        rows: rows as u32,
        columns: columns as u32,
        by_columns: false,
        stride: columns as u32,
    }
}

/// In place, if its rows or its columns have no gaps.
fn handed_over<T: Pod, R>(matrix: Matrix<T>, take: impl FnOnce(Layout, &[u8]) -> R) -> R {
    let plain = by_rows(matrix.rows(), matrix.cols());
    let (by_columns, stride) = match matrix.strides() {
        [stride, 1] if stride >= matrix.cols() => (false, stride),
        [1, stride] if stride >= matrix.rows() => (true, stride),
        _ => return take(plain, cast_slice(&matrix.to_vec())),
    };
    let layout = Layout {
        by_columns,
        stride: stride as u32,
        ..plain
    };
    // SAFETY: the gaps belong to the same tensor, which nothing writes while an operator reads it.
    take(layout, cast_slice(unsafe { matrix.storage().as_slice() }))
}

fn fill<'a, T>(
    out: &'a mut [MaybeUninit<T>],
    bytes: &[u8],
    read: impl Fn([u8; 4]) -> T,
) -> &'a mut [T] {
    let numbers = bytes.as_chunks().0;
    assert_eq!(numbers.len(), out.len());
    for (it, number) in out.iter_mut().zip(numbers) {
        it.write(read(*number));
    }
    // SAFETY: the loop has written every one.
    unsafe { out.assume_init() }
}

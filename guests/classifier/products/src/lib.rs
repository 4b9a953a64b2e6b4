//! The names by which rten multiplies matrices. [`host`] does the work.

mod host;

use std::{
    mem::MaybeUninit,
    ops::{Add, Mul},
};

use rten_base::{byte_cast::FromByteArray, num::Identities};
use rten_tensor::{AssumeInit, Matrix, NdTensor, NdTensorView, prelude::*};

pub type GemmResult<T = ()> = Result<T, String>;

pub trait GemmInT: Copy + Default + Send + Sync + Identities + FromByteArray {}
impl GemmInT for f32 {}
impl GemmInT for u8 {}
impl GemmInT for i8 {}

pub trait GemmOutT: GemmOut + PartialEq + Mul<Output = Self> + Add<Output = Self> {}
pub trait GemmOut: Copy + Default + Send + Sync + Identities + FromByteArray {}
impl GemmOut for f32 {}
impl GemmOut for i32 {}
impl GemmOutT for f32 {}
impl GemmOutT for i32 {}

#[derive(Clone, Copy, Debug)]
pub struct QuantParams<'a, T> {
    /// One for each row of a left factor, or each column of a right one.
    pub zero_point: &'a [T],
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum BiasVector<'a, T> {
    Column(&'a [T]),
    Row(&'a [T]),
}

/// A copy of a factor that is used more than once. The host needs no special layout.
#[derive(Clone)]
pub struct Kept<T, const IS_LEFT: bool> {
    values: NdTensor<T, 2>,
    zero_points: Option<Vec<T>>,
}
pub type PackedAMatrix<T> = Kept<T, true>;
pub type PackedBMatrix<T> = Kept<T, false>;

impl<T, const IS_LEFT: bool> Kept<T, IS_LEFT> {
    fn of(values: Matrix<T>, quant: Option<QuantParams<T>>) -> Self
    where
        T: Copy,
    {
        Self {
            values: values.to_tensor(),
            zero_points: quant.map(|it| it.zero_point.to_vec()),
        }
    }

    fn factor(&self) -> host::Factor<'_, T> {
        (self.values.view(), self.zero_points.as_deref())
    }

    /// A buffer for rten to use again, of which there is none.
    pub fn into_vec(self) -> Vec<u32> {
        Vec::new()
    }
}

#[derive(Clone, Copy)]
pub enum GemmInputA<'a, T> {
    Unpacked(Matrix<'a, T>),
    Packed(&'a PackedAMatrix<T>),
}

#[derive(Clone, Copy)]
pub enum GemmInputB<'a, T> {
    Unpacked(Matrix<'a, T>),
    Packed(&'a PackedBMatrix<T>),
    Im2Col(&'a Im2Col<'a, T>),
}

#[derive(Clone)]
pub struct GemmOptions<'a, L, R, O> {
    pub alpha: f32,
    pub beta: O,
    pub bias: Option<BiasVector<'a, O>>,
    pub a_quant: Option<QuantParams<'a, L>>,
    pub b_quant: Option<QuantParams<'a, R>>,
}

#[derive(Clone)]
pub struct GemmUninitOptions<'a, L, R, O> {
    pub alpha: f32,
    pub bias: Option<BiasVector<'a, O>>,
    pub a_quant: Option<QuantParams<'a, L>>,
    pub b_quant: Option<QuantParams<'a, R>>,
}

impl<L, R, O: Default> Default for GemmOptions<'_, L, R, O> {
    fn default() -> Self {
        Self {
            alpha: 1.0,
            beta: O::default(),
            bias: None,
            a_quant: None,
            b_quant: None,
        }
    }
}

impl<L, R, O> Default for GemmUninitOptions<'_, L, R, O> {
    fn default() -> Self {
        Self {
            alpha: 1.0,
            bias: None,
            a_quant: None,
            b_quant: None,
        }
    }
}

pub struct GemmExecutor<L = f32, R = L, O = L>(host::Multiply<L, R, O>);

impl Default for GemmExecutor<f32, f32, f32> {
    fn default() -> Self {
        Self(host::floats)
    }
}

impl Default for GemmExecutor<u8, i8, i32> {
    fn default() -> Self {
        Self(host::integers)
    }
}

impl<L: GemmInT, R: GemmInT, O: GemmOutT> GemmExecutor<L, R, O> {
    pub fn new() -> Self
    where
        Self: Default,
    {
        Self::default()
    }

    /// Writes `alpha * left * right + bias`.
    pub fn gemm_uninit<'a>(
        &self,
        out: &'a mut [MaybeUninit<O>],
        left: GemmInputA<L>,
        right: GemmInputB<R>,
        options: GemmUninitOptions<L, R, O>,
    ) -> GemmResult<&'a mut [O]> {
        let left = match left {
            GemmInputA::Unpacked(it) => (it, options.a_quant.map(|it| it.zero_point)),
            GemmInputA::Packed(it) => it.factor(),
        };
        let right = match right {
            GemmInputB::Unpacked(it) => (it, options.b_quant.map(|it| it.zero_point)),
            GemmInputB::Packed(it) => it.factor(),
            GemmInputB::Im2Col(_) => return Err("convolutions are not supported".into()),
        };
        let (rows, columns) = (left.0.size(0), right.0.size(1));
        let fits = match options.bias {
            Some(BiasVector::Row(bias)) => bias.len() == columns,
            Some(BiasVector::Column(bias)) => bias.len() == rows,
            None => true,
        };
        if !fits || out.len() != rows * columns {
            return Err("a bias or a result does not have the product's shape".into());
        }
        let out = self.0(out, left, right, options.alpha)?;
        for (index, row) in out.chunks_mut(columns.max(1)).enumerate() {
            match options.bias {
                Some(BiasVector::Row(bias)) => {
                    (row.iter_mut().zip(bias)).for_each(|(it, bias)| *it = *it + *bias);
                }
                Some(BiasVector::Column(bias)) => {
                    row.iter_mut().for_each(|it| *it = *it + bias[index]);
                }
                None => break,
            }
        }
        Ok(out)
    }

    /// The same, added to `beta * out`.
    pub fn gemm(
        &self,
        out: &mut [O],
        left: GemmInputA<L>,
        right: GemmInputB<R>,
        options: GemmOptions<L, R, O>,
    ) -> GemmResult {
        let (mut room, beta) = (Box::new_uninit_slice(out.len()), options.beta);
        let options = GemmUninitOptions {
            alpha: options.alpha,
            bias: options.bias,
            a_quant: options.a_quant,
            b_quant: options.b_quant,
        };
        let product = self.gemm_uninit(&mut room, left, right, options)?;
        for (it, product) in out.iter_mut().zip(product) {
            *it = match beta == O::zero() {
                true => *product,
                false => *product + beta * *it,
            };
        }
        Ok(())
    }

    pub fn batched_gemm_uninit<'a>(
        &self,
        out: &'a mut [MaybeUninit<O>],
        left: &[GemmInputA<L>],
        right: &[GemmInputB<R>],
        options: GemmUninitOptions<L, R, O>,
    ) -> GemmResult<&'a mut [O]> {
        let size = out.len().checked_div(left.len()).unwrap_or(0);
        if left.len() != right.len() || size * left.len() != out.len() {
            return Err("two batches and their result differ in length".into());
        }
        for (out, (left, right)) in out.chunks_mut(size.max(1)).zip(left.iter().zip(right)) {
            self.gemm_uninit(out, *left, *right, options.clone())?;
        }
        // SAFETY: the chunks cover `out`, and each has been written whole.
        Ok(unsafe { out.assume_init() })
    }

    pub fn prepack_b(&self, right: Matrix<R>) -> PackedBMatrix<R> {
        Kept::of(right, None)
    }

    pub fn prepack_b_quantized(
        &self,
        right: Matrix<R>,
        quant: QuantParams<R>,
    ) -> GemmResult<PackedBMatrix<R>> {
        Ok(Kept::of(right, Some(quant)))
    }

    pub fn prepack_a_in<A>(&self, _: A, left: Matrix<L>) -> PackedAMatrix<L> {
        Kept::of(left, None)
    }

    pub fn prepack_b_in<A>(&self, _: A, right: Matrix<R>) -> PackedBMatrix<R> {
        Kept::of(right, None)
    }

    pub fn prepack_a_quantized_in<A>(
        &self,
        _: A,
        left: Matrix<L>,
        quant: QuantParams<L>,
    ) -> GemmResult<PackedAMatrix<L>> {
        Ok(Kept::of(left, Some(quant)))
    }

    pub fn prepack_b_quantized_in<A>(
        &self,
        _: A,
        right: Matrix<R>,
        quant: QuantParams<R>,
    ) -> GemmResult<PackedBMatrix<R>> {
        self.prepack_b_quantized(right, quant)
    }

    /// The host's integers are exact.
    pub fn may_saturate(&self) -> bool {
        false
    }

    pub fn im2col_col_count_step(&self) -> usize {
        1
    }

    pub fn im2col_row_count_step(&self) -> usize {
        1
    }
}

/// rten's convolutions need this to compile. The classifier does not load them.
pub struct Im2Col<'a, T> {
    pub image: NdTensorView<'a, T, 3>,
    pub n_rows: usize,
    pub n_cols: usize,
    pub row_offsets: RowOffsets,
    pub col_offsets: ColOffsets,
    pub max_y_offset: i32,
    pub max_x_offset: i32,
}

pub struct RowOffsets {
    pub chan: Vec<i32>,
    pub y: Vec<i32>,
    pub x: Vec<i32>,
}

pub struct ColOffsets {
    pub y: Vec<i32>,
    pub x: Vec<i32>,
}

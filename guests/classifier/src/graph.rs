//! Loads and runs the ONNX graph.

use rten::{Model, ModelOptions, NodeId, OpRegistry, op_registry};
use rten_tensor::{AsView, NdTensor, Tensor};
use tokenizers::Encoding;

use crate::{Result, files::Source, onnx};

const REMEDY: &str = "export the model again with `host build FOLDER --output FOLDER`";

type Column = fn(&Encoding) -> &[u32];

pub struct Graph {
    pub source: Source,
    model: Model,
    inputs: Vec<(NodeId, Column)>,
    output: NodeId,
}

/// What exports of transformer encoders use, in floats or in 8-bit integers.
#[rustfmt::skip]
fn operators() -> OpRegistry {
    op_registry!(
        Abs, Add, And, ArgMax, Cast, CastLike, Ceil, Clip, Concat, ConstantOfShape, Cos, CumSum, Div,
        Equal, Erf, Exp, Expand, Flatten, Floor, Gather, GatherElements, GatherND, Gelu, Gemm, Greater,
        GreaterOrEqual, Identity, If, IsInf, IsNaN, LayerNormalization, Less, LessOrEqual, Log, MatMul,
        Max, Min, Mod, Mul, Neg, Not, Or, Pow, Range, Reciprocal, ReduceMax, ReduceMean, ReduceSum, Relu,
        Reshape, ScatterND, Shape, Sigmoid, Sign, Sin, Slice, Softmax, Split, Sqrt, Squeeze, Sub, Tanh,
        Tile, Transpose, Trilu, Unsqueeze, Where,
        DequantizeLinear, DynamicQuantizeLinear, MatMulInteger, QuantizeLinear
    )
}

impl Graph {
    /// `weights` are the files that hold the graph's external data.
    pub fn load(source: Source, weights: &[Source]) -> Result<Self> {
        let mut options = ModelOptions::with_ops(operators());
        for file in weights {
            let name = file.name.rsplit('/').next().unwrap_or_default();
            options.external_data(name, file.bytes()?);
        }
        let mut bytes = source.bytes()?;
        let outline = onnx::part_weights(&mut bytes);
        let outline = outline
            .ok_or_else(|| source.blame("it is cut short or is not ONNX; download it again"))?;
        options.external_data(onnx::WEIGHTS, bytes);
        let model = options.load(outline);
        let model = model.map_err(|why| source.blame(format!("{why}; {REMEDY}")))?;

        let input = |&id: &NodeId| {
            let column: Column = match model.node_info(id).and_then(|it| it.name()) {
                Some("input_ids") => Encoding::get_ids,
                Some("attention_mask") => Encoding::get_attention_mask,
                Some("token_type_ids") => Encoding::get_type_ids,
                other => {
                    let name = other.unwrap_or_default();
                    return Err(format!("no tokenizer gives its input `{name}`; {REMEDY}"));
                }
            };
            Ok((id, column))
        };
        let inputs: Result<_> = model.input_ids().iter().map(input).collect();
        let output = (model.find_node("logits")).or(model.output_ids().first().copied());
        Ok(Self {
            inputs: inputs.map_err(|why| source.blame(why))?,
            output: output.ok_or_else(|| source.blame(format!("it has no output; {REMEDY}")))?,
            model,
            source,
        })
    }

    pub fn logits(&self, window: &Encoding) -> Result<Vec<f32>> {
        self.source.enter();
        let input = |&(id, column): &(NodeId, Column)| {
            let numbers: Vec<i32> = column(window).iter().map(|&it| it as i32).collect();
            (id, NdTensor::from_data([1, numbers.len()], numbers).into())
        };
        let inputs = self.inputs.iter().map(input).collect();
        let ran = self.model.run_n(inputs, [self.output], None);
        let [logits] = ran.map_err(|why| self.source.blame(format!("it cannot be run ({why})")))?;
        let logits: Tensor<f32> = logits.try_into().map_err(|why| self.source.blame(why))?;
        Ok(logits.to_vec())
    }
}

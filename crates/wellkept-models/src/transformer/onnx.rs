//! Finds the tensors of an ONNX file that PyTorch exported and ONNX Runtime quantised, without reading them.

use std::{
    collections::HashMap,
    fs::File,
    io::{self, BufReader},
};

use rten_onnx::{
    onnx::{DataType, ModelProto, NodeProto, TensorProto},
    protobuf::{
        DecodeMessage, ErrorKind, OwnedValues, ProtobufError, ReadPos, ReadValue, ValueReader,
    },
};

use super::weights::{Format, Tensor};

/// The tensors in `file`, by their names in PyTorch. Those in a form that we do not know are left out.
pub(super) fn tensors(file: &File) -> io::Result<HashMap<String, Tensor>> {
    let values = ValueReader::new(ReadPos::new(BufReader::new(file)));
    let reader = Locator { values, length: file.metadata()?.len() };
    let graph = ModelProto::decode(reader).map_err(io::Error::other)?.graph.unwrap_or_default();
    let named = graph.initializer.iter().filter_map(|one| Some((one.name.as_deref()?, one)));
    let stored = Stored(named.collect());
    let vectors = stored.0.keys().filter_map(|&name| Some((name.into(), stored.vector(name)?)));
    let tables = stored.0.keys().filter_map(|name| stored.table(name));
    let matrices = graph.node.iter().filter_map(|node| stored.matrix(node));
    Ok(vectors.chain(tables).chain(matrices).collect())
}

/// The tensors by their names in the graph. `NAME_quantized` goes with `NAME_scale` and `NAME_zero_point`.
struct Stored<'a>(HashMap<&'a str, &'a TensorProto>);

impl Stored<'_> {
    fn vector(&self, name: &str) -> Option<Tensor> {
        let ([length], offset) = self.locate(name, DataType::FLOAT)?;
        Some(Tensor { size: [1, length], offset, format: Format::Floats })
    }

    fn table(&self, name: &str) -> Option<(String, Tensor)> {
        let (size, offset) = self.locate(name, DataType::UINT8)?;
        let scale = *self.scales(name)?.first()?;
        let name = name.strip_suffix("_quantized")?;
        let zero = *self.0.get(&*format!("{name}_zero_point"))?.int32_data.first()?;
        let format = Format::Bytes { scale, zero: zero.try_into().ok()? };
        Some((name.into(), Tensor { size, offset, format }))
    }

    /// A matrix has lost its name in the export, but the node that multiplies by it is named after its layer.
    /// Its zero points are taken to be zero.
    fn matrix(&self, node: &NodeProto) -> Option<(String, Tensor)> {
        let layer = node.name.as_deref()?.strip_prefix('/')?.strip_suffix("/MatMul_quant")?;
        let name = node.input.get(1)?;
        let ([inputs, outputs], offset) = self.locate(name, DataType::INT8)?;
        let scales = self.scales(name).filter(|scales| scales.len() == outputs)?;
        let format = Format::Quantised { scales: scales.into() };
        let tensor = Tensor { size: [outputs, inputs], offset, format };
        Some((format!("{}.weight", layer.replace('/', ".")), tensor))
    }

    fn scales(&self, name: &str) -> Option<&[f32]> {
        Some(&self.0.get(&*format!("{}_scale", name.strip_suffix("_quantized")?))?.float_data)
    }

    /// The size and the offset of the tensor `name`, if it has this type and `N` dimensions.
    fn locate<const N: usize>(&self, name: &str, kind: DataType) -> Option<([usize; N], u64)> {
        let tensor = self.0.get(name).filter(|tensor| tensor.data_type == Some(kind))?;
        let size = tensor.dims.iter().map(|&length| usize::try_from(length).ok());
        let size = size.collect::<Option<Vec<_>>>()?.try_into().ok()?;
        let offset = tensor.raw_data.as_ref()?.borrow().as_slice().try_into().ok()?;
        Some((size, u64::from_le_bytes(offset)))
    }
}

/// A reader that skips a tensor's bytes, and gives their offset in their place.
struct Locator<R> {
    values: R,
    /// Of the file.
    length: u64,
}

impl<R: ReadValue> Locator<R> {
    /// A damaged length must not be allocated, or lead backwards.
    fn check(&self, length: usize) -> Result<usize, ProtobufError> {
        let fits = length as u64 <= self.length.saturating_sub(self.values.position());
        fits.then_some(length).ok_or_else(|| ProtobufError::new(ErrorKind::Eof))
    }
}

impl<R: ReadValue<Types = OwnedValues>> ReadValue for Locator<R> {
    type Types = OwnedValues;

    fn read_bytes(&mut self, length: usize) -> Result<Vec<u8>, ProtobufError> {
        let offset = self.position();
        self.skip(length).map(|()| offset.to_le_bytes().into())
    }

    fn read_string(&mut self, length: usize) -> Result<String, ProtobufError> {
        self.values.read_string(self.check(length)?)
    }

    fn skip(&mut self, length: usize) -> Result<(), ProtobufError> {
        self.values.skip(self.check(length)?)
    }

    fn read_i32(&mut self) -> Result<i32, ProtobufError> {
        self.values.read_i32()
    }

    fn read_i64(&mut self) -> Result<i64, ProtobufError> {
        self.values.read_i64()
    }

    fn read_varint(&mut self) -> Result<u64, ProtobufError> {
        self.values.read_varint()
    }

    fn position(&self) -> u64 {
        self.values.position()
    }
}

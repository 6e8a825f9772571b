//! The safetensors format: where a file's tensors are, and an adapter that is built into the program.

use std::{
    collections::HashMap,
    fs::File,
    io::{self, Read},
};

use rten_simd::f16;
use rten_tensor::NdTensor;
use safetensors::{
    Dtype, SafeTensors,
    tensor::{Metadata, TensorInfo},
};

use super::weights::{Format, Tensor};

/// The size of the number in front of a file's header, which is the header's length.
const PREFIX_BYTES: u64 = 8;

/// The tensors of 16- or 32-bit floats in `file`.
pub(super) fn tensors(mut file: &File) -> io::Result<HashMap<String, Tensor>> {
    let mut length = [0; PREFIX_BYTES as usize];
    file.read_exact(&mut length)?;
    let length = u64::from_le_bytes(length);
    let header: Metadata = serde_json::from_reader(io::BufReader::new(file.take(length)))?;
    let start = PREFIX_BYTES.saturating_add(length);
    if file.metadata()?.len() != start.saturating_add(header.data_len() as u64) {
        return Err(io::Error::other("it has another length than its header states"));
    }
    let tensors = header.tensors().into_iter().filter_map(|(name, info)| {
        let format = match info.dtype {
            Dtype::F32 => Format::Floats,
            Dtype::F16 => Format::Halves,
            _ => return None,
        };
        let offset = start + info.data_offsets.0 as u64;
        Some((name, Tensor { size: as_matrix(info), offset, format }))
    });
    Ok(tensors.collect())
}

/// What tuning changed in a model, in 16-bit floats.
///
/// The weight `NAME.weight` gains the product of `NAME.lora_b` and `NAME.lora_a`. Any other tensor
/// replaces the one of its name.
pub(crate) struct Adapter {
    header: Metadata,
    data: &'static [u8],
}

impl Adapter {
    pub fn parse(file: &'static [u8]) -> io::Result<Self> {
        let (length, header) = SafeTensors::read_metadata(file).map_err(io::Error::other)?;
        if header.tensors().values().any(|tensor| tensor.dtype != Dtype::F16) {
            return Err(io::Error::other("an adapter must hold 16-bit floats"));
        }
        Ok(Self { header, data: &file[PREFIX_BYTES as usize + length..] })
    }

    pub fn metadata(&self) -> Option<&HashMap<String, String>> {
        self.header.metadata().as_ref()
    }

    pub fn tensor(&self, name: &str) -> Option<NdTensor<f32, 2>> {
        let tensor = self.header.info(name)?;
        Some(NdTensor::from_data(as_matrix(tensor), halves(self.bytes(tensor)).collect::<Vec<_>>()))
    }

    pub fn table(&self, name: &str) -> Option<Table> {
        let tensor = self.header.info(name)?;
        Some(Table { bytes: self.bytes(tensor), rows: as_matrix(tensor)[0] })
    }

    fn bytes(&self, tensor: &TensorInfo) -> &'static [u8] {
        &self.data[tensor.data_offsets.0..tensor.data_offsets.1]
    }
}

/// A matrix of which few rows are read, and which therefore stays as it is in the program.
pub(crate) struct Table {
    bytes: &'static [u8],
    pub rows: usize,
}

impl Table {
    pub fn row(&self, number: usize) -> impl Iterator<Item = f32> {
        let length = self.bytes.len() / self.rows;
        halves(&self.bytes[number * length..][..length])
    }
}

/// A vector is a matrix of one row.
fn as_matrix(tensor: &TensorInfo) -> [usize; 2] {
    let (&columns, rest) = tensor.shape.split_last().unwrap_or((&1, &[]));
    [rest.iter().product(), columns]
}

pub(super) fn halves(bytes: &[u8]) -> impl Iterator<Item = f32> {
    bytes.as_chunks().0.iter().map(|&bytes| f16::from_bits(u16::from_le_bytes(bytes)).to_f32())
}

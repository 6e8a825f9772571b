//! Reads tensors from a safetensors file, with a low-rank adapter merged into them.

use std::{
    collections::HashMap,
    fs::File,
    io::{self, Read, Seek, SeekFrom},
    mem,
    path::Path,
};

use parking_lot::Mutex;
use rten_simd::f16;
use rten_tensor::{NdTensor, prelude::*};
use safetensors::{
    Dtype, SafeTensors,
    tensor::{Metadata, TensorInfo},
};

use super::layers::multiply_add;

/// The size of the number in front of a file's header, which is the header's length.
const PREFIX_BYTES: u64 = 8;

/// Small enough for the processor's cache.
const READ_BYTES: usize = 64 << 10;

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
        let values = halves(&self.data[tensor.data_offsets.0..tensor.data_offsets.1]);
        Some(NdTensor::from_data(as_matrix(tensor), values.collect::<Vec<_>>()))
    }
}

/// An open file of weights. It is read on demand, so what is not asked for stays on disk.
pub(crate) struct Weights {
    file: Mutex<File>,
    header: Metadata,
    /// Where the tensors begin.
    start: u64,
    adapter: Option<Adapter>,
    /// Each matrix passes through this, so that loading touches little fresh memory.
    buffer: Vec<f32>,
}

impl Weights {
    pub fn open(path: &Path, adapter: Option<Adapter>) -> io::Result<Self> {
        let mut file = File::open(path)?;
        let mut length = [0; PREFIX_BYTES as usize];
        file.read_exact(&mut length)?;
        let length = u64::from_le_bytes(length);
        let header: Metadata = serde_json::from_reader(io::BufReader::new((&file).take(length)))?;
        let start = PREFIX_BYTES.saturating_add(length);
        if file.metadata()?.len() != start.saturating_add(header.data_len() as u64) {
            return Err(io::Error::other("it has another length than its header states"));
        }
        Ok(Self { file: Mutex::new(file), header, start, adapter, buffer: Vec::new() })
    }

    /// The rows and columns of the tensor `name`.
    pub(super) fn size(&self, name: &str) -> io::Result<[usize; 2]> {
        self.info(name).map(as_matrix)
    }

    /// The vector `name` as the adapter leaves it.
    pub(super) fn vector(&self, name: &str) -> io::Result<Vec<f32>> {
        let mut values = Vec::new();
        self.tensor(name, &mut values).map(|()| values)
    }

    /// The matrix `name` as the adapter leaves it, with a row for each output.
    pub(super) fn matrix(&mut self, name: &str) -> io::Result<&[f32]> {
        let mut values = mem::take(&mut self.buffer);
        self.tensor(name, &mut values)?;
        self.buffer = values;
        Ok(&self.buffer)
    }

    /// Overwrites `values` with the adapted tensor `name`.
    fn tensor(&self, name: &str, values: &mut Vec<f32>) -> io::Result<()> {
        values.clear();
        let adapted = |name: &str| self.adapter.as_ref()?.tensor(name);
        if let Some(replacement) = adapted(name) {
            values.extend(replacement.iter());
            return Ok(());
        }
        let info = self.info(name)?;
        let [rows, columns] = as_matrix(info);
        self.read(info, 0, rows * columns, values)?;
        let factor = |which| adapted(&format!("{}.{which}", name.strip_suffix(".weight")?));
        if let (Some(a), Some(b)) = (factor("lora_a"), factor("lora_b")) {
            multiply_add(values, b.view(), a.view());
        }
        Ok(())
    }

    /// These rows of the table `name`, one after another. An adapter does not change tables.
    pub(super) fn rows(
        &self,
        name: &str,
        rows: impl Iterator<Item = usize>,
    ) -> io::Result<Vec<f32>> {
        let info = self.info(name)?;
        let [height, width] = as_matrix(info);
        let mut values = Vec::new();
        for row in rows {
            if row >= height {
                return Err(io::Error::other(format!("{name} has no row {row}")));
            }
            self.read(info, row * width, width, &mut values)?;
        }
        Ok(values)
    }

    fn info(&self, name: &str) -> io::Result<&TensorInfo> {
        let info =
            self.header.info(name).filter(|info| matches!(info.dtype, Dtype::F32 | Dtype::F16));
        info.ok_or_else(|| {
            io::Error::other(format!("it has no tensor {name} of 16- or 32-bit floats"))
        })
    }

    /// Appends `count` of a tensor's values, starting at its `first`.
    fn read(
        &self,
        tensor: &TensorInfo,
        first: usize,
        count: usize,
        values: &mut Vec<f32>,
    ) -> io::Result<()> {
        let mut file = self.file.lock();
        let width = tensor.dtype.bitsize() / 8;
        let offset = tensor.data_offsets.0 + first * width;
        file.seek(SeekFrom::Start(self.start + offset as u64))?;
        values.reserve(count);
        let mut left = count * width;
        let mut buffer = vec![0; left.min(READ_BYTES)];
        while left > 0 {
            let bytes = &mut buffer[..left.min(READ_BYTES)];
            file.read_exact(bytes)?;
            match tensor.dtype {
                Dtype::F16 => values.extend(halves(bytes)),
                _ => values
                    .extend(bytes.as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes))),
            }
            left -= bytes.len();
        }
        Ok(())
    }
}

/// A vector is a matrix of one row.
fn as_matrix(tensor: &TensorInfo) -> [usize; 2] {
    let (&columns, rest) = tensor.shape.split_last().unwrap_or((&1, &[]));
    [rest.iter().product(), columns]
}

fn halves(bytes: &[u8]) -> impl Iterator<Item = f32> {
    bytes.as_chunks().0.iter().map(|&bytes| f16::from_bits(u16::from_le_bytes(bytes)).to_f32())
}

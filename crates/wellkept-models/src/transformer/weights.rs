//! Reads tensors from a model's file, with a low-rank adapter merged into them.

use std::{
    collections::HashMap,
    fs::File,
    io::{self, Read, Seek, SeekFrom},
    mem,
    ops::Range,
    path::Path,
};

use parking_lot::Mutex;
use rten_tensor::prelude::*;

use super::{
    Adapter,
    layers::multiply_add,
    onnx,
    quantised::{Quantised, Scaling},
    safetensors::{self, halves},
};

/// Small enough for the processor's cache.
const READ_BYTES: usize = 64 << 10;

/// An open file of weights. It is read on demand, so what is not asked for stays on disk.
pub(crate) struct Weights {
    file: Mutex<File>,
    /// By their names in PyTorch.
    tensors: HashMap<String, Tensor>,
    adapter: Option<Adapter>,
    /// How the model expects its values to be rounded.
    pub(super) scaling: Scaling,
    /// Each matrix passes through these, so that loading touches little fresh memory.
    floats: Vec<f32>,
    matrix: Quantised,
}

pub(super) struct Tensor {
    /// Rows and columns. A layer's matrix counts as having a row for each output.
    pub size: [usize; 2],
    pub offset: u64,
    pub format: Format,
}

pub(super) enum Format {
    Floats,
    Halves,
    /// Steps of `scale`, from the byte for zero.
    Bytes {
        scale: f32,
        zero: u8,
    },
    /// A layer's matrix as [`Quantised`] has it, with its scales.
    Quantised {
        scales: Vec<f32>,
    },
}

impl Weights {
    pub fn open(path: &Path, adapter: Option<Adapter>) -> io::Result<Self> {
        let file = File::open(path)?;
        Ok(Self::new(safetensors::tensors(&file)?, file, adapter))
    }

    /// The tensors of an ONNX file with 8-bit weights. Its graph is not run.
    pub fn open_onnx(path: &Path) -> io::Result<Self> {
        let file = File::open(path)?;
        Ok(Self { scaling: Scaling::Whole, ..Self::new(onnx::tensors(&file)?, file, None) })
    }

    fn new(tensors: HashMap<String, Tensor>, file: File, adapter: Option<Adapter>) -> Self {
        Self {
            file: Mutex::new(file),
            tensors,
            adapter,
            scaling: Scaling::Token,
            floats: Vec::new(),
            matrix: Quantised::default(),
        }
    }

    /// Frees the memory that matrices passed through.
    pub(super) fn finish_loading(mut self) -> Self {
        (self.floats, self.matrix) = Default::default();
        self
    }

    /// The rows and columns of the tensor `name`.
    pub(super) fn size(&self, name: &str) -> io::Result<[usize; 2]> {
        Ok(self.find(name)?.size)
    }

    /// The vector `name` as the adapter leaves it.
    pub(super) fn vector(&self, name: &str) -> io::Result<Vec<f32>> {
        let mut values = Vec::new();
        self.adapted(name, &mut values).map(|()| values)
    }

    /// The matrix `name` as the adapter leaves it.
    pub(super) fn matrix(&mut self, name: &str) -> io::Result<&Quantised> {
        let (mut floats, mut matrix) = (mem::take(&mut self.floats), mem::take(&mut self.matrix));
        let Tensor { size: [outputs, inputs], offset, ref format } = *self.find(name)?;
        if let Format::Quantised { scales } = format {
            matrix.scales.clone_from(scales);
            matrix.integers.clear();
            self.read_bytes(offset, outputs * inputs, |bytes| {
                matrix.integers.extend(bytes.iter().map(|byte| byte.cast_signed()));
            })?;
        } else {
            self.adapted(name, &mut floats)?;
            matrix.set(&floats, inputs);
        }
        (self.floats, self.matrix) = (floats, matrix);
        Ok(&self.matrix)
    }

    /// Overwrites `values` with the adapted tensor `name`.
    fn adapted(&self, name: &str, values: &mut Vec<f32>) -> io::Result<()> {
        values.clear();
        let adapted = |name: &str| self.adapter.as_ref()?.tensor(name);
        if let Some(replacement) = adapted(name) {
            values.extend(replacement.iter());
            return Ok(());
        }
        let tensor = self.find(name)?;
        self.read(tensor, 0..tensor.size[0], values)?;
        let factor = |which| adapted(&format!("{}.{which}", name.strip_suffix(".weight")?));
        if let (Some(a), Some(b)) = (factor("lora_a"), factor("lora_b")) {
            multiply_add(values, b.view(), a.view());
        }
        Ok(())
    }

    /// These rows of the table `name`. An adapter does not change tables.
    pub(super) fn rows(&self, name: &str, rows: Range<usize>) -> io::Result<Vec<f32>> {
        let mut values = Vec::new();
        self.read(self.table(name, rows.end)?, rows, &mut values).map(|()| values)
    }

    /// The row of the table `name` for each of `ids`, one after another.
    pub(super) fn look_up(&self, name: &str, ids: &[u32]) -> io::Result<Vec<f32>> {
        let table = self.table(name, ids.iter().max().map_or(0, |&id| id as usize + 1))?;
        let mut values = Vec::with_capacity(ids.len() * table.size[1]);
        for &id in ids {
            self.read(table, id as usize..id as usize + 1, &mut values)?;
        }
        Ok(values)
    }

    fn table(&self, name: &str, least_rows: usize) -> io::Result<&Tensor> {
        match self.find(name)? {
            table if table.size[0] >= least_rows => Ok(table),
            _ => Err(io::Error::other(format!("{name} has no row {}", least_rows - 1))),
        }
    }

    fn find(&self, name: &str) -> io::Result<&Tensor> {
        self.tensors.get(name).ok_or_else(|| {
            io::Error::other(format!("it has no tensor {name} of a type that can be read"))
        })
    }

    /// Appends these rows of `tensor` to `values`.
    fn read(&self, tensor: &Tensor, rows: Range<usize>, values: &mut Vec<f32>) -> io::Result<()> {
        values.reserve(rows.len() * tensor.size[1]);
        let read = |value_bytes: usize, take: &mut dyn FnMut(&[u8])| {
            let row = tensor.size[1] * value_bytes;
            self.read_bytes(tensor.offset + (rows.start * row) as u64, rows.len() * row, take)
        };
        match tensor.format {
            Format::Floats => read(4, &mut |bytes| {
                values.extend(bytes.as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes)));
            }),
            Format::Halves => read(2, &mut |bytes| values.extend(halves(bytes))),
            Format::Bytes { scale, zero } => read(1, &mut |bytes| {
                values
                    .extend(bytes.iter().map(|&byte| (f32::from(byte) - f32::from(zero)) * scale));
            }),
            Format::Quantised { .. } => Err(io::Error::other("it has a matrix in a table's place")),
        }
    }

    /// Hands `take` the `length` bytes at `offset`, in pieces.
    fn read_bytes(
        &self,
        offset: u64,
        length: usize,
        mut take: impl FnMut(&[u8]),
    ) -> io::Result<()> {
        let mut buffer = vec![0; length.min(READ_BYTES)];
        let mut file = self.file.lock();
        file.seek(SeekFrom::Start(offset))?;
        for done in (0..length).step_by(READ_BYTES) {
            let bytes = &mut buffer[..READ_BYTES.min(length - done)];
            file.read_exact(bytes)?;
            take(bytes);
        }
        Ok(())
    }
}

//! A matrix and a bias, multiplied in 8-bit integers, which is quicker than floats and a quarter of the memory.

use std::io;

use rten_gemm::{GemmExecutor, GemmInputA, GemmInputB, GemmOptions, PackedBMatrix, QuantParams};
use rten_tensor::Matrix;

use super::{
    Weights,
    quantised::{Input, Quantised},
};
#[cfg(target_arch = "x86_64")]
use super::{threads::in_parts, vnni};

type Gemm = GemmExecutor<u8, i8, i32>;

pub(super) struct Linear {
    kernel: Kernel,
    pub inputs: usize,
    pub outputs: usize,
}

/// Both give the same results, to the bit.
enum Kernel {
    #[cfg(target_arch = "x86_64")]
    Vnni(vnni::Matrix),
    Portable(Portable),
}

impl Linear {
    pub fn load(weights: &mut Weights, name: &str) -> io::Result<Self> {
        let bias = weights.vector(&format!("{name}.bias"))?;
        Ok(Self::new(weights.matrix(&format!("{name}.weight"))?, bias))
    }

    fn new(weights: &Quantised, bias: Vec<f32>) -> Self {
        let (inputs, outputs) = (weights.integers.len() / bias.len(), bias.len());
        #[cfg(target_arch = "x86_64")]
        if let Some(matrix) = vnni::Matrix::new(weights, &bias) {
            return Self { kernel: Kernel::Vnni(matrix), inputs, outputs };
        }
        Self { kernel: Kernel::Portable(Portable::new(weights, bias)), inputs, outputs }
    }

    /// Outside a pool, `rten` would start one with a thread for each core of the machine.
    pub fn needs_pool(&self) -> bool {
        matches!(self.kernel, Kernel::Portable(_))
    }

    /// Overwrites `output` with a row for each row of `input`.
    pub fn apply(&self, input: &mut Input, output: &mut Vec<f32>) {
        output.resize(input.scales.len() * self.outputs, 0.0);
        self.multiply(input, output, false);
    }

    /// Adds the result to `output`.
    pub fn add(&self, input: &mut Input, output: &mut [f32]) {
        self.multiply(input, output, true);
    }

    fn multiply(&self, input: &mut Input, output: &mut [f32], adds: bool) {
        match &self.kernel {
            #[cfg(target_arch = "x86_64")]
            Kernel::Vnni(matrix) => in_parts(output, self.outputs, |first_row, output| {
                matrix.multiply(input, first_row, output, adds);
            }),
            Kernel::Portable(matrix) => matrix.multiply(input, output, adds),
        }
    }
}

/// `rten`'s kernels, which there are for every processor.
struct Portable {
    matrix: PackedBMatrix<i8>,
    scales: Vec<f32>,
    bias: Vec<f32>,
}

impl Portable {
    fn new(Quantised { integers, scales }: &Quantised, bias: Vec<f32>) -> Self {
        let matrix =
            Matrix::from_data([integers.len() / bias.len(), bias.len()], integers.as_slice());
        Self { matrix: Gemm::new().prepack_b(matrix), scales: scales.clone(), bias }
    }

    fn multiply(&self, input: &mut Input, output: &mut [f32], adds: bool) {
        let bytes =
            Matrix::from_data([input.scales.len(), self.matrix.rows()], input.bytes.as_slice());
        let a_quant = Some(QuantParams { zero_point: &input.zeros });
        let sums = &mut input.sums;
        sums.resize(output.len(), 0);
        Gemm::new()
            .gemm(
                sums,
                GemmInputA::Unpacked(bytes),
                GemmInputB::Packed(&self.matrix),
                GemmOptions { a_quant, ..Default::default() },
            )
            .expect("the output has a row for each row of the input");

        let rows = output.chunks_exact_mut(self.bias.len()).zip(sums.chunks_exact(self.bias.len()));
        for ((output, sums), row_scale) in rows.zip(&input.scales) {
            let columns = self.scales.iter().zip(&self.bias);
            for ((output, &sum), (scale, bias)) in output.iter_mut().zip(sums).zip(columns) {
                let value = sum as f32 * (scale * row_scale) + bias;
                *output = if adds { *output + value } else { value };
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::transformer::noise;

    /// Whole panels and not, with each remainder of rows, alone and in a pool.
    #[test]
    fn every_kernel_gives_the_same_results_which_are_close_to_those_of_floats() {
        let pool = rten::ThreadPool::with_num_threads(3);
        for (inputs, outputs) in [(36, 128), (35, 64), (32, 3)] {
            let (floats, bias) = (noise(inputs * outputs), noise(outputs));
            let mut weights = Quantised::default();
            weights.set(&floats, inputs);
            let chosen = Linear::new(&weights, bias.clone());
            let portable = Portable::new(&weights, bias.clone());
            for count in 1..=20 {
                let (rows, mut input) = (noise(count * inputs), Input::default());
                let (mut found, mut expected) = (vec![9.0; 5], vec![9.0; count * outputs]);
                chosen.apply(input.set(&rows, inputs), &mut found);
                portable.multiply(&mut input, &mut expected, false);
                for (place, found) in found.iter().enumerate() {
                    let (row, column) = (place / outputs, place % outputs);
                    let terms = rows[row * inputs..].iter().zip(&floats[column * inputs..]);
                    let exact: f32 = terms.take(inputs).map(|(a, b)| a * b).sum();
                    assert!((exact + bias[column] - found).abs() < 0.1);
                }
                pool.run(|| chosen.add(&mut input, &mut found));
                portable.multiply(&mut input, &mut expected, true);
                assert_eq!(found, expected);
            }
        }
    }
}

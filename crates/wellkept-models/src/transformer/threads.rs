//! Shares work among the threads of the pool that the caller is in. Outside a pool, the caller does it all.

use rayon::prelude::*;

/// Cuts `values`, which are units of `unit` values, into a part for each thread. `work` gets the number
/// of a part's first unit, and the part.
pub(super) fn in_parts(values: &mut [f32], unit: usize, work: impl Fn(usize, &mut [f32]) + Sync) {
    if rayon::current_thread_index().is_none() {
        return work(0, values);
    }
    let units = (values.len() / unit).div_ceil(rayon::current_num_threads()).max(1);
    let parts = values.par_chunks_mut(units * unit).enumerate();
    parts.for_each(|(number, part)| work(number * units, part));
}

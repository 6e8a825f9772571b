//! Where the write path meets the index. Nothing is indexed yet.

use crate::{
    Result, Space,
    store::{Record, Seq, Tx},
};

/// Told how much of some long work is done, and how much there is.
pub type Progress<'a> = &'a (dyn Fn(usize, usize) + Sync);

/// Rebuilds a memory's card in the transaction that wrote it, after any change (status too).
pub(crate) fn put(_tx: &mut Tx<'_>, _record: &Record) -> Result<()> {
    Ok(())
}

/// Leaves a tombstone in place of a memory's card, and deletes its vectors.
pub(crate) fn remove(_tx: &mut Tx<'_>, _seq: Seq) -> Result<()> {
    Ok(())
}

impl Space {
    /// Encodes the missing passages of memories that were just committed. It cannot fail: what
    /// goes wrong comes back as warnings.
    pub(crate) fn embed_written(&self, _seqs: &[Seq]) -> Vec<String> {
        Vec::new()
    }

    /// Encodes every passage in the space that lacks a vector. A missing model is a warning.
    pub(crate) fn embed_missing(&self, _progress: Progress<'_>) -> Result<Vec<String>> {
        Ok(Vec::new())
    }

    /// The few active memories of this space, seen from `record`'s project, that are on its subject.
    pub(crate) fn related(&self, _record: &Record) -> Result<Vec<Record>> {
        Ok(Vec::new())
    }
}

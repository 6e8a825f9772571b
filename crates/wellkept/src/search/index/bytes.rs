//! Numbers and lists as cards and segments store them.

#[derive(Default)]
pub(super) struct Writer(pub(super) Vec<u8>);

impl Writer {
    pub(super) fn put<const N: usize>(&mut self, bytes: [u8; N]) {
        self.0.extend_from_slice(&bytes);
    }

    /// One byte if it is small, as most are.
    pub(super) fn number(&mut self, number: usize) {
        match u8::try_from(number) {
            Ok(small) if small < u8::MAX => self.put([small]),
            _ => {
                self.put([u8::MAX]);
                self.put((number as u32).to_le_bytes());
            }
        }
    }

    pub(super) fn list<const N: usize>(&mut self, items: impl ExactSizeIterator<Item = [u8; N]>) {
        self.number(items.len());
        items.for_each(|item| self.put(item));
    }

    pub(super) fn hash(&mut self, hash: Option<u64>) {
        self.list(hash.into_iter().map(u64::to_le_bytes));
    }
}

pub(super) struct Reader<'a>(pub(super) &'a [u8]);

impl<'a> Reader<'a> {
    pub(super) fn take<const N: usize>(&mut self) -> Option<[u8; N]> {
        self.0.split_off(..N)?.try_into().ok()
    }

    pub(super) fn number(&mut self) -> Option<u32> {
        match self.take()? {
            [u8::MAX] => self.take().map(u32::from_le_bytes),
            [small] => Some(small.into()),
        }
    }

    pub(super) fn list<const N: usize>(&mut self) -> Option<&'a [[u8; N]]> {
        let bytes = (self.number()? as usize).checked_mul(N)?;
        Some(self.0.split_off(..bytes)?.as_chunks().0)
    }

    pub(super) fn hash(&mut self) -> Option<Option<u64>> {
        Some(self.list()?.first().copied().map(u64::from_le_bytes))
    }
}

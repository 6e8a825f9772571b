//! Keys under which claims that may repeat or contradict each other meet, so that a whole space
//! can be searched for such pairs without comparing every claim with every other.

use std::hash::{DefaultHasher, Hash, Hasher};

use super::{
    pair::LONGEST_VALUE,
    terms::{Claim, Class},
};

/// A longer claim is only matched whole. Each term costs a key, and few long claims differ in one.
const LONGEST_WITH_GAPS: usize = 40;

impl Claim {
    /// Two claims that [`Claim::compare`] flags share one of these: they have the same terms in
    /// some order, or the same terms around one value.
    pub(crate) fn blocks(&self) -> Vec<u64> {
        let stems: Vec<_> = self.stems().map(hash).collect();
        let mut blocks = vec![stems.iter().fold(0, |sum, stem| stem.wrapping_add(sum))];
        if !(2..=LONGEST_WITH_GAPS).contains(&stems.len()) {
            return blocks;
        }
        for start in 0..stems.len() {
            // Only a name is a value of several words.
            let name = self.terms[start..].iter().take_while(|one| one.class == Class::Capitalised);
            let longest = name.count().clamp(1, LONGEST_VALUE);
            let around = |length| hash((&stems[..start], &stems[start + length..]));
            blocks.extend((1..=longest).map(around));
        }
        blocks
    }
}

fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

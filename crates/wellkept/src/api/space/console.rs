//! What only the console asks for. All of it is for a person.

use serde::{Serialize, de::DeserializeOwned};

use super::Space;
use crate::{
    domain::{Id, Memory, Result},
    features::{
        browse::{self, Browse, Overview},
        erase,
        review::{self, ReviewItem},
        undo,
    },
};

impl Space {
    /// The profile, the rules and what changed last, in every project.
    #[doc(hidden)]
    pub fn overview(&self) -> Result<Overview> {
        browse::overview(&self.0)
    }

    /// How many memories pass, and one page of them, the newest first.
    #[doc(hidden)]
    pub fn browse(&self, request: &Browse) -> Result<(usize, Vec<Memory>)> {
        browse::browse(&self.0, request)
    }

    /// Every value that a fact has had, the latest first, whichever of them `id` names.
    #[doc(hidden)]
    pub fn timeline(&self, id: &str) -> Result<Vec<Memory>> {
        self.0.read(|tx| browse::timeline(tx, &self.0.caller, id))
    }

    /// The other memories that erasing these would destroy: earlier values, duplicates and proposals.
    #[doc(hidden)]
    pub fn erased_with(&self, ids: &[Id]) -> Result<Vec<Memory>> {
        self.0.read(|tx| erase::erased_with(tx, &self.0.caller, ids))
    }

    /// Answers a review item with what [`ReviewItem::third_answer`] offers.
    #[doc(hidden)]
    pub fn answer_otherwise(&self, item: &ReviewItem) -> Result<Memory> {
        review::answer_otherwise(&self.0, item.id)
    }

    /// As [`Self::once`], and [`Self::undo`] can then put back the memories that it is `about`.
    #[doc(hidden)]
    pub fn undoably<Reply: Serialize + DeserializeOwned>(
        &self,
        key: &str,
        about: &[Id],
        work: impl FnOnce(&Self) -> Result<Reply>,
    ) -> Result<Reply> {
        undo::undoably(&self.0, key, about, |cx| work(&Self(cx)))
    }

    /// Takes back what was done under `key`: all of it, or nothing.
    ///
    /// # Errors
    ///
    /// `conflict` if one of the memories has changed again, and `not_found` after a day or an erasure.
    #[doc(hidden)]
    pub fn undo(&self, key: &str) -> Result<()> {
        undo::undo(&self.0, key)
    }
}

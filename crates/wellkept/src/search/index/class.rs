//! What a row has in common with many others. A search takes or leaves most classes whole.

use super::{
    Facts, TextHash,
    bytes::{Reader, Writer},
};
use crate::domain::Kind;

/// More passages without a vector than this are not told apart.
pub(super) const MANY_UNENCODED: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Class {
    pub(crate) kind: Kind,
    pub(crate) project: Option<TextHash>,
    pub(crate) archived: bool,
    pub(crate) superseded: bool,
    /// It is a turn of a conversation.
    pub(crate) is_turn: bool,
    pub(crate) has_speaker: bool,
    pub(crate) has_key: bool,
    pub(crate) expires: bool,
    pub(crate) model: Option<TextHash>,
    /// How many of its passages have no vector.
    pub(crate) unencoded: u8,
    /// The model has seen it, and could not read it.
    pub(crate) is_unreadable: bool,
}

impl Class {
    /// Of a memory, whatever its vectors.
    pub(crate) fn of(facts: &Facts) -> Self {
        Self {
            kind: facts.kind,
            project: facts.project,
            archived: facts.archived,
            superseded: facts.superseded,
            is_turn: facts.kind == Kind::Episode && facts.thread.is_some(),
            has_speaker: !facts.speaker.is_empty(),
            has_key: facts.slot.is_some(),
            expires: facts.expires.is_some(),
            model: None,
            unencoded: 0,
            is_unreadable: false,
        }
    }

    /// Whether `model` has seen every passage.
    pub(crate) fn is_encoded_by(&self, model: TextHash) -> bool {
        self.model == Some(model) && self.unencoded == 0
    }

    pub(super) fn write(&self, out: &mut Writer) {
        let Self { archived, superseded, is_turn, has_speaker, has_key, expires, .. } = *self;
        let flags =
            [archived, superseded, is_turn, has_speaker, has_key, expires, self.is_unreadable];
        out.put([self.kind as u8, self.unencoded]);
        out.put(flags.map(u8::from));
        out.hash(self.project);
        out.hash(self.model);
    }

    pub(super) fn read(from: &mut Reader<'_>) -> Option<Self> {
        let [kind, unencoded] = from.take()?;
        let [archived, superseded, is_turn, has_speaker, has_key, expires, is_unreadable] =
            from.take()?.map(|flag| flag > 0);
        Some(Self {
            kind: *Kind::ALL.get(usize::from(kind))?,
            project: from.hash()?,
            archived,
            superseded,
            is_turn,
            has_speaker,
            has_key,
            expires,
            model: from.hash()?,
            unencoded,
            is_unreadable,
        })
    }
}

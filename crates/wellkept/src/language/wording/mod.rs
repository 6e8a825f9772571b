//! Judges English text by its words alone, so that it works with no model: whether two claims repeat or
//! contradict each other, whether an entry is weak, and what a prompt asks to have remembered.

mod advice;

mod own_words;
mod pair;
mod phrases;
mod prompt;
mod terms;

pub(crate) use self::{
    advice::advise,
    own_words::own_sentences,
    pair::{Likeness, compare},
    prompt::{is_small_talk, standing_instructions, trigger},
};

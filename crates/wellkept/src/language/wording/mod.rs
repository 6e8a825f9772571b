//! Judges English text by its words alone, so that it works with no model: whether two claims differ in a
//! number or a name, whether an entry is weak, and what a prompt asks to have remembered.

mod advice;

mod own_words;

mod phrases;
mod prompt;
mod terms;

pub(crate) use self::{
    advice::{advise, is_of_the_moment},
    own_words::own_sentences,
    prompt::{is_small_talk, standing_instructions, trigger},
    terms::differ_in_particulars,
};

//! Judges English text by its words alone, so that it works with no model: whether two claims differ in a
//! number or a name, whether an entry is weak, and what a prompt asks to have remembered.

mod advice;
mod conversation;
mod injected;
mod own_words;
mod pasted;
mod phrases;
mod privacy;
mod prompt;
mod terms;

pub(crate) use self::{
    advice::{advise, is_about_health, is_of_the_moment},
    conversation::{
        asks_for_all, asks_to_resume, finding, is_follow_up, is_left_open, is_request, proposal,
    },
    injected::without_injected,
    own_words::{own_paragraphs, own_sentences},
    pasted::{gist, tells_of_error},
    privacy::{asks_to_forget, is_confidential},
    prompt::{
        asks_to_keep, is_cut_by_quotation, is_one_off, is_small_talk, standing_instructions,
        trigger,
    },
    terms::{
        are_close, content_terms, coverage, coverage_of, differ_in_particulars, is_rewording,
        overlap,
    },
};

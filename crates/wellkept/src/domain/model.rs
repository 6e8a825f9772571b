//! What the engine asks of models. The `wellkept-models` crate has implementations.

use std::ops::Range;

use serde::de::DeserializeOwned;

use super::{Error, Result};

/// Turns text into vectors, so that memories can be found by meaning.
///
/// The engine calls an encoder only when it needs one, never inside a transaction, and from several threads at
/// once. An encoder may therefore load its weights on first use. When it fails, the engine goes on with word
/// search and passes the reason on as a warning.
pub trait Encoder: Send + Sync {
    /// Names the vectors that this encoder gives. Vectors are compared only when their identities are equal.
    fn identity(&self) -> Result<String>;

    /// Encodes one text. The result must not depend on what else is being encoded.
    fn encode(&self, text: &str, purpose: Purpose) -> Result<Encoding>;
}

/// Which side of a search a text is on. Some models encode the two differently.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Purpose {
    /// What is asked.
    Query,
    /// What is stored.
    Passage,
}

/// What a text means to a model. All its vectors have the same number of dimensions.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Encoding {
    /// The whole text, at unit length.
    pub pooled: Vec<f32>,
    /// Each token in its context. A model that has no vectors for tokens leaves this empty.
    pub tokens: Vec<Token>,
    /// The share of the text that is in a script which the model can read, from 0 to 1.
    pub known: f32,
}

impl Encoding {
    /// An encoding with `pooled` scaled to unit length.
    pub fn new(pooled: Vec<f32>, tokens: Vec<Token>, known: f32) -> Self {
        Self { pooled: unit(pooled), tokens, known }
    }
}

/// A word, or part of one, as a model understood it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Token {
    /// Its bytes in the text.
    pub span: Range<usize>,
    /// Its meaning, at unit length.
    pub vector: Vec<f32>,
}

impl Token {
    /// A token with `vector` scaled to unit length.
    pub fn new(span: Range<usize>, vector: Vec<f32>) -> Self {
        Self { span, vector: unit(vector) }
    }
}

/// Tells whether one statement ends another, so that a fact can change without a key.
///
/// The engine asks only after a write is on disk, never inside a transaction, and never on behalf of
/// a read. What it could not ask about, it asks about at the next upkeep.
pub trait Judge: Send + Sync {
    /// Names this judge and its version. It is stored with each verdict.
    fn identity(&self) -> String;

    /// Whether it can compare without a long wait, such as a download. No write waits for one.
    fn is_ready(&self) -> bool {
        true
    }

    /// Does whatever makes it [ready](Self::is_ready), however long that takes.
    fn prepare(&self) -> Result<()> {
        Ok(())
    }

    /// How `newer` stands to each of `olders`, in their order.
    fn compare(&self, newer: &str, olders: &[&str]) -> Result<Vec<Relation>>;
}

/// How a newer statement stands to an older one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Relation {
    /// The older one is no longer true.
    Replaces,
    /// The older one is probably no longer true.
    MayReplace,
    /// Both are probably true; but if one is not, it is the older.
    Follows,
    /// They say the same.
    Same,
    /// Both can be true, or the judge cannot read them.
    Beside,
}

/// Reads a text from what an [`Encoder`] has made of it, and so costs little more than that did.
pub trait Classifier: Send + Sync {
    /// Whether it understands the encodings of the encoder that has this identity.
    fn fits(&self, encoder: &str) -> bool;

    /// What a later conversation would need from a user's message, or from a paragraph of one.
    fn read(&self, message: &str, encoding: &Encoding) -> Reading;

    /// How strongly a passage of a stored text seems to steer the agent that reads it, as odds. From
    /// 1, a text of that passage alone is held; a longer text needs more.
    fn steering(&self, passage: &str, encoding: &Encoding) -> f32;
}

/// What a [`Classifier`] found in a message.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Reading {
    /// What lasts, in order.
    pub clauses: Vec<Clause>,
    /// The message says yes to what was proposed.
    pub accepts: bool,
}

/// Words of a message that will still matter later, without the request around them.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Clause {
    /// Its bytes in the message.
    pub span: Range<usize>,
    /// What it states.
    pub statement: Statement,
    /// If not, it counts only when an agent also finds it worth saving.
    pub is_sure: bool,
}

impl Clause {
    /// A clause with these fields.
    pub fn new(span: Range<usize>, statement: Statement, is_sure: bool) -> Self {
        Self { span, statement, is_sure }
    }
}

/// What a [`Clause`] states.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Statement {
    /// A standing instruction.
    Rule,
    /// A lasting fact about the user.
    Profile,
    /// A fact about the project, the team or the world.
    Fact,
    /// What the user likes or dislikes.
    Preference,
    /// What was chosen, confirmed or ruled out.
    Decision,
}

/// A model that writes text. Wellkept works without one, and uses one only where the user has configured it.
pub trait LanguageModel: Send + Sync {
    /// The model's reply to `prompt`, given the instructions in `system`.
    fn complete(&self, system: &str, prompt: &str) -> Result<String>;
}

/// A reply without the thinking that some models put before it, in which they try out answers.
pub(crate) fn answer_in(reply: &str) -> &str {
    match reply.rsplit_once("</think>") {
        Some((_, answer)) => answer,
        None if reply.trim_start().starts_with("<think>") => "",
        None => reply,
    }
}

/// The first JSON array of the right type in a reply. Models wrap one in prose or a code fence.
pub(crate) fn list_in_reply<T: DeserializeOwned>(reply: &str) -> Result<Vec<T>> {
    let reply = answer_in(reply);
    let parse =
        |(start, _)| serde_json::Deserializer::from_str(&reply[start..]).into_iter().next()?.ok();
    reply
        .match_indices('[')
        .take(16)
        .find_map(parse)
        .ok_or_else(|| Error::unavailable("the language model did not reply with a list"))
}

fn unit(mut vector: Vec<f32>) -> Vec<f32> {
    let length = vector.iter().map(|value| value * value).sum::<f32>().sqrt();
    if length > 0.0 {
        vector.iter_mut().for_each(|value| *value /= length);
    }
    vector
}

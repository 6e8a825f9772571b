//! What the readers yield, and the way by which it leaves them.

use serde_json::Value;

use super::{Reader, split};
use crate::{
    domain::{Draft, Error, Id, Kind, Result},
    language::{guard, text},
};

/// One thing that was found in an input.
#[derive(Debug)]
#[non_exhaustive]
pub struct Item {
    /// Where it is, such as `notes.csv:12`.
    pub at: String,
    /// Whose memory the input says it is.
    pub user: Option<String>,
    /// What is there.
    pub content: Content,
    /// Stands for the note on the disk that it is a passage of.
    pub(crate) note: Option<Id>,
}

/// What an [`Item`] is.
#[derive(Debug)]
#[non_exhaustive]
pub enum Content {
    /// A memory from another tool.
    Draft(Box<Draft>),
    /// One line of Wellkept's own JSON Lines, which may hold more than a draft can: a history, a task.
    Line(String),
    /// A folder for [`Import::add_memory_folder`](crate::Import::add_memory_folder).
    MemoryFolder(std::path::PathBuf),
    /// Something that could not be read.
    Failure(Error),
    /// Something that was passed over, or that the user should know.
    Warning(String),
}

impl Item {
    /// Puts the user's name before the text and the key, for a space that several users' memories
    /// go into. Otherwise "Is a vegetarian" would be about nobody, and two of them would be one.
    pub fn attribute(&mut self) {
        let Some(user) = &self.user else { return };
        let attribute = |text: &mut String| text.insert_str(0, &format!("{user}: "));
        match &mut self.content {
            Content::Draft(draft) => {
                [&mut draft.text].into_iter().chain(&mut draft.key).for_each(attribute)
            }
            Content::Line(line) => {
                let Ok(Value::Object(mut object)) = text::parse_json(line) else { return };
                for (key, value) in &mut object {
                    if let ("text" | "key", Value::String(text)) =
                        (&*key.trim().to_lowercase(), value)
                    {
                        attribute(text);
                    }
                }
                *line = Value::Object(object).to_string();
            }
            Content::MemoryFolder(_) | Content::Failure(_) | Content::Warning(_) => {}
        }
    }
}

/// Takes the items of one input. Line 0 stands for the input as a whole.
pub(super) struct Sink<'a> {
    pub(super) reader: &'a Reader,
    pub(super) name: &'a str,
    pub(super) note: Option<Id>,
    each: &'a mut dyn FnMut(Item) -> Result<()>,
}

impl<'a> Sink<'a> {
    pub(super) fn new(
        reader: &'a Reader,
        name: &'a str,
        each: &'a mut dyn FnMut(Item) -> Result<()>,
    ) -> Self {
        Self { reader, name, note: None, each }
    }

    pub(super) fn send(&mut self, line: usize, user: Option<&str>, content: Content) -> Result<()> {
        let at = if line == 0 { self.name.to_owned() } else { format!("{}:{line}", self.name) };
        (self.each)(Item { at, user: user.map(Into::into), content, note: self.note })
    }

    pub(super) fn fail(&mut self, line: usize, error: Error) -> Result<()> {
        self.send(line, None, Content::Failure(error))
    }

    pub(super) fn warn(&mut self, line: usize, warning: impl Into<String>) -> Result<()> {
        self.send(line, None, Content::Warning(warning.into()))
    }

    /// Sends a draft, in parts if it is too long for one memory.
    pub(super) fn draft(
        &mut self,
        line: usize,
        user: Option<&str>,
        draft: Result<Draft>,
    ) -> Result<()> {
        let mut draft = match draft {
            Ok(draft)
                if draft.text.len() > self.reader.text_bytes
                    && draft.kind != Some(Kind::Record) =>
            {
                draft
            }
            Ok(draft) => return self.send(line, user, Content::Draft(Box::new(draft))),
            Err(error) => return self.send(line, user, Content::Failure(error)),
        };
        let title = draft.title.take().unwrap_or_else(|| split::opening(&draft.text));
        let whole = std::mem::take(&mut draft.text);
        // The gate would not know a secret that a cut had parted.
        let masked = guard::mask(&whole);
        // Half the limit leaves room for a name in front, and for masks.
        let parts = split::split(masked.as_ref().unwrap_or(&whole), self.reader.text_bytes / 2);
        let count = parts.len();
        let secrets = if masked.is_some() { ", with its secrets masked" } else { "" };
        let warning =
            format!("too long for one memory, so it was split into {count} parts{secrets}");
        self.send(line, user, Content::Warning(warning))?;
        (1..).zip(parts).try_for_each(|(number, part)| {
            let part = Draft {
                text: part.to_owned(),
                title: Some(format!("{title} ({number}/{count})")),
                key: draft.key.as_ref().map(|key| format!("{key} ({number})")),
                ..draft.clone()
            };
            self.send(line, user, Content::Draft(Box::new(part)))
        })
    }
}

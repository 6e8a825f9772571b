//! Reading files and folders from the disk.

use std::{
    fs::{self, File},
    io,
    path::Path,
};

use super::{Content, Format, Item, Place, Reader, Sink, detect};
use crate::{
    domain::{Error, Result},
    features::transfer::Import,
};

impl Reader {
    /// Reads a file, or every file in and below a folder. Whatever is passed over there (what is
    /// hidden, a link, a file of another type) is a [`Content::Warning`].
    pub fn read_path(&self, path: &Path, each: &mut dyn FnMut(Item) -> Result<()>) -> Result<()> {
        let is_the_tools = match self.format {
            Some(format) => format == Format::MemoryTool && path.is_dir(),
            None => Import::is_memory_folder(path),
        };
        if is_the_tools {
            let name = path.display().to_string();
            return Sink::new(self, &name, each).send(0, None, Content::MemoryFolder(path.into()));
        }
        self.read_below(path, 0, each)
    }

    fn read_below(
        &self,
        path: &Path,
        depth: usize,
        each: &mut dyn FnMut(Item) -> Result<()>,
    ) -> Result<()> {
        // The rest of Cursor's folder is settings.
        if has_cursor_rules(path) {
            return self.read_below(&path.join("rules"), 0, each);
        }
        let name = path.display().to_string();
        let mut sink = Sink::new(self, &name, each);
        if !path.is_dir() {
            return match File::open(path) {
                Ok(mut file) => self.read_input(
                    Some(Place { path, is_nested: depth > 1 }),
                    &mut file,
                    &mut sink,
                ),
                Err(cause) => sink.fail(0, Error::io("cannot be read", cause)),
            };
        }
        let mut entries = match fs::read_dir(path).and_then(Iterator::collect::<io::Result<Vec<_>>>)
        {
            Ok(entries) if entries.is_empty() => return sink.warn(0, "it is empty"),
            Ok(entries) => entries,
            Err(cause) => return sink.fail(0, Error::io("cannot be listed", cause)),
        };
        entries.sort_by_key(fs::DirEntry::file_name);
        entries.iter().try_for_each(|entry| match self.reason_to_pass_over(entry) {
            Some(reason) => Sink::new(self, &entry.path().display().to_string(), each)
                .warn(0, format!("passed over, since {reason}; name it to import it")),
            None => self.read_below(&entry.path(), depth + 1, each),
        })
    }

    fn reason_to_pass_over(&self, entry: &fs::DirEntry) -> Option<&'static str> {
        let name = entry.file_name().display().to_string();
        match entry.file_type() {
            Ok(kind) if kind.is_dir() && has_cursor_rules(&entry.path()) => None,
            _ if name.starts_with('.') => Some("it is hidden"),
            _ if name == "node_modules" => Some("it holds other people's code"),
            Ok(kind) if kind.is_dir() => None,
            Ok(kind) if kind.is_file() => {
                (!detect::is_wanted(self.format, &name)).then_some("it is another type of file")
            }
            // A link could lead to anything on the disk, and a pipe might never end.
            _ => Some("it is not a regular file"),
        }
    }
}

fn has_cursor_rules(folder: &Path) -> bool {
    folder.ends_with(".cursor")
        && folder.join("rules").symlink_metadata().is_ok_and(|about| about.is_dir())
}

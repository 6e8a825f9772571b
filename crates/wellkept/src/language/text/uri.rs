//! Files that are named by a URI.

use std::path::PathBuf;

use percent_encoding::percent_decode_str;

/// The path that a `file://` URI names. Any other text is taken for a path as it is.
#[doc(hidden)]
pub fn local_path(uri: &str) -> PathBuf {
    let Some(path) = uri.strip_prefix("file://") else { return uri.into() };
    let path =
        percent_decode_str(path.strip_prefix("localhost").unwrap_or(path)).decode_utf8_lossy();
    let has_drive = cfg!(windows) && path.as_bytes().get(2) == Some(&b':');
    path.get(usize::from(has_drive)..).unwrap_or_default().into()
}

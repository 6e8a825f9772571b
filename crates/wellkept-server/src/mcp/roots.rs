//! The folder that the user has open. An editor starts one server in the home folder, and names
//! the workspace as a root.

use std::{path::PathBuf, sync::Arc};

use parking_lot::Mutex;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use wellkept::text;

/// Names the request for roots among a result's requests, and the state that awaits its answer.
pub(super) const ROOTS: &str = "roots";

/// The host's first root on this disk. The outer `None` means that it is yet to be asked.
#[derive(Clone, Default)]
pub(super) struct Root(Arc<Mutex<Option<Option<PathBuf>>>>);

impl Root {
    pub(super) fn is_known(&self) -> bool {
        self.0.lock().is_some()
    }

    pub(super) fn get(&self) -> Option<PathBuf> {
        self.0.lock().clone().flatten()
    }

    /// Takes it from the host's `result`. One that failed has none.
    pub(super) fn set(&self, result: &Value) {
        let uris = result["roots"]
            .as_array()
            .into_iter()
            .flatten()
            .filter_map(|root| root["uri"].as_str());
        let mut folders =
            uris.map(text::local_path).filter(|path| path.is_absolute() && path.is_dir());
        *self.0.lock() = Some(folders.next());
    }

    pub(super) fn forget(&self) {
        *self.0.lock() = None;
    }
}

pub(super) fn request<T: DeserializeOwned>() -> T {
    serde_json::from_value(json!({"method": "roots/list"})).expect("this is a request for roots")
}

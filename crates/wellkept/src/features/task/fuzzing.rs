//! What must hold for any feature list and progress log.

use super::{features, progress};
use crate::{commit::gate::task::TaskGate, domain::Limits};

/// Marking every feature as passed changes that, and leaves the same features.
pub(crate) fn harness_file(content: &str) {
    progress::parse(content);
    features::mask(content, &mut TaskGate::new(&Limits::default()));
    let Ok(before) = features::parse(content) else { return };
    let patched = features::patch(content, |_| Some(true)).expect("it has been read before");
    let after = features::parse(&patched).expect("a patched list is a list");
    assert!(after.iter().all(|feature| feature.passes));
    assert!(after.iter().map(|one| &one.key).eq(before.iter().map(|one| &one.key)));
}

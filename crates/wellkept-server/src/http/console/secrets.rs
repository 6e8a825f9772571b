//! Random codes and digests.

use sha2::{Digest, Sha256};
use wellkept::{Error, Result};

pub(super) fn random_code<const BYTES: usize>() -> Result<String> {
    let mut random = [0; BYTES];
    getrandom::fill(&mut random)
        .map_err(|cause| Error::unavailable(format!("no random numbers: {cause}")))?;
    Ok(hex(&random))
}

pub(super) fn digest(content: impl AsRef<[u8]>) -> [u8; 32] {
    Sha256::digest(content).into()
}

pub(super) fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

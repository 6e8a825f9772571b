//! Keeps encodings on disk between evaluations, because encoding a large set takes far longer than ranking it.

use std::{fs, path::Path, sync::Arc, time::Duration};

use parking_lot::Mutex;
use rusqlite::{Connection, OptionalExtension};
use sha2::{Digest, Sha256};

use crate::domain::{
    Error, Result,
    model::{Encoder, Encoding, Purpose, Token},
};

/// An encoder that remembers what another has encoded, by model and text.
///
/// Of a token's vector it keeps the signs, which is all that search uses, so results are the same
/// with it and without.
pub struct CachedEncoder {
    encoder: Arc<dyn Encoder>,
    database: Mutex<Connection>,
}

impl CachedEncoder {
    /// Opens the cache in `folder`, creating it if need be. Several processes may share one.
    pub fn open(folder: &Path, encoder: Arc<dyn Encoder>) -> Result<Self> {
        fs::create_dir_all(folder)
            .map_err(|cause| Error::io(format!("cannot create {}", folder.display()), cause))?;
        let database = Connection::open(folder.join("encodings.db")).map_err(unusable)?;
        database.busy_timeout(Duration::from_secs(60)).map_err(unusable)?;
        database
            .execute_batch(
                "PRAGMA journal_mode = WAL;
                 PRAGMA synchronous = NORMAL;
                 CREATE TABLE IF NOT EXISTS encodings (key BLOB PRIMARY KEY, data BLOB NOT NULL)",
            )
            .map_err(unusable)?;
        Ok(Self { encoder, database: Mutex::new(database) })
    }
}

impl Encoder for CachedEncoder {
    fn identity(&self) -> Result<String> {
        self.encoder.identity()
    }

    fn encode(&self, text: &str, purpose: Purpose) -> Result<Encoding> {
        let side = u8::from(purpose == Purpose::Query);
        let key = Sha256::new()
            .chain_update(self.identity()?)
            .chain_update([side])
            .chain_update(text)
            .finalize();
        let find = "SELECT data FROM encodings WHERE key = ?";
        let found: Option<Vec<u8>> = self
            .database
            .lock()
            .query_row(find, [&key[..]], |row| row.get(0))
            .optional()
            .map_err(unusable)?;
        if let Some(encoding) = found.as_deref().and_then(unpack) {
            return Ok(encoding);
        }
        let encoding = self.encoder.encode(text, purpose)?;
        let keep = "INSERT OR REPLACE INTO encodings VALUES (?, ?)";
        self.database.lock().execute(keep, (&key[..], pack(&encoding))).map_err(unusable)?;
        Ok(encoding)
    }
}

fn unusable(cause: rusqlite::Error) -> Error {
    Error::unavailable(format!("cannot use the encoding cache ({cause}); name another folder"))
        .caused_by(cause)
}

fn pack(encoding: &Encoding) -> Vec<u8> {
    let mut data = Vec::new();
    data.extend((encoding.pooled.len() as u32).to_le_bytes());
    data.extend(encoding.known.to_le_bytes());
    data.extend(encoding.pooled.iter().flat_map(|value| value.to_le_bytes()));
    for token in &encoding.tokens {
        data.extend((token.span.start as u32).to_le_bytes());
        data.extend((token.span.end as u32).to_le_bytes());
        data.extend(token.vector.chunks(8).map(|eight| {
            eight
                .iter()
                .enumerate()
                .fold(0, |byte, (bit, &value)| byte | u8::from(value > 0.0) << bit)
        }));
    }
    data
}

fn unpack(data: &[u8]) -> Option<Encoding> {
    let (dimensions, data) = data.split_first_chunk()?;
    let (known, data) = data.split_first_chunk()?;
    let dimensions = u32::from_le_bytes(*dimensions) as usize;
    let (pooled, data) = data.split_at_checked(dimensions * 4)?;
    let size = (dimensions as f32).sqrt().recip();
    let token = |data: &[u8]| {
        let (start, data) = data.split_first_chunk()?;
        let (end, signs) = data.split_first_chunk()?;
        let value = |at: usize| if signs[at / 8] >> (at % 8) & 1 == 1 { size } else { -size };
        let span = u32::from_le_bytes(*start) as usize..u32::from_le_bytes(*end) as usize;
        Some(Token { span, vector: (0..dimensions).map(value).collect() })
    };
    Some(Encoding {
        pooled: pooled.as_chunks().0.iter().copied().map(f32::from_le_bytes).collect(),
        tokens: data.chunks_exact(8 + dimensions.div_ceil(8)).map(token).collect::<Option<_>>()?,
        known: f32::from_le_bytes(*known),
    })
}

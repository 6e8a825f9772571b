//! Hashes the judge's adapter, so that no process has to.

use std::{fs, io};

const ADAPTER: &str = "weights/judge.safetensors";

fn main() -> io::Result<()> {
    // FNV-1a, which unlike the standard library's hash is the same in every release of Rust.
    let step = |hash: u64, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
    let hash = fs::read(ADAPTER)?.into_iter().fold(0xcbf2_9ce4_8422_2325, step);
    println!("cargo::rerun-if-changed={ADAPTER}");
    println!("cargo::rustc-env=JUDGE_ADAPTER_HASH={hash:016x}");
    Ok(())
}

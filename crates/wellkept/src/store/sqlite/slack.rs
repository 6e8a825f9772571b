//! Zeroing the unused middle of SQLite's pages, a few at a time.
//!
//! `secure_delete` zeroes a deleted row and a freed page. But when a tree is rebalanced, copies of rows
//! that have moved stay behind between a page's list of cells and its content. `VACUUM` would remove
//! those, and keep every writer waiting until it had rewritten the file.

use std::{ops::Range, time::Duration};

use rusqlite::{Connection, OptionalExtension, Transaction, TransactionBehavior::Immediate};

/// So many pages are cleaned in one transaction, and then the other writers get their turn.
const PAGES_AT_A_TIME: usize = 512;
const PAUSE: Duration = Duration::from_millis(25);

/// Beyond this many, the first byte of a page's number could be taken for the type of a tree's page.
const MOST_PAGES: u32 = 1 << 25;

/// Says whether it could: not if SQLite was built without the table of pages.
pub(super) fn clear(connection: &Connection) -> rusqlite::Result<bool> {
    let pages: u32 = connection.pragma_query_value(None, "page_count", |row| row.get(0))?;
    let read = connection.prepare("SELECT data FROM sqlite_dbpage WHERE pgno = ?1");
    let Some(mut read) = read.ok().filter(|_| pages < MOST_PAGES) else { return Ok(false) };
    let mut cleaned = |number: u32| -> rusqlite::Result<_> {
        let page: Option<Vec<u8>> = read.query_row([number], |row| row.get(0)).optional()?;
        Ok(page.and_then(|page| cleaned(number, page)))
    };
    // Slack is never copied to another page, so one that is clean now stays clean of what was erased.
    let (snapshot, mut dirty) = (connection.unchecked_transaction()?, Vec::new());
    for number in 1..=pages {
        dirty.extend(cleaned(number)?.map(|_| number));
    }
    drop(snapshot);
    for (batch, numbers) in dirty.chunks(PAGES_AT_A_TIME).enumerate() {
        if batch > 0 {
            std::thread::sleep(PAUSE);
        }
        let transaction = Transaction::new_unchecked(connection, Immediate)?;
        for &number in numbers {
            if let Some(page) = cleaned(number)? {
                transaction.execute(
                    "UPDATE sqlite_dbpage SET data = ?2 WHERE pgno = ?1",
                    (number, page),
                )?;
            }
        }
        transaction.commit()?;
    }
    Ok(true)
}

/// `page` with its slack zeroed; `None` if that changes nothing.
fn cleaned(number: u32, mut page: Vec<u8>) -> Option<Vec<u8>> {
    let slack = slack(number, &page)?;
    let slack = page.get_mut(slack).filter(|slack| slack.iter().any(|byte| *byte != 0))?;
    slack.fill(0);
    Some(page)
}

/// Where a tree's page has nothing, by <https://sqlite.org/fileformat.html#b_tree_pages>.
fn slack(number: u32, page: &[u8]) -> Option<Range<usize>> {
    let start = if number == 1 { 100 } else { 0 };
    let &[kind, _, _, a, b, c, d] = page.get(start..)?.first_chunk()?;
    let header = match kind {
        2 | 5 => 12,
        10 | 13 => 8,
        _ => return None,
    };
    let (cells, content) = (u16::from_be_bytes([a, b]), u16::from_be_bytes([c, d]));
    let content = if content == 0 { page.len() } else { content.into() };
    Some(start + header + 2 * usize::from(cells)..content)
}

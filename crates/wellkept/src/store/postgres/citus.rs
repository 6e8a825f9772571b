//! Spreading the store over a Citus cluster. All of a space's rows lie on one worker.

use super::Session;
use crate::{
    domain::{Error, Result},
    store::{Transaction, migrations},
};

/// The table that the others lie beside.
const FIRST: &str = "counters";

/// Distributes each table that is not distributed yet, all or none, and counts them.
pub(super) fn distribute(mut session: Session<'_>) -> Result<usize> {
    if !session.holds("EXISTS (SELECT FROM pg_extension WHERE extname = 'citus')")? {
        return Err(Error::invalid(
            "the database does not have Citus; run CREATE EXTENSION citus there, add the workers with \
             citus_add_node, and try again",
        ));
    }
    let mut tables: Vec<_> = migrations::distributed_tables().collect();
    tables.sort_by_key(|table| *table != FIRST);
    let mut count = 0;
    for table in tables {
        let is_done = format!(
            "EXISTS (SELECT FROM pg_dist_partition WHERE logicalrelid = '{table}'::regclass AND partmethod = 'h')"
        );
        if session.holds(&is_done)? {
            continue;
        }
        if table == "erasures" {
            // Every unique key must have the space in it.
            let sql =
                "ALTER TABLE erasures DROP CONSTRAINT erasures_pkey, ADD PRIMARY KEY (id, space)";
            session.lease.run_script(sql)?;
        }
        let beside = if table == FIRST { "none" } else { FIRST };
        // The coordinator's own copy of the rows would be out of reach of erasure.
        session.lease.run_script(&format!(
            "SELECT create_distributed_table('{table}', 'space', colocate_with => '{beside}');
             SELECT truncate_local_data_after_distributing_table('{table}')"
        ))?;
        count += 1;
    }
    Box::new(session).commit().map(|()| count)
}

//! The rows that belong to a tenant and not to one space: tokens, policies, and the list of spaces.

use jiff::Timestamp;

use super::{Access, Database, Erasure, Revoked, Row, Value, params, sql::document};
use crate::domain::{Id, Result, SpaceId, TEAM_MARK, TenantPolicy, Token};

impl dyn Database + '_ {
    /// The token whose secret has this digest, and its tenant's policy.
    pub(crate) fn token_by_digest(&self, digest: &[u8]) -> Result<Option<(Token, TenantPolicy)>> {
        self.token_by("digest", digest.into())
    }

    pub(crate) fn token_by_id(&self, id: Id) -> Result<Option<(Token, TenantPolicy)>> {
        self.token_by("id", (&id).into())
    }

    fn token_by(&self, column: &str, value: Value<'_>) -> Result<Option<(Token, TenantPolicy)>> {
        let sql = format!(
            "SELECT t.document, t.last_used, COALESCE(p.document, '{{}}') FROM tokens t
             LEFT JOIN policies p ON p.tenant = t.tenant WHERE t.{column} = ?1"
        );
        Ok(self.rows(&sql, &[value], |row| Ok((token(row)?, row.document(2)?)))?.pop())
    }

    pub(crate) fn tokens(&self, tenant: &str) -> Result<Vec<Token>> {
        let sql = "SELECT document, last_used FROM tokens WHERE tenant = ?1";
        self.rows(sql, params![tenant], token)
    }

    /// Notes a token's use, if the store is free at this moment.
    pub(crate) fn touch_token(&self, id: Id, now: Timestamp) -> Result<()> {
        let mut transaction = self.begin(Access::BestEffort)?;
        transaction.execute("UPDATE tokens SET last_used = ?2 WHERE id = ?1", params![&id, now])?;
        transaction.commit()
    }

    pub(crate) fn insert_token(&self, digest: &[u8], token: &Token) -> Result<()> {
        let sql = "INSERT INTO tokens (digest, id, tenant, document) VALUES (?1, ?2, ?3, ?4)";
        self.change(sql, params![digest, &token.id, &*token.tenant, &*document(token)])
    }

    /// Takes away the access that an erasure names, and records the erasure.
    pub(crate) fn revoke(&self, erasure: &Erasure) -> Result<()> {
        let (tenant, tokens) = (erasure.tenant.as_str(), self.tokens(&erasure.tenant)?);
        let mut transaction = self.begin(Access::Write)?;
        match erasure.revoked {
            Some(Revoked::Token(id)) => {
                for mut token in tokens.into_iter().filter(|token| token.id == id) {
                    token.revoked.get_or_insert(erasure.at);
                    let sql = "UPDATE tokens SET document = ?2 WHERE id = ?1";
                    transaction.execute(sql, params![&id, &*document(&token)])?;
                }
            }
            Some(Revoked::Tenant) => {
                transaction.execute("DELETE FROM tokens WHERE tenant = ?1", params![tenant])?;
                transaction.execute("DELETE FROM sessions WHERE tenant = ?1", params![tenant])?;
                transaction.execute("DELETE FROM policies WHERE tenant = ?1", params![tenant])?;
            }
            Some(Revoked::User(_)) => {
                let is_theirs = |token: &&Token| {
                    token.user.as_deref().is_some_and(|user| erasure.removes(user))
                };
                for token in tokens.iter().filter(is_theirs) {
                    transaction.execute("DELETE FROM tokens WHERE id = ?1", params![&token.id])?;
                }
                super::sessions::delete_removed(transaction.as_mut(), erasure)?;
                super::accesses::rename_removed(transaction.as_mut(), erasure)?;
            }
            None => {}
        }
        // A revoked token leaves no trace to clean up, but a vault has yet to hear of it.
        let is_token = matches!(erasure.revoked, Some(Revoked::Token(_)));
        erasure.record(transaction.as_mut(), is_token && self.keyring().vault.is_none())?;
        transaction.commit()
    }

    pub(crate) fn policy(&self, tenant: &str) -> Result<TenantPolicy> {
        let sql = "SELECT document FROM policies WHERE tenant = ?1";
        Ok(self.rows(sql, params![tenant], |row| row.document(0))?.pop().unwrap_or_default())
    }

    pub(crate) fn put_policy(&self, tenant: &str, policy: &TenantPolicy) -> Result<()> {
        let sql = "
            INSERT INTO policies (tenant, document) VALUES (?1, ?2)
            ON CONFLICT (tenant) DO UPDATE SET document = ?2";
        self.change(sql, params![tenant, &*document(policy)])
    }

    /// Deletes a tenant's tokens, all but the one called `spared`.
    pub(crate) fn delete_tokens(&self, tenant: &str, spared: &str) -> Result<()> {
        self.change("DELETE FROM tokens WHERE tenant = ?1 AND id <> ?2", params![tenant, spared])
    }

    /// The spaces that were ever written to, of one tenant or of all, in the order of their names.
    pub(crate) fn spaces(&self, tenant: Option<&str>) -> Result<Vec<SpaceId>> {
        let read = |row: &dyn Row| match row.get::<&str>(1)? {
            "" => SpaceId::shared(row.get(0)?).map(Some),
            owner if owner.contains(TEAM_MARK) => Ok(None),
            user => SpaceId::new(row.get(0)?, user).map(Some),
        };
        let sql = "SELECT tenant, owner FROM spaces WHERE tenant = ?1 ORDER BY owner";
        let spaces = match tenant {
            Some(tenant) => self.rows(sql, params![tenant], read),
            None => self.rows("SELECT tenant, owner FROM spaces ORDER BY tenant, owner", &[], read),
        };
        Ok(spaces?.into_iter().flatten().collect())
    }

    /// Whether no space was ever written to.
    pub(super) fn is_empty(&self) -> Result<bool> {
        Ok(self.rows("SELECT space FROM spaces LIMIT 1", &[], |_| Ok(()))?.is_empty())
    }

    /// Fails unless the store's own tables can be read.
    pub(crate) fn probe(&self) -> Result<()> {
        self.is_empty().map(drop)
    }

    pub(super) fn rows<T>(
        &self,
        sql: &str,
        params: &[Value<'_>],
        read: impl Fn(&dyn Row) -> Result<T>,
    ) -> Result<Vec<T>> {
        let mut rows = Vec::new();
        self.begin(Access::Read)?
            .query(sql, params, &mut |row| read(row).map(|value| rows.push(value)))?;
        Ok(rows)
    }

    pub(super) fn change(&self, sql: &str, params: &[Value<'_>]) -> Result<()> {
        let mut transaction = self.begin(Access::Write)?;
        transaction.execute(sql, params)?;
        transaction.commit()
    }
}

fn token(row: &dyn Row) -> Result<Token> {
    Ok(Token { last_used: row.get(1)?, ..row.document(0)? })
}
